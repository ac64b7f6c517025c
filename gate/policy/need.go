package policy

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Counts of workers a side.
const (
	// FullRound is the fewest that can settle a row.
	FullRound = 5
	// fairTrial is what a row gets before it may be given up as too noisy.
	fairTrial = 15
	// mostWorkers is the most that a row gets. One that is past its limit gets twice as many.
	mostWorkers = 60
)

// Need is a workload that more evidence could settle.
type Need struct {
	WorkloadID string
	// Pairs are the targets that must meet in a round: a baseline and a
	// candidate, or a candidate alone.
	Pairs [][]string
	// Workers is the fewest that any open row has had on its candidate.
	Workers int
	// Quick is the number of workers a side that should take a shortcut in its
	// next round, and Plain the number that should not. Either may be 0.
	Quick, Plain int
	// Rebuild is true when each of them should have a build of its own.
	Rebuild bool
	// Suspicion is how far the worst row's estimate is past its limit, as a
	// logarithm. It is 0 when none is past.
	Suspicion float64
	// Gross is true when a gated row's estimate is past [Gross].
	Gross bool
	// CanWait is true when every open row has had a fair trial, and none is
	// suspected of being slower by twice its limit.
	CanWait bool
}

func (r *row) canWait() bool {
	if r.Workers < max(fairTrial, r.minWorkers) {
		return false
	}
	_, upper := r.worseBounds(rowStrength)
	return !r.pastLimit() || upper < r.intolerable()
}

// wantsOtherBuilds reports whether what the row shows may be only a difference between two builds.
func (r *row) wantsOtherBuilds() bool {
	if !r.workload.Guarded || !r.wanted || r.ceiling || r.evidence.empty() || r.shared() || r.rough {
		return false
	}
	change := math.Abs(r.worse())
	if change > math.Log1p(r.limit)+rounding {
		return r.buildsDiffer || !r.holdsOnOtherBuilds()
	}
	// Another layout of the code could carry a visible change in time over the limit.
	visible := r.Gated && r.Metric == report.MetricTime && r.workload.Kind != report.KindTestItem && change > r.harmless()
	return r.buildsDiffer || visible && r.rebuilt.empty()
}

// open reports whether the row should get more workers.
func (r *row) open(strength float64) bool {
	if r.rough {
		return r.roughlyOpen()
	}
	if r.Gated && r.Workers > 0 && r.Workers < r.minWorkers {
		return true
	}
	switch r.Status {
	case report.StatusAdded:
		return r.Workers == 0 && !r.workload.Incidental
	case report.StatusUnchanged:
		// A large gain that is not yet confirmed is worth more than one further round.
		largeGain := r.wanted && !r.ceiling && -r.worse() > r.intolerable()
		return r.wantsOtherBuilds() && r.rebuilt.empty() || largeGain && r.Workers < fairTrial
	case report.StatusInconclusive:
	default:
		return false
	}
	switch {
	case !r.wanted:
		return (r.Workers < FullRound || r.unchecked) && r.Metric == metricsOf(r.workload)[0] && !r.workload.Incidental
	case r.Workers < fairTrial || r.unchecked:
		return true
	case !r.Gated:
		return r.pastLimit() && max(float64(r.Workers), r.workersNeeded(strength)) < 2*fairTrial
	case r.pastLimit():
		return max(float64(r.Workers), r.workersNeeded(strength)) < 2*mostWorkers
	default:
		return max(float64(r.Workers), r.workersNeeded(strength)) < mostWorkers
	}
}

// roundSize is the fewest workers a side that would probably settle the row.
func (r *row) roundSize(strength float64) int {
	// A full round confirms only if no worker strays, and workers with builds of their own are costly to start again.
	if r.wantsOtherBuilds() && r.rebuilt.empty() && r.pastLimit() && r.worse() < math.Log1p(3*DefaultLimit) {
		return FullRound + 1
	}
	if r.Workers < FullRound || r.Status != report.StatusInconclusive || r.wantsOtherBuilds() && r.rebuilt.empty() {
		return FullRound
	}
	// A round that goes well multiplies the evidence by about its gain.
	for _, round := range []struct {
		size int
		gain float64
	}{{3, 8}, {4, 24}, {5, 80}} {
		lower, _ := r.worseBounds(strength / round.gain)
		_, upper := r.worseBounds(rowStrength / round.gain)
		if r.pastLimit() && lower > r.harmless() || !r.pastLimit() && upper < r.intolerable() {
			return round.size
		}
	}
	return FullRound + 1
}

// sizes is how many workers a side the row wants with a shortcut, and how many without.
func (r *row) sizes(strength float64) (quick, plain int) {
	switch {
	case r.Status == report.StatusAdded:
		return 0, 1
	case r.rough:
		return r.roughSizes()
	case r.evidence.empty():
		return FullRound, 1
	case r.unchecked && r.Workers < FullRound && !r.pastLimit():
		return FullRound, 1
	case r.unchecked:
		return 0, 1
	case r.quick:
		return r.roundSize(strength), 0
	default:
		return 0, r.roundSize(strength)
	}
}

// needs lists the open workloads: the suspects, worst first, then the rest.
func needs(rows []*row, strength float64) []Need {
	var list []Need
	index := map[string]int{}
	for _, r := range rows {
		if !r.open(strength) {
			continue
		}
		i, known := index[r.WorkloadID]
		if !known {
			i, index[r.WorkloadID] = len(list), len(list)
			list = append(list, Need{WorkloadID: r.WorkloadID, Workers: r.Workers, CanWait: true})
		}
		need := &list[i]
		quick, plain := r.sizes(strength)
		need.Quick, need.Plain = max(need.Quick, quick), max(need.Plain, plain)
		need.Workers = min(need.Workers, r.Workers)
		need.Rebuild = need.Rebuild || r.wantsOtherBuilds()
		need.CanWait = need.CanWait && r.canWait()
		if r.pastLimit() {
			need.Suspicion = max(need.Suspicion, r.worse()-math.Log1p(r.limit))
			need.Gross = need.Gross || r.Gated && r.worse() > math.Log(Gross(r.limit))
		}
		for _, pair := range r.pairs() {
			if !slices.ContainsFunc(need.Pairs, func(known []string) bool { return slices.Equal(known, pair) }) {
				need.Pairs = append(need.Pairs, pair)
			}
		}
	}
	slices.SortStableFunc(list, func(a, b Need) int { return cmp.Compare(b.Suspicion, a.Suspicion) })
	return list
}

func (r *row) pairs() [][]string {
	if len(r.targets) == 1 {
		return [][]string{r.targets}
	}
	pairs := make([][]string, len(r.targets)-1)
	for i := range pairs {
		pairs[i] = []string{r.targets[i], r.Candidate}
	}
	return pairs
}
