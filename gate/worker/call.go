package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Request is a verb of the runtime and its arguments.
type Request []string

var fieldEscaper = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

func (r Request) line() string {
	fields := make([]string, len(r))
	for i, field := range r {
		fields[i] = fieldEscaper.Replace(field)
	}
	return strings.Join(fields, "\t") + "\n"
}

// Call sends a request and decodes the answer into reply, which may be nil.
// When the user's code throws, hangs or crashes, the error is a
// [*report.Problem]; after the last two the worker is no longer [Worker.Alive].
// A fault of the runtime's own is a plain error.
func (w *Worker) Call(ctx context.Context, timeout time.Duration, request Request, reply any) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	w.wake()
	// A worker that has died is noticed below, by its missing reply.
	_, _ = w.requests.WriteString(request.line())
	deadline := time.NewTimer(timeout)
	defer deadline.Stop()
	for {
		select {
		case line, open := <-w.replies:
			if !open {
				w.process.await(time.Second)
				return w.crash()
			}
			if string(line) != cleaning {
				return w.decode(line, reply)
			}
		case <-deadline.C:
			w.process.kill()
			return w.site.timedOut(timeout)
		case <-ctx.Done():
			w.interrupt()
			return context.Cause(ctx)
		}
	}
}

// cleaning is the line with which a worker says that it has begun to clean up.
const cleaning = `{"cleaning":true}`

// failure is the runtime's account of an exception.
type failure struct {
	Cause, Message, File string
	Line                 int
	// Printed is true when another process met the error, and only printed it.
	Printed bool
}

// The runtime's causes that are none of the report's.
const (
	// causeInternal is a fault of the runtime itself.
	causeInternal = "internal"
	// causeCleanup is an exception in a workload's cleanup.
	causeCleanup = "cleanup"
)

func (w *Worker) decode(line []byte, reply any) error {
	var envelope struct{ Problem *failure }
	err := json.Unmarshal(line, &envelope)
	if f := envelope.Problem; err == nil && f != nil {
		return w.problem(*f)
	}
	if err == nil && reply != nil {
		err = json.Unmarshal(line, reply)
	}
	if err != nil {
		w.process.kill()
		return w.site.unlessFull(w.site.Problem(report.CauseCrashed,
			fmt.Sprintf("the worker's reply is not valid: %.100q", line)))
	}
	return nil
}

// interrupt stops the request under way, giving its cleanup the grace period.
func (w *Worker) interrupt() {
	_ = w.requests.Close()
	signal := w.process.cmd.Process.Signal
	_ = signal(os.Interrupt)
	// Julia does not deliver an interrupt to a tight loop, and may hand it to
	// the wrong task. SIGTERM always runs the exit hooks.
	insist, grace := time.After(min(time.Second, w.site.Grace/2)), time.After(w.site.Grace)
	for {
		select {
		case line, open := <-w.replies:
			if !open {
				return
			}
			insist = nil
			var reply struct{ Problem failure }
			if json.Unmarshal(line, &reply) == nil && reply.Problem.Cause == causeCleanup {
				w.site.warn("When the run was cancelled, " + w.site.summary(reply.Problem.Message))
			}
		case <-insist:
			_ = signal(syscall.SIGTERM)
		case <-grace:
			w.force()
			return
		}
	}
}

// Extend adds the verbs that a Julia source defines to the worker's runtime.
func (w *Worker) Extend(ctx context.Context, name, source string) error {
	return w.Call(ctx, startTime, Request{"extend", name, source}, nil)
}
