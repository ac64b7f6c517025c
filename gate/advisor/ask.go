package advisor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/perfgate-jl/perfgate/gate/advisor/provider"
)

// The statuses of a [report.Narrative].
const (
	StatusComplete    = "complete"
	StatusNotNeeded   = "not_needed"
	StatusUnavailable = "unavailable"
	StatusError       = "error"
	StatusTimeout     = "timeout"
	StatusCancelled   = "cancelled"
)

// Request is a question that is ready to be sent.
type Request struct {
	config *Config
	body   provider.Request
}

// Bytes returns exactly what is sent, and sends nothing.
func (r *Request) Bytes() ([]byte, error) { return r.config.provider().Encode(r.body) }

// Destination says where the request goes, for people to read.
func (r *Request) Destination() string { return r.config.Destination() }

// request puts the user's instructions and the task's before the content.
func (c *Config) request(task provider.Task, rules, content string, schema map[string]any) *Request {
	if c.instructions != "" {
		rules = c.instructions + "\n\n" + rules
	}
	return &Request{c, provider.Request{Task: task, Schema: schema, Messages: []provider.Message{
		{Role: "system", Content: rules}, {Role: "user", Content: content},
	}}}
}

func (r *Request) send(ctx context.Context) (reply provider.Reply, err error) {
	err = r.config.within(ctx, func(ctx context.Context) (err error) {
		reply, err = r.config.provider().Send(ctx, r.body)
		return err
	})
	return reply, err
}

// Check tests the connection and lists the models or tools on offer. It sends
// no evidence, and may return both the list and an error.
func (c *Config) Check(ctx context.Context) (names []string, err error) {
	err = c.within(ctx, func(ctx context.Context) (err error) {
		names, err = c.provider().Check(ctx)
		return err
	})
	for i, name := range names {
		names[i] = c.line(name)
	}
	return names, err
}

// within runs one whole exchange under the time-out.
func (c *Config) within(ctx context.Context, exchange func(context.Context) error) error {
	if c.keyVariable != "" && c.key() == "" {
		return c.failed(fmt.Errorf("%w: $%s, which api_key_env names, is not set", provider.ErrUnavailable, c.keyVariable))
	}
	timed, stop := context.WithTimeout(ctx, time.Duration(c.timeout*float64(time.Second)))
	defer stop()
	err := exchange(timed)
	switch {
	case err == nil:
		return nil
	case timed.Err() == nil:
		return c.failed(err)
	}
	message := fmt.Sprintf("no reply within the timeout of %g s", c.timeout)
	if errors.Is(ctx.Err(), context.Canceled) {
		message = "the request was cancelled"
	} else if ctx.Err() != nil {
		message = "the time budget ran out before the reply"
	}
	if !c.isProgram() {
		message += "; the server may still be working on it"
	}
	return &failure{message, timed.Err()}
}

// failure is an error that is safe to print and to publish.
type failure struct {
	message string
	cause   error
}

func (c *Config) failed(err error) error { return &failure{c.line(err.Error()), err} }

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.cause }

func statusOf(err error) string {
	switch {
	case err == nil:
		return StatusComplete
	case errors.Is(err, context.Canceled):
		return StatusCancelled
	case errors.Is(err, context.DeadlineExceeded):
		return StatusTimeout
	case errors.Is(err, provider.ErrUnavailable):
		return StatusUnavailable
	default:
		return StatusError
	}
}
