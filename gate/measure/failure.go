package measure

// Anything may kill a process once, so every failure is tried again, in a fresh
// worker that has the machine to itself and the random numbers of the first.

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

func (s step) task() *suite.Task { return s.host.Tasks[s.id] }

// failure is a problem that one worker met, and how to meet it again.
type failure struct {
	// problem is nil for a host that is only to try what failed on another.
	problem *report.Problem
	seed    uint32
	// turns are those that the worker took. With none, the workload is scouted.
	turns []worker.Turn
}

// Scout finds the pace of a workload in a worker that has loaded it. A failure is kept for [Meter.Confirm].
func (m *Meter) Scout(ctx context.Context, host *Host, w Worker, id string, seed uint32) error {
	problem, err := m.try(ctx, step{host, id}, w, failure{seed: seed})
	if problem == nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unconfirmed[host] == nil {
		m.unconfirmed[host] = map[string]failure{}
	}
	m.unconfirmed[host][id] = failure{problem: problem, seed: seed}
	return nil
}

// Doubts reports whether the host's scout met a failure in a workload that is yet to be confirmed.
func (m *Meter) Doubts(host *Host, id string) bool { return m.unconfirmed[host][id].problem != nil }

// Confirm tries again what failed in the hosts' scouts. A host whose scout did not
// get as far tries it first, since whether the baseline can decides what a failure means.
func (m *Meter) Confirm(ctx context.Context, hosts []*Host) (err error) {
	for _, host := range hosts {
		untried := map[string]failure{}
		for _, other := range hosts {
			for id, f := range m.unconfirmed[other] {
				if host.Tasks[id] != nil && !host.canRun(id) && !m.Doubts(host, id) {
					untried[id] = failure{seed: f.seed}
				}
			}
		}
		err = errors.Join(err, m.confirm(ctx, host, untried))
	}
	for _, host := range hosts {
		err = errors.Join(err, m.confirm(ctx, host, m.unconfirmed[host]))
		delete(m.unconfirmed, host)
	}
	return err
}

// try makes one attempt at a workload.
func (m *Meter) try(ctx context.Context, s step, w Worker, like failure) (*report.Problem, error) {
	if s.task().Standalone != nil {
		_, err := m.standalone(ctx, s, like.seed)
		return report.AsProblem(err, report.StepRun)
	}
	err := w.Declare(ctx, s.task())
	if err == nil {
		_, err = w.Load(ctx)
	}
	if err != nil {
		return report.AsProblem(err, report.StepSuite)
	}
	switch {
	case like.turns != nil:
		for i := 0; i < len(like.turns) && err == nil; i++ {
			turn := like.turns[i]
			turn.Evals = cmp.Or(s.task().Evals, turn.Evals)
			_, err = m.take(ctx, s, w, turn)
		}
	case s.task().Cold:
		_, err = m.take(ctx, s, w, worker.Turn{Evals: 1, Samples: 1, Seed: like.seed})
	default:
		err = m.probe(ctx, s, w, like.seed)
	}
	return report.AsProblem(err, report.StepRun)
}

// tryAll makes one attempt at each workload, and calls tried with the result. They
// share a worker for as long as that lives, has the right seed and is not a test item's.
func (m *Meter) tryAll(
	ctx context.Context, host *Host, like map[string]failure, tried func(string, *report.Problem),
) error {
	var w Worker
	var seed uint32
	stop := func() {
		if w != nil {
			w.Close()
			w = nil
		}
	}
	defer stop()
	for _, id := range slices.Sorted(maps.Keys(like)) {
		s := step{host, id}
		if w != nil && (!w.Alive() || seed != like[id].seed || s.task().Cold) {
			stop()
		}
		if w == nil && s.task().Standalone == nil {
			var err error
			seed = like[id].seed
			if w, err = m.machine.Start(ctx, m.Timed(ctx, host), seed); err != nil {
				return err
			}
		}
		problem, err := m.try(ctx, s, w, like[id])
		if err != nil {
			return err
		}
		tried(id, problem)
	}
	return nil
}

// confirm tries workloads until each has passed, or has failed in two workers.
func (m *Meter) confirm(ctx context.Context, host *Host, open map[string]failure) (err error) {
	settle := func(id string, problem report.Problem, retry report.Retry) {
		problem.Retry = retry
		m.problems[step{host, id}] = problem
		delete(open, id)
	}
	for len(open) > 0 && err == nil {
		for id, f := range open {
			switch {
			case f.problem != nil && !f.problem.Cause.Broken():
				settle(id, *f.problem, "")
			case f.problem != nil && m.passedAlone[step{host, id}]:
				settle(id, *f.problem, report.RetryPassed)
			}
		}
		err = m.tryAll(ctx, host, maps.Clone(open), func(id string, problem *report.Problem) {
			switch first := open[id]; {
			case problem == nil && first.problem != nil:
				m.flaky[id], m.passedAlone[step{host, id}] = *first.problem, true
				delete(open, id)
			case problem == nil:
				delete(open, id)
			case first.problem != nil:
				settle(id, *problem, "")
			default:
				first.problem = problem
				open[id] = first
			}
		})
	}
	for id, f := range open {
		if f.problem != nil && OutOfBudget(ctx) {
			settle(id, *f.problem, report.RetryNotRun)
		}
	}
	return err
}

// Record moves the confirmed failures into the workloads.
func (m *Meter) Record(workloads map[string]*report.Workload) {
	for s, problem := range m.problems {
		w, label := workloads[s.id], s.host.Label()
		if w == nil {
			continue
		}
		_, paced := s.host.paces[s.id]
		measured := slices.ContainsFunc(w.Rounds, func(r report.Round) bool { return r.Readings[label] != nil })
		// One silence at the very end of the budget is no reason to set measurements aside.
		if measured && problem.Cause == report.CauseTimeout && problem.Retry == report.RetryNotRun {
			w.Note("On " + label + " it once gave " + problem.Message + ", and the budget left no time to try again.")
			continue
		}
		problem.Intermittent = paced || measured
		w.SetProblem(label, m.Dated(problem, s.host, s.id))
	}
	clear(m.problems)
	for id, problem := range m.flaky {
		if w := workloads[id]; w != nil {
			w.Note("It failed in one worker and not in the next: " + problem.Message)
		}
	}
}
