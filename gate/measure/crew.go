package measure

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// member is one worker of a round.
type member struct {
	post *Post
	// seat counts the post's workers in the round, from 0.
	seat    int
	session *suite.Session
	loaded  worker.Loaded
	took    time.Duration
}

// crew is the workers of a round, and the failures they met.
type crew struct {
	members []*member
	seed    uint32
	// recompile is true when each worker compiles the workloads itself.
	recompile bool

	mu       sync.Mutex
	failures map[*Post]map[string]*report.Problem
}

// fail notes a workload's failure, and returns any other error.
func (c *crew) fail(post *Post, id string, err error) error {
	problem, err := AsProblem(err)
	if problem != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.failures[post] == nil {
			c.failures[post] = map[string]*report.Problem{}
		}
		c.failures[post][id] = problem
	}
	return err
}

// failed reports whether the workload has failed in any worker, which voids its round.
func (c *crew) failed(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, failures := range c.failures {
		if failures[id] != nil {
			return true
		}
	}
	return false
}

// overlap is how many of the workers can start on one processor.
func (c *crew) overlap() int {
	least := len(c.members)
	for _, m := range c.members {
		least = min(least, m.post.overlap)
	}
	return 1 + least
}

// each calls do for the members in their order, at most limit at a time.
func each(ctx context.Context, members []*member, limit int, do func(context.Context, *member) error) error {
	if limit == 1 {
		for _, m := range members {
			if err := do(ctx, m); err != nil {
				return err
			}
		}
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for _, m := range members {
		group.Go(func() error { return do(ctx, m) })
	}
	return group.Wait()
}

func (b *Bench) shuffle(members []*member) {
	b.random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
}

// newCrew seats the workers that the jobs need, in random order, without starting them.
func (b *Bench) newCrew(r *roundPlan) *crew {
	c := &crew{seed: b.Seed(), recompile: r.recompile, failures: map[*Post]map[string]*report.Problem{}}
	for _, post := range r.posts {
		for seat := range r.size {
			m := &member{post: post, seat: seat}
			for _, job := range r.jobs {
				if job.involves(m) {
					c.members = append(c.members, m)
					break
				}
			}
		}
	}
	b.shuffle(c.members)
	return c
}

// board starts a worker, loads the jobs that it takes part in and warms them up.
func (b *Bench) board(ctx context.Context, c *crew, m *member, jobs []*job) (err error) {
	started := time.Now()
	if m.session, err = suite.Open(ctx, m.post.Site, c.seed); err != nil {
		return err
	}
	// The order of compiling decides where code lies.
	jobs = slices.Clone(jobs)
	if c.recompile {
		rand.Shuffle(len(jobs), func(i, j int) { jobs[i], jobs[j] = jobs[j], jobs[i] })
	}
	// attend does something for each job that is still going, while the worker lives.
	attend := func(do func(*job) error) error {
		for _, job := range jobs {
			if job.involves(m) && m.session.Alive() && !c.failed(job.id) {
				if err := c.fail(m.post, job.id, do(job)); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if err := attend(func(j *job) error { return j.crowdedOut(m.session.Declare(ctx, m.post.Tasks[j.id])) }); err != nil {
		return err
	}
	if m.session.Alive() {
		var failure error
		if m.loaded, failure = m.session.Load(ctx); failure == nil && c.recompile {
			failure = m.session.Recompile(ctx)
		}
		if err := attend(func(j *job) error { return j.crowdedOut(failure) }); err != nil {
			return err
		}
	}
	m.took = time.Since(started)
	defer m.session.Rest()
	return attend(func(j *job) error { return b.warmUp(ctx, m, j, c.seed) })
}

// warmUp runs a job until its code is compiled and the heap has grown to hold its turns.
func (b *Bench) warmUp(ctx context.Context, m *member, j *job, seed uint32) error {
	const mostTurns = 4
	for i := 0; j.routine.warmUp && i < mostTurns; i++ {
		turn := j.turn(m, seed)
		turn.Collect = i == 0 && j.routine.collect
		timing, err := b.take(ctx, m.session, j.id, turn)
		if cyclic := j.routine.whole && j.routine.sample < cycleTime; err != nil || !cyclic || timing.Collections > 0 {
			return err
		}
	}
	return nil
}

// dismiss ends every worker that was started.
func (c *crew) dismiss() {
	var closing sync.WaitGroup
	for _, m := range c.members {
		if m.session != nil {
			closing.Go(m.session.Close)
		}
	}
	closing.Wait()
}
