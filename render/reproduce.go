package render

import (
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// Reproduce is the shell command that measures the rows' workloads again, on
// the same code and with the same settings. With no rows it repeats the run
// on every workload. It is to be run at the root of the repository.
func Reproduce(r *report.Report, rows ...report.Comparison) string {
	var only []string
	pairings := r.Pairings
	if len(rows) > 0 {
		pairings = nil
	}
	for i := range rows {
		own := digest.Pairing(r, &rows[i])
		pairings = append(append(pairings, own), digest.Gates(r, own)...)
		only = append(only, digest.Only(rows[i].Workload))
	}
	gates := slices.ContainsFunc(pairings, func(p report.Pairing) bool { return p.Gated })
	var baselines, references, candidates, aggregates []string
	option := func(name, label string) string { return digest.Option(name, digest.Revision(r, label)) }
	for _, p := range pairings {
		if gates && !p.Gated {
			for _, label := range p.Baselines {
				references = append(references, option("reference", label))
			}
			continue
		}
		for _, label := range p.Baselines {
			baselines = append(baselines, option("baseline", label))
		}
		candidates, aggregates = append(candidates, option("candidate", p.Candidate)), append(aggregates, digest.Aggregate(p))
	}
	// A command line has room for one way of combining baselines.
	if aggregates = distinct(aggregates); len(aggregates) != 1 || aggregates[0] == "" {
		aggregates = nil
	}
	return strings.Join(distinct(slices.Concat([]string{digest.Command(r)}, baselines, aggregates, references, candidates, only)), " ")
}

// distinct drops repeats and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		defer func() { seen[item] = true }()
		return seen[item]
	})
}

// maxReproduced bounds the workloads in a command that is meant to be read.
const maxReproduced = 10

// nextStep is the command that repeats what most needs a second look, and a
// few words on it. Both are empty when nothing does.
func nextStep(d *digest.Digest) (title, command string) {
	var rows []digest.Row
	for _, f := range d.Failures {
		rows = append(rows, f.Rows[0])
	}
	if rows = append(rows, d.Regressed...); len(rows) == 0 {
		rows = slices.Concat(d.Unavailable, d.Unsettled)
	}
	if len(rows) == 0 {
		return "", ""
	}
	leads := digest.Leads(rows, maxReproduced+1)
	// One command can repeat a group, or single baselines, and not both.
	first := leads[0]
	leads = slices.DeleteFunc(leads, func(c digest.Row) bool {
		return c.Baseline != first.Baseline && len(c.Members)+len(first.Members) > 0
	})
	title = "Reproduce"
	if len(leads) > maxReproduced {
		title, leads = "Reproduce the first "+number(maxReproduced), leads[:maxReproduced]
	}
	picked := make([]report.Comparison, len(leads))
	for i, c := range leads {
		picked[i] = *c
	}
	return title, Reproduce(d.Report, picked...)
}
