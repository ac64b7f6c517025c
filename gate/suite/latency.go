package suite

import (
	"context"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// LoadID is the workload that times loading the package.
const LoadID = "load"

// Latency returns the tasks that time loading a package and, if asked for, precompiling it.
func Latency(name string, precompile bool) []Task {
	tasks := []Task{latencyTask(LoadID, "using "+name, report.MetricLoadTime, func(ctx context.Context, s *Session) (float64, error) {
		loaded, err := s.Load(ctx)
		return loaded.LoadTime, err
	})}
	tasks[0].Incidental = true
	if precompile {
		tasks = append(tasks, latencyTask("precompile", "precompile "+name, report.MetricPrecompileTime,
			func(ctx context.Context, s *Session) (float64, error) { return s.TimeBuild(ctx) }))
	}
	return tasks
}

func latencyTask(id, name string, metric report.Metric, take func(context.Context, *Session) (float64, error)) Task {
	return Task{
		Workload: report.Workload{ID: id, Name: name, Kind: report.KindLatency, Metrics: []report.Metric{metric}},
		Standalone: func(ctx context.Context, site worker.Site, seed uint32) (map[report.Metric]float64, error) {
			site.Image = ""
			session, err := Open(ctx, site, seed)
			if err != nil {
				return nil, err
			}
			defer session.Close()
			value, err := take(ctx, session)
			return map[report.Metric]float64{metric: value}, err
		},
	}
}
