package survey

// What the baseline declared, beside what the candidate does: the workloads that
// are gone, and the limits that the change may not loosen.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

// formerListing is one of the gating baseline's own suites.
type formerListing struct {
	suite.Listing
	// sameScript is true when the candidate's listing came from running the same script.
	sameScript bool
	// successors is as in [scout].
	successors map[string]string
}

func (p *Plan) formerListings(ctx context.Context, surveyed []scouts) ([]formerListing, error) {
	baseline := p.prepared.Lineup.GatingBaseline()
	if baseline == nil || baseline.Problem != nil || baseline.Borrows {
		return nil, nil
	}
	formats, err := p.prepared.OwnFormats(ctx, baseline.Label)
	if err != nil {
		return nil, err
	}
	var former []formerListing
	for _, format := range formats {
		var all scouts
		if i := slices.IndexFunc(surveyed, func(all scouts) bool { return all[0].suite.Name == format.Name }); i >= 0 {
			all = surveyed[i]
		}
		edited := p.prepared.Edits(baseline.Label, format)
		switch {
		case all != nil && all[0].problem != nil:
			// The candidate has no list to set it against.
		case edited || format.Kind == report.KindTestItem:
			// Test items may stand anywhere in the package.
			listing, _, err := p.prepared.OwnListing(ctx, baseline.Label, format)
			if err != nil {
				return former, err
			}
			former = append(former, formerListing{Listing: listing})
		case all != nil:
			sc := all[slices.IndexFunc(all, func(sc *scout) bool { return sc.host.Label() == baseline.Label })]
			former = append(former, formerListing{sc.listing, !format.Static, sc.successors})
		}
		if edited {
			p.prepared.Note(fmt.Sprintf("The change edits the suite of %s. The candidate's version ran on both sides.",
				format.Entry))
		}
	}
	return former, nil
}

// successors pairs the tasks that only one side has, where one line of a script
// made as many on either. A key such as typeof(x) renames a workload in that way.
func successors(before, after []suite.Task) map[string]string {
	byLine := func(tasks, others []suite.Task) map[report.Location][]suite.Task {
		shared, lines := map[string]bool{}, map[report.Location][]suite.Task{}
		for _, task := range others {
			shared[task.ID] = true
		}
		for _, task := range slices.SortedStableFunc(slices.Values(tasks),
			func(a, b suite.Task) int { return a.Sequence - b.Sequence }) {
			if !shared[task.ID] && task.Location != nil {
				lines[*task.Location] = append(lines[*task.Location], task)
			}
		}
		return lines
	}
	gone, pairs := byLine(before, after), map[string]string{}
	for line, added := range byLine(after, before) {
		for i := 0; len(added) == len(gone[line]) && i < len(added); i++ {
			pairs[added[i].ID] = gone[line][i].ID
		}
	}
	return pairs
}

// compareDeclarations adds the former tasks that the candidate lacks, and records the others' former limits.
func (p *Plan) compareDeclarations(surveyed []scouts, former []formerListing) {
	kept := byID(p.Workloads)
	var removed []report.Workload
	for _, listing := range former {
		p.keepCeilings(listing.Rules)
		renamed := map[string]string{}
		for now, before := range listing.successors {
			renamed[before] = now
		}
		for _, task := range listing.Tasks {
			id := cmp.Or(renamed[task.ID], task.ID)
			if w := kept[id]; w != nil && !maps.Equal(w.Tolerances, task.Tolerances) {
				w.Former = &report.Declaration{Tolerances: task.Tolerances}
				w.Note("The change edits its tolerances. Until it is in the baseline, the tighter of old and new applies.")
			}
			declared := slices.ContainsFunc(surveyed, func(all scouts) bool { return all[0].tasks[id] != nil })
			if !declared && p.prepared.Lineup.Selection.Selects(&task.Workload) {
				removed = append(removed, p.removed(task.Workload, listing.sameScript))
			}
		}
	}
	p.Workloads = append(p.Workloads, removed...)
}

// removed is a workload that only the gating baseline is asked about.
func (p *Plan) removed(w report.Workload, sameScript bool) report.Workload {
	l := p.prepared.Lineup
	w.SameScript, w.Problems = sameScript, nil
	if !sameScript {
		w.Location = nil
	}
	for _, t := range l.Targets {
		switch {
		case t == l.GatingBaseline():
		case t.Candidate && t != l.Lead() && sameScript:
			w.SetProblem(t.Label, report.Problem{Cause: report.CauseSkipped, Message: "the leading candidate lacks it"})
		default:
			w.SetProblem(t.Label, absent)
		}
	}
	return w
}

// keepCeilings holds the candidate to those that the baseline's suite set, where they are lower.
func (p *Plan) keepCeilings(former []report.Rule) {
	for _, before := range former {
		at := slices.IndexFunc(p.Policy.Rules, func(now report.Rule) bool {
			return now.Selector == before.Selector && now.Ceilings != nil
		})
		if at < 0 {
			p.Policy.Rules = slices.Insert(p.Policy.Rules, 0, before)
			continue
		}
		ceilings := maps.Clone(before.Ceilings)
		for metric, now := range p.Policy.Rules[at].Ceilings {
			if earlier, had := ceilings[metric]; !had || now < earlier {
				ceilings[metric] = now
			}
		}
		p.Policy.Rules[at].Ceilings = ceilings
	}
}
