package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/diagnose/discover"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/render/diagnosis"
)

type discoverVerb struct {
	config.Common
	Previous string `placeholder:"FILE" help:"An earlier discovery.json, or its folder, to show what changed since."`
	Skeleton string `placeholder:"PROPOSAL" help:"Write the start of a scenario for this proposal into perf/."`
	JSON     bool   `help:"Print JSON."`
}

func (*discoverVerb) Help() string {
	return `Examples:

  perfgate discover
  perfgate discover --previous perfgate-report
  perfgate discover --skeleton test/runtests.jl/test-3`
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
	var d *saved.Discovery
	err = c.deliverView(settings.Out, saved.DiscoveryFile, v.JSON, func() (any, *diagnosis.View, error) {
		if d, err = gate.Discover(ctx, settings); err != nil {
			return nil, nil, err
		}
		if earlier != nil {
			d.Changes = discover.Changes(earlier, d)
		}
		return d, diagnosis.OfDiscovery(d), nil
	})
	if err != nil || v.Skeleton == "" {
		return err
	}
	file, table, err := discover.WriteSkeleton(d, v.Skeleton)
	if err == nil {
		fmt.Fprintf(c.Stderr, "\nWrote %s. Fill in its inputs and its check of the result, then add this to %s:\n\n%s",
			file, suite.CatalogFile, table)
	}
	return err
}
