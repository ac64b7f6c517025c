package worker

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

// killMarked kills the processes that have this entry in their environment.
// It finds those that left their worker's process group.
func killMarked(entry string) {
	mark := []byte("\x00" + entry + "\x00")
	processes, _ := os.ReadDir("/proc")
	for _, p := range processes {
		pid, err := strconv.Atoi(p.Name())
		if err != nil {
			continue
		}
		if env, _ := os.ReadFile("/proc/" + p.Name() + "/environ"); bytes.Contains(append([]byte{0}, env...), mark) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
