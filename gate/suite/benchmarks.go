package suite

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// BenchmarkTools' own defaults. A tolerance that differs is the author's choice.
const (
	defaultTimeTolerance   = 0.05
	defaultMemoryTolerance = 0.01
)

// benchmark is a leaf of a group, as a worker describes it.
type benchmark struct {
	ID, Name, File                 string
	Line, Sequence, Evals, Samples int
	Tags                           []string
	TimeTolerance                  *float64 `json:"time_tolerance"`
	MemoryTolerance                *float64 `json:"memory_tolerance"`
	// Unknown is the type of a leaf that is no benchmark.
	Unknown string
	// Public is the version of BenchmarkTools, where only its public interface is used.
	Public string
}

// benchmarkScript is the path of a script that makes a group, relative to the package or absolute.
type benchmarkScript string

func (script benchmarkScript) list(ctx context.Context, session *Session, dir string) (Listing, error) {
	env, file := session.Site.Env, within(dir, string(script))
	request := worker.Request{"benchmarks", file, readProject(env.Dir).Version}
	var found struct {
		Benchmarks      []benchmark
		Empty, Included []string
	}
	if err := session.declare(ctx, request, &found); err != nil {
		return Listing{}, err
	}
	slices.SortFunc(found.Benchmarks, func(a, b benchmark) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	var listing Listing
	for _, file := range found.Included {
		if at := env.Locate(file, 0); at != nil {
			listing.Included = append(listing.Included, at.File)
		}
	}
	public := ""
	for _, b := range found.Benchmarks {
		task := b.task()
		task.Location = cmp.Or(env.Locate(b.File, b.Line), env.Locate(file, 1))
		task.Declare = []worker.Request{request}
		listing.Tasks, public = append(listing.Tasks, task), cmp.Or(public, b.Public)
	}
	if public != "" {
		listing.Notes = append(listing.Notes, fmt.Sprintf(
			"perfgate does not know BenchmarkTools %s, so it measured through its public interface, which is slower.", public))
	}
	for _, group := range slices.Sorted(slices.Values(found.Empty)) {
		listing.Notes = append(listing.Notes, fmt.Sprintf("The group %s in %s is empty.", group, script))
	}
	return listing, nil
}

func (b benchmark) task() Task {
	task := Task{
		Workload: report.Workload{
			ID: b.ID, Name: b.Name, Kind: report.KindBenchmark, Tags: b.Tags,
			Tolerances: tolerances(
				chosen(b.TimeTolerance, defaultTimeTolerance), chosen(b.MemoryTolerance, defaultMemoryTolerance)),
		},
		Evals: b.Evals, MaxSamples: b.Samples, Sequence: b.Sequence,
	}
	if b.Unknown != "" {
		task.Problem = &report.Problem{
			Cause:   report.CauseUnavailable,
			Message: fmt.Sprintf("it is a %s, and perfgate measures only what @benchmarkable makes", b.Unknown),
		}
	}
	return task
}

// unlimited is the largest tolerance, which stands for an infinite one.
const unlimited = 1e6

// chosen is a benchmark's tolerance, unless that is the usual one.
func chosen(tolerance *float64, usual float64) *float64 {
	if tolerance != nil && *tolerance == usual {
		return nil
	}
	return tolerance
}

// tolerances are a workload's own limits, of which nil sets none.
func tolerances(time, memory *float64) map[report.Metric]float64 {
	limits := map[report.Metric]float64{}
	for metric, tolerance := range map[report.Metric]*float64{report.MetricTime: time, report.MetricBytes: memory, report.MetricAllocations: memory} {
		if tolerance != nil {
			limits[metric] = min(max(*tolerance, 0), unlimited)
		}
	}
	return limits
}
