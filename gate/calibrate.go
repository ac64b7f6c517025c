package gate

import (
	"context"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// Calibrate measures one revision against a separate build of itself, and
// returns what that says of each workload, with the run behind it.
func Calibrate(
	ctx context.Context, settings *config.Settings, progress func(report.Progress),
) ([]report.Calibration, *report.Report) {
	quiet := *settings
	quiet.Explain, quiet.MinWorkers = false, policy.CalibrationWorkers
	rec := run(ctx, &quiet, progress, resolveTwins)
	found := policy.Calibrate(rec.report)
	for i := range found {
		found[i].Seconds = rec.meter.Cost(found[i].WorkloadID).Seconds()
	}
	return found, rec.report
}

func resolveTwins(ctx context.Context, w *prepare.Workspace) (*lineup.Lineup, error) {
	l, err := lineup.Candidates(ctx, w.Store, w.Settings)
	if err != nil {
		return l, err
	}
	lead := l.Lead()
	twin := l.AddRevision(lead.Revision, lead.Exe, []string{lead.Label})
	l.Pairings = []report.Pairing{{Baselines: []string{twin.Label}, Candidate: lead.Label, Gated: true}}
	return l, nil
}
