package digest

import (
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Finding is one workload that got slower on one candidate, however many rows say so.
type Finding struct {
	// Rows are those against one baseline, the leading metric first.
	Rows []Row
	// OtherBaselines counts those against which it is slower too.
	OtherBaselines int
	// Explanation is nil when no function is blamed.
	Explanation *report.Explanation
}

// Findings gathers ranked rows into findings, in the same order.
func (d *Digest) Findings(rows []Row) []Finding {
	var findings []Finding
	for _, own := range Group(rows, func(c Row) [2]string { return [2]string{c.WorkloadID, c.Candidate} }) {
		pairs := Group(own, func(c Row) string { return c.Baseline })
		f := Finding{Rows: pairs[0], OtherBaselines: len(pairs) - 1}
		if i := slices.IndexFunc(own, func(c Row) bool { return d.Explanation(c) != nil }); i >= 0 {
			f.Explanation = d.Explanation(own[i])
			f.Rows = pairs[slices.IndexFunc(pairs, func(pair []Row) bool { return slices.Contains(pair, own[i]) })]
		}
		findings = append(findings, f)
	}
	return findings
}

// Cause is the findings that come from one place, or that have none for the same reason.
type Cause struct {
	Findings []Finding
	// Culprit is the first of the first finding. When it is nil, Unexplained says why.
	Culprit     *report.Culprit
	Unexplained string
	Edits       []report.Edit
	Advice      []report.Recommendation
}

// maxEdits bounds those of one cause.
const maxEdits = 3

// Causes gathers ranked rows by what made them slower, the worst first.
func (d *Digest) Causes(rows []Row) []Cause {
	type key struct {
		candidate, text string
		at              report.Location
	}
	advice := map[string][]report.Recommendation{}
	for _, a := range d.Advice {
		advice[a.Workload] = append(advice[a.Workload], a)
	}
	var causes []Cause
	for _, findings := range Group(d.Findings(rows), func(f Finding) key {
		k := key{candidate: f.Rows[0].Candidate}
		if f.Explanation == nil {
			k.text = d.unexplained(f.Rows[0])
		} else if first := f.Explanation.Culprits[0]; len(first.Edits) > 0 {
			k.at = first.Edits[0].Location
		} else {
			k.text, k.at.File = first.Function, first.File
		}
		return k
	}) {
		cause := Cause{Findings: findings}
		if e := findings[0].Explanation; e == nil {
			cause.Unexplained = d.unexplained(findings[0].Rows[0])
		} else {
			cause.Culprit = &e.Culprits[0]
			for _, culprit := range e.Culprits {
				cause.Edits = append(cause.Edits, culprit.Edits...)
			}
			cause.Edits = firstOfEach(cause.Edits, func(e report.Edit) report.Location { return e.Location })
			cause.Edits = cause.Edits[:min(len(cause.Edits), maxEdits)]
		}
		for _, f := range findings {
			for _, a := range advice[f.Rows[0].Workload] {
				if a.WorkloadID == "" || a.WorkloadID == f.Rows[0].WorkloadID {
					cause.Advice = append(cause.Advice, a)
				}
			}
		}
		cause.Advice = firstOfEach(cause.Advice, func(a report.Recommendation) string { return a.Rule })
		causes = append(causes, cause)
	}
	return causes
}

func firstOfEach[T any, K comparable](items []T, key func(T) K) (firsts []T) {
	for _, group := range Group(items, key) {
		firsts = append(firsts, group[0])
	}
	return firsts
}

// unexplained says why no function is blamed for a row.
func (d *Digest) unexplained(c Row) string {
	switch w := d.ByID[c.WorkloadID]; {
	case c.Baseline == report.CeilingLabel:
		return "a ceiling has no baseline to profile against"
	case w != nil && w.Unexplained != "":
		return w.Unexplained
	case slices.ContainsFunc(d.Profiles, func(p report.Profile) bool { return p.WorkloadID == c.WorkloadID }):
		return "no one function stands out in the profiles"
	}
	return "the run took no profile to compare"
}

// Explanation says where a row's time or memory went, or is nil.
func (d *Digest) Explanation(c Row) *report.Explanation {
	metric := c.Metric
	switch metric {
	case report.MetricAllocations:
		metric = report.MetricBytes
	case report.MetricGCTime, report.MetricCompileTime:
		metric = report.MetricTime
	}
	for _, e := range d.explanations[[2]string{c.WorkloadID, c.Candidate}] {
		if e.Metric == metric && (e.Baseline == c.Baseline || slices.Contains(c.Members, e.Baseline)) {
			return e
		}
	}
	return nil
}

// Blame is the line to look at for a finding: the edit behind it, else its
// first culprit's, else the workload's own, else nil.
func (d *Digest) Blame(f Finding) *report.Location {
	if e := f.Explanation; e != nil && len(e.Culprits[0].Edits) > 0 {
		return &e.Culprits[0].Edits[0].Location
	} else if e != nil && e.Culprits[0].File != "" {
		return &e.Culprits[0].Location
	}
	if w := d.ByID[f.Rows[0].WorkloadID]; w != nil {
		return w.Location
	}
	return nil
}
