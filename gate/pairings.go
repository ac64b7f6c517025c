package gate

// Which target is compared with which, and which of those comparisons gate.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// Resolve finds the targets and says which is compared with which.
func (l *Lab) Resolve(ctx context.Context) error {
	s := l.Settings
	candidates, err := l.ResolveCandidates(ctx)
	if err != nil {
		return err
	}
	defer l.orderTargets()
	exe := cmp.Or(s.BaselineJulia, s.Julia)
	baselines, err := l.enrol(ctx, s.Baseline, exe, candidates)
	if err != nil {
		return err
	}
	references, err := l.enrol(ctx, s.Reference, exe, candidates)
	if err != nil {
		return err
	}
	a, err := l.followAgenda(ctx, candidates)
	if err != nil {
		return err
	}
	// A baseline that was not named gives way to a policy, except the change's own base.
	yields := false
	if len(baselines) == 0 {
		if baselines, yields, err = l.chooseBaseline(ctx, a); err != nil {
			return err
		}
	}
	policies := slices.Clone(l.Report.Pairings)
	for _, candidate := range slices.Concat(candidates, a.candidates) {
		for _, p := range l.against(baselines, candidate) {
			if yields || len(s.Baseline) == 0 && slices.Contains(a.candidates, candidate) {
				l.giveWay(p, policies)
			}
			l.pair(p)
		}
		for _, reference := range slices.Concat(a.shown, references) {
			if !slices.Contains(baselines, reference) && reference != candidate {
				l.pair(report.Pairing{Baselines: []string{reference}, Candidate: candidate})
			}
		}
	}
	return ctx.Err()
}

// against gates a candidate on each baseline, or on all as one group.
func (l *Lab) against(baselines []string, candidate string) []report.Pairing {
	if how := l.Settings.Aggregate; how != "" && len(baselines) > 0 {
		return []report.Pairing{{Baselines: baselines, Aggregation: how, Candidate: candidate, Gated: true}}
	}
	var pairings []report.Pairing
	for _, baseline := range baselines {
		pairings = append(pairings, report.Pairing{Baselines: []string{baseline}, Candidate: candidate, Gated: true})
	}
	return pairings
}

// giveWay makes a comparison one that is only shown, on the workloads that a policy gates.
func (l *Lab) giveWay(p report.Pairing, policies []report.Pairing) {
	for _, policy := range policies {
		if policy.Gated && policy.Candidate == p.Candidate {
			p.Selector, p.Gated = policy.Selector, false
			l.pair(p)
		}
	}
}

// chooseBaseline is for a run that names none. released is true when it is a release.
func (l *Lab) chooseBaseline(ctx context.Context, a *agenda) (labels []string, released bool, err error) {
	s, lead := l.Settings, l.lead()
	switch {
	case s.BaselineJulia != "":
		revision := lead.revision
		julia, err := worker.Find(ctx, s.BaselineJulia)
		revision.Label += " on Julia " + julia.Version
		return []string{l.add(revision, s.BaselineJulia, a.own)}, false, err
	case len(a.releases) > 0 && s.Aggregate != "":
		return a.releases, true, nil
	case len(a.releases) > 0:
		return a.releases[len(a.releases)-1:], true, nil
	case s.Profile == perfchecker.ProfileRelease:
		err = fmt.Errorf("the package has no release before %s", lead.label())
	default:
		var revision targets.Revision
		if revision, err = l.Store.DefaultBaseline(ctx, lead.revision); err == nil {
			return []string{l.add(revision, s.Julia, a.own)}, false, nil
		}
		if !errors.Is(err, targets.ErrNoBaseline) {
			return nil, false, err
		}
	}
	if len(l.Report.Pairings) > 0 {
		l.note(fmt.Sprintf("Only the policies' comparisons are made: %v.", err))
		return nil, false, nil
	}
	return nil, false, nothingToCompare(err.Error())
}

// pair adds a comparison. One of a revision with itself says nothing about a change, so it is only shown.
func (l *Lab) pair(p report.Pairing) {
	if len(p.Baselines) == 1 && l.identical(p.Baselines[0], p.Candidate) {
		p.Gated = false
		l.note(fmt.Sprintf("%s and %s are the same commit, or have the same files.", p.Baselines[0], p.Candidate))
	}
	// An earlier one that covers all its workloads would always win over it.
	if !slices.ContainsFunc(l.Report.Pairings, func(earlier report.Pairing) bool {
		return earlier.SameSides(p) && (earlier.Selector == p.Selector || earlier.Selector == report.Selector{})
	}) {
		l.Report.Pairings = append(l.Report.Pairings, p)
	}
}

func (l *Lab) identical(a, b string) bool {
	first, second := l.side(a), l.side(b)
	return first != nil && second != nil && first.revision.Tree == second.revision.Tree && first.exe == second.exe &&
		first.version == second.version && slices.Equal(first.pins, second.pins)
}

// idle reports whether a side is there only to lend its suite to the others.
func (l *Lab) idle(s *side) bool {
	pairings := l.Report.Pairings
	return len(pairings) > 0 && !slices.ContainsFunc(pairings, func(p report.Pairing) bool {
		return p.Candidate == s.label() || slices.Contains(p.Baselines, s.label())
	})
}

func (l *Lab) whyNotCompared() string {
	r := l.Report
	switch {
	case !slices.ContainsFunc(r.Pairings, func(p report.Pairing) bool { return p.Gated }):
		return "the baseline and the candidate are the same commit, or have the same files"
	case slices.ContainsFunc(r.Comparisons, func(c report.Comparison) bool { return c.Status == report.StatusAdded }):
		return "the baseline can run none of the gated workloads"
	case len(r.Workloads) == 0:
		return "this shard has no workloads"
	default:
		return "no workload is gated"
	}
}
