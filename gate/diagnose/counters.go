package diagnose

// The analyzers that run the workload and read what Julia counts.

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/perfgate-jl/perfgate/gate/diagnose/advice"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
)

const (
	// notableGrowth is the bytes by which every operation must grow what is reachable.
	notableGrowth = 1 << 20
	// Collection is notable when it takes both this time and this share.
	notableGCTime  = time.Millisecond
	notableGCShare = 0.1
	listedSites    = 10
	profileTime    = 500 * time.Millisecond
	profileSamples = 500
)

// seconds leaves out the share of a time for which other processes had the processor.
func (l lived) seconds(nanoseconds float64) float64 {
	return nanoseconds * (1 - l.Waited/max(l.Wall, 1)) / 1e9
}

func latency(ctx context.Context, a *analysis) error {
	started := time.Now()
	if err := a.load(ctx); err != nil {
		return err
	}
	load := time.Since(started).Seconds()
	first, err := a.lifecycle(ctx)
	if err != nil {
		return err
	}
	warm, err := a.lifecycle(ctx)
	a.Measurements = saved.Values{
		"load_seconds": load, "first_case_seconds": first.seconds(first.Wall), "warm_case_seconds": warm.seconds(warm.Wall),
		"first_compile_seconds": first.seconds(min(first.Compiling, first.Wall)),
	}
	return err
}

// gather makes the record's samples from what take returns, which it calls once for each.
func (a *analysis) gather(take func() (saved.Values, error)) ([]saved.Values, error) {
	var rows []any
	for range a.job.Samples {
		row, err := take()
		if err != nil {
			return nil, err
		}
		rows = append(rows, map[string]any(row))
	}
	a.Measurements = saved.Values{"samples": rows}
	return a.Measurements.Rows("samples"), nil
}

// gatherFrom is gather for a verb whose reply is the sample.
func (a *analysis) gatherFrom(ctx context.Context, verb string) ([]saved.Values, error) {
	return a.gather(func() (row saved.Values, err error) {
		err = a.exercise(ctx, &row, verb)
		return row, err
	})
}

func garbage(ctx context.Context, a *analysis) error {
	// What loading and compiling left behind is not the operation's.
	if _, err := a.session.Collect(ctx, a.job.Site.Timeout, true); err != nil {
		return err
	}
	var total, collecting float64
	_, err := a.gather(func() (saved.Values, error) {
		l, err := a.lifecycle(ctx)
		total, collecting = total+l.Time, collecting+l.GCTime
		return saved.Values{"operation_seconds": l.Time / 1e9, "gc_seconds": l.GCTime / 1e9, "allocated_bytes": l.Bytes, "allocations": l.Allocations}, err
	})
	if err != nil {
		return err
	}
	a.Summary = fmt.Sprintf("Collection took %.0f%% of the time of %d operations.", 100*collecting/max(total, 1), a.job.Samples)
	if collecting >= float64(notableGCTime) && collecting >= notableGCShare*total {
		a.findHere(advice.GCPressure, a.Summary)
	}
	return nil
}

func memory(ctx context.Context, a *analysis) error {
	rows, err := a.gatherFrom(ctx, "memory")
	if err != nil {
		return err
	}
	if _, hasState := rows[0].Number("state_before_bytes"); !hasState {
		a.Summary = "The workload has no state that can be reached: a test item has none, and a benchmark's is its interpolated values."
	}
	for _, holder := range [][2]string{{"state", "The state"}, {"globals", "The package's globals"}} {
		least := math.Inf(1)
		for _, row := range rows {
			before, _ := row.Number(holder[0] + "_before_bytes")
			after, _ := row.Number(holder[0] + "_after_bytes")
			least = min(least, after-before)
		}
		if least > notableGrowth {
			a.findHere(advice.StateGrowth, fmt.Sprintf("%s grew by %.0f bytes or more in each of %d operations.", holder[1], least, len(rows)))
		}
	}
	return nil
}

func locks(ctx context.Context, a *analysis) error {
	rows, err := a.gatherFrom(ctx, "locks")
	if err != nil {
		return err
	}
	var conflicts float64
	for _, row := range rows {
		count, _ := row.Number("lock_conflicts")
		conflicts += count
	}
	if a.Summary = fmt.Sprintf("Tasks waited for a lock %.0f times in %d operations.", conflicts, len(rows)); conflicts > 0 {
		a.findHere(advice.Contention, a.Summary)
	}
	return nil
}

// profile lists the costliest lines in the record, under the name of their unit.
func (a *analysis) profile(ctx context.Context, kind report.ProfileKind, unit string, scale float64) (*report.Profile, error) {
	profiler, err := NewProfiler(ctx, a.session)
	if err != nil {
		return nil, err
	}
	r, err := profiler.Record(ctx, a.job.Task, kind, Effort{Length: profileTime, Samples: profileSamples, Cost: time.Duration(a.first.Time), Allocations: a.first.Allocations})
	if err != nil {
		return nil, a.repeated(err)
	}
	p := &r.Profile
	sites, rows := advice.Sites(p, nil), []any{}
	for _, site := range sites[:min(len(sites), listedSites)] {
		row := map[string]any{"function": site.Function, "file": site.File, "line": float64(site.Line), unit: site.Value * scale}
		if kind == report.ProfileAllocations {
			row["allocations"] = math.Round(site.Count)
		}
		rows = append(rows, row)
	}
	a.Measurements, a.Summary = saved.Values{"sites": rows}, fmt.Sprintf("The profile has %d samples.", p.Samples)
	return p, nil
}

func allocations(ctx context.Context, a *analysis) error {
	p, err := a.profile(ctx, report.ProfileAllocations, "allocated_bytes", 1)
	if err != nil {
		return err
	}
	for _, site := range advice.DominantSites(p) {
		a.find(advice.DominantSite, site.Allocating(), site.Location)
	}
	return nil
}

func hotLines(ctx context.Context, a *analysis) error {
	p, err := a.profile(ctx, report.ProfileWall, "operation_seconds", 1e-9)
	if err == nil && p.Samples == 0 {
		a.findHere(advice.EmptyProfile, "No sample fell in the timed operation.")
	}
	return err
}
