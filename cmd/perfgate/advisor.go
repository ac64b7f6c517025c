package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/diagnose/advice"
	"github.com/perfgate-jl/perfgate/gate/report"
)

type advisorVerb struct {
	Check     advisorCheckVerb     `cmd:"" help:"Test the connection, and list models or tools. Sends no evidence."`
	Narrate   advisorNarrateVerb   `cmd:"" help:"Have the advisor explain the advice in saved evidence."`
	Chat      advisorChatVerb      `cmd:"" help:"Ask the advisor about saved evidence."`
	Implement advisorImplementVerb `cmd:"" help:"Have an agent patch a copy of the working tree, and run the gate on the patch."`
	Apply     advisorApplyVerb     `cmd:"" help:"Apply the proposed patch to the working tree."`
	Restore   advisorRestoreVerb   `cmd:"" help:"Undo the last apply."`
	Evaluate  advisorEvaluateVerb  `cmd:"" help:"Score the fixed rules and an advisor on a labelled corpus."`
}

// advisorFlags are the flags of a verb that talks to the advisor.
type advisorFlags struct {
	config.Common
	config.Advising
}

func (advisorFlags) load(c *console) (*advisor.Config, *config.Settings, error) {
	settings, err := c.Settings()
	if err != nil {
		return nil, nil, err
	}
	model, err := advisorOf(settings)
	if err == nil && model == nil {
		err = errors.New("no advisor is configured: name its file with --advisor-config")
	}
	return model, settings, err
}

// advisorOf is nil when the settings name no advisor.
func advisorOf(settings *config.Settings) (*advisor.Config, error) {
	if settings.AdvisorConfig == "" {
		return nil, nil
	}
	return advisor.Load(settings.AdvisorConfig)
}

// evidenceFlags are the flags of a verb that sends saved advice.
type evidenceFlags struct {
	Path        string `arg:"" optional:"" type:"path" help:"A saved run, diagnosis, investigation or advice, or its folder. Without it: the folder of --out."`
	ShowRequest bool   `help:"Print exactly what would be sent, and send nothing."`
}

func (f evidenceFlags) advice(settings *config.Settings) ([]report.Recommendation, error) {
	return advice.Read(cmp.Or(f.Path, settings.Out))
}

// askingFlags are those of a verb that asks the advisor about saved advice.
type askingFlags struct {
	evidenceFlags
	advisorFlags
}

func (f askingFlags) open(c *console) (*advisor.Config, []report.Recommendation, error) {
	model, settings, err := f.load(c)
	if err != nil {
		return nil, nil, err
	}
	advice, err := f.advice(settings)
	return model, advice, err
}

// showRequest leaves standard output to the request alone.
func showRequest(c *console, request *advisor.Request) error {
	if request == nil {
		fmt.Fprintln(c.Stderr, "Nothing would be sent.")
		return nil
	}
	body, err := request.Bytes()
	if err != nil {
		return err
	}
	fmt.Fprintln(c.Stderr, "This would be sent to", request.Destination())
	_, err = fmt.Fprintf(c.Stdout, "%s\n", body)
	return err
}

// printUnverified sets a model's text off, so that no line of it passes for perfgate's own.
func printUnverified(c *console, text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(c.Stdout, "  |", advisor.Visible(strings.TrimSuffix(line, "\n")))
	}
}

type advisorCheckVerb struct {
	advisorFlags
}

func (*advisorCheckVerb) Help() string {
	return "Examples:\n\n  perfgate advisor check --advisor-config perf/advisor.json"
}

func (v *advisorCheckVerb) Run(ctx context.Context, c *console) error {
	model, _, err := v.load(c)
	if err != nil {
		return err
	}
	names, err := model.Check(ctx)
	if err == nil || len(names) > 0 {
		fmt.Fprintf(c.Stdout, "Reached %s. It offers:\n", model.Destination())
		printUnverified(c, strings.Join(names, "\n"))
	}
	return err
}
