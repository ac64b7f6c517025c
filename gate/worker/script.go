package worker

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

// Script is a Julia program that runs once, in the user's own depot.
type Script struct {
	// Source is the program's text.
	Source string
	// Flags are for Julia, and Args for the program.
	Flags, Args []string
	// Vars are NAME=value entries added to the environment.
	Vars []string
	Dir  string
	// Log is the file to which standard error is appended; it may be empty.
	Log string
	// Network keeps the proxy and SSH agent variables that Pkg may need.
	Network bool
}

// ExitError is a process that ended badly.
type ExitError struct {
	Err error
	// Output is the end of its standard error.
	Output string
}

func (e *ExitError) Error() string { return fmt.Sprintf("%v: %s", e.Err, strings.TrimSpace(e.Output)) }

func (e *ExitError) Unwrap() error { return e.Err }

// Script runs a program to its end and returns its standard output, also when
// the error is an [*ExitError].
func (j Julia) Script(ctx context.Context, script Script) ([]byte, error) {
	// The text goes by standard input, since a command line is short on Windows.
	args := append([]string{"--threads=1"}, script.Flags...)
	args = append(args, "-e", `include_string(Main, read(stdin, String), "perfgate")`, "--")
	cmd := j.command(append(args, script.Args...)...)
	cmd.Env = j.environment(script.Network, script.Vars...)
	cmd.Dir = script.Dir
	cmd.Stdin = strings.NewReader(script.Source)
	var stdout bytes.Buffer
	err := run(ctx, cmd, &stdout, script.Log)
	return stdout.Bytes(), err
}

// run runs cmd to its end. With a nil stdout, that too goes to the log.
func run(ctx context.Context, cmd *exec.Cmd, stdout io.Writer, log string) error {
	cmd.Stdout = stdout
	p, err := launch(cmd, log)
	if err != nil {
		return err
	}
	select {
	case <-p.done:
	case <-ctx.Done():
		p.kill()
		return context.Cause(ctx)
	}
	if p.err != nil {
		return &ExitError{Err: p.err, Output: p.output.last()}
	}
	return nil
}
