package prepare

// A change may edit the suite. The candidate's then runs on both sides, and a
// baseline's own is prepared only when it is asked for.

import (
	"context"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

type ownKey struct{ label, format string }

// ownSuite is what is known so far of a target's own version of a format.
type ownSuite struct {
	suite   *Suite
	listed  bool
	listing suite.Listing
	problem *report.Problem
}

// Edits reports whether a format's folders, or a file that its script includes from
// elsewhere than the package's source, differ between a target and the leading candidate.
func (p *Prepared) Edits(label string, format suite.Format) bool {
	for _, s := range p.Suites {
		edited := func(file string) bool { return p.Changes(label, file) && !p.Store.IsSource(file) }
		if s.Name == format.Name && slices.ContainsFunc(s.Included, edited) {
			return true
		}
	}
	edited := func(dir string) bool { return slices.Contains(p.sources[label].edited, dir) }
	return !p.lent() && slices.ContainsFunc(format.Dirs, edited)
}

// Changes reports whether a suite's file, named from the Git root, differs between a target and the
// leading candidate.
func (p *Prepared) Changes(label, file string) bool {
	return !p.lent() && slices.Contains(p.sources[label].changed, file)
}

// OwnFormats are the suites that a target's own revision has. One whose suites cannot be read has none.
func (p *Prepared) OwnFormats(ctx context.Context, label string) ([]suite.Format, error) {
	if p.lent() {
		return nil, nil
	}
	s := p.sources[label]
	if _, err := p.ownCheckout(ctx, s); err != nil {
		return nil, err
	}
	if s.edited == nil && !s.read {
		_ = p.findFormats(s, p.donor.features)
		s.read = true
	}
	_ = p.readSuites(ctx, s)
	return s.formats, context.Cause(ctx)
}

func (p *Prepared) ownOf(label string, format suite.Format) *ownSuite {
	key := ownKey{label, format.Name}
	if p.own[key] == nil {
		p.own[key] = &ownSuite{}
	}
	return p.own[key]
}

// OwnSuite prepares one of a target's [Prepared.OwnFormats], with the candidate's dependencies where it
// can. It has one site.
func (p *Prepared) OwnSuite(ctx context.Context, label string, format suite.Format) (*Suite, error) {
	own, s := p.ownOf(label, format), p.sources[label]
	if own.suite != nil {
		return own.suite, nil
	}
	made := &Suite{Format: format, Dir: s.own.Dir}
	// What the candidate's script asked Pkg for, its predecessor is likely to need.
	for _, known := range p.Suites {
		if known.Name == format.Name {
			made.Supply, made.develop = known.Supply, known.develop
		}
	}
	if err := p.makeSites(ctx, made, []*source{p.ready[0], s}, s); err != nil {
		return nil, err
	}
	made.Sites, made.versions = made.Sites[1:], made.versions[1:]
	own.suite = made
	return made, p.build(ctx, made)
}

// OwnListing lists one of a target's [Prepared.OwnFormats], or says why it cannot be loaded.
func (p *Prepared) OwnListing(
	ctx context.Context, label string, format suite.Format,
) (suite.Listing, *report.Problem, error) {
	own := p.ownOf(label, format)
	if own.listed {
		return own.listing, own.problem, nil
	}
	site, err := p.Bare(ctx, p.Lineup.Target(label))
	if err == nil && !format.Static {
		var made *Suite
		if made, err = p.OwnSuite(ctx, label, format); err == nil {
			site, own.problem = made.Sites[0], made.Sites[0].Target.Problem
		}
	}
	if err == nil && own.problem == nil {
		own.listing, own.problem, err = p.list(ctx, format, site, site.Env.Dir)
	}
	own.listed = err == nil
	return own.listing, own.problem, err
}
