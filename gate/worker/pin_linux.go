package worker

import "golang.org/x/sys/unix"

// Pin keeps the worker's main thread on one of the processors that this
// process may use, chosen by n. Workers that share a processor share its noise.
func (w *Worker) Pin(n int) {
	var allowed, one unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return
	}
	n %= allowed.Count()
	for cpu := 0; n >= 0; cpu++ {
		if allowed.IsSet(cpu) {
			if n--; n < 0 {
				one.Set(cpu)
			}
		}
	}
	// A worker that is not pinned is noisier, and no less right.
	_ = unix.SchedSetaffinity(w.process.cmd.Process.Pid, &one)
}
