package measure

// A test item runs once in a worker, compilation included, and a standalone task starts its own process.

import (
	"context"
	"sync"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

var coldTurn = worker.Turn{Evals: 1, Samples: 1, Collect: true}

func coldReading(t worker.Timing) reading {
	return reading{
		report.MetricTime: shorten(t.Own(t.Time)), report.MetricGCTime: shorten(t.Own(t.GCTime)),
		report.MetricCompileTime: shorten(t.Own(t.CompileTime)),
		report.MetricBytes:       t.Bytes, report.MetricAllocations: t.Allocations,
	}
}

// abreast is how many workers run a long job at once.
func (m *Meter) abreast(j *job) int {
	if j.flaky || j.task.Kind == report.KindProvider {
		return 1
	}
	return m.slots(j.hosts[0])
}

// playShared has workers that have started run one item after another.
func (r *round) playShared(ctx context.Context) error {
	for i, j := range r.jobs {
		turns, readings := map[*member][]worker.Timing{}, map[*member]reading{}
		err := r.takeTurn(ctx, j, r.alive(j), r.abreast(j), coldTurn, turns)
		for m, taken := range turns {
			readings[m] = coldReading(taken[0])
			r.costs[costKey{j.id, false}] = duration(taken[0].Wall)
		}
		// The first item has had nothing done for it.
		r.keep(j, report.Round{Shared: i > 0}, readings)
		if err != nil {
			return err
		}
		r.tick()
	}
	return nil
}

// playAlone gives every sample of a job a process of its own.
func (r *round) playAlone(ctx context.Context, j *job) error {
	var mu sync.Mutex
	readings := map[*member]reading{}
	err := r.each(ctx, r.members, r.abreast(j), func(ctx context.Context, m *member) error {
		if r.failed(j) {
			return nil
		}
		started := time.Now()
		values, err := r.sampleAlone(ctx, j, m)
		mu.Lock()
		defer mu.Unlock()
		if values != nil && err == nil {
			readings[m] = values
		}
		if !r.rebuild && err == nil {
			r.costs[costKey{j.id, true}] = time.Since(started)
		}
		return err
	})
	r.keep(j, report.Round{}, readings)
	return err
}

func (r *round) sampleAlone(ctx context.Context, j *job, m *member) (reading, error) {
	if j.task.Standalone != nil {
		values, err := r.standalone(ctx, step{m.host, j.id}, m.seed)
		return values, r.fail(j, m, err, report.StepRun)
	}
	runs := 1
	if r.rebuild && !m.host.Site.CompilesOnlyItself() {
		// The first run on a new build precompiles the extensions and packages that the item loads.
		runs = 2
	}
	var timing worker.Timing
	for range runs {
		err := r.start(ctx, m)
		if err == nil && !r.failed(j) {
			timing, err = r.takeOne(ctx, j, m, coldTurn)
		}
		if m.Worker != nil {
			m.Close()
			m.Worker = nil
		}
		if err != nil || r.failed(j) {
			return nil, err
		}
	}
	return coldReading(timing), nil
}
