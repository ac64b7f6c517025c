// Package report is the data model of a run: what was planned, what was
// measured and how it was judged. It is plain data with one JSON form, so a
// saved run can be judged again, merged or rendered without Julia.
package report

import (
	"slices"
	"time"
)

// SchemaVersion names the JSON form of a [Report].
const SchemaVersion = "perfgate-report/1"

// Report is one run of the gate.
type Report struct {
	SchemaVersion string  `json:"schema_version"`
	Verdict       Verdict `json:"verdict"`
	// Reason says why the run ended as not_compared, error or cancelled.
	Reason string `json:"reason,omitempty"`
	// NothingSettled marks an error that follows from the evidence, which another policy may judge otherwise.
	NothingSettled bool `json:"nothing_settled,omitempty"`
	// Package is the name of the measured Julia package.
	Package string `json:"package"`
	// Comparisons are ordered worst first.
	Comparisons []Comparison `json:"comparisons"`
	// Change says how much of it was measured; nil when the edits are not known.
	Change *Change `json:"change,omitempty"`
	// Notes are facts about the whole run that a reader should know.
	Notes []string `json:"notes,omitempty"`

	Run      Run       `json:"run"`
	Targets  []Target  `json:"targets"`
	Pairings []Pairing `json:"pairings"`
	Policy   Policy    `json:"policy"`
	// Dependencies lists the packages whose version is not the same on every target.
	Dependencies []Dependency `json:"dependencies,omitempty"`
	Workloads    []Workload   `json:"workloads"`

	// The rest is added after the verdict and never alters it.
	Profiles     []Profile        `json:"profiles,omitempty"`
	Explanations []Explanation    `json:"explanations,omitempty"`
	Advice       []Recommendation `json:"advice,omitempty"`
	Narrative    *Narrative       `json:"narrative,omitempty"`
}

// Verdict is the answer for a whole run.
type Verdict string

// The verdicts of a run.
const (
	VerdictPass         Verdict = "pass"
	VerdictInconclusive Verdict = "inconclusive"
	VerdictAccepted     Verdict = "accepted"
	VerdictNotCompared  Verdict = "not_compared"
	VerdictRegressed    Verdict = "regressed"
	VerdictSuspected    Verdict = "suspected"
	VerdictFailed       Verdict = "failed"
	VerdictError        Verdict = "error"
	VerdictCancelled    Verdict = "cancelled"
)

// RunVerdicts lists every verdict of a run.
var RunVerdicts = []Verdict{
	VerdictPass, VerdictInconclusive, VerdictAccepted, VerdictNotCompared,
	VerdictRegressed, VerdictSuspected, VerdictFailed, VerdictError, VerdictCancelled,
}

// Exit codes of the command.
const (
	ExitOK        = 0
	ExitRejected  = 1
	ExitError     = 2
	ExitCancelled = 130
)

// ExitCode is the command's exit status for this run.
func (r *Report) ExitCode() int {
	switch r.Verdict {
	case VerdictPass, VerdictAccepted, VerdictNotCompared:
		return ExitOK
	case VerdictInconclusive:
		if r.Policy.Strict {
			return ExitRejected
		}
		return ExitOK
	case VerdictRegressed, VerdictSuspected, VerdictFailed:
		return ExitRejected
	case VerdictCancelled:
		return ExitCancelled
	default:
		return ExitError
	}
}

// Run is the provenance of a report.
type Run struct {
	// Version is that of perfgate.
	Version string    `json:"version"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	// Phases says where the wall time went, in order.
	Phases []Phase `json:"phases,omitempty"`
	// Workers counts the Julia processes that gave evidence.
	Workers int    `json:"workers"`
	Seed    uint32 `json:"seed"`
	Threads int    `json:"threads"`
	OS      string `json:"os"`
	Arch    string `json:"arch"`
	CPU     string `json:"cpu"`
	Cores   int    `json:"cores"`
	// OutOfTime is true when the run ended with comparisons that more workers could have settled.
	OutOfTime bool `json:"out_of_time,omitempty"`
	// Aids lists the ways of saving time or shedding noise that were in use.
	Aids []Aid `json:"aids,omitempty"`
	// Subdir is the package's folder below the Git root; empty at the root.
	Subdir string `json:"subdir,omitempty"`
	// Flags repeat this run's settings on a command line, one word an element.
	// They leave out the targets and the selection of workloads.
	Flags []string `json:"flags,omitempty"`
	// SourceURL is the repository's web address. A line is linked as
	// SourceURL/blob/COMMIT/FILE#LLINE.
	SourceURL string `json:"source_url,omitempty"`
	Shard     *Shard `json:"shard,omitempty"`
}

// Aid is a way of saving time or shedding noise that not every system or package allows.
type Aid string

// The aids.
const (
	// AidImage is that workers loaded the code that a scout had compiled.
	AidImage Aid = "image"
	// AidPinning is that workers took their turns on one processor.
	AidPinning Aid = "pinning"
	// AidWaits is that the time for which other processes ran was taken out.
	AidWaits Aid = "waits"
	// AidKeptMemory is that the allocator kept freed memory during brief turns.
	AidKeptMemory Aid = "kept_memory"
	// AidSource is that rebuilt workers loaded the package from its source, without precompiling it.
	AidSource Aid = "source"
)

// Phase is one stage of a run and its wall time.
type Phase struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// Shard marks a report as one part of a run spread over several machines.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Gated counts the gated comparisons of all shards, which share one
	// allowance for false alarms.
	Gated int `json:"gated"`
	// Selection digests the workloads of all shards.
	Selection string `json:"selection,omitempty"`
}

// TargetKind says where a target's source came from.
type TargetKind string

// The kinds of target.
const (
	TargetCommit      TargetKind = "commit"
	TargetWorkingTree TargetKind = "working_tree"
	TargetRelease     TargetKind = "release"
)

// WorkingTree is the label of the user's files as they are on disk, and the
// name that selects them on a command line.
const WorkingTree = "working-tree"

// Target is one revision on one Julia. Targets are listed oldest first.
type Target struct {
	// Label is the name as given, and is unique in a run.
	Label string     `json:"label"`
	Kind  TargetKind `json:"kind"`
	// Commit is the full hash; for the working tree, that of HEAD.
	Commit string `json:"commit,omitempty"`
	// Subject is the first line of a commit's message.
	Subject string `json:"subject,omitempty"`
	// Author is the name of a commit's author.
	Author string `json:"author,omitempty"`
	// Dirty marks a working tree that differs from Commit.
	Dirty bool `json:"dirty,omitempty"`
	// Configured marks a label that the configuration defines, which alone names the target.
	Configured bool `json:"configured,omitempty"`
	// Version is the package's own, from its project file.
	Version string `json:"version,omitempty"`
	// Julia is the version of Julia that ran it.
	Julia string `json:"julia,omitempty"`
	// Problem is set when the target could not be prepared or loaded.
	Problem *Problem `json:"problem,omitempty"`
}

// Dependency is a package and its version on each target that has it.
type Dependency struct {
	Name string `json:"name"`
	// Versions is keyed by target label.
	Versions map[string]string `json:"versions"`
}

// Target returns the target with that label, or nil.
func (r *Report) Target(label string) *Target {
	for i := range r.Targets {
		if r.Targets[i].Label == label {
			return &r.Targets[i]
		}
	}
	return nil
}

// Note adds a fact about the whole run, once.
func (r *Report) Note(text string) {
	if !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

// WorkloadsByID indexes the workloads by their identity.
func (r *Report) WorkloadsByID() map[string]*Workload {
	index := make(map[string]*Workload, len(r.Workloads))
	for i := range r.Workloads {
		index[r.Workloads[i].ID] = &r.Workloads[i]
	}
	return index
}
