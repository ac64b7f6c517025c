package main

import (
	"context"
	"fmt"
	"os"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/scaffold"
)

type initVerb struct {
	config.Common
	config.Deriving
	Uses    string `default:"OWNER/perfgate@REF" placeholder:"ACTION" help:"The Action's address, for the workflows."`
	VSCode  bool   `name:"vscode" help:"Also add tasks for Visual Studio Code."`
	History bool   `help:"Also add a workflow that keeps the results of pushes, with a dashboard."`
}

func (*initVerb) Help() string {
	return `It writes a workflow for pull requests, one that comments for forks and a commented perfgate.toml. ` +
		`If the package has no workloads, it runs the tests and writes their best calls into perf/, ` +
		`unless --derive is off. It changes no file that exists.

Examples:

  perfgate init --uses acme/perfgate@v1
  perfgate init --repo lib/Parser --vscode`
}

func (v *initVerb) Run(ctx context.Context, c *console) error {
	err := scaffold.Init(scaffold.Options{Repo: v.Repo, Uses: v.Uses, VSCode: v.VSCode, History: v.History}, c.Stdout)
	if err != nil || !scaffold.WantsSuite(v.Repo) {
		return err
	}
	// The rest is written, and a run needs no suite.
	if err := v.writeSuite(ctx, c); err != nil && ctx.Err() == nil {
		fmt.Fprintf(c.Stderr, "\nNo suite was written, and `perfgate discover` can try again: %v\n", err)
	}
	return context.Cause(ctx)
}

func (v *initVerb) writeSuite(ctx context.Context, c *console) (err error) {
	settings, err := c.Settings()
	if err != nil || settings.Derive == config.DeriveOff {
		return err
	}
	// There is no report, so the logs are kept only where a folder is named.
	if settings.Source("out") == config.SourceDefault {
		if settings.Out, err = os.MkdirTemp("", "perfgate-init"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(settings.Out) }()
	}
	fmt.Fprintln(c.Stderr, "\nRunning the tests, to write their best calls out as a suite.")
	written, err := gate.WriteCalls(ctx, settings)
	if err != nil {
		return err
	}
	return scaffold.WriteSuite(settings.Repo, written, c.Stdout)
}
