package measure

import (
	"cmp"
	"context"
	"math"
	"time"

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
	cycleTime = 150e6
	// longTime is an evaluation that needs no warm caches.
	longTime = 250e6
)

const (
	maxEvals = 2000
	// cycleBytes is enough allocation for a few collections.
	cycleBytes = 150e6
)

// pace is how a workload behaves on one target.
type pace struct {
	// evals is the number of evaluations that a sample should have.
	evals int
	// time is that of one evaluation, and wall that of one sample with its set-up.
	time, wall float64
	// ready is true when a worker's first evaluation is as quick as its next.
	ready bool
	// allocates is true when it makes garbage, and gcShare is the part of its time that goes to collecting that.
	allocates bool
	gcShare   float64
	// cycle is the wall time from one collection to the next, or 0 when none was seen.
	cycle float64
}

func running(t worker.Timing) float64 { return max(t.Wall-t.Waited, 1) }

func fit(room, each float64) int { return int(max(math.Round(room/each), 1)) }

// probe runs a task until its pace is known.
func (b *Bench) probe(ctx context.Context, session *suite.Session, task *suite.Task, seed uint32) (pace, error) {
	var p pace
	// run takes a turn of about that length and leaves its figures in p.
	run := func(length float64) (worker.Timing, error) {
		samples := fit(length, max(p.wall, 1))
		timing, err := b.take(ctx, session, task.ID, worker.Turn{Evals: p.evals, Samples: samples, Seed: seed})
		p.time, p.wall = timing.Time*running(timing)/max(timing.Wall, 1), running(timing)/float64(samples)
		p.allocates = timing.Bytes > 0 || timing.GCTime > 0
		return timing, err
	}
	p.evals = cmp.Or(task.Evals, 1)
	first, err := run(0)
	if err != nil {
		return p, err
	}
	last, err := run(0)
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
		if _, err = run(0); err == nil {
			last, err = run(turnTime)
		}
		// Evaluations that fail or get quicker after the first are changing their input.
		if problem, _ := AsProblem(err); problem != nil && session.Alive() || err == nil && p.time < (single.time-2*clockCost)/3 {
			p = single
		} else if err != nil {
			return p, err
		}
	}

	if bytes := last.Bytes * float64(p.evals); p.allocates && p.wall < cycleTime {
		length := min(cycleTime, cycleBytes/max(bytes, 1)*p.wall)
		if steady := p; bytes*cycleTime/p.wall > cycleBytes/10 || last.GCTime > 0 {
			if err = session.Collect(ctx, session.Site.Timeout, false); err == nil {
				last, err = run(length)
			}
			p = steady
			if last.Collections > 0 {
				p.gcShare, p.cycle = last.GCTime/last.Time, running(last)/float64(last.Collections)
			}
		}
	}
	return p, err
}

// routine is how every target runs a workload in one round.
type routine struct {
	// evals is 0 when each target keeps the number that its suite fixes.
	evals, samples, unmeasured, turns int
	// warmUp is true when a worker must run it once before it is timed.
	warmUp bool
	// collect is true when a worker starts by collecting the garbage of other workloads.
	collect bool
	// whole is true when turns are long enough to hold their share of collections.
	whole bool
	// gcShare is, when they are not, the share that all targets have in common.
	gcShare float64
	// sample is the wall time of one sample on the slowest target.
	sample time.Duration
}

// cost is the wall time of one worker's turns.
func (r routine) cost() time.Duration {
	return r.sample * time.Duration(r.turns*(r.samples+r.unmeasured))
}

// gcTolerance is the difference between targets in the share of garbage collection that can be ignored.
const gcTolerance = 0.03

// agree finds the routine that suits every pace. Effort scales the number of turns.
func agree(paces []pace, fixed, timeGC bool, effort int) routine {
	r := routine{evals: maxEvals}
	var wall, cycle, most float64
	least := 1.0
	for _, p := range paces {
		r.evals = min(r.evals, p.evals)
		r.warmUp = r.warmUp || !p.ready
		r.collect = r.collect || p.allocates
		wall, cycle = max(wall, p.wall), max(cycle, p.cycle)
		least, most = min(least, p.gcShare), max(most, p.gcShare)
	}
	if fixed {
		r.evals = 0
	}
	r.sample = time.Duration(wall)
	r.whole = wall >= cycleTime || cycle > 0 && (timeGC || cycle < 4*wall || most-least > gcTolerance)
	r.samples = fit(turnTime, wall)
	if r.whole {
		r.samples = fit(cycle, wall)
	} else {
		r.gcShare = (least + most) / 2
	}
	if wall < turnTime/2 {
		r.unmeasured = 1
	}
	length := wall * float64(r.samples)
	switch {
	case length < 3*turnTime:
		r.turns = 7 * effort
	case length < 10*turnTime:
		r.turns = 5 * effort
	case length < longTime/2:
		r.turns = 3 * effort
	default:
		r.turns = 1
	}
	return r
}
