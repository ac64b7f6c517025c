package measure

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Lengths of time in nanoseconds, as workers report them.
const (
	// idleTime is about what a call that does nothing takes.
	idleTime = 2.5
	// clockCost is about what reading the clock adds to a sample.
	clockCost = 40.0
	// sampleTime makes the clock's cost negligible.
	sampleTime = 10e3
	// briefTurn is short enough for neighbouring turns to meet the same noise.
	briefTurn = 600e3
	// batchTime bounds preparing the states of one sample.
	batchTime = 10e6
	// longestBrief is the sample from which brief turns would save no time.
	longestBrief = 25e6
	// longTime is an evaluation that needs no warm caches.
	longTime = 250e6
)

const maxEvals = 2000

// pace is how a workload behaves on one target.
type pace struct {
	// evals is the number of evaluations that a sample should have.
	evals int
	// time is that of one evaluation, and wall that of one sample with its set-up.
	time, wall float64
	// compile is how much longer its first sample took.
	compile float64
	// ready is true when a worker's first evaluation is as quick as its next.
	ready bool
	// allocates is true when it makes garbage, and tasks when it runs tasks.
	allocates, tasks bool
	// blocks is true when it waits for something, such as a child process, which must be free to use any core.
	blocks bool
}

func fit(room, each float64) int { return int(max(math.Round(room/each), 1)) }

// probe runs a task until its pace is known.
func (m *Meter) probe(ctx context.Context, s step, w Worker, seed uint32) error {
	task := s.task()
	// run takes a turn of about that length, at the pace known so far, and returns the pace that it showed.
	run := func(p pace, length float64) (pace, error) {
		samples := fit(length, max(p.wall, 1))
		turn := worker.Turn{Evals: p.evals, Samples: samples, Seed: seed, Collect: p.allocates && length > 0, Watch: true}
		timing, err := m.take(ctx, s, w, turn)
		p.time, p.wall = timing.Own(timing.Time), timing.Running()/float64(samples)
		p.allocates, p.tasks, p.blocks = timing.Bytes > 0 || timing.GCTime > 0, timing.Tasks, timing.Blocks >= samples
		return p, err
	}
	first, err := run(pace{evals: cmp.Or(task.Evals, 1)}, 0)
	if err != nil {
		return err
	}
	p, err := run(first, 0)
	p.compile = max(first.wall-p.wall, 0)
	p.ready = p.time >= longTime && first.time < 1.2*p.time
	bounded := task.MaxSamples > 0
	// The quickest of a few is kept, since a rare slow call would make every turn too short.
	for i := 0; i < 2 && err == nil && !bounded && p.wall < longestBrief; i++ {
		var again pace
		again, err = run(p, briefTurn)
		if again.wall < p.wall {
			p = again
		}
	}
	if err != nil {
		return err
	}
	// An author's bound may stand for a finite pool, so it is put to the test only where the clock would hide a change.
	longestBatched := sampleTime / 2
	if bounded {
		longestBatched = 10 * clockCost
	}
	if task.Evals == 0 && p.time < longestBatched {
		batched := p
		batched.evals = min(fit(sampleTime, max(p.time-clockCost, 1)), maxEvals)
		if task.FreshState {
			batched.evals = min(batched.evals, fit(batchTime, p.wall))
		}
		if batched, err = run(batched, 0); err == nil {
			length := briefTurn
			if bounded {
				// A pool that a worker's batches would drain must run dry here.
				length = min(float64(task.MaxSamples)*batched.wall, longTime)
			}
			batched, err = run(batched, length)
		}
		// Evaluations that fail or get quicker after the first are changing their input.
		problem, _ := report.AsProblem(err, report.StepRun)
		if err != nil && (problem == nil || !w.Alive()) {
			return err
		}
		if err == nil && batched.time >= (p.time-2*clockCost)/3 {
			p = batched
		}
	}
	s.host.paces[s.id] = p
	return nil
}

// routine is how every target runs a workload.
type routine struct {
	// evals is the number in a sample, where the suite does not fix it.
	evals int
	// wall is the time of one sample on the slowest target, and compile that of compiling it there.
	wall, compile float64
	// quickest is the time of one sample on the fastest target.
	quickest float64
	// warmUp is true when a worker must take one turn before it is timed.
	warmUp bool
	// allocates and blocks are true when they are so on any target.
	allocates, blocks bool
}

// agree finds the routine that suits every pace.
func agree(paces []pace) routine {
	r := routine{evals: maxEvals, quickest: math.Inf(1)}
	for _, p := range paces {
		r.evals = min(r.evals, p.evals)
		r.warmUp, r.allocates, r.blocks = r.warmUp || !p.ready, r.allocates || p.allocates, r.blocks || p.blocks
		r.wall, r.quickest, r.compile = max(r.wall, p.wall), min(r.quickest, p.wall), max(r.compile, p.compile)
	}
	return r
}

func duration(nanoseconds float64) time.Duration { return time.Duration(nanoseconds) }
