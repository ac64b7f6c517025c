package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// findJulias gives every side its Julia, and starts compiling the runtime for each that is new.
func (l *Lab) findJulias(ctx context.Context) error {
	var withhold []string
	if file := l.Settings.AdvisorConfig; file != "" {
		configured, err := advisor.Load(file)
		if err != nil {
			return err
		}
		withhold = []string{configured.KeyVariable()}
	}
	julias := map[string]worker.Julia{}
	for _, s := range l.sides {
		if s.julia.Exe != "" {
			julias[s.exe] = s.julia
		}
		if _, found := julias[s.exe]; !found {
			julia, err := worker.Find(ctx, s.exe)
			if err != nil {
				return err
			}
			julia.Withhold, julia.Scratch = withhold, l.scratch.Dir
			julias[s.exe] = julia
			if l.compiling[julia.Exe] == nil {
				compile := sync.OnceValue(func() error { return julia.Compile(ctx, l.runtime) })
				l.compiling[julia.Exe] = compile
				go func() { _ = compile() }()
			}
		}
		s.julia = julias[s.exe]
		l.Report.Target(s.label()).Julia = s.julia.Version
	}
	return nil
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

func (l *Lab) findSuites(checkout *targets.Checkout, features *suite.Features) ([]suite.Format, error) {
	s := l.Settings
	options := suite.Options{Project: l.inPackage(s.Project), ScenarioProject: l.inPackage(s.Saved.ScenarioProject), Features: features}
	for _, provider := range s.Providers {
		options.Providers = append(options.Providers, suite.Provider(provider))
	}
	return suite.Find(checkout.Dir, options)
}

// export makes a checkout of a side, and watches its files.
func (l *Lab) export(ctx context.Context, s *side, overlay targets.Overlay) (*targets.Checkout, error) {
	checkout, err := l.Store.Checkout(ctx, s.revision, overlay)
	if err == nil {
		l.prepared.add(inCheckout, s.label(), checkout.Root)
	}
	return checkout, err
}

// openLead exports the leading candidate and finds its suites, unless that is done.
func (l *Lab) openLead(ctx context.Context) (err error) {
	lead := l.lead()
	if lead.checkout != nil {
		return nil
	}
	if err := l.equip(ctx); err != nil {
		return err
	}
	if lead.checkout, err = l.export(ctx, lead, targets.Overlay{}); err != nil {
		return err
	}
	lead.own, l.Report.Package = lead.checkout, lead.checkout.Package
	if lead.features, err = l.readFeatures(ctx, lead); err != nil {
		return err
	}
	if lead.formats, err = l.findSuites(lead.checkout, lead.features); err == nil && len(lead.formats) == 0 {
		err = fmt.Errorf("%s has no workloads: no benchmark/benchmarks.jl, @testitem, %s or %s; `perfgate init` writes a starter",
			lead.label(), suite.CatalogFile, suite.FeatureFile)
	}
	return err
}

// checkOut exports the other targets around the leading candidate's suite.
func (l *Lab) checkOut(ctx context.Context) error {
	dirs := slices.Clone(suite.Dirs)
	for _, format := range l.lead().formats {
		dirs = append(dirs, format.Dirs...)
	}
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	others := l.sides[1:]
	failures := make([]error, len(others))
	var group errgroup.Group
	group.SetLimit(l.bench.Slots())
	for i, s := range others {
		group.Go(func() error { failures[i] = l.checkOutOther(ctx, s, dirs); return nil })
	}
	if _ = group.Wait(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for i, s := range l.sides {
		target := l.Report.Target(s.label())
		if s.checkout == nil {
			target.Problem = &report.Problem{Cause: report.CauseUnavailable, Message: failures[i-1].Error()}
		} else {
			target.Version = cmp.Or(s.revision.Version, s.checkout.Version)
		}
	}
	if len(others) > 0 && l.Report.Pairings != nil && !slices.ContainsFunc(failures, func(err error) bool { return !errors.Is(err, targets.ErrNoPackage) }) {
		return nothingToCompare("the baseline does not have the package")
	}
	return l.checkBaselines()
}

func (l *Lab) checkOutOther(ctx context.Context, s *side, dirs []string) error {
	changed, err := l.Store.Changed(ctx, s.revision, l.lead().revision)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		prefix := path.Join(l.Store.Subdir(), dir) + "/"
		if slices.ContainsFunc(changed, func(file string) bool { return strings.HasPrefix(file+"/", prefix) }) {
			s.edited = append(s.edited, dir)
		}
	}
	var overlay targets.Overlay
	if s.edited != nil {
		overlay = targets.Overlay{From: l.lead().checkout, Dirs: s.edited}
	}
	s.checkout, err = l.export(ctx, s, overlay)
	if s.edited == nil {
		s.own = s.checkout
	}
	return err
}

// ownCheckout is the revision with its own suite.
func (l *Lab) ownCheckout(ctx context.Context, s *side) (checkout *targets.Checkout, err error) {
	if s.own == nil {
		s.own, err = l.export(ctx, s, targets.Overlay{})
	}
	return s.own, err
}
