package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/rejudge"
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
	path, err := savedFile(v.Path)
	if err != nil {
		return err
	}
	data, err := files.ReadText(path, report.MaxBytes)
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

func openReport(_ context.Context, c *console, v *reportVerb, path string, _ []byte) error {
	return v.reopen(c, rejudge.Run, path)
}

func openBundle(_ context.Context, c *console, v *reportVerb, path string, _ []byte) error {
	return v.reopen(c, rejudge.Bundle, filepath.Dir(path))
}

func openNewestBundle(_ context.Context, c *console, v *reportVerb, path string, _ []byte) error {
	dir, err := perfchecker.NewestBundle(filepath.Dir(path))
	if err != nil {
		return err
	}
	return v.reopen(c, rejudge.Bundle, dir)
}

type opener func(path string, flags *config.Settings) (*report.Report, error)

// reopen presents what open makes of a path under the flags' policy.
func (v *reportVerb) reopen(c *console, open opener, path string) error {
	settings, err := config.FromFlags(c.Line)
	if err != nil {
		return err
	}
	r, err := open(path, settings)
	if err != nil {
		return err
	}
	return v.present(c, r)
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
