package policy

import (
	"fmt"
	"math"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// The evidence, as e-values, behind each promise: the reciprocal of its chance of error.
const (
	// runStrength is shared by all the gated rows of a run.
	runStrength = 1000
	rowStrength = 100
	// intervalStrength is for each end of a 95% interval.
	intervalStrength = 40
)

// rounding keeps a value that is exactly at a bound from counting as past it.
const rounding = 1e-9

// row is a comparison and the evidence behind it.
type row struct {
	report.Comparison
	workload *report.Workload
	// targets are those that more evidence would come from, the candidate last.
	targets []string
	// evidence is from the rounds that count. plain is from those without a
	// shortcut, and rebuilt from those of the former whose workers had builds of their own.
	evidence, plain, rebuilt evidence
	// limit is Limit, or the fraction of the baseline that Floor is if that is more.
	limit float64
	// quick is true when the evidence is from a shortcut, and unchecked while no plain round backs that.
	quick, unchecked bool
	// buildsDiffer is true when only rebuilt rounds count.
	buildsDiffer bool
	// wanted is false for a metric that is recorded only as others are measured.
	wanted  bool
	ceiling bool
	// minWorkers is what it gets even once it is settled.
	minWorkers int
	// rough is true when it need only be known whether it is [Promising].
	rough bool
}

// worse is the estimated change for the worse, as a logarithm.
func (r *row) worse() float64 {
	if r.HigherIsBetter {
		return -r.evidence.estimate()
	}
	return r.evidence.estimate()
}

// worseBounds bounds the change for the worse.
func (r *row) worseBounds(strength float64) (lower, upper float64) {
	lower, upper = r.evidence.bounds(strength)
	if r.HigherIsBetter {
		return -upper, -lower
	}
	return lower, upper
}

// harmless is the change that two builds of the same code may show.
func (r *row) harmless() float64 { return math.Log1p(r.limit/2) + rounding }

// intolerable is the change that must be excluded before a row is unchanged.
func (r *row) intolerable() float64 {
	if r.ceiling {
		return math.Log1p(DefaultLimit)
	}
	return math.Log1p(2*r.limit) + rounding
}

func (r *row) pastLimit() bool {
	return !r.evidence.empty() && r.worse() > math.Log1p(r.limit)+rounding
}

// convicted reports whether evidence of that strength shows a regression.
func (r *row) convicted(strength float64) bool {
	if !r.pastLimit() || r.shared() || r.unchecked {
		return false
	}
	lower, _ := r.worseBounds(strength)
	return lower > r.harmless() && r.holdsOnOtherBuilds()
}

// weigh fills in the values, and every status but regressed, which depends on the other rows.
func (r *row) weigh() {
	e := &r.evidence
	r.Status, r.Workers = report.StatusInconclusive, e.workers
	if e.empty() {
		return
	}
	base, candidate := e.aggregate(e.bases), e.candidate
	if r.quick && r.Unit == report.UnitNanoseconds && !r.plain.empty() {
		// A shortcut gives the ratio, and understates the time.
		base = r.plain.aggregate(r.plain.bases)
	}
	if base > 0 {
		ratio := math.Exp(e.estimate())
		if candidate == 0 {
			ratio = 0
		} else if r.Unit == report.UnitNanoseconds {
			// Rounds differ in speed, so the two medians need not agree with the ratio.
			candidate = base * ratio
		}
		r.Ratio = &ratio
		lower, upper := e.bounds(intervalStrength)
		if max(-lower, upper) < -2*math.Log(nearZero) {
			r.Interval = &[2]float64{min(math.Exp(lower), ratio), max(math.Exp(upper), ratio)}
		}
	}
	r.BaselineValue, r.CandidateValue = &base, &candidate

	_, upper := r.worseBounds(rowStrength)
	gain := !r.ceiling && -r.worse() > math.Log1p(r.limit)+rounding
	switch {
	case r.pastLimit() || r.unchecked:
	case gain && upper < -r.harmless() && r.holdsOnOtherBuilds():
		r.Status = report.StatusImproved
	case upper < r.intolerable():
		r.Status = report.StatusUnchanged
	}
}

// workersNeeded estimates the workers a side that would settle the row, given
// the strength that a regression takes.
func (r *row) workersNeeded(strength float64) float64 {
	gap, needed := r.worse()-r.harmless(), 0.0
	if !r.pastLimit() {
		gap, strength = r.intolerable()-r.worse(), rowStrength
	}
	for _, shift := range r.evidence.shifts {
		needed = max(needed, shift.SampleSize(gap, strength))
	}
	return needed
}

// doubt says why the row is inconclusive, and what would settle it.
func (r *row) doubt(strength float64, outOfTime bool) string {
	const more = "raise --budget, or use --shard"
	switch {
	case !r.wanted && !r.evidence.empty():
		return "only shown; give it a limit to have it settled"
	case r.Workers >= fairTrial && !r.open(strength):
		return r.noise()
	case !outOfTime:
		return "the run has too few workers to settle it under this limit; run it again with the limit"
	case r.evidence.empty():
		return "not reached in time; " + more
	case r.pastLimit() && !r.holdsOnOtherBuilds():
		return "time ran out before it was confirmed on other builds; " + more
	default:
		return "too few workers had run when time ran out; " + more
	}
}

// noise describes a row that was given up.
func (r *row) noise() string {
	spread := r.evidence.spread()
	limit := math.Ceil(100 * max(math.Expm1(min(r.worse()+spread, 5)), 2*r.limit))
	return fmt.Sprintf("runs of the same code differ by about %.0f%%, which is too much for its limit; "+
		"make it steadier, or give it a limit near %.0f%%", 100*math.Expm1(min(spread/math.Sqrt2, 5)), limit)
}
