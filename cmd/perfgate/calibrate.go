package main

import (
	"context"
	"encoding/json"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

type calibrateVerb struct {
	config.RunFlags
	JSON bool `help:"Print the result as JSON."`
}

func (*calibrateVerb) Help() string {
	return `Measures the candidate against a separate build of itself, and suggests limits.
It changes no setting.

Examples:

  perfgate calibrate
  perfgate calibrate --only 'parse/*' --json`
}

func (v *calibrateVerb) Run(ctx context.Context, c *console) error {
	var found []report.Calibration
	var r *report.Report
	err := c.withLogs(func(settings *config.Settings, progress func(report.Progress)) error {
		found, r = gate.Calibrate(ctx, settings, progress)
		return nil
	})
	if err != nil {
		return err
	}
	if v.JSON && len(found) > 0 {
		err = json.NewEncoder(c.Stdout).Encode(found)
	} else if len(found) > 0 {
		render.Calibration(c.Stdout, found, r)
	}
	// A difference between the two builds is a finding, and not a failure.
	if err != nil || len(found) > 0 && (r.Verdict == report.VerdictRegressed || r.ExitCode() == report.ExitOK) {
		return err
	}
	render.Terminal(c.Stderr, r, false)
	return exit(r.ExitCode())
}
