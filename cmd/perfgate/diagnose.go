package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/diagnose/advice"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/diagnosis"
)

// analysisFlags are those of a verb that runs analyzers.
type analysisFlags struct {
	config.Common
	Candidate        string   `placeholder:"REV" help:"The revision to look into. Without one: the working tree."`
	Tools            []string `placeholder:"NAME" help:"The analyzers to run, such as jet,latency. Without it: all that are available."`
	JSON             bool     `help:"Print JSON."`
	config.Selecting `group:"Which workloads:"`
	config.Workers   `group:"Workers:"`
}

func (f *analysisFlags) settings(c *console) (*config.Settings, error) {
	settings, err := c.Settings()
	if err != nil {
		return nil, err
	}
	// The file's candidates are those of a comparison.
	if settings.Candidate = nil; f.Candidate != "" {
		settings.Candidate = []string{f.Candidate}
	}
	return settings, nil
}

type diagnoseVerb struct {
	analysisFlags
	Samples int `default:"5" placeholder:"N" help:"The operations that gc, locks and memory observe, from 1 to 1000."`
}

func (*diagnoseVerb) Help() string {
	return `Each analyzer gets a fresh worker for each workload, and --timeout for all its work. Findings leave the exit status 0.
It is 1 when a workload fails, or an analyzer crashes or runs out of time.

Examples:

  perfgate diagnose --only parse/floats
  perfgate diagnose --tools jet,aqua,latency --project test`
}

func (v *diagnoseVerb) Run(ctx context.Context, c *console) error {
	if v.Samples < 1 || v.Samples > 1000 {
		return fmt.Errorf("--samples is %d, and must be from 1 to 1000", v.Samples)
	}
	settings, err := v.settings(c)
	if err != nil {
		return err
	}
	var d *saved.Diagnosis
	err = c.deliverView(settings.Out, saved.DiagnosisFile, v.JSON, func() (any, *diagnosis.View, error) {
		progress := render.NewProgress(c.Stderr, c.Interactive)
		defer progress.Close()
		if d, err = gate.Diagnose(ctx, settings, v.Tools, v.Samples, progress.Update); err != nil {
			return nil, nil, err
		}
		return d, diagnosis.Of(d, advice.ForRecords(d.Records)), nil
	})
	if err != nil {
		return err
	}
	return exitAfter(ctx, d.Records)
}

// exitAfter is the status of a verb that ran analyzers. One that is unavailable has not failed.
func exitAfter(ctx context.Context, records []saved.Record) error {
	if slices.ContainsFunc(records, func(r saved.Record) bool {
		return r.Status != saved.StatusComplete && r.Status != saved.StatusUnavailable
	}) && ctx.Err() == nil {
		return exit(report.ExitRejected)
	}
	return ctx.Err()
}

func openDiagnosis(_ context.Context, c *console, v *reportVerb, path string, _ []byte) error {
	// The digest is that of the bytes on disk, so they are read as they are.
	imported, err := saved.ReadDiagnosis(path)
	if err != nil {
		return err
	}
	return c.showView(v.Out, saved.DiagnosisFile, diagnosis.OfImport(imported, advice.ForRecords(imported.Records)))
}
