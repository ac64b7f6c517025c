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
	// hearing is what a row gets before it may be given up as too noisy.
	hearing = 15
	// patience is the most that a row gets, or half the most for a suspect.
	patience = 60
)

// Need is a workload that more evidence could settle.
type Need struct {
	WorkloadID string
	// Pairs are the targets that must meet in a round: a baseline and a
	// candidate, or a candidate alone.
	Pairs [][]string
	// Workers is the fewest that any open row has had on its candidate.
	Workers int
	// Size is the number of workers a side that its next round should have.
	Size int
	// Suspicion is how far the worst row's estimate is past its limit, as a
	// logarithm. It is 0 when none is past.
	Suspicion float64
	// Subtle is true when an open row's change in time is small enough to be
	// only a difference between two builds.
	Subtle bool
	// Lingers is true when every open row has had a fair hearing, and none is
	// suspected of being slower by twice its limit.
	Lingers bool
	// Glance is true when one value a target is all that is wanted.
	Glance bool
}

// layoutEffect is about the most by which the place of its code changes a workload's time.
const layoutEffect = 0.2

func (r *row) subtle() bool {
	return r.Metric == report.MetricTime && !r.evidence.empty() && math.Abs(r.worse()) < math.Log1p(layoutEffect)
}

func (r *row) lingers() bool {
	if r.Workers < max(hearing, r.minWorkers) {
		return false
	}
	_, upper := r.worseBounds(rowStrength)
	return !r.pastLimit() || upper < r.intolerable()
}

// open reports whether the row should get more workers.
func (r *row) open(strength float64) bool {
	if r.Gated && r.Workers > 0 && r.Workers < r.minWorkers {
		return true
	}
	switch r.Status {
	case report.StatusAdded:
		return r.Workers == 0 && !r.workload.Incidental
	case report.StatusUnchanged, report.StatusImproved:
		// A visible change in time gets a second round, which has other builds, and so does a gain that is not yet confirmed.
		visible := r.subtle() && math.Abs(r.worse()) > r.harmless() && !r.evidence.shared
		unconfirmed := r.Status == report.StatusUnchanged && -r.worse() > r.intolerable()
		return r.Gated && !r.ceiling && r.Workers <= FullRound && (visible || unconfirmed)
	case report.StatusInconclusive:
	default:
		return false
	}
	switch {
	case !r.wanted:
		return r.Workers < FullRound && r.Metric == metricsOf(r.workload)[0] && !r.workload.Incidental
	case r.Workers < hearing:
		return true
	case !r.Gated:
		return r.pastLimit() && r.workersNeeded(strength) < 2*hearing && r.Workers < 2*hearing
	case r.pastLimit():
		return max(float64(r.Workers), r.workersNeeded(strength)) < 2*patience
	default:
		return max(float64(r.Workers), r.workersNeeded(strength)) < patience
	}
}

// roundSize is the fewest workers a side that would probably settle the row.
func (r *row) roundSize(strength float64) int {
	if r.evidence.empty() || r.Status != report.StatusInconclusive || r.evidence.shared && r.pastLimit() {
		return FullRound
	}
	// A round that goes well multiplies the evidence by about its gain.
	for _, round := range []struct {
		size int
		gain float64
	}{{3, 8}, {4, 24}, {5, 80}} {
		if _, upper := r.worseBounds(rowStrength / round.gain); r.convicted(strength/round.gain) || !r.pastLimit() && upper < r.intolerable() {
			return round.size
		}
	}
	return FullRound + 1
}

// needs lists the open workloads: those never measured, then the suspects, worst first, then the rest.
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
			list = append(list, Need{WorkloadID: r.WorkloadID, Workers: r.Workers, Glance: true, Lingers: true})
		}
		need := &list[i]
		need.Workers = min(need.Workers, r.Workers)
		need.Size = max(need.Size, r.roundSize(strength))
		need.Subtle = need.Subtle || r.subtle()
		need.Lingers = need.Lingers && r.lingers()
		need.Glance = need.Glance && r.Status == report.StatusAdded
		if r.pastLimit() {
			need.Suspicion = max(need.Suspicion, r.worse()-math.Log1p(r.Limit))
		}
		for _, pair := range r.pairs() {
			if !slices.ContainsFunc(need.Pairs, func(known []string) bool { return slices.Equal(known, pair) }) {
				need.Pairs = append(need.Pairs, pair)
			}
		}
	}
	slices.SortStableFunc(list, func(a, b Need) int {
		return cmp.Or(cmp.Compare(min(a.Workers, 1), min(b.Workers, 1)), cmp.Compare(b.Suspicion, a.Suspicion))
	})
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
