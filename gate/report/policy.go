package report

import (
	"cmp"
	"slices"
	"strings"
)

// Policy is everything, besides the evidence and the pairings, that decides a verdict.
type Policy struct {
	// Rules apply in order over the default limits, so the last match wins.
	Rules []Rule `json:"rules,omitempty"`
	// Strict makes an inconclusive run exit 1.
	Strict bool `json:"strict,omitempty"`
	// Full has every workload measured, also where the change does not touch it.
	Full bool `json:"full,omitempty"`
	// RequireMeasured fails a run in which no workload measures an edited function.
	RequireMeasured bool `json:"require_measured,omitempty"`
	// MinWorkers is the fewest workers a side that every gated row gets.
	MinWorkers int          `json:"min_workers,omitempty"`
	Accepted   []Acceptance `json:"accepted,omitempty"`
	// Rough asks only for enough evidence to tell where a search should look. Such a run is never saved.
	Rough bool `json:"-"`
}

// Skips reports whether a workload that the change does not touch is spared its rounds.
func (p Policy) Skips() bool { return !p.Full && p.MinWorkers == 0 }

// Selector picks workloads. An empty field matches all of them.
type Selector struct {
	// Workload is a pattern for the name; see [Match].
	Workload string `json:"workload,omitempty"`
	Tag      string `json:"tag,omitempty"`
	Package  string `json:"package,omitempty"`
	Key      string `json:"key,omitempty"`
}

// Rule sets limits for the workloads that it selects.
type Rule struct {
	Selector
	// Limits are the slowdowns allowed, as fractions: 0.05 is 5%.
	Limits map[Metric]float64 `json:"limits,omitempty"`
	// Ceilings bound the candidate's own value, in the metric's unit.
	Ceilings map[Metric]float64 `json:"ceilings,omitempty"`
	// ReportOnly shows the comparisons without gating on them.
	ReportOnly bool `json:"report_only,omitempty"`
	// Gated undoes an earlier rule's ReportOnly.
	Gated bool `json:"gated,omitempty"`
}

// Acceptance excuses regressions up to a size. It never excuses a failure.
type Acceptance struct {
	Selector
	// WorkloadID, when set, narrows the selector to one workload.
	WorkloadID string `json:"workload_id,omitempty"`
	// Metric, when set, narrows the acceptance to one metric.
	Metric Metric `json:"metric,omitempty"`
	// UpTo is the largest slowdown covered, as a fraction; nil covers any.
	UpTo *float64 `json:"up_to,omitempty"`
	// UpToValue is the largest candidate value covered where the baseline is
	// zero, so that no fraction can be stated.
	UpToValue *float64 `json:"up_to_value,omitempty"`
	Reason    string   `json:"reason"`
}

// Aggregation is the way a group of baselines is combined into one.
type Aggregation string

// The aggregations.
const (
	AggregateMedian  Aggregation = "median"
	AggregateMean    Aggregation = "mean"
	AggregateMinimum Aggregation = "minimum"
	AggregateMaximum Aggregation = "maximum"
)

// Pairing says that a candidate is compared with a baseline, or with a group
// of baselines, on the workloads that it selects. Of several with the same
// sides, the first that selects a workload applies.
type Pairing struct {
	Selector
	// Name labels a group in comparisons. One baseline goes by its own label.
	Name        string      `json:"name,omitempty"`
	Baselines   []string    `json:"baselines"`
	Aggregation Aggregation `json:"aggregation,omitempty"`
	Candidate   string      `json:"candidate"`
	// Gated is false for a comparison that is only shown.
	Gated bool `json:"gated"`
}

// Label is the baseline of the pairing's comparisons.
func (p Pairing) Label() string {
	members := strings.Join(p.Baselines, ", ")
	if len(p.Baselines) < 2 {
		return members
	}
	return cmp.Or(p.Name, string(cmp.Or(p.Aggregation, AggregateMedian))+"("+members+")")
}

// SameSides reports whether two pairings set one candidate against the same baselines, combined alike.
func (p Pairing) SameSides(other Pairing) bool {
	return p.Candidate == other.Candidate && slices.Equal(p.Baselines, other.Baselines) &&
		(len(p.Baselines) == 1 || p.Aggregation == other.Aggregation)
}
