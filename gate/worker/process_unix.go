//go:build unix

package worker

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// StartGroup starts cmd in a process group of its own, which ends when release
// is called or when this process dies.
func StartGroup(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	if release, err = guard(`kill -s KILL -- "-$0"`, strconv.Itoa(cmd.Process.Pid)); err != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	}
	return release, err
}

// guard runs a script, with arg as $0, when release is called or when this
// process dies, even by SIGKILL: a shell waits for the end of a pipe that only
// this process holds.
func guard(script, arg string) (release func(), err error) {
	shell := exec.Command("/bin/sh", "-c", "read -r _; "+script, arg)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	lifeline, err := shell.StdinPipe()
	if err == nil {
		err = shell.Start()
	}
	if err != nil {
		return nil, err
	}
	return func() {
		_ = lifeline.Close()
		_ = shell.Wait()
	}, nil
}

func (p *process) signalGroup(signal os.Signal) {
	if number, ok := signal.(syscall.Signal); ok && !p.ended() {
		_ = syscall.Kill(-p.cmd.Process.Pid, number)
	}
}

// freeze stops every thread of the group, so that none spins during another worker's turn.
func (p *process) freeze() { p.signalGroup(syscall.SIGSTOP) }

func (p *process) thaw() { p.signalGroup(syscall.SIGCONT) }
