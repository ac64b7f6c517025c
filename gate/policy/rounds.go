package policy

// Some rounds take a shortcut: brief turns, items that share a worker, or workers
// that share a build. They count only as long as rounds without it agree with them.

import (
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
)

func quick(round report.Round) bool { return round.Brief || round.Shared }

func rebuilt(round report.Round) bool { return round.Rebuilt }

// split parts the rounds that have a trait from those that lack it.
func split(rounds []report.Round, trait func(report.Round) bool) (with, without []report.Round) {
	for _, round := range rounds {
		if trait(round) {
			with = append(with, round)
		} else {
			without = append(without, round)
		}
	}
	return with, without
}

// chooseEvidence fills in the row's evidence from the rounds that count.
func (r *row) chooseEvidence(p report.Pairing, baselines []string) {
	w := r.workload
	of := func(rounds []report.Round) evidence { return gather(rounds, r.Metric, p, baselines) }
	quickRounds, rounds := split(w.Rounds, quick)
	shortcut, plain := of(quickRounds), of(rounds)
	r.evidence, r.plain = plain, plain
	if base := stats.Median(valuesOf(w.Rounds, baselines[0], r.Metric)); base > 0 {
		r.limit = max(r.Limit, r.Floor/base)
	}
	bytes := gather(w.Rounds, report.MetricBytes, p, baselines)
	if !shortcut.empty() && (plain.empty() || w.Guarded && r.agrees(&shortcut, &plain, &bytes)) {
		r.evidence, rounds = shortcut, quickRounds
		r.quick, r.unchecked = true, w.Guarded && plain.empty()
	}
	if !w.Guarded {
		return
	}
	rebuiltRounds, others := split(rounds, rebuilt)
	r.rebuilt = of(rebuiltRounds)
	if len(rebuiltRounds) == 0 || r.rebuilt.empty() {
		return
	}
	once := of(others)
	if !once.empty() && !r.buildsAgree(&once, &r.rebuilt) {
		r.evidence, r.buildsDiffer = r.rebuilt, true
	}
}

// shared is true when the evidence is of items that followed others in a worker. It can clear a row, and no more.
func (r *row) shared() bool { return r.quick && r.workload.Kind == report.KindTestItem }

// tolerance is how far a shortcut's estimate may be from that of a check which has few workers.
func (r *row) tolerance(check *evidence) float64 {
	// A large change need not be known as closely as a small one.
	const shareOfChange = 0.1
	return math.Log1p(min(max(r.limit, DefaultLimit), 2*DefaultLimit)) +
		shareOfChange*math.Abs(check.estimate()) + check.spread()/math.Sqrt(float64(check.workers))
}

func (r *row) agrees(shortcut, plain, bytes *evidence) bool {
	limit := math.Log1p(r.limit)
	switch {
	case r.workload.Kind == report.KindTestItem:
		return math.Abs(shortcut.estimate()) <= limit && plain.estimate() <= limit
	case max(math.Abs(shortcut.estimate()), math.Abs(plain.estimate())) <= limit:
		return true
	}
	tolerance := r.tolerance(plain)
	// Page faults come and go by chance from one collection to the next. Where the bytes
	// changed as the time did, so did what memory costs, and that noise tells nothing.
	allocates := !bytes.empty() && slices.Min(bytes.bases) > 0
	if allocates && math.Abs(bytes.estimate()-shortcut.estimate()) <= limit && shortcut.estimate() > limit {
		tolerance += plain.spread()
	}
	return math.Abs(shortcut.estimate()-plain.estimate()) <= tolerance
}

// buildsAgree is false when the workload's speed depends on the build, so that workers which share one are one draw.
func (r *row) buildsAgree(once, rebuilt *evidence) bool {
	return math.Abs(once.estimate()-rebuilt.estimate()) <= r.tolerance(rebuilt) &&
		rebuilt.spread() <= max(2*once.spread(), math.Log1p(DefaultLimit))
}

// holdsOnOtherBuilds reports whether workers with builds of their own show the row's change by themselves.
func (r *row) holdsOnOtherBuilds() bool {
	if !r.workload.Guarded || r.ceiling {
		return true
	}
	if r.rebuilt.empty() {
		return false
	}
	strength := float64(rowStrength)
	if r.buildsDiffer {
		// The first build was a lucky draw, so the rest must do without its support.
		strength = runStrength
	}
	lower, upper := r.rebuilt.bounds(strength)
	if r.evidence.estimate() > 0 {
		return lower > r.harmless()
	}
	return upper < -r.harmless()
}

// What it takes to suspect a slowdown that there was no time to confirm.
const (
	grossFactor = 1.5
	// FewestSuspected is a number of workers a side.
	FewestSuspected = 3
)

// Gross is the ratio from which a slowdown under that limit is gross.
func Gross(limit float64) float64 { return max(grossFactor, 1+2*limit) }

// suspected reports whether each of the candidate's workers is grossly worse than each of the baseline's.
func (r *row) suspected() bool {
	if !r.pastLimit() || r.ceiling {
		return false
	}
	_, alone := split(r.workload.Rounds, func(round report.Round) bool { return round.Shared })
	brief, plain := split(alone, quick)
	if !r.quick {
		// They were set aside, for missing a cost that the plain rounds show.
		brief = nil
	}
	enough := false
	for _, rounds := range [][]report.Round{brief, plain} {
		for _, baseline := range r.targets[:len(r.targets)-1] {
			better, worse := valuesOf(rounds, baseline, r.Metric), valuesOf(rounds, r.Candidate, r.Metric)
			if r.HigherIsBetter {
				better, worse = worse, better
			}
			if len(better) > 0 && len(worse) > 0 && slices.Min(worse) <= Gross(r.limit)*slices.Max(better) {
				return false
			}
			enough = enough || min(len(better), len(worse)) >= FewestSuspected
		}
	}
	return enough
}
