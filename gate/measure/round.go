package measure

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// job is one workload's part in a round.
type job struct {
	id       string
	workload *report.Workload
	posts    []*Post
	// task is that of one post; all agree on how it is run.
	task    *suite.Task
	routine routine
	// glance is true when one worker a target is enough.
	glance bool
	// delicate is true when two copies of it must not run at once.
	delicate bool
}

func (j *job) involves(m *member) bool {
	return slices.Contains(j.posts, m.post) && (m.seat == 0 || !j.glance)
}

func (j *job) evals(m *member) int {
	return cmp.Or(j.routine.evals, m.post.Tasks[j.id].Evals, 1)
}

// overlaps reports whether its turns are long enough to run side by side, on different processors.
func (j *job) overlaps() bool {
	return !j.delicate && j.task.Kind != report.KindProvider && (j.task.Cold || j.task.Standalone != nil || j.routine.sample >= longTime)
}

// roundPlan is a set of fresh workers and the jobs that they will do.
type roundPlan struct {
	jobs  []*job
	posts []*Post
	// size is the number of workers a target.
	size int
	// alone is true for a single job whose every sample has a process to itself.
	alone bool
}

func byID(a, b *suite.Task) int { return cmp.Compare(a.ID, b.ID) }

// play runs a round and adds its evidence to the workloads. load, if not nil,
// also gets the time that each worker took to load the package.
func (b *Bench) play(ctx context.Context, r *roundPlan, load *report.Workload, done func()) (workers int, err error) {
	c := b.newCrew(r)
	if r.alone {
		err = b.playAlone(ctx, c, r.jobs[0])
	} else {
		err = b.playTogether(ctx, c, r.jobs, done)
	}
	c.dismiss()
	if err != nil {
		return len(c.members), err
	}
	var loads report.Round
	for _, m := range c.members {
		m.post.started++
		m.post.memory = max(m.post.memory, m.loaded.Memory)
		if m.took > 0 && !r.alone {
			m.post.startup = m.took
		}
		if m.loaded.LoadTime > 0 {
			add(&loads, m.post.Target.Label, map[report.Metric]float64{report.MetricLoadTime: m.loaded.LoadTime})
		}
	}
	if load != nil && len(loads.Readings) > 1 {
		load.Rounds = append(load.Rounds, loads)
	}
	return len(c.members), b.hear(ctx, c, r)
}

func (b *Bench) playTogether(ctx context.Context, c *crew, jobs []*job, done func()) error {
	err := each(ctx, c.members, b.slots, func(ctx context.Context, m *member) error { return b.board(ctx, c, m, jobs) })
	if err != nil {
		return err
	}
	processor := b.random.IntN(b.slots)
	for _, job := range jobs {
		if err := b.takeTurns(ctx, c, job, processor); err != nil {
			return err
		}
		done()
	}
	// Loading again reports the memory held by now, and proves that the source is still the same.
	return each(ctx, c.members, 1, func(ctx context.Context, m *member) error {
		if !m.session.Alive() {
			return nil
		}
		loaded, err := m.session.Load(ctx)
		m.loaded.Memory = loaded.Memory
		_, err = AsProblem(err)
		return err
	})
}

// takeTurns has the crew run one job, in a new random order for every turn.
func (b *Bench) takeTurns(ctx context.Context, c *crew, j *job, processor int) error {
	members := slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool { return !j.involves(m) || !m.session.Alive() })
	limit := 1
	if j.overlaps() {
		limit = b.slots
	}
	var mu sync.Mutex
	turns := map[*member][]worker.Timing{}
	started := time.Now()
	for i := range j.routine.turns {
		b.shuffle(members)
		turn := worker.Turn{Samples: j.routine.samples, Unmeasured: j.routine.unmeasured, Seed: b.Seed()}
		if i == 0 && j.delicate && j.routine.warmUp {
			turn.Unmeasured++
		}
		err := each(ctx, members, limit, func(ctx context.Context, m *member) (err error) {
			if c.failed(j.id) {
				return nil
			}
			defer m.session.Rest()
			if i == 0 {
				m.session.Pin(processor, b.pinned && !j.overlaps())
				if j.routine.collect {
					err = m.session.Collect(ctx, m.post.Timeout, false)
				}
			}
			if err == nil {
				turn := turn
				turn.Evals = j.evals(m)
				var timing worker.Timing
				timing, err = b.take(ctx, m.session, j.id, turn)
				mu.Lock()
				defer mu.Unlock()
				turns[m] = append(turns[m], timing)
			}
			return c.fail(m.post, j.id, err)
		})
		if err != nil || c.failed(j.id) {
			return err
		}
	}
	round := report.Round{Shared: j.task.Cold}
	for _, m := range members {
		add(&round, m.post.Target.Label, j.routine.reading(turns[m], j.task.Cold))
	}
	b.conclude(j, round, false, time.Since(started)*time.Duration(limit)/time.Duration(max(len(members), limit)))
	return nil
}

// conclude keeps a round's evidence, and what one of its samples cost.
func (b *Bench) conclude(j *job, round report.Round, alone bool, cost time.Duration) {
	if len(round.Readings) > 0 {
		j.workload.Rounds = append(j.workload.Rounds, round)
		b.costs[costKey{j.id, alone}] = cost
	}
}

// playAlone gives every sample of a job a process of its own.
func (b *Bench) playAlone(ctx context.Context, c *crew, j *job) error {
	limit := 1
	if j.overlaps() {
		limit = b.slots
	}
	var mu sync.Mutex
	var round report.Round
	var cost time.Duration
	err := each(ctx, c.members, limit, func(ctx context.Context, m *member) error {
		if c.failed(j.id) {
			return nil
		}
		started := time.Now()
		values, err := b.sampleAlone(ctx, c, m, j)
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			add(&round, m.post.Target.Label, values)
			cost = max(cost, time.Since(started))
		}
		return c.fail(m.post, j.id, err)
	})
	if err == nil && !c.failed(j.id) {
		b.conclude(j, round, true, cost)
	}
	return err
}

func (b *Bench) sampleAlone(ctx context.Context, c *crew, m *member, j *job) (map[report.Metric]float64, error) {
	task := m.post.Tasks[j.id]
	if task.Standalone != nil {
		return task.Standalone(ctx, m.post.Site, c.seed)
	}
	session, err := m.post.Open(ctx, c.seed)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if err := session.Declare(ctx, task); err != nil {
		return nil, err
	}
	if m.loaded, err = session.Load(ctx); err != nil {
		return nil, err
	}
	timing, err := b.take(ctx, session, j.id, worker.Turn{Evals: 1, Samples: 1, Seed: c.seed})
	return j.routine.reading([]worker.Timing{timing}, true), err
}

// hear settles the failures of a round. Every target tries such a workload
// again, since whether the baseline can run it decides what the failure means.
func (b *Bench) hear(ctx context.Context, c *crew, r *roundPlan) error {
	for _, post := range r.posts {
		var tasks []*suite.Task
		for _, j := range r.jobs {
			problem := c.failures[post][j.id]
			switch {
			case !c.failed(j.id) || !slices.Contains(j.posts, post):
			case j.delicate && problem != nil:
				b.condemn(j.id, post.Target.Label, problem)
			default:
				tasks = append(tasks, post.Tasks[j.id])
			}
		}
		if err := b.retry(ctx, post, tasks, c.failures[post], c.seed); err != nil {
			return err
		}
	}
	return nil
}
