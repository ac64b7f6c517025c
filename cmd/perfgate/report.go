package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

type reportVerb struct {
	Path           string `arg:"" help:"A report.json, the folder that holds it, or a PerfChecker run bundle."`
	Out            string `placeholder:"DIR" help:"Also write the report into this folder."`
	config.Judging `group:"Judge again, over the run's own policy:"`
}

func (*reportVerb) Help() string {
	return `The exit status follows the verdict, as for a run.

Examples:

  perfgate report perfgate-report
  perfgate report report.json --out rendered
  perfgate report perfgate-report --limit time=2%`
}

// savedKind is a kind of file that perfgate report shows.
type savedKind struct {
	// file is its name in a folder.
	schema, file string
	open         func(ctx context.Context, c *console, v *reportVerb, path string, data []byte) error
}

// savedKinds are looked for in a folder in this order.
var savedKinds = []savedKind{
	{report.SchemaVersion, deliver.JSONFile, openReport},
	{perfchecker.BundleVersion, perfchecker.BundleFile, openBundle},
	{perfchecker.SuiteResultVersion, perfchecker.SuiteResultFile, openNewestBundle},
	{saved.DiagnosisSchema, saved.DiagnosisFile, openDiagnosis},
	{saved.InvestigationSchema, saved.InvestigationFile, openInvestigation},
}

func (v *reportVerb) Run(ctx context.Context, c *console) error {
	path, data, err := readSaved(v.Path)
	if err != nil {
		return err
	}
	schema, err := files.SchemaVersion(data)
	if err != nil {
		return fmt.Errorf("%s is not a saved run in JSON: %w", path, err)
	}
	var known []string
	for _, kind := range savedKinds {
		if kind.schema == schema {
			return kind.open(ctx, c, v, path, data)
		}
		known = append(known, kind.schema)
	}
	return fmt.Errorf("%s has schema_version %.80q; this perfgate reads %s", path, schema, strings.Join(known, ", "))
}

// readSaved reads a saved file, which may be given by its folder.
func readSaved(given string) (path string, data []byte, err error) {
	if path, err = savedFile(given); err == nil {
		data, err = files.ReadText(path, report.MaxBytes)
	}
	return path, data, err
}

// savedFile returns path, or the saved file in it if it is a folder.
func savedFile(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return path, err
	}
	var names []string
	for _, kind := range savedKinds {
		if files.Exists(path, kind.file) {
			return filepath.Join(path, kind.file), nil
		}
		names = append(names, kind.file)
	}
	return "", fmt.Errorf("%s holds no %s", path, strings.Join(names, " or "))
}

var savedVerdicts = []report.Verdict{
	report.VerdictPass, report.VerdictInconclusive, report.VerdictAccepted, report.VerdictNotCompared,
	report.VerdictRegressed, report.VerdictFailed, report.VerdictError, report.VerdictCancelled,
}

func decodeRun(path string, data []byte) (*report.Report, error) {
	r, err := report.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if !slices.Contains(savedVerdicts, r.Verdict) {
		return nil, fmt.Errorf("%s is not a whole report: its verdict is %.80q", path, r.Verdict)
	}
	return r, nil
}

func openReport(_ context.Context, c *console, v *reportVerb, path string, data []byte) error {
	r, err := decodeRun(path, data)
	if err != nil {
		return err
	}
	changed, err := c.amendPolicy(r)
	if err != nil {
		return err
	}
	if changed {
		policy.Judge(r)
	}
	return v.present(c, r)
}

// amendPolicy puts the flags' policy over the report's own.
func (c *console) amendPolicy(r *report.Report) (changed bool, err error) {
	settings, err := config.FromFlags(c.Line)
	if err != nil {
		return false, err
	}
	// Strictness decides between accepted and inconclusive, besides the exit status.
	if settings.Source("strict") != config.SourceDefault && settings.Strict != r.Policy.Strict {
		r.Policy.Strict, changed = settings.Strict, true
	}
	rules := settings.Policy().Rules
	for _, rule := range rules {
		if rule.Workload != "" && !slices.ContainsFunc(r.Workloads, func(w report.Workload) bool { return rule.Selects(&w) }) {
			r.Notes = append(r.Notes, fmt.Sprintf("The pattern %q matches no workload of this run.", rule.Workload))
		}
	}
	r.Policy.Rules, r.Run.Flags = append(r.Policy.Rules, rules...), append(r.Run.Flags, settings.Flags()...)
	return changed || len(rules) > 0, nil
}

// present prints a report, writes it to --out and ends with its exit status.
func (v *reportVerb) present(c *console, r *report.Report) error {
	if v.Out != "" {
		folder, err := deliver.Open(v.Out)
		if err != nil {
			return err
		}
		if err := errors.Join(folder.Write(r), folder.Close()); err != nil {
			return err
		}
	}
	render.Terminal(c.Stdout, r, c.Colour)
	return exit(r.ExitCode())
}
