package main

import (
	"context"
	"os"

	"github.com/perfgate-jl/perfgate/gate/action"
)

type actionVerb struct {
	Step string `arg:"" enum:"prepare,caches,measure,publish" help:"The step, which action.yml names."`
}

func (v *actionVerb) Run(ctx context.Context, c *console) error {
	step, err := action.NewStep(os.Getenv, c.Stdout, c.Version)
	if err != nil {
		return err
	}
	switch v.Step {
	case "prepare":
		return step.Prepare(ctx)
	case "caches":
		return step.NameCaches(ctx)
	case "measure":
		return step.Measure(ctx)
	}
	code, err := step.Publish(ctx)
	if err != nil {
		return err
	}
	return exit(code)
}
