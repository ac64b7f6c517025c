// Package suite turns every way of declaring work into one kind of [Task].
package suite

import (
	"context"
	"time"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Task is a workload as one target runs it.
type Task struct {
	report.Workload
	// Declare makes the workload known to a worker. Tasks may share requests,
	// and a worker is sent each only once.
	Declare []worker.Request
	// Evals is the number of evaluations in a sample, or 0 if any will do.
	Evals int
	// Samples is the fewest samples that a target must give over all its workers.
	Samples int
	// MaxSamples is the author's bound on the samples in one worker, or 0 for none.
	MaxSamples int
	// Sequence orders the tasks that one line of a script declares, as they were made.
	Sequence int
	// FreshState is true when every evaluation is set up on its own.
	FreshState bool
	// Cold is true when a worker can run it only once, compilation included.
	Cold bool
	// Standalone, when set, takes one sample in a process of its own, in place of all the above.
	Standalone func(ctx context.Context, site worker.Site, seed uint32) (map[report.Metric]float64, error)
	// FirstOf is the task whose first call this one times, if it does.
	FirstOf *Task
	// Preview, when set, is called once on each target before any measuring, to
	// fill in what only a run can tell: the task's custom metrics and notes.
	Preview func(ctx context.Context, site worker.Site, seed uint32, task *Task) error
	// Stacks, when set, is a profile to record on every target, for StacksFor.
	Stacks    report.ProfileKind
	StacksFor time.Duration
	// StacksRate is the share of allocations to record, and StacksDelay the time
	// between two samples. Zero leaves either to the profiler.
	StacksRate  float64
	StacksDelay time.Duration
	// Problem is set when it is known without running that the task cannot run.
	Problem *report.Problem
}

// Repeats reports whether one worker can run the task again and again.
func (t *Task) Repeats() bool { return !t.Cold && t.Standalone == nil }

// Listing is the tasks that a format declares on one target.
type Listing struct {
	Tasks []Task
	Notes []string
	// Included lists the files, named from the Git root, that a script included to declare them.
	Included []string
	// Rules are limits that the suite itself sets.
	Rules []report.Rule
}

// Format is one way of declaring work, as a package uses it.
type Format struct {
	// Name is one word, for logs and environments.
	Name string
	// Entry is the file or folder that stands for the format in reports,
	// relative to the package, and Kind that of its workloads.
	Entry string
	Kind  report.Kind
	// Package is the one whose features it has, or empty for any other format.
	Package string
	// Dirs are the folders, or single files, that hold the suite, relative to the package.
	Dirs []string

	// Project is the folder whose project file names the suite's dependencies.
	Project string
	// Test adds the package's test dependencies.
	Test bool
	// Supply names packages to add when the project lacks them.
	Supply []string
	// Pins, when set, fixes dependencies on a target, which is that release or,
	// with an empty one, no release. Their paths are like Project.
	Pins func(release string) []perfchecker.Pin
	// Threads is the number that it asks for, or 0.
	Threads int

	// Guessed is true for a script that is neither named by a setting nor in the usual place.
	// If it does not work, that is no fault of the package's.
	Guessed bool
	// Unfit, when set, says why a guessed script cannot be used at all. List is then nil.
	Unfit string
	// Static is true when List runs none of the suite's code, so that any
	// session can list any checkout.
	Static bool
	// Spanning is true for a suite that is written for every version, so that
	// no target ever runs its own in place of the candidate's.
	Spanning bool
	// List finds the tasks that the package at dir declares. A suite that
	// cannot be loaded gives a [*report.Problem].
	List func(ctx context.Context, session *Session, dir string) (Listing, error)
}

// Options are the settings that decide where suites are looked for.
type Options struct {
	// Root is the top of the repository, up to which a benchmark script is looked for. It may be empty.
	Root string
	// Script is the benchmark script, relative to the package or absolute; empty has it looked for.
	Script string
	// Catalog is the scenario catalog, like Script.
	Catalog string
	// Tags are those that the user asked for.
	Tags []string
	// Project is the workers' environment, relative to the package or
	// absolute; empty leaves it to each format.
	Project string
	// ScenarioProject is that of scenarios alone, and yields to Project.
	ScenarioProject string
	// Features is the package's feature suite, which takes a worker to read. It may be nil.
	Features  *Features
	Providers []Provider
}

// Find returns the formats that the package at dir uses.
func Find(dir string, options Options) ([]Format, error) {
	formats := options.Features.formats(dir, options)
	finders := []func(string, Options) (*Format, error){findBenchmarks, findScenarios, findTestItems, findProviders}
	for _, find := range finders {
		format, err := find(dir, options)
		if err != nil {
			return nil, err
		}
		if format != nil {
			formats = append(formats, *format)
		}
	}
	return formats, nil
}

// Dirs are the folders that usually hold a package's suites, and their helpers.
var Dirs = []string{"benchmark", "perf", "test"}
