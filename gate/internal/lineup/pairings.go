package lineup

// Which target is compared with which, and which of those comparisons gate.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// Complete adds the baselines and the pairings to a lineup of candidates.
func (l *Lineup) Complete(ctx context.Context, declaration Declaration) error {
	s := l.settings
	var candidates []string
	for _, t := range l.Targets {
		candidates = append(candidates, t.Label)
	}
	exe := cmp.Or(s.BaselineJulia, s.Julia)
	baselines, err := l.addNames(ctx, s.Baseline, exe, candidates)
	if err != nil {
		return err
	}
	references, err := l.addNames(ctx, s.Reference, exe, candidates)
	if err != nil {
		return err
	}
	d, err := l.addDeclared(ctx, declaration, candidates)
	if err != nil {
		return err
	}
	others := d.addOtherPackages(ctx)
	// A baseline that was not named gives way to a policy, except the change's own base.
	yields := false
	if len(baselines) == 0 {
		baselines, yields, err = l.chooseBaseline(ctx, d)
		if reason, idle := errors.AsType[NothingToCompare](err); idle && len(l.Pairings)+len(others) > 0 {
			l.note("Only the declared comparisons are made: %v.", reason)
		} else if err != nil {
			return err
		}
	}
	l.pairAll(d, baselines, references, yields)
	l.Pairings = append(l.Pairings, others...)
	l.findAges(ctx)
	return ctx.Err()
}

// pairAll sets every candidate against the baselines, and shows it beside the references and releases.
func (l *Lineup) pairAll(d *declared, baselines, references []string, yields bool) {
	s, policies := l.settings, slices.Clone(l.Pairings)
	for _, candidate := range slices.Concat(d.own, d.candidates) {
		for _, p := range l.against(baselines, candidate) {
			if yields || len(s.Baseline) == 0 && slices.Contains(d.candidates, candidate) {
				l.giveWay(p, policies)
			}
			l.pair(p)
		}
		for _, reference := range slices.Concat(d.shown, references) {
			if !slices.Contains(baselines, reference) && reference != candidate {
				l.pair(report.Pairing{Baselines: []string{reference}, Candidate: candidate})
			}
		}
	}
}

// against gates a candidate on each baseline, or on all as one group.
func (l *Lineup) against(baselines []string, candidate string) []report.Pairing {
	if how := l.settings.Aggregate; how != "" && len(baselines) > 0 {
		return []report.Pairing{{Baselines: baselines, Aggregation: how, Candidate: candidate, Gated: true}}
	}
	var pairings []report.Pairing
	for _, baseline := range baselines {
		pairings = append(pairings, report.Pairing{Baselines: []string{baseline}, Candidate: candidate, Gated: true})
	}
	return pairings
}

// giveWay makes a comparison one that is only shown, on the workloads that a policy gates.
func (l *Lineup) giveWay(p report.Pairing, policies []report.Pairing) {
	for _, policy := range policies {
		if policy.Gated && policy.Candidate == p.Candidate {
			p.Selector, p.Gated = policy.Selector, false
			l.pair(p)
		}
	}
}

// chooseBaseline is for a run that names none. released is true when it is a release.
func (l *Lineup) chooseBaseline(ctx context.Context, d *declared) (labels []string, released bool, err error) {
	s, lead := l.settings, l.Lead()
	switch {
	case s.BaselineJulia != "":
		revision := lead.Revision
		julia, err := worker.Find(ctx, s.BaselineJulia)
		revision.Label += " on Julia " + julia.Version
		return []string{l.AddRevision(revision, s.BaselineJulia, d.own).Label}, false, err
	case len(d.releases) > 0:
		return d.gatingReleases(), true, nil
	case d.needsRelease():
		err = fmt.Errorf("the package has no release before %s", lead.Label)
	default:
		var revision targets.Revision
		if revision, err = l.store.DefaultBaseline(ctx, lead.Revision); err == nil {
			return []string{l.AddRevision(revision, s.Julia, d.own).Label}, false, nil
		}
		if !errors.Is(err, targets.ErrNoBaseline) {
			return nil, false, err
		}
	}
	return nil, false, NothingToCompare(err.Error())
}

// pair adds a comparison. One of a revision with itself says nothing about a change, so it is only shown.
func (l *Lineup) pair(p report.Pairing) {
	if len(p.Baselines) == 1 && l.Identical(p.Baselines[0], p.Candidate) {
		p.Gated = false
		l.note("%s and %s are the same commit, or have the same files.", p.Baselines[0], p.Candidate)
	}
	// An earlier one that covers all its workloads would always win over it.
	if !slices.ContainsFunc(l.Pairings, func(earlier report.Pairing) bool {
		return earlier.SameSides(p) && (earlier.Selector == p.Selector || earlier.Selector == report.Selector{})
	}) {
		l.Pairings = append(l.Pairings, p)
	}
}

// Identical reports whether two targets would run the same code in the same way.
func (l *Lineup) Identical(a, b string) bool {
	first, second := l.Target(a), l.Target(b)
	return first.Problem == nil && first.Tree == second.Tree && first.Exe == second.Exe &&
		first.PosesAs == second.PosesAs && slices.Equal(first.Pins, second.Pins)
}

// Compares reports whether a target is in any pairing or, with gated, in one that gates.
// With no pairings at all, every target is wanted for itself.
func (l *Lineup) Compares(label string, gated bool) bool {
	return len(l.Pairings) == 0 || slices.ContainsFunc(l.Pairings, func(p report.Pairing) bool {
		return (p.Gated || !gated) && (p.Candidate == label || slices.Contains(p.Baselines, label))
	})
}

// ComparesOn reports whether a target is in a pairing that selects a workload, or one of its twins.
func (l *Lineup) ComparesOn(label string, w *report.Workload) bool {
	kin := w.WithTwins()
	return len(l.Pairings) == 0 || slices.ContainsFunc(l.Pairings, func(p report.Pairing) bool {
		return (p.Candidate == label || slices.Contains(p.Baselines, label)) && slices.ContainsFunc(kin, p.Selects)
	})
}

// GatingBaseline is the newest baseline on which the leading candidate is gated, or nil.
func (l *Lineup) GatingBaseline() *Target {
	for _, p := range slices.Backward(l.Pairings) {
		if p.Gated && p.Candidate == l.Lead().Label && len(p.Baselines) > 0 && l.Target(p.Baselines[0]).Of == "" {
			return l.Target(p.Baselines[len(p.Baselines)-1])
		}
	}
	return nil
}
