package gate

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// findJulias gives every side its Julia, and returns the distinct ones.
func (l *Lab) findJulias(ctx context.Context) (map[string]worker.Julia, error) {
	var withhold []string
	if file := l.Settings.AdvisorConfig; file != "" {
		configured, err := advisor.Load(file)
		if err != nil {
			return nil, err
		}
		withhold = []string{configured.KeyVariable()}
	}
	julias := map[string]worker.Julia{}
	for _, s := range l.sides {
		if _, found := julias[s.exe]; !found {
			julia, err := worker.Find(ctx, s.exe)
			if err != nil {
				return nil, err
			}
			julia.Withhold = withhold
			julias[s.exe] = julia
		}
		s.julia = julias[s.exe]
		l.Report.Target(s.label()).Julia = s.julia.Version
	}
	return julias, nil
}

// inPackage turns one of the user's paths into one relative to the package, if
// it is in the repository, so that each side uses its own copy.
func (l *Lab) inPackage(file string) string {
	if fromRoot, err := filepath.Rel(l.Store.Root(), file); err == nil && filepath.IsLocal(fromRoot) {
		if relative, err := filepath.Rel(filepath.FromSlash(l.Store.Subdir()), fromRoot); err == nil {
			return filepath.ToSlash(relative)
		}
	}
	return file
}

func (l *Lab) findSuites(checkout *targets.Checkout) ([]suite.Format, error) {
	return suite.Find(checkout.Dir, suite.Options{Project: l.inPackage(l.Settings.Project)})
}

// checkOut exports the leading candidate, then the others around its suite.
func (l *Lab) checkOut(ctx context.Context) ([]suite.Format, error) {
	lead := l.lead()
	var err error
	if lead.checkout, err = l.Store.Checkout(ctx, lead.revision, targets.Overlay{}); err != nil {
		return nil, fmt.Errorf("%s: %w", lead.label(), err)
	}
	lead.own, l.Report.Package = lead.checkout, lead.checkout.Package
	formats, err := l.findSuites(lead.checkout)
	if err != nil {
		return nil, err
	}
	if len(formats) == 0 {
		return nil, fmt.Errorf("%s has no workloads: no benchmark/benchmarks.jl, @testitem or %s; `perfgate init` writes a starter",
			lead.label(), suite.CatalogFile)
	}
	dirs := slices.Clone(suite.Dirs)
	for _, format := range formats {
		dirs = append(dirs, format.Dirs...)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(l.bench.Slots())
	for _, s := range l.sides[1:] {
		group.Go(func() error { return l.checkOutOther(ctx, s, slices.Compact(slices.Sorted(slices.Values(dirs)))) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, s := range l.sides {
		if s.checkout != nil {
			l.Report.Target(s.label()).Version = s.checkout.Version
		}
	}
	if len(l.sides) > 1 && !slices.ContainsFunc(l.sides[1:], func(s *side) bool { return s.checkout != nil }) {
		return nil, nothingToCompare("the baseline does not have the package")
	}
	return formats, nil
}

func (l *Lab) checkOutOther(ctx context.Context, s *side, dirs []string) error {
	changed, err := l.Store.Changed(ctx, s.revision, l.lead().revision)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		prefix := path.Join(l.Store.Subdir(), dir) + "/"
		if slices.ContainsFunc(changed, func(file string) bool { return strings.HasPrefix(file, prefix) }) {
			s.edited = append(s.edited, dir)
		}
	}
	var overlay targets.Overlay
	if s.edited != nil {
		overlay = targets.Overlay{From: l.lead().checkout, Dirs: s.edited}
	}
	s.checkout, err = l.Store.Checkout(ctx, s.revision, overlay)
	if errors.Is(err, targets.ErrNoPackage) {
		l.Report.Target(s.label()).Problem = &report.Problem{Cause: report.CauseUnavailable, Message: err.Error()}
		return nil
	}
	if s.edited == nil {
		s.own = s.checkout
	}
	return err
}

// ownCheckout is the revision with its own suite.
func (l *Lab) ownCheckout(ctx context.Context, s *side) (checkout *targets.Checkout, err error) {
	if s.own == nil {
		s.own, err = l.Store.Checkout(ctx, s.revision, targets.Overlay{})
	}
	return s.own, err
}
