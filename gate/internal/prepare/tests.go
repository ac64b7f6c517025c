package prepare

import (
	"context"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// ForTests prepares the suite of the workloads that are derived from the tests, which has no List yet. Most
// tests can run without the packages that only they use.
func (p *Prepared) ForTests(ctx context.Context) (*Suite, error) {
	s := &Suite{Dir: p.donor.own.Dir, Format: suite.Format{
		Name: "derived", Entry: "the tests", Kind: report.KindDerived, Test: true, Static: true, Spanning: true,
	}}
	if err := p.makeSites(ctx, s, p.ready, nil); err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(s.Sites, func(site worker.Site) bool { return site.Target.Problem != nil }); at >= 0 {
		cause, _, _ := strings.Cut(s.Sites[at].Target.Problem.Message, "\n")
		p.Note("The tests ran without their own dependencies, which cannot be installed: " + cause)
		s.Test = false
		if err := p.makeSites(ctx, s, p.ready, nil); err != nil {
			return nil, err
		}
	}
	p.Suites = append(p.Suites, s)
	return s, p.build(ctx, s)
}

// LetTestsWrite takes what is done to the checkouts, until its result is called, for the tests' own doing.
func (p *Prepared) LetTestsWrite() (done func()) {
	p.watched.check(inCheckout)
	return func() {
		for _, s := range p.ready {
			p.watched.add(inCheckout, s.Label, s.checkout.Root)
		}
	}
}
