package gitcmd

import (
	"os/exec"
	"strconv"
)

// detach makes cancelling Git end its transport helpers too.
func detach(cmd *exec.Cmd) {
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
}
