package lineup

import (
	"cmp"
	"context"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/version"
)

// findAges asks Git for the order of the commits. Without an answer, the targets stay in the order given.
func (l *Lineup) findAges(ctx context.Context) {
	var hashes []string
	for _, t := range l.Targets {
		if t.Commit != "" {
			hashes = append(hashes, t.Commit)
		}
	}
	if len(hashes) > 2 {
		l.ages, _ = l.store.Order(ctx, hashes)
	}
}

// age grows from the oldest target to the newest. It is 0 when it is unknown.
func (l *Lineup) age(t *Target) int {
	if t.Dirty {
		return 2*l.ages[t.Commit] + 1
	}
	return 2 * l.ages[t.Commit]
}

// InOrder lists the baselines and then the candidates, each in commit order. Releases keep the order of their versions.
func (l *Lineup) InOrder() []report.Target {
	var baselines, others, candidates []*Target
	for _, t := range slices.SortedStableFunc(slices.Values(l.Targets), func(a, b *Target) int {
		return cmp.Compare(l.age(a), l.age(b))
	}) {
		switch {
		case t.Candidate:
			candidates = append(candidates, t)
		case t.Release != "":
			baselines = append(baselines, t)
		default:
			others = append(others, t)
		}
	}
	slices.SortStableFunc(baselines, func(a, b *Target) int { return version.Compare(a.Release, b.Release) })
	for _, t := range others {
		at := slices.IndexFunc(baselines, func(known *Target) bool { return l.age(t) > 0 && l.age(known) > l.age(t) })
		if at < 0 {
			at = len(baselines)
		}
		baselines = slices.Insert(baselines, at, t)
	}
	var ordered []report.Target
	for _, t := range slices.Concat(baselines, candidates) {
		ordered = append(ordered, t.Target)
	}
	return ordered
}
