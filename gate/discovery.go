package gate

import (
	"context"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/derive"
	"github.com/perfgate-jl/perfgate/gate/diagnose"
	"github.com/perfgate-jl/perfgate/gate/diagnose/discover"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/internal/survey"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Discover lists the working tree's workloads. It makes no environment and runs none of the package's code.
func Discover(ctx context.Context, settings *config.Settings) (*saved.Discovery, error) {
	settings.Candidate = nil
	rec := newRecord(settings, nil)
	defer rec.close()
	if err := rec.open(ctx); err != nil {
		return nil, err
	}
	w := rec.workspace
	l, err := resolveOne(ctx, w)
	if err != nil {
		return nil, err
	}
	site, err := w.Bare(ctx, l.Lead())
	if err != nil {
		return nil, err
	}
	formats, err := w.FindSuites(site.Env.Root, site.Env.Dir, nil)
	if err != nil {
		return nil, err
	}
	var d *saved.Discovery
	problem, err := w.InSession(ctx, site, report.StepSuite, func(session *suite.Session) (err error) {
		d, err = discover.Scan(ctx, session, formats)
		return err
	})
	if problem != nil {
		return nil, problem
	}
	if err != nil {
		return nil, err
	}
	d.Root, d.Package = settings.Repo, site.Env.Package
	return d, nil
}

// WriteCalls runs the working tree's tests, and returns the best of their calls as a suite.
func WriteCalls(ctx context.Context, settings *config.Settings) (*derive.Suite, error) {
	settings.Candidate = nil
	rec := newRecord(settings, nil)
	defer rec.close()
	prepared, err := getReady(ctx, rec, resolveOne)
	if err != nil {
		return nil, err
	}
	return survey.WriteCalls(ctx, prepared, budget(prepared))
}

// Tools says which collectors and analyzers the package can use here.
func Tools(ctx context.Context, settings *config.Settings) (*saved.Tools, error) {
	formats, err := suite.Find(settings.Repo, suite.Options{
		Project: settings.Project, Script: settings.Script, Catalog: settings.Saved.ScenarioCatalog,
	})
	if err != nil {
		return nil, err
	}
	if julia, err := worker.Find(ctx, settings.Julia); err == nil {
		return diagnose.Tools(settings.Repo, formats, &julia)
	}
	return diagnose.Tools(settings.Repo, formats, nil)
}
