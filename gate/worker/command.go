package worker

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Command runs a program in the package's folder, as a worker would be run,
// with vars added to its environment. Where it starts julia, that is the
// target's Julia in the target's environment. A program that cannot start,
// fails or outlasts the timeout gives a [*report.Problem]. When ctx ends, it
// gets SIGTERM and the grace period.
func (s Site) Command(ctx context.Context, timeout time.Duration, words []string, vars ...string) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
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
	p, err := launch(cmd, s.Log)
	if err != nil {
		return s.unlessFull(s.Problem(report.CauseThrew, err.Error()))
	}
	select {
	case <-p.done:
	case <-time.After(timeout):
		p.kill()
		return s.timedOut(timeout)
	case <-ctx.Done():
		// Windows has no such signal.
		if p.cmd.Process.Signal(syscall.SIGTERM) != nil {
			p.kill()
		} else if !p.await(s.Grace) {
			s.warnForced()
		}
		return context.Cause(ctx)
	}
	if p.err == nil {
		return nil
	}
	printed := strings.TrimSpace(p.output.last())
	last := cmp.Or(fatalLine.FindString(printed), printed[strings.LastIndex(printed, "\n")+1:])
	return s.unlessFull(s.Problem(report.CauseThrew, strings.TrimSuffix(fmt.Sprintf("%s ended (%v): %s", words[0], p.err, last), ": ")))
}

// Problem is one that has no line of source, and whose details are in the target's log.
func (s Site) Problem(cause report.Cause, message string) *report.Problem {
	return &report.Problem{Cause: cause, Message: s.summary(message), Log: "logs/" + filepath.Base(s.Log)}
}
