package measure

// Every step ends at its own timeout or at its share of the budget, whichever
// comes first. The share leaves time to try a step again, so that a hang can be confirmed.

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// ErrBudget is the cause of a context that ended because the run's budget did.
var ErrBudget = errors.New("the budget ran out")

// OutOfBudget reports whether the budget has ended the context, whatever error that caused.
func OutOfBudget(ctx context.Context) bool { return errors.Is(context.Cause(ctx), ErrBudget) }

// Remaining is the time left of the budget.
func Remaining(ctx context.Context) time.Duration {
	deadline, bounded := ctx.Deadline()
	if !bounded {
		return math.MaxInt64
	}
	return time.Until(deadline)
}

// stepName is the loading of a suite, or the running of a workload.
type stepName struct {
	step report.Step
	name string
}

func loading(host *Host) stepName { return stepName{report.StepSuite, host.Suite} }

func running(id string) stepName { return stepName{report.StepRun, id} }

// ended notes how long a step took on a host.
func (m *Meter) ended(name stepName, host *Host, took time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.longest[name] == nil {
		m.longest[name] = map[string]time.Duration{}
	}
	m.longest[name][host.Label()] = max(m.longest[name][host.Label()], took)
}

// allowance is the time that a step gets. It is never so short that slow work, or a stall of the
// machine, would meet it.
func (m *Meter) allowance(ctx context.Context, name stepName, timeout time.Duration) time.Duration {
	share := max(Remaining(ctx)/3, min(m.budget/8, 5*time.Second))
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, took := range m.longest[name] {
		share = max(share, 3*took)
	}
	return min(timeout, share)
}

// Timed is the host's site, with the time that loading gets from now.
func (m *Meter) Timed(ctx context.Context, host *Host) worker.Site {
	site := host.Site
	site.LoadTimeout = m.allowance(ctx, loading(host), site.TimeToLoad())
	return site
}

// Loaded notes that a worker of the host was ready after that time.
func (m *Meter) Loaded(host *Host, loaded worker.Loaded, took time.Duration) {
	m.ended(loading(host), host, took)
	m.mu.Lock()
	defer m.mu.Unlock()
	if host.startup == 0 {
		host.overlap = int(loaded.IdleTime / max(float64(took)-loaded.IdleTime, 1))
	}
	host.startup = took
	host.Holds(loaded)
}

// Dated adds to a timeout which clock ended it, and how long the same step took on the other targets.
func (m *Meter) Dated(problem report.Problem, host *Host, id string) report.Problem {
	if problem.Cause != report.CauseTimeout || problem.Step != report.StepRun && problem.Step != report.StepSuite {
		return problem
	}
	name, timeout := running(id), host.Site.Timeout
	if problem.Step == report.StepSuite {
		name, timeout = loading(host), host.Site.TimeToLoad()
	}
	problem.ByBudget, problem.Elsewhere = problem.Seconds < timeout.Seconds(), map[string]float64{}
	for label, took := range m.longest[name] {
		if label != host.Label() {
			problem.Elsewhere[label] = took.Seconds()
		}
	}
	return problem
}

// take runs one turn.
func (m *Meter) take(ctx context.Context, s step, w Worker, turn worker.Turn) (worker.Timing, error) {
	started := time.Now()
	timing, err := w.Take(ctx, m.allowance(ctx, running(s.id), s.host.Site.Timeout), s.task().ID, turn)
	if err == nil {
		m.ended(running(s.id), s.host, time.Since(started))
	}
	return timing, err
}

// Outside runs a step of a workload that starts its own process, and gives it the site with its time.
func (m *Meter) Outside(ctx context.Context, host *Host, id string, do func(worker.Site) error) error {
	site, started := host.Site, time.Now()
	site.LoadTimeout = m.allowance(ctx, running(id), site.TimeToLoad())
	site.Timeout = min(site.Timeout, site.LoadTimeout)
	err := do(site)
	if err == nil {
		m.ended(running(id), host, time.Since(started))
	}
	return err
}

func (m *Meter) standalone(ctx context.Context, s step, seed uint32) (values reading, err error) {
	err = m.Outside(ctx, s.host, s.id, func(site worker.Site) (err error) {
		values, err = s.task().Standalone(ctx, site, seed)
		return err
	})
	return values, err
}
