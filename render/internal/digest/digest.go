// Package digest sorts a report into what a reader needs, in the order they
// need it, so that every view tells the same story.
package digest

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Row is one comparison of the report.
type Row = *report.Comparison

// Digest holds a report's comparisons by what they mean to a reader. Each list
// has the largest change first and keeps a workload's rows together.
type Digest struct {
	*report.Report
	ByID map[string]*report.Workload
	// Advice hides the report's own, some of which may no longer apply.
	Advice []report.Recommendation

	Failures []Failure
	// Regressed and Accepted are the gated regressions, the suspected ones last.
	Regressed, Accepted []Row
	// Unsettled and Unavailable rows are gated, and have no answer.
	Unsettled, Unavailable []Row
	Improved               []Row
	// UnchangedMemory is apart because there is so much of it.
	Unchanged, UnchangedMemory []Row
	// Untouched rows are of the workloads that the change cannot reach, and UntouchedMemory the rest of those.
	Untouched, UntouchedMemory []Row
	// Uncompared rows are of workloads that one side lacks or cannot run.
	Uncompared []Row
	// Ungated rows count for nothing in the verdict and are still worth a line.
	Ungated []Row
	// Quiet rows are the other ungated ones, such as GC time that did not move.
	Quiet []Row
	// ManyPairs is true when the rows do not all compare the same two targets.
	ManyPairs bool

	failed       []Row
	explanations map[[2]string][]*report.Explanation
}

// Of digests a report.
func Of(r *report.Report) *Digest {
	d := &Digest{Report: r, ByID: r.WorkloadsByID(), explanations: map[[2]string][]*report.Explanation{}}
	d.Advice = r.StandingAdvice()
	for i := range r.Comparisons {
		c, first := &r.Comparisons[i], &r.Comparisons[0]
		d.ManyPairs = d.ManyPairs || c.Baseline != first.Baseline || c.Candidate != first.Candidate
		list := d.listFor(c)
		*list = append(*list, c)
	}
	rank(d.Regressed, func(c Row) float64 {
		if c.Status == report.StatusSuspected {
			return -1 / Harm(c)
		}
		return Harm(c)
	})
	for _, rows := range [][]Row{d.Accepted, d.Unsettled, d.Unchanged} {
		rank(rows, Harm)
	}
	rank(d.Improved, func(c Row) float64 { return -Harm(c) })
	// What moved, either way, comes before what is only noisy.
	rank(d.Ungated, func(c Row) float64 {
		if Moved(c) {
			return math.Abs(Harm(c))
		}
		return -1 / math.Abs(Harm(c))
	})
	d.Failures = d.failures(d.failed)
	for i := range r.Explanations {
		e := &r.Explanations[i]
		if key := [2]string{e.WorkloadID, e.Candidate}; len(e.Culprits) > 0 {
			d.explanations[key] = append(d.explanations[key], e)
		}
	}
	return d
}

func (d *Digest) listFor(c Row) *[]Row {
	switch {
	case c.Gated && c.Status == report.StatusFailed:
		return &d.failed
	case c.Status == report.StatusAdded, c.Status == report.StatusRemoved,
		c.Status == report.StatusUnavailable && !c.Gated:
		return &d.Uncompared
	case c.Status == report.StatusUntouched && Notable(c):
		return &d.Untouched
	case c.Status == report.StatusUntouched:
		return &d.UntouchedMemory
	case !c.Gated && Notable(c):
		return &d.Ungated
	case !c.Gated:
		return &d.Quiet
	case c.Status.Slower() && c.Accepted != "":
		return &d.Accepted
	case c.Status.Slower():
		return &d.Regressed
	case c.Status == report.StatusUnavailable:
		return &d.Unavailable
	case c.Status == report.StatusImproved:
		return &d.Improved
	case c.Status == report.StatusUnchanged && (c.Metric == report.MetricBytes || c.Metric == report.MetricAllocations):
		return &d.UnchangedMemory
	case c.Status == report.StatusUnchanged:
		return &d.Unchanged
	default:
		return &d.Unsettled
	}
}

// Notable picks the rows that moved, hold up the verdict, or stand for a whole
// workload. The rest are memory, GC and compile time with nothing to say.
func Notable(c Row) bool {
	switch c.Metric {
	case report.MetricBytes, report.MetricAllocations, report.MetricGCTime, report.MetricCompileTime:
		return Moved(c) || c.TradeOff || c.Gated && !c.Status.Steady()
	default:
		return true
	}
}

// Moved reports whether the evidence shows a change, either way.
func Moved(c Row) bool { return c.Status.Slower() || c.Status == report.StatusImproved }

// Ordered lists every row, the most important first.
func (d *Digest) Ordered() []Row {
	return slices.Concat(d.failed, d.Regressed, d.Accepted, d.Unavailable, d.Unsettled, d.Improved,
		d.Uncompared, d.Unchanged, d.Ungated, d.Untouched, d.UnchangedMemory, d.UntouchedMemory, d.Quiet)
}

// rank orders workloads by the score of their leading metric, highest first.
func rank(rows []Row, score func(Row) float64) {
	type lead struct {
		metric, arrival int
		score           float64
	}
	type entry struct {
		row  Row
		own  lead
		lead *lead
	}
	leads := map[string]*lead{}
	entries := make([]entry, len(rows))
	for i, c := range rows {
		own := lead{metricOrder(c.Metric), i, score(c)}
		known := leads[c.WorkloadID]
		if known == nil {
			known = new(own)
			leads[c.WorkloadID] = known
		} else if own.metric < known.metric || own.metric == known.metric && own.score > known.score {
			*known = own
		}
		entries[i] = entry{c, own, known}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(b.lead.score, a.lead.score), a.lead.arrival-b.lead.arrival,
			a.own.metric-b.own.metric, cmp.Compare(b.own.score, a.own.score), a.own.arrival-b.own.arrival)
	})
	for i := range entries {
		rows[i] = entries[i].row
	}
}

// CompareMetrics orders metrics as reports show them, providers' own last.
func CompareMetrics(a, b report.Metric) int {
	return cmp.Or(metricOrder(a)-metricOrder(b), cmp.Compare(a, b))
}

func metricOrder(m report.Metric) int {
	if i := slices.Index(report.Metrics, m); i >= 0 {
		return i
	}
	return len(report.Metrics)
}

// FromZero reports whether the row went from nothing to something.
func FromZero(c Row) bool {
	return c.Ratio == nil && c.BaselineValue != nil && *c.BaselineValue == 0 &&
		c.CandidateValue != nil && *c.CandidateValue > 0
}

// Harm is the logarithm of the row's ratio, positive when the candidate is
// worse. A step from or to zero has no finite size and counts as a doubling or
// a halving.
func Harm(c Row) float64 {
	harm := 0.0
	switch {
	case FromZero(c):
		harm = math.Ln2
	case c.Ratio != nil && *c.Ratio > 0:
		harm = math.Log(*c.Ratio)
	case c.Ratio != nil:
		harm = -math.Ln2
	}
	if c.HigherIsBetter {
		return -harm
	}
	return harm
}

// Leads keeps the first row of each of the first n workloads.
func Leads(rows []Row, n int) []Row {
	var leads []Row
	for i, c := range rows {
		if len(leads) < n && (i == 0 || c.WorkloadID != rows[i-1].WorkloadID) {
			leads = append(leads, c)
		}
	}
	return leads
}

// Group gathers the items that have the same key, in the order of their first appearance.
func Group[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	places := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, known := places[k]; !known {
			places[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], item)
	}
	return groups
}
