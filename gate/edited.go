package gate

// A change may edit the suite. The candidate's then runs on both sides, and the
// baseline's own is consulted for what was removed, or run if there is no other way.

import (
	"context"
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/targets"
)

// edits reports whether the candidate's version of a format may differ from the side's own.
func (s *side) edits(format suite.Format) bool {
	return slices.ContainsFunc(format.Dirs, func(dir string) bool { return slices.Contains(s.edited, dir) })
}

// ownFormats are the suites that the side's own revision has. One that cannot be read has none.
func (l *Lab) ownFormats(ctx context.Context, s *side) ([]suite.Format, error) {
	checkout, err := l.ownCheckout(ctx, s)
	if err != nil {
		return nil, err
	}
	features := l.lead().features
	if s.edited != nil {
		features, _ = l.readFeatures(ctx, s)
	}
	formats, _ := l.findSuites(checkout, features)
	return formats, context.Cause(ctx)
}

// ownStand prepares a side's own suite, with the candidate's dependencies where it can.
func (l *Lab) ownStand(ctx context.Context, s *side, format suite.Format) (*stand, error) {
	lead := l.lead()
	stands, err := l.stands(ctx, &preparedSuite{Format: format}, []*side{lead, s},
		[]targets.Side{{Checkout: lead.checkout, Julia: lead.julia}, {Checkout: s.own, Julia: s.julia}})
	if err != nil {
		return nil, err
	}
	stands[1].own = &format
	return stands[1], l.build(ctx, stands[1:])
}

// fallBack lets each side that cannot load the candidate's suite run its own.
func (l *Lab) fallBack(ctx context.Context, ps *preparedSuite, r *roster) error {
	if ps.Spanning {
		return nil
	}
	for i, st := range ps.stands {
		if i == 0 || st.side.borrows || ps.stands[0].problem != nil || st.problem == nil && !st.partial || !st.side.edits(ps.Format) {
			continue
		}
		formats, err := l.ownFormats(ctx, st.side)
		at := slices.IndexFunc(formats, func(f suite.Format) bool { return f.Name == ps.Name })
		if err != nil {
			return err
		}
		if at < 0 {
			continue
		}
		own, err := l.ownStand(ctx, st.side, formats[at])
		if err == nil && own.problem == nil {
			err = l.scout(ctx, ps, own, r)
		}
		if err != nil {
			return err
		}
		if own.problem == nil {
			ps.stands[i] = own
			l.note(fmt.Sprintf("The candidate's %s cannot load on %s, so each side ran its own, and workloads of the same name were compared.",
				ps.Entry, st.side.label()))
		}
	}
	return nil
}

// gatingBaseline is the newest baseline that the leading candidate is gated on, or nil.
func (l *Lab) gatingBaseline() *side {
	var newest *side
	for _, p := range l.Report.Pairings {
		if p.Gated && p.Candidate == l.lead().label() && len(p.Baselines) > 0 {
			newest = l.side(p.Baselines[len(p.Baselines)-1])
		}
	}
	if newest == nil || newest.checkout == nil {
		return nil
	}
	return newest
}

// removedTasks lists the gating baseline's own workloads, where they may not be the candidate's.
func (l *Lab) removedTasks(ctx context.Context) ([]suite.Task, error) {
	s := l.gatingBaseline()
	if s == nil || s.borrows {
		return nil, nil
	}
	formats, err := l.ownFormats(ctx, s)
	if err != nil {
		return nil, err
	}
	var tasks []suite.Task
	for _, format := range formats {
		at := slices.IndexFunc(l.suites, func(ps *preparedSuite) bool { return ps.Name == format.Name })
		// Test items may stand anywhere in the package.
		if !s.edits(format) && format.Kind != report.KindTestItem || at >= 0 && l.suites[at].needsNoListing(s) {
			continue
		}
		if s.edits(format) {
			l.note(fmt.Sprintf("The change edits %s/. The candidate's version ran on both sides.", format.Dirs[0]))
		}
		site := l.bareSite()
		if !format.Static {
			own, err := l.ownStand(ctx, s, format)
			if err != nil {
				return nil, err
			}
			if site = own.site; own.problem != nil {
				continue
			}
		}
		listing, _, err := l.listOnly(ctx, format, site, s.own.Dir)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, listing.Tasks...)
	}
	return tasks, nil
}

// needsNoListing is true when the side runs its own suite, or the candidate has no list to set it against.
func (ps *preparedSuite) needsNoListing(s *side) bool {
	return ps.stands[0].problem != nil || slices.ContainsFunc(ps.stands, func(st *stand) bool { return st.side == s && st.own != nil })
}
