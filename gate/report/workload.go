package report

import (
	"fmt"
	"slices"
)

// Kind is the way in which a workload was declared.
type Kind string

// The kinds of workload.
const (
	KindBenchmark Kind = "benchmark" // a leaf of a BenchmarkTools SUITE
	KindTestItem  Kind = "testitem"
	KindScenario  Kind = "scenario"
	KindFeature   Kind = "feature"
	KindProvider  Kind = "provider"
	KindLatency   Kind = "latency" // loading or precompiling the package
)

// Workload is one piece of work and all the evidence gathered on it.
type Workload struct {
	// ID is unique and stable from run to run. Two workloads may share a Name.
	ID   string `json:"id"`
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Package is set in a suite of several packages.
	Package string `json:"package,omitempty"`
	// Collector is the way of measuring that a feature or scenario asked for.
	Collector string `json:"collector,omitempty"`
	// Key is the comparison key by which a pairing can select the workload.
	Key      string    `json:"key,omitempty"`
	Tags     []string  `json:"tags,omitempty"`
	Location *Location `json:"location,omitempty"`
	// Tolerances are relative limits that the workload's own declaration sets.
	Tolerances map[Metric]float64 `json:"tolerances,omitempty"`
	// Metrics lists the built-in metrics that are measured, when they are not
	// the usual ones of the workload's kind.
	Metrics []Metric `json:"metrics,omitempty"`
	// Incidental marks a workload that is recorded as others are measured, and
	// gets workers of its own only when it is given a limit.
	Incidental bool `json:"incidental,omitempty"`
	// MinWorkers is the fewest workers a side that it gets, even once it is settled.
	MinWorkers int `json:"min_workers,omitempty"`
	// Custom describes the metrics that are a provider's or collector's own.
	Custom map[Metric]CustomMetric `json:"custom_metrics,omitempty"`

	// Problems says, by target label, why a target has no evidence.
	Problems map[string]Problem `json:"problems,omitempty"`
	// Verified is true when the workload checks its own answer.
	Verified bool    `json:"verified,omitempty"`
	Rounds   []Round `json:"rounds,omitempty"`
	// Notes are caveats about the evidence.
	Notes []string `json:"notes,omitempty"`
	// Unexplained says why a regression of the workload has no [Explanation].
	Unexplained string `json:"unexplained,omitempty"`

	Verdicts Verdicts `json:"verdicts"`
}

// SetProblem records why a target has no evidence.
func (w *Workload) SetProblem(label string, problem Problem) {
	if w.Problems == nil {
		w.Problems = map[string]Problem{}
	}
	w.Problems[label] = problem
}

// Note adds a caveat, once.
func (w *Workload) Note(text string) {
	if !slices.Contains(w.Notes, text) {
		w.Notes = append(w.Notes, text)
	}
}

// Location is a line of source.
type Location struct {
	// File is relative to the Git root, with forward slashes, for the user's
	// own code.
	File string `json:"file"`
	Line int    `json:"line"`
}

// Round is what one set of fresh workers measured while taking turns. Values
// can be compared within a round, and not from one round to another.
type Round struct {
	// Shared marks test items that ran after other items in the same worker.
	// Such a round can clear an item and never convict it.
	Shared bool `json:"shared,omitempty"`
	// Readings is keyed by target label.
	Readings map[string]Readings `json:"readings"`
}

// Readings holds, for each metric, one value from each worker.
type Readings map[Metric][]float64

// Cause classifies a [Problem].
type Cause string

// The causes of missing evidence.
const (
	// CauseAbsent means that the target does not declare the workload.
	CauseAbsent Cause = "absent"
	// CauseSkipped means that the workload's declaration leaves the target out.
	CauseSkipped Cause = "skipped"
	// CauseUnavailable means that something the workload needs is missing.
	CauseUnavailable Cause = "unavailable"
	CauseThrew       Cause = "threw"
	CauseWrong       Cause = "wrong_answer"
	CauseTimeout     Cause = "timeout"
	CauseCrashed     Cause = "crashed"
)

// Causes lists every cause.
var Causes = []Cause{CauseAbsent, CauseSkipped, CauseUnavailable, CauseThrew, CauseWrong, CauseTimeout, CauseCrashed}

// Broken reports whether the code ran and went wrong.
func (c Cause) Broken() bool {
	return c != CauseAbsent && c != CauseSkipped && c != CauseUnavailable
}

// Problem is why a target or workload gave no evidence.
type Problem struct {
	Cause Cause `json:"cause"`
	// Message holds the first lines of Julia's own error.
	Message  string    `json:"message"`
	Location *Location `json:"location,omitempty"`
	// Intermittent marks a failure of a workload that the target had run earlier in the same run.
	Intermittent bool `json:"intermittent,omitempty"`
	// Log is the full log's path, relative to the report folder.
	Log string `json:"log,omitempty"`
}

// Error makes a Problem usable as an error.
func (p *Problem) Error() string { return p.Message }

// Describe is the message with its place and its log.
func (p *Problem) Describe() string {
	text := p.Message
	if p.Location != nil {
		text += fmt.Sprintf("\nat %s:%d", p.Location.File, p.Location.Line)
	}
	if p.Log != "" {
		text += "\nThe full log is " + p.Log + " in the report folder."
	}
	return text
}

// Outcome is the value of one of a workload's [Verdicts].
type Outcome string

// The outcomes.
const (
	OutcomePassed       Outcome = "passed"
	OutcomeFailed       Outcome = "failed"
	OutcomeNotChecked   Outcome = "not_checked"
	OutcomeNotCompared  Outcome = "not_compared"
	OutcomeInconclusive Outcome = "inconclusive"
	OutcomeComplete     Outcome = "complete"
	OutcomeUnavailable  Outcome = "unavailable"
)

// Verdicts are four separate answers about a workload on the candidates.
type Verdicts struct {
	Correctness  Outcome `json:"correctness"`  // passed, failed or not_checked
	Quality      Outcome `json:"quality"`      // passed, failed or not_checked
	Performance  Outcome `json:"performance"`  // passed, failed, inconclusive or not_compared
	Availability Outcome `json:"availability"` // complete or unavailable
}
