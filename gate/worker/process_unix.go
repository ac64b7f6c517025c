//go:build unix

package worker

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// StartGroup starts cmd in a process group of its own, which ends when release
// is called or when this process dies, even by SIGKILL: a shell waits for the
// end of a pipe that only this process holds.
func StartGroup(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	guard := exec.Command("/bin/sh", "-c", `read -r _; kill -s KILL -- "-$0"`, strconv.Itoa(cmd.Process.Pid))
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	guard.Env = []string{}
	lifeline, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		return nil, err
	}
	return func() {
		_ = lifeline.Close()
		_ = guard.Wait()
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
