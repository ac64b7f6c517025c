package main

import (
	"context"
	"fmt"
	"time"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/diagnose"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/diagnosis"
)

// inquiryFlags are the budgets of an investigation.
type inquiryFlags struct {
	MaxExperiments int           `default:"4" placeholder:"N" help:"The most experiments in an investigation, from 1 to 100. Default: 4"`
	Budget         time.Duration `default:"5m" placeholder:"DURATION" help:"The time for an investigation, preparation and an advisor's answers included. Default: 5m"`
}

func (f inquiryFlags) check() error {
	switch {
	case f.MaxExperiments < 1 || f.MaxExperiments > 100:
		return fmt.Errorf("--max-experiments is %d, and must be from 1 to 100", f.MaxExperiments)
	case f.Budget <= 0 || f.Budget > 24*time.Hour:
		return fmt.Errorf("--budget is %v, and must be above 0 and at most 24h", f.Budget)
	}
	return nil
}

// inquiry lets the advisor, if there is one, pick the experiments.
func (f inquiryFlags) inquiry(tools []string, model *advisor.Config) diagnose.Inquiry {
	inquiry := diagnose.Inquiry{Tools: tools, MaxExperiments: f.MaxExperiments, Budget: f.Budget}
	if model != nil {
		inquiry.Choose = func(ctx context.Context, advice []report.Recommendation, menu []saved.Experiment) (string, error) {
			return model.Choose(ctx, advice, offered(menu))
		}
	}
	return inquiry
}

type investigateVerb struct {
	analysisFlags
	inquiryFlags
	config.Advising
	ShowRequest bool `help:"Print what an advisor would first be sent, and run no experiment."`
}

func (*investigateVerb) Help() string {
	return `An experiment is one analyzer on one workload. They run in a fixed order, unless an advisor chooses.
The exit status is 1 when a workload fails or an analyzer crashes, and 0 when a budget only leaves experiments unexecuted.

Examples:

  perfgate investigate --only parse/floats
  perfgate investigate --max-experiments 8 --budget 2m --advisor-config perf/advisor.json`
}

func (v *investigateVerb) Run(ctx context.Context, c *console) error {
	if err := v.check(); err != nil {
		return err
	}
	settings, err := v.settings(c)
	if err != nil {
		return err
	}
	model, err := advisorOf(settings)
	if err != nil {
		return err
	}
	inquiry := v.inquiry(v.Tools, model)
	if v.ShowRequest {
		return showChoiceRequest(ctx, c, settings, inquiry, model)
	}
	var inv *saved.Investigation
	err = c.deliverView(settings.Out, saved.InvestigationFile, v.JSON, func() (any, *diagnosis.View, error) {
		progress := render.NewProgress(c.Stderr, c.Interactive)
		defer progress.Close()
		if inv, err = gate.Investigate(ctx, settings, inquiry, progress.Update); err != nil {
			return nil, nil, err
		}
		return inv, diagnosis.OfInvestigation(inv), nil
	})
	if err != nil {
		return err
	}
	records := inv.Records
	if n := len(records); n > 0 && records[n-1].Status == saved.StatusTimeout && inv.ElapsedSeconds >= v.Budget.Seconds() {
		// The budget cut it short, which is no failure.
		records = records[:n-1]
	}
	return exitAfter(ctx, records)
}

// offered tells workloads apart by number, since their names are not sent.
func offered(menu []saved.Experiment) []advisor.Experiment {
	experiments, numbers := make([]advisor.Experiment, len(menu)), map[string]int{}
	for i, e := range menu {
		if numbers[e.Workload] == 0 {
			numbers[e.Workload] = len(numbers) + 1
		}
		experiments[i] = advisor.Experiment{ID: e.ID, Purpose: fmt.Sprintf("%s, in workload %d", e.Purpose, numbers[e.Workload])}
	}
	return experiments
}

func showChoiceRequest(ctx context.Context, c *console, settings *config.Settings, inquiry diagnose.Inquiry, model *advisor.Config) error {
	if model == nil {
		return showRequest(c, nil)
	}
	// Listing the workloads writes logs.
	logs, err := deliver.Open(settings.Out)
	if err != nil {
		return err
	}
	defer logs.Close()
	var request *advisor.Request
	inquiry.Choose = func(_ context.Context, advice []report.Recommendation, menu []saved.Experiment) (string, error) {
		request = model.ChoiceRequest(advice, offered(menu))
		return diagnose.Stop, nil
	}
	if _, err := gate.Investigate(ctx, settings, inquiry, nil); err != nil {
		return err
	}
	return showRequest(c, request)
}

func openInvestigation(_ context.Context, c *console, v *reportVerb, path string, _ []byte) error {
	var inv saved.Investigation
	if err := saved.Read(path, saved.InvestigationSchema, &inv); err != nil {
		return err
	}
	return c.showView(v.Out, saved.InvestigationFile, diagnosis.OfInvestigation(&inv))
}
