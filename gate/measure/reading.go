package measure

import (
	"math"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// undisturbed is the part of a turn for which the worker had the processor.
func undisturbed(t worker.Timing) float64 { return running(t) / max(t.Wall, 1) }

// reading reduces one worker's turns to one value for each metric.
func (r routine) reading(turns []worker.Timing, cold bool) map[report.Metric]float64 {
	each := func(of func(worker.Timing) float64) []float64 {
		values := make([]float64, len(turns))
		for i, turn := range turns {
			values[i] = of(turn)
		}
		return values
	}
	var gc float64
	for _, turn := range turns {
		gc += turn.GCTime * undisturbed(turn) / float64(len(turns))
	}
	time := stats.Median(each(func(t worker.Timing) float64 { return (t.Time - t.GCTime) * undisturbed(t) }))
	if r.whole {
		time += gc
	} else {
		time /= 1 - r.gcShare
	}
	values := map[report.Metric]float64{
		report.MetricTime:        round(time),
		report.MetricGCTime:      round(gc),
		report.MetricBytes:       math.Floor(stats.Median(each(func(t worker.Timing) float64 { return t.Bytes }))),
		report.MetricAllocations: math.Floor(stats.Median(each(func(t worker.Timing) float64 { return t.Allocations }))),
	}
	if cold {
		values[report.MetricCompileTime] = round(turns[0].CompileTime * undisturbed(turns[0]))
	}
	return values
}

// round drops the digits that would only lengthen the report.
func round(nanoseconds float64) float64 { return math.Round(nanoseconds*1e4) / 1e4 }

// add appends one worker's values to a round.
func add(round *report.Round, label string, values map[report.Metric]float64) {
	if round.Readings == nil {
		round.Readings = map[string]report.Readings{}
	}
	if round.Readings[label] == nil {
		round.Readings[label] = report.Readings{}
	}
	for metric, value := range values {
		round.Readings[label][metric] = append(round.Readings[label][metric], value)
	}
}
