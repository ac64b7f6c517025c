package main

import (
	"context"
	"os/signal"
	"sync"
	"syscall"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/render"
)

type shellVerb struct {
	Workload string `arg:"" optional:"" help:"The workload's name, as perfgate plan lists it."`
	Side     string `default:"candidate" placeholder:"SIDE" help:"candidate, baseline or the label of another target."`
	Eval     string `short:"e" placeholder:"CODE" help:"Run this code and exit, instead of showing a prompt."`
	config.Common
	config.Revisions `group:"What to compare:"`
	config.Selecting `group:"Which workloads:"`
	config.Workers   `group:"Workers:"`
}

func (*shellVerb) Help() string {
	return `The exit status is Julia's.

Examples:

  perfgate shell parse/floats
  perfgate shell parse/floats --side baseline --baseline v1.2.0
  perfgate shell parse/floats -e 'workload(); println(workload())'`
}

func (v *shellVerb) Run(ctx context.Context, c *console) error {
	settings, err := c.Settings()
	if err != nil {
		return err
	}
	if v.Workload == "" && len(settings.Only) == 1 {
		v.Workload = settings.Only[0]
	}
	folder, err := deliver.Open(settings.Out)
	if err != nil {
		return err
	}
	progress := render.NewProgress(c.Stderr, c.Interactive)
	// Only preparing writes logs, so another shell can be opened beside this one.
	prepared := sync.OnceFunc(func() {
		progress.Close()
		_ = folder.Close()
	})
	defer prepared()
	return gate.Shell(ctx, settings, progress.Update, v.Side, v.Workload,
		func(site worker.Site, shell worker.Shell) error {
			prepared()
			// From here an interrupt is for Julia, which gets it from the terminal too.
			session, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			shell.Eval, shell.Stdin, shell.Stdout, shell.Stderr = v.Eval, c.Stdin, c.Stdout, c.Stderr
			status, err := site.Shell(session, shell)
			if err != nil {
				return err
			}
			return exit(status)
		})
}
