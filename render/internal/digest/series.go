package digest

import (
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Point is a workload's cost on one target.
type Point struct {
	// Known is false when the target has no comparable evidence.
	Known bool
	Value float64
}

// Series is a metric of a workload on each target, in the report's order.
//
// A machine drifts between rounds, so only ratios within a round are used: the
// target seen in most rounds anchors the scale, and every other target is its
// median ratio to a target that is already placed. Shared rounds measure
// something else, and count only when there are no others.
func Series(targets []report.Target, w *report.Workload, metric report.Metric) []Point {
	alone := slices.ContainsFunc(w.Rounds, func(r report.Round) bool { return !r.Shared })
	var rounds [][][]float64
	seen := make([]int, len(targets))
	for _, round := range w.Rounds {
		if round.Shared && alone {
			continue
		}
		values := make([][]float64, len(targets))
		for i := range targets {
			if values[i] = round.Readings[targets[i].Label][metric]; len(values[i]) > 0 {
				seen[i]++
			}
		}
		rounds = append(rounds, values)
	}
	series := make([]Point, len(targets))
	if len(targets) == 0 || slices.Max(seen) == 0 {
		return series
	}
	anchor := slices.Index(seen, slices.Max(seen))
	series[anchor] = relate(rounds, anchor, anchor, 0)
	for placed := []int{anchor}; len(placed) > 0; placed = placed[1:] {
		for i := range series {
			if !series[i].Known {
				if series[i] = relate(rounds, i, placed[0], series[placed[0]].Value); series[i].Known {
					placed = append(placed, i)
				}
			}
		}
	}
	return series
}

// maxPaired bounds the reference's values that each value is paired with, so
// that the work stays linear. A round of the gate's own has fewer.
const maxPaired = 8

// relate places a target by the rounds that it shares with a reference, whose
// place is scale. Like a comparison, it takes the median over pairs of workers.
// A zero gives no ratio, so there the measured value stands.
func relate(rounds [][][]float64, target, reference int, scale float64) Point {
	values := make([]float64, 0, 128)
	for _, round := range rounds {
		others := round[reference]
		for _, other := range others[:min(len(others), maxPaired)] {
			factor := 1.0
			if other > 0 && scale > 0 {
				factor = scale / other
			}
			for _, own := range round[target] {
				values = append(values, own*factor)
			}
		}
	}
	if len(values) == 0 {
		return Point{}
	}
	slices.Sort(values)
	median := values[(len(values)-1)/2]/2 + values[len(values)/2]/2
	if math.IsInf(median, 0) || math.IsNaN(median) {
		return Point{}
	}
	return Point{true, median}
}

// Metrics lists the metrics for which a workload has evidence, in report order.
func Metrics(w *report.Workload) []report.Metric {
	var metrics []report.Metric
	for _, round := range w.Rounds {
		for _, readings := range round.Readings {
			for m, values := range readings {
				if len(values) > 0 && !slices.Contains(metrics, m) {
					metrics = append(metrics, m)
				}
			}
		}
	}
	slices.SortFunc(metrics, CompareMetrics)
	return metrics
}

// Coverage says how many workloads a baseline could run.
type Coverage struct {
	Label string
	Ran   int
}

// Coverage has one entry for each baseline, oldest first, and the number of
// workloads. Loading the package is not one of them.
func (d *Digest) Coverage() (baselines []Coverage, total int) {
	ran := map[string]int{}
	for i := range d.Workloads {
		w := &d.Workloads[i]
		if w.Kind == report.KindLatency {
			continue
		}
		total++
		for _, t := range d.Targets {
			_, failed := w.Problems[t.Label]
			if !failed && slices.ContainsFunc(w.Rounds, func(r report.Round) bool { return len(r.Readings[t.Label]) > 0 }) {
				ran[t.Label]++
			}
		}
	}
	for _, t := range d.Targets {
		if slices.ContainsFunc(d.Pairings, func(p report.Pairing) bool { return slices.Contains(p.Baselines, t.Label) }) {
			baselines = append(baselines, Coverage{t.Label, ran[t.Label]})
		}
	}
	return baselines, total
}
