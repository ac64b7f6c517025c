package worker

import "golang.org/x/sys/unix"

// Pin keeps the worker's main thread on the nth of the processors that this
// process may use or, with pinned false, lets it use all of them again.
// Workers that share a processor share its noise.
func (w *Worker) Pin(n int, pinned bool) {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return
	}
	for cpu, seen, keep := 0, 0, n%allowed.Count(); pinned && allowed.Count() > 1; cpu++ {
		if allowed.IsSet(cpu) {
			if seen != keep {
				allowed.Clear(cpu)
			}
			seen++
		}
	}
	// A worker that is not pinned is noisier, and no less right.
	_ = unix.SchedSetaffinity(w.process.cmd.Process.Pid, &allowed)
}
