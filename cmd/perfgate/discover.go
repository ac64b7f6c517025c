package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/derive"
	"github.com/perfgate-jl/perfgate/gate/diagnose/discover"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/scaffold"
	"github.com/perfgate-jl/perfgate/render/diagnosis"
)

type discoverVerb struct {
	config.Common
	config.Deriving
	Previous string `placeholder:"FILE" help:"An earlier discovery.json, or its folder, to show what changed since."`
	JSON     bool   `help:"Print JSON."`
}

func (*discoverVerb) Help() string {
	return `It runs the tests, and writes the best of their calls into perf/ as scenarios. ` +
		`It changes no file that exists. ` +
		`With --derive off it only lists the declared workloads, and runs none of the code.

Examples:

  perfgate discover
  perfgate discover --previous perfgate-report
  perfgate discover --derive off`
}

func (v *discoverVerb) Run(ctx context.Context, c *console) error {
	settings, err := c.Settings()
	if err != nil {
		return err
	}
	var earlier *discover.Earlier
	if path := v.Previous; path != "" {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, saved.DiscoveryFile)
		}
		if err := saved.Read(path, saved.DiscoverySchema, &earlier); err != nil {
			return err
		}
	}
	var written *derive.Suite
	err = c.deliverView(settings.Out, saved.DiscoveryFile, v.JSON, func() (any, *diagnosis.View, error) {
		d, err := gate.Discover(ctx, settings)
		if err != nil {
			return nil, nil, err
		}
		if settings.Derive != config.DeriveOff && derive.HasTests(settings.Repo) {
			if written, err = gate.WriteCalls(ctx, settings); err != nil {
				return nil, nil, err
			}
			discover.Propose(d, written)
		}
		if earlier != nil {
			d.Changes = discover.Changes(earlier, d)
		}
		return d, diagnosis.OfDiscovery(d), nil
	})
	if err != nil || written == nil {
		return err
	}
	return scaffold.WriteSuite(settings.Repo, written, c.Stderr)
}
