package main

import (
	"context"
	"encoding/json"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

type planVerb struct {
	config.RunFlags
	JSON  bool `help:"Print the plan as JSON."`
	Reach bool `help:"Run each workload briefly, to show which of them the change touches."`
}

func (*planVerb) Help() string {
	return `Examples:

  perfgate plan
  perfgate plan --reach
  perfgate plan --baseline latest-release --tags perf --json`
}

func (v *planVerb) Run(ctx context.Context, c *console) error {
	var plan *report.Plan
	err := c.withLogs(func(settings *config.Settings, progress func(report.Progress)) (err error) {
		find := gate.Plan
		if v.Reach {
			find = gate.PlanWithReach
		}
		plan, err = find(ctx, settings, progress)
		return err
	})
	if err != nil {
		return err
	}
	if v.JSON {
		return json.NewEncoder(c.Stdout).Encode(plan)
	}
	render.Plan(c.Stdout, plan)
	return nil
}

// withLogs does work that shows its progress and writes only logs to the report folder.
func (c *console) withLogs(work func(*config.Settings, func(report.Progress)) error) error {
	settings, err := c.Settings()
	if err != nil {
		return err
	}
	folder, err := deliver.Open(settings.Out)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	progress := render.NewProgress(c.Stderr, c.Interactive)
	defer progress.Close()
	return work(settings, progress.Update)
}
