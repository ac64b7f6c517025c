// Package history is the data model of history.json: how each workload changed along a line of commits.
// The package search makes one by measuring, and the package kept from the results of pushes.
package history

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// SchemaVersion names the JSON form of a [History].
const SchemaVersion = "perfgate-history/1"

// History is what is known of a line of commits.
type History struct {
	SchemaVersion string `json:"schema_version"`
	Package       string `json:"package"`
	// SourceURL is the repository's web address.
	SourceURL string `json:"source_url,omitempty"`
	// Unfinished says why the search stopped early, so that there may be more steps.
	Unfinished string `json:"unfinished,omitempty"`
	// Steps are the confirmed changes past the limit, either way, oldest first.
	Steps []Step `json:"steps"`
	// Totals are the last commit over the first, worst first.
	Totals []Total `json:"totals"`
	// Creep lists the confirmed changes past the limit to which no single commit adds a step.
	Creep []Step `json:"creep,omitempty"`
	// Unconfirmed lists what looked like a step, and was too noisy to confirm or to clear.
	Unconfirmed []Step `json:"unconfirmed,omitempty"`
	// Commits are oldest first.
	Commits []Commit `json:"commits"`
	// Notes are facts about the whole history that a reader should know.
	Notes []string `json:"notes,omitempty"`
}

// Commit is one state of the package.
type Commit struct {
	// Hash is the full hash. It is the label of a release that has no commit, and of a working tree with edits.
	Hash    string `json:"commit"`
	Subject string `json:"subject,omitempty"`
	Author  string `json:"author,omitempty"`
	// Pull is the number of the pull request that the subject names.
	Pull int `json:"pull,omitempty"`
	// Release is such as v1.2.0.
	Release string `json:"release,omitempty"`
	// Skipped says why the commit could not be measured.
	Skipped string `json:"skipped,omitempty"`
	// Note says what changed besides the code, such as Julia or a dependency.
	Note string `json:"note,omitempty"`
}

// pullInSubject matches the subjects that GitHub gives to a merge and to a squashed merge.
var pullInSubject = regexp.MustCompile(`^Merge pull request #(\d{1,9})\b|\(#(\d{1,9})\)$`)

// NewCommit describes a target.
func NewCommit(t report.Target) Commit {
	c := Commit{Hash: t.Commit, Subject: t.Subject, Author: t.Author}
	if t.Commit == "" || t.Dirty {
		c.Hash = t.Label
	}
	if found := pullInSubject.FindStringSubmatch(t.Subject); found != nil {
		c.Pull, _ = strconv.Atoi(found[1] + found[2])
	}
	return c
}

// Series is one metric of one workload.
type Series struct {
	// Workload is the display name; WorkloadID is the identity.
	Workload       string        `json:"workload"`
	WorkloadID     string        `json:"workload_id"`
	Metric         report.Metric `json:"metric"`
	Unit           string        `json:"unit"`
	HigherIsBetter bool          `json:"higher_is_better,omitempty"`
}

// Change is how a series differs between an older commit and a newer one.
type Change struct {
	Series
	// Ratio is newer over older; nil when the older is zero.
	Ratio *float64 `json:"ratio"`
	// Interval holds the true ratio with 95% confidence; nil when the evidence gives no bounds.
	Interval *[2]float64 `json:"interval"`
	// Before and After are in Unit, where the two were measured side by side.
	Before *float64 `json:"before,omitempty"`
	After  *float64 `json:"after,omitempty"`
	// Limit is the change allowed, as a fraction.
	Limit float64 `json:"limit"`
	// Status is regressed or improved only when that is confirmed. With untouched, the same code runs and Ratio is 1.
	Status report.Status `json:"status"`
	// Culprit is the function that gained most, where a slowdown was profiled.
	Culprit *report.Culprit `json:"culprit,omitempty"`
}

// NewChange takes one of a report's comparisons, for which both sides were measured.
func NewChange(r *report.Report, c *report.Comparison) Change {
	change := Change{
		Series: Series{c.Workload, c.WorkloadID, c.Metric, c.Unit, c.HigherIsBetter},
		Ratio:  c.Ratio, Interval: c.Interval, Before: c.BaselineValue, After: c.CandidateValue,
		Limit: c.Limit, Status: c.Status,
	}
	if *c.BaselineValue > 0 {
		change.Limit = max(c.Limit, c.Floor / *c.BaselineValue)
	}
	if c.Status == report.StatusUntouched {
		// Its brief timing is no measurement of the ratio.
		change.Ratio, change.Before, change.After = new(1.0), nil, nil
	}
	memory := c.Metric == report.MetricBytes || c.Metric == report.MetricAllocations
	for _, e := range r.Explanations {
		same := e.WorkloadID == c.WorkloadID && e.Baseline == c.Baseline && e.Candidate == c.Candidate
		if same && c.Status.Slower() && memory == (e.Metric == report.MetricBytes) && len(e.Culprits) > 0 {
			change.Culprit = &e.Culprits[0]
		}
	}
	return change
}

// Comparison is the change as a report would have it.
func (c *Change) Comparison() *report.Comparison {
	return &report.Comparison{
		Workload: c.Workload, WorkloadID: c.WorkloadID, Metric: c.Metric, Unit: c.Unit,
		HigherIsBetter: c.HigherIsBetter, Ratio: c.Ratio, Interval: c.Interval,
		BaselineValue: c.Before, CandidateValue: c.After, Limit: c.Limit, Status: c.Status, Gated: true,
	}
}

// ZeroLog is the logarithm that stands for a change from zero, and its negative for one to zero.
const ZeroLog = 50

// Log is the logarithm of the ratio.
func (c *Change) Log() float64 {
	switch {
	case c.Ratio != nil:
		return max(math.Log(*c.Ratio), -ZeroLog)
	case c.After != nil && *c.After == 0:
		return 0
	default:
		return ZeroLog
	}
}

// Harm is [Change.Log], with the sign that makes it positive for a change for the worse.
func (c *Change) Harm() float64 {
	if c.HigherIsBetter {
		return -c.Log()
	}
	return c.Log()
}

// PastLimit reports whether the estimate is past the limit, either way.
func (c *Change) PastLimit() bool { return math.Abs(c.Log()) > math.Log1p(c.Limit)+1e-9 }

// Confirmed reports whether the change is known to be past its limit.
func (c *Change) Confirmed() bool {
	return c.Status == report.StatusRegressed || c.Status == report.StatusImproved
}

// Step is a change and the commit at which it is complete.
type Step struct {
	Change
	Commit
	// Since is the commit that it was compared with.
	Since string `json:"since"`
	// Span counts the commits after Since, up to this one. When it is more than 1, any of them may be the cause.
	Span int `json:"span"`
	// Accepted is true when a maintainer accepted the slowdown.
	Accepted bool `json:"accepted,omitempty"`
}

// Total is the change of a series from its first point to its last.
type Total struct {
	Change
	// Points are oldest first. Each is chained from the one before.
	Points []Point `json:"points"`
}

// Point is the level of a series at a commit.
type Point struct {
	// At is the commit's index in the history's commits.
	At int `json:"at"`
	// Ratio is the level over that of the first point. A change from zero or to it is left out.
	Ratio float64 `json:"ratio"`
	// Margin is how far the 95% interval reaches either way, as a fraction; 0 where it is exact or unknown.
	Margin float64 `json:"margin,omitempty"`
}

// Margin is half the width of the interval, as a logarithm; 0 where there is none.
func (c *Change) Margin() float64 {
	if c.Interval == nil || c.Interval[0] <= 0 {
		return 0
	}
	return math.Log(c.Interval[1]/c.Interval[0]) / 2
}

// NewPoint takes a level and its margin as logarithms.
func NewPoint(at int, level, margin float64) Point {
	const precision = 1e4
	ratio := max(math.Round(math.Exp(level)*precision), 1) / precision
	return Point{At: at, Ratio: ratio, Margin: math.Round(math.Expm1(margin)*precision) / precision}
}

// Sort puts the lists in the order that their descriptions promise, and leaves none of the required ones null.
func (h *History) Sort() {
	h.SchemaVersion = SchemaVersion
	h.Steps, h.Totals = append([]Step{}, h.Steps...), append([]Total{}, h.Totals...)
	h.Commits = append([]Commit{}, h.Commits...)
	index := h.Index()
	for _, steps := range [][]Step{h.Steps, h.Creep, h.Unconfirmed} {
		slices.SortStableFunc(steps, func(a, b Step) int {
			return cmp.Or(cmp.Compare(index[a.Hash], index[b.Hash]), cmp.Compare(b.Harm(), a.Harm()))
		})
	}
	// A large ratio may be within its limit, where that has a floor.
	rank := func(t *Total) float64 {
		if t.PastLimit() {
			return t.Harm()
		}
		return 0
	}
	slices.SortStableFunc(h.Totals, func(a, b Total) int {
		return cmp.Or(cmp.Compare(rank(&b), rank(&a)), cmp.Compare(b.Harm(), a.Harm()))
	})
}

// Index gives each commit's place by its hash.
func (h *History) Index() map[string]int {
	index := make(map[string]int, len(h.Commits))
	for i, commit := range h.Commits {
		index[commit.Hash] = i
	}
	return index
}

// Trend is the change of a series since the last release, and its recent course.
type Trend struct {
	Change
	// Since is the release's label, or a commit where there is no release.
	Since  string  `json:"since"`
	Recent []Point `json:"recent"`
}
