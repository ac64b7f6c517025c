package gate

import (
	"context"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// Calibrate measures one revision against a separate build of itself, and
// returns what that says of each workload, with the run behind it.
func Calibrate(ctx context.Context, settings *config.Settings, progress func(report.Progress)) ([]report.Calibration, *report.Report) {
	quiet := *settings
	quiet.Explain = false
	lab := conduct(ctx, &quiet, progress, (*Lab).calibrate)
	found := policy.Calibrate(lab.Report)
	for i := range found {
		found[i].Seconds = lab.bench.Cost(found[i].WorkloadID).Seconds()
	}
	return found, lab.Report
}

func (l *Lab) calibrate(ctx context.Context) error {
	candidates, err := l.ResolveCandidates(ctx)
	if err != nil {
		return err
	}
	twin := l.add(l.lead().revision, l.lead().exe, slices.Clone(candidates))
	l.Report.Pairings = []report.Pairing{{Baselines: []string{twin}, Candidate: candidates[0], Gated: true}}
	l.Report.Policy.MinWorkers = policy.CalibrationWorkers
	return l.measure(ctx)
}
