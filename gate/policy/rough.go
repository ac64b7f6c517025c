package policy

// A search through history needs many comparisons that only say where to look, and confirms nothing by them.

import (
	"math"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// roughRound is the number of workers a side in a round of a rough run.
const roughRound = 3

// promisingFrom is a little inside the limit, so that noise seldom hides a change that is just past it.
func promisingFrom(limit float64) float64 { return 0.75*math.Log1p(limit) + rounding }

// Promising reports whether a rough estimate, as a logarithm, may be that of a change past the limit, either way.
func Promising(estimate, limit float64) bool { return math.Abs(estimate) > promisingFrom(limit) }

// roughlyOpen is true until the estimate is clearly promising, or clearly not.
func (r *row) roughlyOpen() bool {
	switch {
	case !r.Gated || len(r.targets) < 2 || r.Status == report.StatusUnavailable || r.Workers >= fairTrial:
		return false
	case r.Workers < roughRound || r.unchecked:
		return true
	}
	doubt := 2 * r.evidence.spread() / math.Sqrt(float64(r.Workers))
	return math.Abs(math.Abs(r.worse())-promisingFrom(r.limit)) < doubt
}

func (r *row) roughSizes() (quick, plain int) {
	switch {
	case r.evidence.empty() || r.unchecked:
		return roughRound, 1
	case r.quick:
		return roughRound, 0
	default:
		return 0, roughRound
	}
}
