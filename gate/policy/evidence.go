package policy

import (
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
)

// nearZero stands for zero on a logarithmic scale, where zero against zero is
// then no change, and zero against anything else is far past every limit.
const nearZero = 1e-30

func logs(values []float64) []float64 {
	result := make([]float64, len(values))
	for i, value := range values {
		result[i] = math.Log(max(value, nearZero))
	}
	return result
}

// evidence is what the rounds say about the logarithm of one ratio, candidate
// over a baseline or over a group of them.
type evidence struct {
	// shifts and bases are by baseline.
	shifts      []stats.Shift
	bases       []float64
	aggregation report.Aggregation
	// candidate is the median of its values.
	candidate float64
	// workers is the fewest candidate values behind any member.
	workers int
}

// valuesOf is every value that a target gave for a metric.
func valuesOf(rounds []report.Round, target string, metric report.Metric) []float64 {
	var values []float64
	for _, round := range rounds {
		values = append(values, round.Readings[target][metric]...)
	}
	return values
}

func gather(rounds []report.Round, metric report.Metric, p report.Pairing, baselines []string) evidence {
	e := evidence{aggregation: p.Aggregation, candidate: stats.Median(valuesOf(rounds, p.Candidate, metric))}
	for _, baseline := range baselines {
		var blocks []stats.Block
		workers := 0
		for _, round := range rounds {
			base, other := round.Readings[baseline][metric], round.Readings[p.Candidate][metric]
			if len(base) > 0 && len(other) > 0 {
				blocks = append(blocks, stats.Block{Base: logs(base), Other: logs(other), Paired: round.Paired})
				workers += len(other)
			}
		}
		if workers == 0 {
			// Leaving out a member that can run would change what is compared.
			return evidence{candidate: e.candidate}
		}
		e.add(blocks, stats.Median(valuesOf(rounds, baseline, metric)))
		if e.workers == 0 || workers < e.workers {
			e.workers = workers
		}
	}
	return e
}

// gatherCeiling compares each of the candidate's values with a bound: a sign test.
func gatherCeiling(rounds []report.Round, metric report.Metric, candidate string, ceiling float64) evidence {
	values := valuesOf(rounds, candidate, metric)
	e := evidence{candidate: stats.Median(values), workers: len(values)}
	blocks := make([]stats.Block, len(values))
	for i := range values {
		blocks[i] = stats.Block{Base: logs([]float64{ceiling}), Other: logs(values[i : i+1])}
	}
	if len(values) > 0 {
		e.add(blocks, ceiling)
	}
	return e
}

func (e *evidence) add(blocks []stats.Block, base float64) {
	e.shifts = append(e.shifts, stats.NewShift(blocks))
	e.bases = append(e.bases, base)
}

func (e *evidence) empty() bool { return len(e.shifts) == 0 }

func (e *evidence) aggregate(values []float64) float64 {
	switch e.aggregation {
	case report.AggregateMean:
		return stats.Mean(values)
	case report.AggregateMinimum:
		return slices.Min(values)
	case report.AggregateMaximum:
		return slices.Max(values)
	default:
		return stats.Median(values)
	}
}

// combine turns a log ratio to each member into the log ratio to the group. It
// rises with every one of them, so bounds on them give a bound on it.
func (e *evidence) combine(of func(stats.Shift) float64) float64 {
	if len(e.shifts) == 1 {
		return of(e.shifts[0])
	}
	relative := make([]float64, len(e.shifts))
	for i, shift := range e.shifts {
		relative[i] = min(math.Exp(-of(shift)), math.MaxFloat64/float64(len(relative)))
	}
	return -math.Log(e.aggregate(relative))
}

func (e *evidence) estimate() float64 { return e.combine(stats.Shift.Estimate) }

// bounds is [stats.Shift.Bounds] for the group, whose members share the chance of error.
func (e *evidence) bounds(strength float64) (lower, upper float64) {
	strength *= float64(len(e.shifts))
	lower = e.combine(func(s stats.Shift) float64 { low, _ := s.Bounds(strength); return low })
	upper = e.combine(func(s stats.Shift) float64 { _, high := s.Bounds(strength); return high })
	return lower, upper
}

func (e *evidence) spread() float64 {
	spread := 0.0
	for _, shift := range e.shifts {
		spread = max(spread, shift.Spread())
	}
	return spread
}
