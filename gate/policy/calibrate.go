package policy

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// CalibrationWorkers is the number a side that a calibration gives every workload.
const CalibrationWorkers = fairTrial

// Calibrate reads a run of two builds of the same code. The noisiest workloads come first.
func Calibrate(r *report.Report) []report.Calibration {
	var found []report.Calibration
	for _, row := range allRows(r) {
		if row.Metric != report.MetricTime || row.ceiling || row.evidence.empty() {
			continue
		}
		bias := row.evidence.estimate()
		c := report.Calibration{
			Workload: row.Workload, WorkloadID: row.WorkloadID, Workers: row.Workers, Limit: row.Limit,
			Bias: math.Expm1(bias), Spread: math.Expm1(row.evidence.spread() / math.Sqrt2),
		}
		if lower, upper := row.evidence.bounds(rowStrength); !math.IsInf(upper, 0) {
			resolution := math.Expm1(max(upper, -lower))
			// The promise on false alarms needs the builds to differ by under half the limit.
			suggested := math.Ceil(100*max(resolution, 2*math.Abs(bias), 0.01)) / 100
			c.Resolution, c.Suggested = &resolution, &suggested
		}
		found = append(found, c)
	}
	slices.SortStableFunc(found, func(a, b report.Calibration) int {
		return cmp.Compare(b.Spread+math.Abs(b.Bias), a.Spread+math.Abs(a.Bias))
	})
	return found
}
