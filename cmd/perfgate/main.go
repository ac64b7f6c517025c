// Perfgate tells whether a change made a Julia package slower.
//
// Each verb is one line of [verbs] and one file:
//
//	type planVerb struct {
//		config.RunFlags      // or single groups, such as config.Common
//		JSON            bool `help:"Print JSON."`
//	}
//
//	// Help follows the summary in --help. Indented lines are kept as they are.
//	func (*planVerb) Help() string { return "Examples:\n\n  perfgate plan --baseline v1.2.0" }
//
//	func (v *planVerb) Run(ctx context.Context, c *console) error {
//		settings, err := c.Settings() // flags over perfgate.toml over defaults
//		if err != nil {
//			return err // printed; exit 2, or 130 once ctx is cancelled
//		}
//		fmt.Fprintln(c.Stdout, settings.Repo)
//		return exit(report.ExitRejected) // prints nothing; exit(0) is nil
//	}
//
// A verb with verbs of its own has fields tagged cmd:"". A test calls [execute].
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/perfgate-jl/perfgate/gate/report"
)

func main() {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Under nohup, a closed terminal ends nothing.
	if !signal.Ignored(syscall.SIGHUP) {
		endings = append(endings, syscall.SIGHUP)
	}
	// The handler stays to the end, so that a second signal cannot change the exit status.
	ctx, _ := signal.NotifyContext(context.Background(), endings...)
	// Ctrl-C also ends the reader in `perfgate run | tee`, and the report is still to be saved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(execute(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// exitCode ends the command with a status and no message.
type exitCode int

func (code exitCode) Error() string { return fmt.Sprintf("exit status %d", int(code)) }

// exit is what a verb returns to end with that status.
func exit(code int) error {
	if code == report.ExitOK {
		return nil
	}
	return exitCode(code)
}

// execute is the whole command. It returns the exit status.
func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := newConsole(stdin, stdout, stderr)
	err := dispatch(ctx, args, c)
	if err == nil {
		return report.ExitOK
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if ctx.Err() != nil {
		fmt.Fprintln(stderr, "perfgate: cancelled")
		return report.ExitCancelled
	}
	fmt.Fprintln(stderr, "perfgate:", err)
	return report.ExitError
}

func dispatch(ctx context.Context, args []string, c *console) error {
	// After --help or --version, kong goes on parsing if it is not allowed to exit.
	answered := false
	parser, err := newParser(c, kong.Exit(func(int) { answered = true }))
	if err != nil {
		return err
	}
	c.Line, err = parser.Parse(helpAsFlag(args))
	switch {
	case answered && len(args) == 0:
		return exit(report.ExitError)
	case answered:
		return nil
	case err != nil:
		return usageError(err)
	}
	c.Line.BindTo(ctx, (*context.Context)(nil))
	return c.Line.Run(c)
}
