package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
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
func (w *Worker) Call(ctx context.Context, timeout time.Duration, request Request, reply any) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	w.wake()
	// A worker that has died is noticed below, by its missing reply.
	_, _ = w.requests.WriteString(request.line())
	deadline := time.NewTimer(timeout)
	defer deadline.Stop()
	select {
	case line, ok := <-w.replies:
		if !ok {
			w.process.await(time.Second)
			return w.crash()
		}
		return w.decode(line, reply)
	case <-deadline.C:
		w.process.kill()
		return w.problem(report.CauseTimeout, fmt.Sprintf("no answer within %v (--timeout)", timeout), "", 0)
	case <-ctx.Done():
		w.interrupt()
		return context.Cause(ctx)
	}
}

// failure is the runtime's account of an exception.
type failure struct {
	Cause, Message, File string
	Line                 int
}

func (w *Worker) decode(line []byte, reply any) error {
	var envelope struct{ Problem *failure }
	err := json.Unmarshal(line, &envelope)
	if f := envelope.Problem; err == nil && f != nil {
		return w.problem(report.Cause(f.Cause), f.Message, f.File, f.Line)
	}
	if err == nil && reply != nil {
		err = json.Unmarshal(line, reply)
	}
	if err != nil {
		w.process.kill()
		return w.problem(report.CauseCrashed, fmt.Sprintf("the worker's reply is not valid: %.100q", line), "", 0)
	}
	return nil
}

// interrupt stops the request under way, giving its cleanup the grace period.
func (w *Worker) interrupt() {
	_ = w.requests.Close()
	_ = w.process.cmd.Process.Signal(os.Interrupt)
	started := time.Now()
	select {
	case line := <-w.replies:
		var envelope struct{ Problem *failure }
		if json.Unmarshal(line, &envelope) == nil && envelope.Problem != nil && strings.HasPrefix(envelope.Problem.Message, "cleanup failed") {
			w.warn(w.spec.summary(envelope.Problem.Message))
		}
	case <-time.After(w.spec.Grace):
		w.warn(fmt.Sprintf("A worker did not stop within %v (--grace) and was killed, so its cleanup may not have run.", w.spec.Grace))
	}
	w.process.await(w.spec.Grace - time.Since(started))
}

// Extend adds the verbs that a Julia source defines to the worker's runtime.
func (w *Worker) Extend(ctx context.Context, name, source string) error {
	return w.Call(ctx, startTime, Request{"extend", name, source}, nil)
}
