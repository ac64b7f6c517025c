package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

type runVerb struct {
	config.RunFlags
	Watch bool `help:"Check again after each save, until interrupted."`
}

func (*runVerb) Help() string {
	return `Examples:

  perfgate run
  perfgate run --baseline v1.2.0 --candidate HEAD
  perfgate run --only 'parse/*' --limit time=2%
  perfgate run --only 'parse/*' --watch`
}

func (v *runVerb) Run(ctx context.Context, c *console) error {
	if !v.Watch {
		return c.runOnce(ctx)
	}
	settings, err := c.Settings()
	if err != nil {
		return err
	}
	return watch(ctx, c, settings, c.runOnce)
}

func (c *console) runOnce(ctx context.Context) error {
	settings, err := c.Settings()
	if err != nil {
		return err
	}
	return c.deliver(settings.Out, func(folder *deliver.Folder) (*report.Report, error) {
		progress := render.NewProgress(c.Stderr, c.Interactive)
		defer progress.Close()
		r := gate.Run(ctx, settings, folder.Saving(progress.Update))
		if settings.AdvisorConfig == "" || len(r.Advice) == 0 || ctx.Err() != nil {
			return r, nil
		}
		configured, err := advisor.Load(settings.AdvisorConfig)
		if err == nil {
			r.Narrative = configured.Narrate(ctx, r.Advice)
		}
		if ctx.Err() != nil {
			gate.Cancel(r)
		}
		return r, err
	})
}

// deliver claims the report folder, makes a report, prints it and writes it
// there. The exit status follows the verdict.
func (c *console) deliver(out string, produce func(*deliver.Folder) (*report.Report, error)) (err error) {
	folder, err := deliver.Open(out)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	r, err := produce(folder)
	if r == nil {
		return err
	}
	render.Terminal(c.Stdout, r, c.Colour)
	if err = errors.Join(err, folder.Write(r)); err != nil {
		return err
	}
	if r.Verdict == report.VerdictError {
		fmt.Fprintln(c.Stderr, "perfgate:", render.Headline(r))
	}
	fmt.Fprintln(c.Stderr, "The report is in", out)
	return exit(r.ExitCode())
}
