package measure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// trimAllowance is how far a worker's value may lie below the plain mean of its
// turns. Trimming sheds interruptions, and this keeps it from shedding a cost
// that the workload really pays now and then.
const trimAllowance = 1.1

func working(t worker.Timing) float64 { return t.Own(t.Time - t.GCTime) }

func column(turns []worker.Timing, of func(worker.Timing) float64) []float64 {
	values := make([]float64, len(turns))
	for i, turn := range turns {
		values[i] = of(turn)
	}
	return values
}

// trimmedMean leaves out the highest and the lowest fifth.
func trimmedMean(values []float64) float64 {
	cut := (len(values) + 1) / 5
	return stat.Mean(slices.Sorted(slices.Values(values))[cut:len(values)-cut], nil)
}

// settled leaves out the turns that met fresh pages though they allocated no more
// than usual: there the heap was growing. If most turns do, that is the workload's way.
func settled(turns []worker.Timing) []worker.Timing {
	// A fault takes a microsecond or more, so one in this many nanoseconds shows.
	const rare = 100e3
	usual := stats.Median(column(turns, func(t worker.Timing) float64 { return t.Bytes }))
	kept := slices.DeleteFunc(slices.Clone(turns), func(t worker.Timing) bool {
		return t.Bytes > 0 && t.Bytes <= 1.05*usual && float64(t.Faults)*rare > t.Running()
	})
	if 2*len(kept) < len(turns) {
		return turns
	}
	return kept
}

// reading reduces one worker's turns to one value for each metric.
func (r routine) reading(turns []worker.Timing, cold bool) map[report.Metric]float64 {
	work := column(settled(turns), working)
	gc := stat.Mean(column(turns, func(t worker.Timing) float64 { return t.Own(t.GCTime) }), nil)
	time, collecting := trimmedMean(work), gc
	if !r.whole {
		collecting = time * r.gcShare / (1 - r.gcShare)
	}
	values := map[report.Metric]float64{
		report.MetricTime:        round(max(time+collecting, (stat.Mean(work, nil)+gc)/trimAllowance)),
		report.MetricGCTime:      round(collecting),
		report.MetricBytes:       math.Floor(stats.Median(column(turns, func(t worker.Timing) float64 { return t.Bytes }))),
		report.MetricAllocations: math.Floor(stats.Median(column(turns, func(t worker.Timing) float64 { return t.Allocations }))),
	}
	if cold {
		values[report.MetricCompileTime] = round(turns[0].Own(turns[0].CompileTime))
	}
	return values
}

// precise reports whether more turns would add little: the error of a worker's
// value is within the routine's precision, or small beside the differences
// between workers. It takes no account of which target a worker belongs to, so
// stopping on it favours none.
func (r routine) precise(turns map[*member][]worker.Timing) bool {
	var table [][]float64
	var levels []float64
	for _, taken := range turns {
		row := column(taken, func(t worker.Timing) float64 { return math.Log(max(working(t), 1e-3)) })
		level := stats.Median(row)
		floats.AddConst(-level, row)
		table, levels = append(table, row), append(levels, level)
	}
	if len(table) < 2 || len(table[0]) < 2 {
		return true
	}
	// What all workers met in the same turn cancels between the targets.
	var deviations []float64
	for i := range table[0] {
		together := make([]float64, len(table))
		for j, row := range table {
			together[j] = row[i]
		}
		common := stats.Median(together)
		for _, value := range together {
			deviations = append(deviations, math.Abs(value-common))
		}
	}
	// Four fifths of normal deviations are within 1.28 standard ones.
	slices.Sort(deviations)
	standardError := deviations[len(deviations)*4/5] / 1.28 / math.Sqrt(float64(len(table[0])))
	return standardError <= max(r.precision, stat.StdDev(levels, nil)/5)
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
