package gate

import (
	"context"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/diagnose"
	"github.com/perfgate-jl/perfgate/gate/diagnose/discover"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// Discover lists the working tree's workloads and proposes more. It makes no
// environment and runs none of the package's code.
func Discover(ctx context.Context, settings *config.Settings) (*saved.Discovery, error) {
	settings.Candidate = nil
	l := NewLab(settings, nil)
	defer l.Close()
	err := l.resolveOne(ctx)
	if err != nil {
		return nil, err
	}
	if err := l.equip(ctx); err != nil {
		return nil, err
	}
	lead := l.lead()
	if lead.checkout, err = l.export(ctx, lead, targets.Overlay{}); err != nil {
		return nil, err
	}
	formats, err := l.findSuites(lead.checkout, nil)
	if err != nil {
		return nil, err
	}
	var d *saved.Discovery
	problem, err := l.inSession(ctx, l.bareSite(), func(session *suite.Session) (err error) {
		d, err = discover.Scan(ctx, session, formats)
		return err
	})
	if problem != nil {
		return nil, problem
	}
	if err != nil {
		return nil, err
	}
	d.Root, d.Package = settings.Repo, lead.checkout.Package
	return d, nil
}

// Tools says which collectors and analyzers the package can use here.
func Tools(ctx context.Context, settings *config.Settings) (*saved.Tools, error) {
	formats, err := suite.Find(settings.Repo, suite.Options{Project: settings.Project})
	if err != nil {
		return nil, err
	}
	if julia, err := worker.Find(ctx, settings.Julia); err == nil {
		return diagnose.Tools(settings.Repo, formats, &julia)
	}
	return diagnose.Tools(settings.Repo, formats, nil)
}
