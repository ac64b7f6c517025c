//go:build unix

package gitcmd

import (
	"os/exec"
	"syscall"
)

// detach gives Git a session of its own, so that cancelling it ends its
// transport helpers too, and ssh fails where it would wait at a prompt.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
