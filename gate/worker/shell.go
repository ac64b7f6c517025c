package worker

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// Shell is a Julia session for a person, in a worker's environment.
type Shell struct {
	// Title is printed once the package is loaded.
	Title string
	// Declare makes the workload known, and ID names it. Both may be empty.
	Declare []Request
	ID      string
	Seed    uint32
	// Eval is code to run in place of the prompt.
	Eval string

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// shellBoot takes the runtime's folder, the file of requests, the workload's ID and the title.
const shellBoot = onPaths + `let runtime = ` + theRuntime + `, (home, requests, id, title) = splice!(ARGS, 1:4)
foreach(popfirst!, (LOAD_PATH, DEPOT_PATH))
Base.include(runtime, joinpath(home, "PerfgateWorker", "src", "shell.jl"))
push!(LOAD_PATH, "@v#.#")
Core.eval(runtime, :(open_shell($(read(requests, String)), $id, $title)))
end`

// adoption is the first requests of every session.
func (s Site) adoption(seed uint32) []Request {
	requests := []Request{{"adopt", s.Env.Package, s.Env.UUID, s.Env.Root, strconv.FormatUint(uint64(seed), 10)}}
	if s.Inputs.From != "" {
		requests = append(requests, append(Request{"inputs", s.Inputs.From, s.Inputs.To}, s.Inputs.Source...))
	}
	return requests
}

// Shell runs Julia in the foreground and returns its exit status. The user's
// own default environment comes last in the load path, for their debugger.
func (s Site) Shell(ctx context.Context, shell Shell) (int, error) {
	var requests strings.Builder
	for _, request := range append(s.adoption(shell.Seed), shell.Declare...) {
		requests.WriteString(request.line())
	}
	file := filepath.Join(s.Scratch, "shell-requests")
	if err := files.Write(file, []byte(requests.String())); err != nil {
		return 0, err
	}
	args := append(s.flags(), "--startup-file=no", "-e", shellBoot)
	if shell.Eval == "" {
		args = append(args, "-i", "--banner=no")
	} else {
		args = append(args, "-e", shell.Eval)
	}
	cmd := exec.CommandContext(ctx, s.Env.Julia.Exe, append(args, "--", s.Runtime, file, shell.ID, shell.Title)...)
	cmd.Dir, cmd.Env = s.Env.Dir, s.environment()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = shell.Stdin, shell.Stdout, shell.Stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, max(s.Grace, drainTime)
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() && ctx.Err() == nil {
		return exit.ExitCode(), nil
	}
	return 0, err
}
