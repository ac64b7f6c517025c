package measure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// AsProblem separates a workload's own failure from an error that ends the run.
func AsProblem(err error) (*report.Problem, error) {
	if problem, ok := errors.AsType[*report.Problem](err); ok {
		return problem, nil
	}
	return nil, err
}

// take runs one turn. A workload that outlasts its share of the budget, though
// not its timeout, is unavailable and has not failed.
func (b *Bench) take(ctx context.Context, session *suite.Session, id string, turn worker.Turn) (worker.Timing, error) {
	timeout := min(session.Site.Timeout, b.budget/4)
	timing, err := session.Take(ctx, timeout, id, turn)
	if problem, _ := AsProblem(err); problem != nil && problem.Cause == report.CauseTimeout && timeout < session.Site.Timeout {
		problem.Cause = report.CauseUnavailable
		problem.Message = fmt.Sprintf("it ran for over %v, a quarter of the budget; raise --budget", timeout.Round(time.Millisecond))
	}
	return timing, err
}

func (b *Bench) condemn(id string, post *Post, problem *report.Problem) {
	condemned := *problem
	_, condemned.Intermittent = post.paces[id]
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.problems[id] == nil {
		b.problems[id] = map[string]report.Problem{}
	}
	b.problems[id][post.Target.Label] = condemned
}

// trial is one attempt at a task in a worker that is ready for it.
func (b *Bench) trial(ctx context.Context, post *Post, session *suite.Session, task *suite.Task, seed uint32) error {
	if task.Standalone != nil {
		_, err := task.Standalone(ctx, post.Site, seed)
		return err
	}
	if _, err := session.Ready(ctx, task); err != nil {
		return err
	}
	if task.Cold {
		_, err := b.take(ctx, session, task.ID, worker.Turn{Evals: 1, Samples: 1, Seed: seed})
		return err
	}
	found, err := b.probe(ctx, session, task, seed)
	if err == nil {
		post.paces[task.ID] = found
	}
	return err
}

// attempt tries the tasks in order, in session or else a fresh worker, and in
// another whenever one dies. It returns the failures and the last worker, which may be nil.
func (b *Bench) attempt(ctx context.Context, post *Post, session *suite.Session, tasks []*suite.Task, seed uint32,
) (failures map[string]*report.Problem, last *suite.Session, err error) {
	failures = map[string]*report.Problem{}
	for _, task := range tasks {
		if session != nil && !session.Alive() {
			session.Close()
			session = nil
		}
		if session == nil {
			if session, err = suite.Open(ctx, post.Site, seed); err != nil {
				return failures, nil, err
			}
		}
		problem, err := AsProblem(b.trial(ctx, post, session, task, seed))
		if err != nil {
			return failures, session, err
		}
		if problem != nil {
			failures[task.ID] = problem
		}
	}
	return failures, session, nil
}

// retry gives tasks a worker with the machine to itself. One that has now
// failed in two workers is condemned; failed holds those that have in one.
func (b *Bench) retry(ctx context.Context, post *Post, tasks []*suite.Task, failed map[string]*report.Problem, seed uint32) error {
	var again []*suite.Task
	for _, task := range tasks {
		if first := failed[task.ID]; first != nil && !first.Cause.Broken() {
			b.condemn(task.ID, post, first)
		} else {
			again = append(again, task)
		}
	}
	failures, session, err := b.attempt(ctx, post, nil, again, seed)
	if session != nil {
		session.Close()
	}
	var third []*suite.Task
	for _, task := range again {
		switch first, second := failed[task.ID], failures[task.ID]; {
		case first != nil && second != nil:
			b.condemn(task.ID, post, second)
		case first != nil && err == nil:
			b.delicate[task.ID] = first
		case second != nil:
			third = append(third, task)
		}
	}
	if err != nil || len(third) == 0 {
		return err
	}
	return b.retry(ctx, post, third, failures, seed)
}

// record copies the confirmed failures into the report's workloads.
func (b *Bench) record(workloads map[string]*report.Workload) {
	for id, problems := range b.problems {
		for label, problem := range problems {
			if w := workloads[id]; w != nil {
				problem.Intermittent = problem.Intermittent ||
					slices.ContainsFunc(w.Rounds, func(r report.Round) bool { return r.Readings[label] != nil })
				w.SetProblem(label, problem)
			}
		}
	}
	for id, problem := range b.delicate {
		if w := workloads[id]; w != nil {
			w.Note("It failed in one worker and not in the next: " + problem.Message)
		}
	}
}
