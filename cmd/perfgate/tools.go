package main

import (
	"context"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/render/diagnosis"
)

type toolsVerb struct {
	config.Common
	JSON           bool `help:"Print JSON."`
	config.Workers `group:"Workers:"`
}

func (*toolsVerb) Help() string {
	return `It reads project files, and installs and runs nothing.

Examples:

  perfgate tools
  perfgate tools --project test --json`
}

func (v *toolsVerb) Run(ctx context.Context, c *console) error {
	settings, err := c.Settings()
	if err != nil {
		return err
	}
	tools, err := gate.Tools(ctx, settings)
	if err != nil {
		return err
	}
	return c.printView(v.JSON, tools, diagnosis.OfTools(tools))
}
