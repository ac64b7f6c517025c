package suite

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

const benchmarkScript = "benchmark/benchmarks.jl"

// BenchmarkTools' own defaults. A tolerance that differs is the author's choice.
const (
	defaultTimeTolerance   = 0.05
	defaultMemoryTolerance = 0.01
)

func findBenchmarks(dir string, options Options) (*Format, error) {
	if !files.Exists(dir, benchmarkScript) {
		return nil, nil
	}
	return &Format{
		Name: "benchmark", Entry: benchmarkScript, Kind: report.KindBenchmark, Dirs: []string{"benchmark"},
		Project: cmp.Or(options.Project, "benchmark"), Supply: []string{"BenchmarkTools"},
		List: listBenchmarks,
	}, nil
}

type benchmark struct {
	ID, Name, File  string
	Line, Evals     int
	Tags            []string
	TimeTolerance   *float64 `json:"time_tolerance"`
	MemoryTolerance *float64 `json:"memory_tolerance"`
}

func listBenchmarks(ctx context.Context, session *Session, dir string) (Listing, error) {
	request := worker.Request{"benchmarks", filepath.Join(dir, benchmarkScript)}
	var found struct {
		Benchmarks []benchmark
		Empty      []string
	}
	if err := session.declare(ctx, request, &found); err != nil {
		return Listing{}, err
	}
	var listing Listing
	slices.SortFunc(found.Benchmarks, func(a, b benchmark) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	env := session.Site.Env
	for _, b := range found.Benchmarks {
		listing.Tasks = append(listing.Tasks, Task{
			Workload: report.Workload{
				ID: b.ID, Name: b.Name, Kind: report.KindBenchmark, Tags: b.Tags,
				Tolerances: tolerances(chosen(b.TimeTolerance, defaultTimeTolerance), chosen(b.MemoryTolerance, defaultMemoryTolerance)),
				Location:   cmp.Or(env.Locate(b.File, b.Line), env.Locate(request[1], 1)),
			},
			Declare: []worker.Request{request},
			Evals:   b.Evals,
		})
	}
	for _, group := range slices.Sorted(slices.Values(found.Empty)) {
		listing.Notes = append(listing.Notes, fmt.Sprintf("The group %s in %s is empty.", group, benchmarkScript))
	}
	return listing, nil
}

// unlimited is the largest tolerance, which stands for an infinite one.
const unlimited = 1e6

// chosen is a benchmark's tolerance, unless that is the usual one. An infinite one arrives as null.
func chosen(tolerance *float64, usual float64) *float64 {
	switch {
	case tolerance == nil:
		return new(unlimited)
	case *tolerance == usual:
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
