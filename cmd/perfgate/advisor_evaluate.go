package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/advisor/evaluation"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
)

type advisorEvaluateVerb struct {
	Corpus string   `arg:"" type:"path" help:"A folder in a Git repository, with labels.toml and the packages that it lists."`
	Case   []string `placeholder:"PACKAGE" help:"Score only these cases."`
	inquiryFlags
	JSON bool `help:"Print every score as JSON."`
	config.Common
	config.Advising
	config.Workers `group:"Workers:"`
}

func (*advisorEvaluateVerb) Help() string {
	return "Without an advisor, only the fixed rules are scored.\n\nExamples:\n\n" +
		"  perfgate advisor evaluate testdata/corpus --advisor-config perf/advisor.json\n" +
		"  perfgate advisor evaluate testdata/corpus --case AnyElements,HealthySum --json"
}

func (v *advisorEvaluateVerb) Run(ctx context.Context, c *console) error {
	if err := v.check(); err != nil {
		return err
	}
	// The perfgate.toml at hand is about another package than the corpus's.
	settings, err := config.FromFlags(c.Line)
	if err != nil {
		return err
	}
	cases, err := evaluation.ReadCorpus(v.Corpus, v.Case...)
	if err != nil {
		return err
	}
	trial := evaluation.Trial{Investigate: func(ctx context.Context, one evaluation.Case, model *advisor.Config) (evaluation.Findings, error) {
		fmt.Fprintf(c.Stderr, "Investigating %q\n", one.Package)
		return v.investigate(ctx, *settings, one, model)
	}}
	if trial.Model, err = advisorOf(settings); err != nil {
		return err
	}
	logs, err := deliver.Open(settings.Out)
	if err != nil {
		return err
	}
	defer logs.Close()
	scores, err := trial.Run(ctx, cases)
	switch {
	case len(scores.Results) == 0:
	case v.JSON:
		err = errors.Join(err, json.NewEncoder(c.Stdout).Encode(scores))
	default:
		fmt.Fprint(c.Stdout, scores.Summary())
	}
	return err
}

func (v *advisorEvaluateVerb) investigate(ctx context.Context, settings config.Settings, one evaluation.Case, model *advisor.Config) (evaluation.Findings, error) {
	settings.Repo = filepath.Join(v.Corpus, one.Package)
	investigation, err := gate.Investigate(ctx, &settings, v.inquiry(one.Tools, model), nil)
	if err != nil {
		return evaluation.Findings{}, err
	}
	findings := evaluation.Findings{Advice: investigation.Advice.Recommendations(), Experiments: len(investigation.Experiments)}
	for _, decision := range investigation.Decisions {
		if decision.Source == saved.ByFallback {
			findings.Failures = append(findings.Failures, decision.Reason)
		}
	}
	return findings, nil
}
