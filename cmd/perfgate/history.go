package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

type historyVerb struct {
	Range string `arg:"" help:"FROM..TO, as in v1.0.0..HEAD, or the word releases."`
	config.Common
	Samples          uint16 `placeholder:"N" group:"What to compare:" help:"The number of commits to measure even where nothing seems to change. Without it: 7, or more in a long range."`
	config.Selecting `group:"Which workloads:"`
	config.Judging   `group:"How to judge:"`
	config.Measuring `group:"How to measure:"`
	config.Workers   `group:"Workers:"`
}

func (*historyVerb) Help() string {
	return `It writes history.html and history.json. After an interruption, the same command goes on.

Examples:

  perfgate history v1.0.0..HEAD
  perfgate history HEAD~200..HEAD --only 'parse/*' --limit time=10%
  perfgate history releases`
}

func (v *historyVerb) Run(ctx context.Context, c *console) error {
	settings, err := c.Settings()
	if err != nil {
		return err
	}
	if settings.Shard.Count > 0 {
		return errors.New("a search cannot be sharded; divide the workloads with --only")
	}
	folder, err := deliver.Open(settings.Out, deliver.HistoryFiles...)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	progress := render.NewProgress(c.Stderr, c.Interactive)
	found, searchErr := (&gate.Historian{
		Settings: settings, Samples: int(v.Samples), Earlier: folder.SavedSearch(),
		Progress: func(p report.Progress) { progress.Update(p) },
		Save: func(found *history.History, state []byte) {
			// If the folder takes no more, writing the result will say so.
			_ = errors.Join(folder.SaveSearch(state), folder.WriteHistory(found))
		},
	}).Run(ctx, v.Range)
	if progress.Close(); found == nil {
		return searchErr
	}
	render.HistoryTerminal(c.Stdout, found, c.Colour)
	if err := folder.WriteHistory(found); err != nil {
		return errors.Join(searchErr, err)
	}
	fmt.Fprintln(c.Stderr, "The history is in", settings.Out)
	if searchErr != nil {
		return searchErr
	}
	return folder.SaveSearch(nil)
}
