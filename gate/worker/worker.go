package worker

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Spec is everything needed to start the workers of one target.
type Spec struct {
	Env Env
	// Runtime is the folder that [Install] returned.
	Runtime string
	// Scratch is a folder for temporary files, which the caller removes.
	Scratch string
	// Log is the file for the workers' output. Its folder is the report's logs/.
	Log     string
	Threads int
	// Grace is the time that a workload gets to clean up after a cancellation.
	Grace time.Duration
	// Cancelled is closed when the whole run is. Every worker's grace starts
	// then, busy or not, so that they do not add up. It may be nil.
	Cancelled <-chan struct{}
	// Image is the folder of the compiled workloads, or empty.
	Image string
	// Warn receives what a user should know about a worker's end. It may be nil.
	Warn func(string)
}

// Worker is one Julia process that answers requests, one at a time.
type Worker struct {
	spec     Spec
	process  *process
	requests *os.File
	replies  chan []byte
	frozen   bool
	// forced is true once it has outlasted its grace.
	forced atomic.Bool
}

const (
	// startTime allows for compiling the runtime on a slow machine.
	startTime = 10 * time.Minute
	// alignment starts every function on a cache line, so that code which only
	// moved between two builds runs at the same speed in both.
	alignment     = "JULIA_LLVM_ARGS=-align-all-functions=6"
	maxReplyBytes = 256 << 20
)

// keptMemory has glibc keep what is freed, unless the user's own variables say
// otherwise. Fresh pages can make a workload four times slower, and which turn
// meets them depends on what other workloads allocated before it.
var keptMemory = []string{"MALLOC_TRIM_THRESHOLD_=268435456", "MALLOC_MMAP_THRESHOLD_=33554432"}

// Start starts a worker whose random numbers begin from seed.
func Start(ctx context.Context, spec Spec, seed uint32) (*Worker, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	cmd := spec.Env.Julia.command(append(spec.flags(), "-e", serve, spec.Runtime)...)
	cmd.Dir, cmd.Env = spec.Env.Dir, slices.Concat(keptMemory, spec.environment())

	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), requests.Close())
	}
	cmd.Stdin, cmd.Stdout = stdin, stdout
	p, err := launch(cmd, spec.Log)
	_, _ = stdin.Close(), stdout.Close()
	if err != nil {
		return nil, errors.Join(err, requests.Close(), replies.Close())
	}
	w := &Worker{spec: spec, process: p, requests: requests, replies: make(chan []byte, 4)}
	go w.read(replies)
	go func() {
		select {
		case <-spec.Cancelled:
			w.stop()
		case <-p.done:
		}
	}()

	hello := []Request{spec.adoption(seed)}
	if spec.Image != "" {
		hello = append(hello, Request{"use-image", spec.Image})
	}
	for _, request := range hello {
		if err := w.Call(ctx, startTime, request, nil); err != nil {
			w.Close()
			// None of the user's code has run, so this is no workload's failure.
			if problem, ok := errors.AsType[*report.Problem](err); ok {
				err = fmt.Errorf("a worker could not start: %s", problem.Describe())
			}
			return nil, err
		}
	}
	return w, nil
}

func (s Spec) flags() []string {
	return []string{"--project=" + s.Env.Project, "--threads=" + strconv.Itoa(s.Threads)}
}

func (s Spec) environment() []string {
	threads := strconv.Itoa(s.Threads)
	// An empty entry stands for Julia's bundled depots.
	depots := cmp.Or(os.Getenv("JULIA_DEPOT_PATH"), defaultDepots())
	julia := s.Env.Julia
	julia.Scratch = s.Scratch
	return julia.environment(false,
		"JULIA_DEPOT_PATH="+pathList(s.Env.Depot, depots),
		"JULIA_LOAD_PATH="+pathList("@", "@stdlib"),
		"JULIA_NUM_THREADS="+threads, "OPENBLAS_NUM_THREADS="+threads, "OMP_NUM_THREADS="+threads, "MKL_NUM_THREADS="+threads,
		alignment)
}

func defaultDepots() string {
	home, _ := os.UserHomeDir()
	return pathList(home+string(os.PathSeparator)+".julia", "")
}

// read passes on the reply lines until the worker ends.
func (w *Worker) read(replies *os.File) {
	defer close(w.replies)
	go func() {
		<-w.process.done
		// A forked daemon may hold the pipe open.
		time.Sleep(drainTime)
		_ = replies.Close()
	}()
	lines := bufio.NewScanner(replies)
	lines.Buffer(nil, maxReplyBytes)
	for lines.Scan() {
		select {
		case w.replies <- []byte(lines.Text()):
		default:
			// Replies that nobody asked for mean that something else is writing to the pipe.
			w.process.kill()
		}
	}
}

// Alive reports whether the worker can take another request.
func (w *Worker) Alive() bool { return !w.process.ended() }

// Rest keeps the worker off every processor until its next request.
func (w *Worker) Rest() {
	w.process.freeze()
	w.frozen = true
}

func (w *Worker) wake() {
	if w.frozen {
		w.process.thaw()
		w.frozen = false
	}
}

// Close lets the worker run its exit hooks, then ends it and its children.
func (w *Worker) Close() {
	w.stop()
	if w.forced.Load() {
		w.spec.warnForced()
	}
}

// stop is safe to call while a request is under way.
func (w *Worker) stop() {
	w.process.thaw()
	_ = w.requests.Close()
	select {
	case <-w.process.done:
	case <-time.After(w.spec.Grace):
		w.force()
	}
}

func (w *Worker) force() {
	w.forced.Store(true)
	w.process.kill()
}

func (s Spec) warnForced() {
	s.warn(fmt.Sprintf("A worker did not stop within %v (--grace) and was killed, so its cleanup may not have run.", s.Grace))
}

func (s Spec) warn(text string) {
	if s.Warn != nil {
		s.Warn(text)
	}
}
