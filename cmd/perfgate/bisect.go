package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

type bisectVerb struct {
	config.Common
	Baseline         string `aliases:"good" placeholder:"REV" group:"What to compare:" help:"A revision from before the slowdown. Without it: the baseline of a run."`
	Candidate        string `aliases:"bad" placeholder:"REV" group:"What to compare:" help:"A revision that is slow. Without it: the working tree."`
	config.Selecting `group:"Which workloads:"`
	config.Judging   `group:"How to judge:"`
	config.Measuring `group:"How to measure:"`
	config.Workers   `group:"Workers:"`
}

func (*bisectVerb) Help() string {
	return `Of the selected workloads, the one that regressed most is followed. The exit status is 0 when one commit is named, and 1 when none can be.

Examples:

  perfgate bisect --baseline v1.2.0 --only parse/floats
  perfgate bisect --baseline HEAD~50 --candidate HEAD --limit time=20%`
}

func (v *bisectVerb) Run(ctx context.Context, c *console) error {
	settings, err := c.Settings()
	if err != nil {
		return err
	}
	if v.Baseline != "" {
		settings.Baseline = []string{v.Baseline}
	}
	if v.Candidate != "" {
		settings.Candidate = []string{v.Candidate}
	}
	folder, err := deliver.Open(settings.Out)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	progress := render.NewProgress(c.Stderr, c.Interactive)
	found, err := (&gate.Bisector{
		Settings: settings, Progress: func(p report.Progress) { progress.Update(p) },
		Stepped: func(step gate.Step) {
			progress.Close()
			render.BisectStep(c.Stdout, step.Commit, step.Row, step.Skipped, step.Left)
			progress = render.NewProgress(c.Stderr, c.Interactive)
		},
	}).Run(ctx)
	if progress.Close(); err != nil {
		return err
	}
	r := found.Report
	fmt.Fprintln(c.Stdout)
	render.Terminal(c.Stdout, r, c.Colour)
	if err := folder.Write(r); err != nil {
		return err
	}
	fmt.Fprintln(c.Stderr, "The report is in", settings.Out)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if found.Suspects == nil && r.Verdict == report.VerdictError {
		return errors.New(render.Headline(r))
	}
	render.BisectAnswer(c.Stdout, found.Regressions, found.Suspects, found.Change)
	if len(found.Suspects) != 1 {
		return exit(report.ExitRejected)
	}
	return nil
}
