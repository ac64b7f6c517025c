package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Command runs a program in the package's folder, as a worker would be run,
// with vars added to its environment. Where it starts julia, that is the
// target's Julia in the target's environment. A program that cannot start,
// fails or outlasts the timeout gives a [*report.Problem].
func (s Spec) Command(ctx context.Context, timeout time.Duration, words []string, vars ...string) error {
	program := words[0]
	if program == "julia" {
		program = s.Env.Julia.Exe
	} else if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = filepath.Join(s.Env.Dir, program)
	}
	cmd := exec.Command(program, words[1:]...)
	cmd.Dir = s.Env.Dir
	cmd.Env = append(s.environment(), "JULIA_PROJECT="+s.Env.Project, "PATH="+pathList(filepath.Dir(s.Env.Julia.Exe), os.Getenv("PATH")))
	cmd.Env = append(cmd.Env, vars...)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := run(limited, cmd, nil, s.Log)
	switch exit, ended := errors.AsType[*ExitError](err); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case ended:
		lines := strings.Split(strings.TrimSpace(exit.Output), "\n")
		if found := fatalLine.FindString(exit.Output); found != "" {
			lines = []string{found}
		}
		return s.Problem(report.CauseThrew, strings.TrimSuffix(fmt.Sprintf("%s ended (%v): %s", words[0], exit.Err, lines[len(lines)-1]), ": "))
	case limited.Err() != nil:
		return s.Problem(report.CauseTimeout, fmt.Sprintf("%s did not end within %v (--timeout)", words[0], timeout))
	default:
		return s.Problem(report.CauseThrew, err.Error())
	}
}

// Problem is one that has no line of source, and whose details are in the target's log.
func (s Spec) Problem(cause report.Cause, message string) *report.Problem {
	return &report.Problem{Cause: cause, Message: s.summary(message), Log: "logs/" + filepath.Base(s.Log)}
}
