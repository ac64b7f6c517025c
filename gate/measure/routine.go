package measure

import (
	"time"

	"github.com/perfgate-jl/perfgate/gate/worker"
)

// routine is how every target runs a workload in one round.
type routine struct {
	// evals is 0 when each target keeps the number that its suite fixes.
	evals, samples, unmeasured int
	// turns is the fewest that a worker takes. It takes more, as time allows,
	// until its value has a relative standard error of precision.
	turns     int
	precision float64
	// warmUp is true when a worker must take one turn before it is timed.
	warmUp bool
	// collect is true when a worker collects garbage before its first turn, and before every one that is not whole.
	collect bool
	// whole is true when turns are long enough to hold their share of collections.
	whole bool
	// gcShare is, when they are not, the share that all targets have in common.
	gcShare float64
	// sample is the wall time of one sample on the slowest target.
	sample time.Duration
	// compile is the time that compiling it takes there.
	compile time.Duration
}

// cost is the wall time of one worker's turns.
func (r routine) cost() time.Duration {
	return r.sample * time.Duration(r.turns*(r.samples+r.unmeasured))
}

// shortTurns is the fewest turns of a workload that is quick.
const shortTurns = 6

// lengthen adds samples if the first turn was far too short in every worker,
// and reports whether it did. A scout that met a rare slow call overestimates
// the pace, and turns sized by that would never reach such a call.
func (r *routine) lengthen(first map[*member][]worker.Timing) bool {
	longest := 0.0
	for _, turns := range first {
		longest = max(longest, turns[0].Running())
	}
	if len(first) == 0 || longest > turnTime/4 {
		return false
	}
	r.samples, r.turns = r.samples*min(fit(turnTime, longest), 8), shortTurns
	return true
}

// gcTolerance is the most by which a difference between targets in the share of garbage collection may be left out of their ratio.
const gcTolerance = 0.03

// agree finds the routine that suits every pace.
func agree(paces []pace, fixed, timeGC bool) routine {
	r := routine{evals: maxEvals}
	var wall, cycle, most float64
	least := 1.0
	for _, p := range paces {
		r.evals = min(r.evals, p.evals)
		r.warmUp = r.warmUp || !p.ready
		r.collect = r.collect || p.allocates
		r.compile = max(r.compile, time.Duration(p.compile))
		wall, cycle = max(wall, p.wall), max(cycle, p.cycle)
		least, most = min(least, p.gcShare), max(most, p.gcShare)
	}
	if fixed {
		r.evals = 0
	}
	r.sample = time.Duration(wall)
	r.whole = wall >= cycleTime || cycle > 0 && (timeGC || (1-least)/(1-most) > 1+gcTolerance)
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
		r.turns = shortTurns
	case length < 10*turnTime:
		r.turns = 4
	case length < longTime/2:
		r.turns = 2
	default:
		r.turns = 1
	}
	return r
}
