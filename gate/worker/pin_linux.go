package worker

import (
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

// topology is the processors that this process may use, and the first of them on each physical core.
var topology = sync.OnceValues(func() (allowed unix.CPUSet, firsts []int) {
	_ = unix.SchedGetaffinity(0, &allowed)
	return allowed, firstOfEachCore(&allowed, os.DirFS("/sys/devices/system/cpu"))
})

// firstOfEachCore takes a processor whose core is not described for a core of its own.
func firstOfEachCore(allowed *unix.CPUSet, cpus fs.FS) (firsts []int) {
	cores := map[string]bool{}
	for cpu, left := 0, allowed.Count(); left > 0; cpu++ {
		if !allowed.IsSet(cpu) {
			continue
		}
		left--
		siblings, err := fs.ReadFile(cpus, fmt.Sprintf("cpu%d/topology/thread_siblings_list", cpu))
		if err != nil || !cores[string(siblings)] {
			firsts = append(firsts, cpu)
		}
		cores[string(siblings)] = true
	}
	return firsts
}

// Cores counts the physical cores that workers may use. Two hyperthreads of one core slow each other.
func Cores() int {
	_, firsts := topology()
	return max(min(len(firsts), runtime.GOMAXPROCS(0)), 1)
}

// Pin keeps the worker's main thread on the nth core or, with [AnyCore], lets it
// use all of them again. Workers that share a core share its noise. It reports
// whether the worker is now pinned; one that is not is noisier, and no less right.
func (w *Worker) Pin(n int) bool {
	set, firsts := topology()
	if n != AnyCore && len(firsts) > 0 {
		set.Zero()
		set.Set(firsts[n%len(firsts)])
	}
	return unix.SchedSetaffinity(w.process.cmd.Process.Pid, &set) == nil && n != AnyCore
}
