package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Worker is one Julia process that answers requests, one at a time.
type Worker struct {
	site     Site
	process  *process
	requests *os.File
	replies  chan []byte
	frozen   bool
	// forced is true once it has outlasted its grace.
	forced atomic.Bool
}

const (
	// startTime allows for compiling the runtime on a slow machine.
	startTime     = 10 * time.Minute
	maxReplyBytes = 256 << 20
	// AnyCore is for [Worker.Pin].
	AnyCore = -1
)

// Start starts a worker whose random numbers begin from seed.
func Start(ctx context.Context, site Site, seed uint32) (*Worker, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	cmd := site.Env.Julia.command(append(site.flags(), "-e", serve, site.Runtime)...)
	cmd.Dir, cmd.Env = site.Env.Dir, site.environment()

	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), requests.Close())
	}
	cmd.Stdin, cmd.Stdout = stdin, stdout
	p, err := launch(cmd, site.Log)
	_, _ = stdin.Close(), stdout.Close()
	if err != nil {
		return nil, errors.Join(err, requests.Close(), replies.Close())
	}
	w := &Worker{site: site, process: p, requests: requests, replies: make(chan []byte, 4)}
	go w.read(replies)
	go func() {
		select {
		case <-site.Cancelled:
			w.stop()
		case <-p.done:
		}
	}()

	hello := site.adoption(seed)
	if site.FromSource {
		hello = append(hello, Request{"prefer-source"})
	} else if site.Image != "" {
		hello = append(hello, Request{"use-image", site.Image})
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
		w.site.warnForced()
	}
}

// stop is safe to call while a request is under way.
func (w *Worker) stop() {
	w.process.thaw()
	_ = w.requests.Close()
	select {
	case <-w.process.done:
	case <-time.After(w.site.Grace):
		w.force()
	}
}

func (w *Worker) force() {
	w.forced.Store(true)
	w.process.kill()
}

func (s Site) warnForced() {
	s.warn(fmt.Sprintf("A worker did not stop within %v (--grace) and was killed, so its cleanup may not have run.", s.Grace))
}

func (s Site) warn(text string) {
	if s.Warn != nil {
		s.Warn(text)
	}
}
