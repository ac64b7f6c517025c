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

func (j *job) turn(m *member, seed uint32) worker.Turn {
	r := j.routine
	return worker.Turn{
		Evals: cmp.Or(r.evals, m.post.Tasks[j.id].Evals, 1), Samples: r.samples, Unmeasured: r.unmeasured,
		Seed: seed, Collect: r.collect && !r.whole,
	}
}

// crowdedOut excuses a failure to load a job that has loaded on its own since it last failed.
func (j *job) crowdedOut(err error) error {
	problem, _ := AsProblem(err)
	if problem == nil || !j.delicate {
		return err
	}
	excused := *problem
	excused.Cause, excused.Message = report.CauseUnavailable, "it loads alone, but not beside another worker: "+problem.Message
	return &excused
}

// abreast is how many workers run the job at once. Short turns are taken one
// after another on one processor; long ones side by side, on all of them.
func (b *Bench) abreast(j *job) int {
	long := !j.task.Repeats() || j.routine.sample >= longTime
	if !long || j.delicate || j.task.Kind == report.KindProvider {
		return 1
	}
	return b.slots
}

// roundPlan is a set of fresh workers and the jobs that they will do.
type roundPlan struct {
	jobs  []*job
	posts []*Post
	// size is the number of workers a target.
	size int
	// alone is true for a single job whose every sample has a process to itself.
	alone bool
	// recompile is true when each worker compiles the workloads itself. An image
	// fixes one layout of code for a whole side, which can be worth a few percent.
	recompile bool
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

// conclude keeps a round's evidence, and what one of its samples cost.
func (b *Bench) conclude(j *job, round report.Round, alone bool, cost time.Duration) {
	if len(round.Readings) > 0 {
		j.workload.Rounds = append(j.workload.Rounds, round)
		b.costs[costKey{j.id, alone}] = cost
	}
}

// playAlone gives every sample of a job a process of its own.
func (b *Bench) playAlone(ctx context.Context, c *crew, j *job) error {
	var mu sync.Mutex
	var round report.Round
	var cost time.Duration
	defer func(started time.Time) { b.spent[j.id] += time.Since(started) }(time.Now())
	err := each(ctx, c.members, b.abreast(j), func(ctx context.Context, m *member) error {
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
	session, err := suite.Open(ctx, m.post.Site, c.seed)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if m.loaded, err = session.Ready(ctx, task); err != nil {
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
				b.condemn(j.id, post, problem)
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
