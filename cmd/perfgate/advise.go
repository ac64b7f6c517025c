package main

import (
	"context"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/diagnose/advice"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/render/diagnosis"
)

type adviseVerb struct {
	Paths []string `arg:"" optional:"" name:"path" help:"Saved runs, diagnoses or investigations, or their folders. Without one: the default report folder."`
	Out   string   `placeholder:"DIR" help:"Also write the advice into this folder."`
	JSON  bool     `help:"Print JSON."`
}

func (*adviseVerb) Help() string {
	return `The rules are fixed. No Julia, model or network is used, and no gain is predicted.

Examples:

  perfgate advise
  perfgate advise perfgate-report/diagnosis.json --json`
}

func (v *adviseVerb) Run(_ context.Context, c *console) error {
	if len(v.Paths) == 0 {
		v.Paths = []string{config.Default().Out}
	}
	recommendations, name, err := advice.ReadWithPackage(v.Paths...)
	if err != nil {
		return err
	}
	return c.deliverView(v.Out, saved.AdviceFile, v.JSON, func() (any, *diagnosis.View, error) {
		value, view := saved.NewAdvice(recommendations), diagnosis.OfAdvice(recommendations)
		value.Package, view.Package = name, name
		return value, view, nil
	})
}
