package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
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
	KindDerived   Kind = "derived" // a call that nobody wrote as a workload, such as one in the tests
	KindLatency   Kind = "latency" // loading or precompiling the package, or a first call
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
	// Call is set for a derived workload, whose Location is in the tests.
	Call *Call `json:"call,omitempty"`
	// Tolerances are relative limits that the workload's own declaration sets.
	Tolerances map[Metric]float64 `json:"tolerances,omitempty"`
	// Former is its declaration on the baseline, where that has other tolerances.
	Former *Declaration `json:"former,omitempty"`
	// SameScript is true when the script that declares it is the same on the baseline.
	SameScript bool `json:"same_script,omitempty"`
	// Guarded is true when brief and shared rounds count only beside a plain one
	// that agrees, and a change in either direction needs rebuilt rounds.
	Guarded bool `json:"guarded,omitempty"`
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
	// Reach is nil for a workload that was not traced on both sides of any comparison.
	Reach *Reach `json:"reach,omitempty"`
	// Verified is true when the workload checks its own answer.
	Verified bool    `json:"verified,omitempty"`
	Rounds   []Round `json:"rounds,omitempty"`
	// Notes are caveats about the evidence.
	Notes []string `json:"notes,omitempty"`
	// Unexplained says why a regression of the workload has no [Explanation].
	Unexplained string `json:"unexplained,omitempty"`

	Verdicts Verdicts `json:"verdicts"`
}

// Declaration is what a suite says of a workload's limits.
type Declaration struct {
	Tolerances map[Metric]float64 `json:"tolerances,omitempty"`
}

// Threaded is the workload as it is also measured, with several threads, when it runs tasks.
func (w *Workload) Threaded() Workload {
	twin := *w
	twin.ID, twin.Name = w.ID+" threaded", w.Name+"/threaded"
	twin.Notes, twin.Problems, twin.Reach = slices.Clone(w.Notes), maps.Clone(w.Problems), nil
	return twin
}

// FirstCall is the workload that times this one's first call in a process.
func (w *Workload) FirstCall() Workload {
	return Workload{
		ID: w.ID + " first call", Name: w.Name + "/first call", Kind: KindLatency, Package: w.Package, Tags: w.Tags,
		Location: w.Location, Metrics: []Metric{MetricFirstCallTime}, Problems: maps.Clone(w.Problems),
	}
}

// WithTwins lists the workload and those that a run may add for it.
func (w *Workload) WithTwins() []*Workload {
	if w.Kind == KindLatency {
		return []*Workload{w}
	}
	return []*Workload{w, new(w.Threaded()), new(w.FirstCall())}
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
	// Brief marks short turns that leave out collections, page faults and rare costs.
	Brief bool `json:"brief,omitempty"`
	// Calls is the fewest evaluations in a worker's sustained stretch, which leaves nothing out.
	Calls int `json:"calls,omitempty"`
	// Rebuilt marks workers that each had a build of the package to themselves.
	Rebuilt bool `json:"rebuilt,omitempty"`
	// Paired is true when the nth workers of all targets had the same random numbers, and no others did.
	Paired bool `json:"paired,omitempty"`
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

// Step is what a worker was doing when it met a [Problem].
type Step string

// The steps, in their order.
const (
	// StepEnvironment is installing the dependencies.
	StepEnvironment Step = "environment"
	// StepPackage is precompiling the package, or loading it alone.
	StepPackage Step = "package"
	// StepSuite is loading the suite, and the package with it.
	StepSuite Step = "suite"
	StepRun   Step = "run"
)

// Retry is what came of trying a failure again, where it did not happen again.
type Retry string

// The other outcomes of a second try.
const (
	// RetryPassed marks a failure that came only while other workers were alive.
	RetryPassed Retry = "passed"
	// RetryNotRun marks one that the budget left no time to try again.
	RetryNotRun Retry = "not_run"
)

// Problem is why a target or workload gave no evidence. It says what happened, and not whose fault that is.
type Problem struct {
	Cause Cause `json:"cause"`
	// Message holds the first lines of Julia's own error.
	Message  string    `json:"message"`
	Location *Location `json:"location,omitempty"`
	Step     Step      `json:"step,omitempty"`
	Retry    Retry     `json:"retry,omitempty"`
	// Seconds is the time after which a timeout came. ByBudget is true when the budget allowed no more.
	Seconds  float64 `json:"seconds,omitempty"`
	ByBudget bool    `json:"by_budget,omitempty"`
	// Elsewhere has, for a timeout, the seconds that the same step took on the targets where it ended.
	Elsewhere map[string]float64 `json:"elsewhere,omitempty"`
	// Undeclared is true when the target ran the candidate's version of a workload that its own suite lacks.
	Undeclared bool `json:"undeclared,omitempty"`
	// Intermittent marks a failure of a workload that the target had run earlier in the same run.
	Intermittent bool `json:"intermittent,omitempty"`
	// Log is the full log's path, relative to the report folder.
	Log string `json:"log,omitempty"`
}

// AsProblem separates a failure of the user's code, in that step, from an error that ends the run.
func AsProblem(err error, step Step) (*Problem, error) {
	problem, ok := errors.AsType[*Problem](err)
	if !ok {
		return nil, err
	}
	placed := *problem
	placed.Step = cmp.Or(placed.Step, step)
	return &placed, nil
}

// OtherKey is the problem of a target whose workload has another comparison key than the candidate's.
func OtherKey(own, candidates string) Problem {
	return Problem{Cause: CauseSkipped, Message: fmt.Sprintf("its comparison key there is %s, not %s", own, candidates)}
}

// LogSuffix ends the name of every log that perfgate writes, and so tells those from the user's own.
const LogSuffix = ".perfgate.log"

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
