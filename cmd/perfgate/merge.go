package main

import (
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
)

type mergeVerb struct {
	Paths []string `arg:"" help:"Each shard's report.json, or the folder that holds it."`
	Out   string   `placeholder:"DIR" default:"perfgate-report" help:"The folder for the report."`
}

func (*mergeVerb) Help() string {
	return `A missing shard is an error. The exit status follows the verdict, as for a run.

Examples:

  perfgate run --shard 1/2 --out one
  perfgate run --shard 2/2 --out two
  perfgate merge one two --out whole`
}

func (v *mergeVerb) Run(c *console) error {
	shards := make([]*report.Report, len(v.Paths))
	for i, given := range v.Paths {
		var err error
		if shards[i], err = report.Load(given); err != nil {
			return err
		}
	}
	whole, err := policy.Merge(shards)
	if err != nil {
		return err
	}
	return c.deliver(v.Out, func(*deliver.Folder) (*report.Report, error) { return whole, nil })
}
