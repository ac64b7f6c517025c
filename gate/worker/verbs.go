package worker

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// BuildTime bounds precompilation, which no workload's timeout covers.
const BuildTime = 30 * time.Minute

// Build precompiles the package, unless that is done already.
func (w *Worker) Build(ctx context.Context, timeout time.Duration) error {
	return w.Call(ctx, timeout, Request{"build"}, nil)
}

// TimeBuild precompiles the package anew and returns the nanoseconds it took.
func (w *Worker) TimeBuild(ctx context.Context) (float64, error) {
	depot, err := os.MkdirTemp(w.site.Scratch, "depot")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(depot) }()
	var reply struct{ Time float64 }
	err = w.Call(ctx, BuildTime, Request{"precompile", depot}, &reply)
	return reply.Time, err
}

// Loaded describes a worker that has its package.
type Loaded struct {
	// LoadTime is in nanoseconds; 0 when another package loaded this one first.
	LoadTime float64 `json:"load_time"`
	// IdleTime is the part of it that needed no processor.
	IdleTime float64 `json:"idle_time"`
	// Memory is the most bytes that the process has held.
	Memory float64
	// Room is the bytes that all workers together may hold.
	Room float64
	// Sources are the files from which the package was loaded.
	Sources []string
	// FromSource is true when [Site.FromSource] took effect.
	FromSource bool `json:"from_source"`
	// SeesWaits is true when the worker can tell for how long other processes had its processor.
	SeesWaits bool `json:"sees_waits"`
}

// Prove loads the package if no script has, and checks that it came from this
// target's checkout and from nowhere else.
func (w *Worker) Prove(ctx context.Context, timeout time.Duration) (Loaded, error) {
	var loaded Loaded
	if err := w.Call(ctx, timeout, Request{"prove"}, &loaded); err != nil {
		return loaded, err
	}
	for _, source := range loaded.Sources {
		if !sameFile(filepath.Dir(filepath.Dir(source)), w.site.Env.Dir) && w.site.Env.Locate(source, 0) == nil {
			return loaded, fmt.Errorf("a worker loaded %s from %s, which is not the revision to be measured; "+
				"the suite must not change its own environment or load path", w.site.Env.Package, source)
		}
	}
	return loaded, nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Track makes the worker note what it compiles from now on, for [Worker.BuildImage].
func (w *Worker) Track(ctx context.Context) error {
	return w.Call(ctx, startTime, Request{"track"}, nil)
}

// OnlyMeasure lets the worker give up its access to files, processes and the network before it repeats a test's call.
func (w *Worker) OnlyMeasure(ctx context.Context) error {
	return w.Call(ctx, startTime, Request{"only-measure"}, nil)
}

// BuildImage saves the code that the worker has compiled, and returns a value for [Site.Image].
func (w *Worker) BuildImage(ctx context.Context) (string, error) {
	folder, err := os.MkdirTemp(w.site.Scratch, "image")
	if err != nil {
		return "", err
	}
	return folder, w.Call(ctx, BuildTime, Request{"build-image", folder}, nil)
}

// KeepMemory has the system's allocator keep what is freed from now on, and reports whether it can.
func (w *Worker) KeepMemory(ctx context.Context) (bool, error) {
	var reply struct{ Kept bool }
	err := w.Call(ctx, startTime, Request{"keep-memory"}, &reply)
	return reply.Kept, err
}

// Collection is the cost of collecting garbage once, in nanoseconds. Time includes Finalizing.
type Collection struct{ Time, Finalizing float64 }

// Collect runs the garbage collector, on all objects or on the young ones.
func (w *Worker) Collect(ctx context.Context, timeout time.Duration, full bool) (Collection, error) {
	var collection Collection
	err := w.Call(ctx, timeout, Request{"collect", strconv.FormatBool(full)}, &collection)
	return collection, err
}

// Turn is a number of samples of one workload, taken without a break.
type Turn struct {
	// Evals is the number of evaluations that are timed together as one sample.
	Evals, Samples int
	// Unmeasured samples come first, to refill the processor's caches.
	Unmeasured int
	Seed       uint32
	// Collect starts it with a collection, so that it reuses the memory of earlier turns.
	Collect bool
	// Shift makes a random amount of garbage first, which moves the later collections.
	Shift bool
	// Watch makes [Timing.Tasks] reliable.
	Watch bool
}

// Take runs one turn of a declared workload.
func (w *Worker) Take(ctx context.Context, timeout time.Duration, id string, turn Turn) (Timing, error) {
	var timing Timing
	request := Request{
		"turn", id, strconv.Itoa(turn.Evals), strconv.Itoa(turn.Samples), strconv.Itoa(turn.Unmeasured),
		strconv.FormatUint(uint64(turn.Seed), 10),
	}
	if turn.Collect {
		request = append(request, "collect")
	}
	if turn.Shift {
		request = append(request, "shift")
	}
	if turn.Watch {
		request = append(request, "watch")
	}
	err := w.Call(ctx, timeout, request, &timing)
	return timing, err
}
