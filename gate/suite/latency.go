package suite

import (
	"context"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// LoadID is the workload that times loading the package.
const LoadID = "load"

// PackageAlone is the format of a package that has no suite. It declares nothing, and gives loading an environment.
var PackageAlone = Format{
	Name: "package", Entry: "the package", Kind: report.KindLatency, Static: true,
	List: func(context.Context, *Session, string) (Listing, error) { return Listing{}, nil },
}

// Latency returns the tasks that time loading a package and, if asked for, precompiling it.
func Latency(name string, precompile bool) []Task {
	named := func(id, name string, metric report.Metric) report.Workload {
		return report.Workload{ID: id, Name: name, Kind: report.KindLatency, Metrics: []report.Metric{metric}}
	}
	load := func(ctx context.Context, s *Session, _ uint32) (float64, error) {
		loaded, err := s.Load(ctx)
		return loaded.LoadTime, err
	}
	build := func(ctx context.Context, s *Session, _ uint32) (float64, error) { return s.TimeBuild(ctx) }
	tasks := []Task{latencyTask(named(LoadID, "using "+name, report.MetricLoadTime), load)}
	if precompile {
		tasks = append(tasks, latencyTask(named("precompile", "precompile "+name, report.MetricPrecompileTime), build))
	}
	return tasks
}

// FirstCall returns the task, for that workload, which times the first call of another, compilation included.
func FirstCall(of *Task, w report.Workload) *Task {
	first := latencyTask(w, func(ctx context.Context, s *Session, seed uint32) (float64, error) {
		if _, err := s.Ready(ctx, of); err != nil {
			return 0, err
		}
		timing, err := s.Take(ctx, s.Site.Timeout, of.ID, worker.Turn{Evals: 1, Samples: 1, Seed: seed})
		return timing.Running(), err
	})
	first.FirstOf = of
	return &first
}

// latencyTask takes each sample in a fresh worker that has none of the code which perfgate compiled.
func latencyTask(w report.Workload, take func(context.Context, *Session, uint32) (float64, error)) Task {
	return Task{
		Workload: w,
		Standalone: func(ctx context.Context, site worker.Site, seed uint32) (map[report.Metric]float64, error) {
			site.Image = ""
			session, err := Open(ctx, site, seed)
			if err != nil {
				return nil, err
			}
			defer session.Close()
			value, err := take(ctx, session, seed)
			return map[report.Metric]float64{w.Metrics[0]: value}, err
		},
	}
}
