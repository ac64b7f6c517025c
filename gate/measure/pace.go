package measure

import (
	"cmp"
	"context"
	"math"

	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Lengths of time in nanoseconds, as workers report them.
const (
	// clockCost is about what reading the clock adds to a sample.
	clockCost = 40.0
	// sampleTime makes the clock's cost negligible.
	sampleTime = 10e3
	// turnTime is short enough for neighbouring turns to meet the same noise.
	turnTime = 600e3
	// batchTime bounds preparing the states of one sample.
	batchTime = 10e6
	// cycleTime bounds the wait for the garbage collector to run by itself.
	cycleTime = 80e6
	// longTime is an evaluation that needs no warm caches.
	longTime = 250e6
)

const (
	maxEvals = 2000
	// cycleBytes is enough allocation for a few collections.
	cycleBytes = 100e6
)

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
	// allocates is true when it makes garbage, and gcShare is the part of its time that goes to collecting that.
	allocates bool
	gcShare   float64
	// cycle is the wall time from one collection to the next, or 0 when it makes little garbage.
	cycle float64
}

func fit(room, each float64) int { return int(max(math.Round(room/each), 1)) }

// probe runs a task until its pace is known.
func (b *Bench) probe(ctx context.Context, session *suite.Session, task *suite.Task, seed uint32) (pace, error) {
	var p pace
	// run takes a turn of about that length and leaves its figures in p.
	run := func(length float64) (worker.Timing, error) {
		samples := fit(length, max(p.wall, 1))
		timing, err := b.take(ctx, session, task.ID, worker.Turn{Evals: p.evals, Samples: samples, Seed: seed, Collect: p.allocates})
		p.time, p.wall = timing.Own(timing.Time), timing.Running()/float64(samples)
		p.allocates = timing.Bytes > 0 || timing.GCTime > 0
		return timing, err
	}
	p.evals = cmp.Or(task.Evals, 1)
	first, err := run(0)
	if err != nil {
		return p, err
	}
	last, err := run(0)
	p.compile = max(first.Running()-p.wall, 0)
	p.ready = p.time >= longTime && first.Time < 1.2*last.Time
	for i := 0; i < 2 && err == nil && p.wall < 10*turnTime; i++ {
		last, err = run(turnTime)
	}
	if err != nil {
		return p, err
	}

	if single := p; task.Evals == 0 && p.time < sampleTime/2 {
		p.evals = min(fit(sampleTime, max(p.time-clockCost, 1)), maxEvals)
		if task.FreshState {
			p.evals = min(p.evals, fit(batchTime, p.wall))
		}
		_, err := run(0)
		if err == nil {
			_, err = run(turnTime)
		}
		// Evaluations that fail or get quicker after the first are changing their input.
		if problem, _ := AsProblem(err); problem != nil && session.Alive() || err == nil && p.time < (single.time-2*clockCost)/3 {
			p = single
		} else if err != nil {
			return p, err
		}
	}

	if bytes := last.Bytes * float64(p.evals); p.allocates && p.wall < cycleTime && (bytes*cycleTime/p.wall > cycleBytes/10 || last.GCTime > 0) {
		samples := fit(min(cycleTime/2, cycleBytes/max(bytes, 1)*p.wall), p.wall)
		p.gcShare, p.cycle, err = b.probeGarbage(ctx, session, task, worker.Turn{Evals: p.evals, Samples: samples, Seed: seed, Collect: true})
	}
	return p, err
}

// probeGarbage takes a turn that makes garbage for a while, and returns the share
// of its time that collections take and the time from one to the next.
func (b *Bench) probeGarbage(ctx context.Context, session *suite.Session, task *suite.Task, turn worker.Turn) (share, cycle float64, err error) {
	timing, err := b.take(ctx, session, task.ID, turn)
	if err != nil {
		return 0, 0, err
	}
	// What is left counts too, or the share would depend on where in a cycle the turn ended.
	rest, err := session.Collect(ctx, session.Site.Timeout, false)
	rest /= timing.Running()
	share = (timing.GCTime/timing.Time + rest) / (1 + rest)
	return share, timing.Running() / max(float64(timing.Collections), 0.5), err
}
