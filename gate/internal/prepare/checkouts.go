package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// source is a target's files.
type source struct {
	*lineup.Target
	// number tells its logs from those of a target with a like label.
	number int
	julia  worker.Julia
	// checkout holds the leading candidate's suite, and own the revision's own. Either is nil until it is made.
	checkout, own *targets.Checkout
	// changed lists the files that differ from the leading candidate's, and edited the suite's folders among them.
	changed, edited []string
	// formats are its own suites and features one of them, once they are read.
	formats  []suite.Format
	features *suite.Features
	read     bool
	// unfit says why each script that was found by a guess is not among them.
	unfit []string
	// inputs go with checkout.
	inputs worker.Inputs
}

func (w *Workspace) source(ctx context.Context, t *lineup.Target) (*source, error) {
	if known := w.sources[t.Label]; known != nil {
		return known, nil
	}
	julia, err := w.findJulia(ctx, t.Exe)
	if err != nil {
		return nil, err
	}
	t.Julia = julia.Version
	w.sources[t.Label] = &source{Target: t, number: len(w.sources), julia: julia}
	return w.sources[t.Label], nil
}

// export makes a checkout, and watches its files.
func (w *Workspace) export(ctx context.Context, s *source, overlay targets.Overlay) (*targets.Checkout, error) {
	checkout, err := w.Store.Checkout(ctx, s.Revision, overlay)
	if err == nil {
		s.Version = cmp.Or(s.Version, checkout.Version)
		w.watched.add(inCheckout, s.Label, checkout.Root)
	}
	return checkout, err
}

func (w *Workspace) ownCheckout(ctx context.Context, s *source) (checkout *targets.Checkout, err error) {
	if s.own == nil {
		s.own, err = w.export(ctx, s, targets.Overlay{})
	}
	return s.own, err
}

// inPackage turns one of the user's paths into one relative to the package, if
// it is in the repository, so that each side uses its own copy.
func (w *Workspace) inPackage(file string) string {
	if fromRoot, err := filepath.Rel(w.Store.Root(), file); err == nil && filepath.IsLocal(fromRoot) {
		if relative, err := filepath.Rel(filepath.FromSlash(w.Store.Subdir()), fromRoot); err == nil {
			return filepath.ToSlash(relative)
		}
	}
	return file
}

// FindSuites finds those of the package at dir, in the checkout at root. features may be nil.
func (w *Workspace) FindSuites(root, dir string, features *suite.Features) ([]suite.Format, error) {
	s := w.Settings
	options := suite.Options{
		Root: root, Script: w.inPackage(s.Script), Catalog: w.inPackage(s.Saved.ScenarioCatalog),
		Tags:    slices.Concat(s.Tags, s.Saved.ItemTags),
		Project: w.inPackage(s.Project), ScenarioProject: w.inPackage(s.Saved.ScenarioProject), Features: features,
	}
	for _, provider := range s.Providers {
		options.Providers = append(options.Providers, suite.Provider(provider))
	}
	return suite.Find(dir, options)
}

// readSuites finds the suites of a source's own revision, unless that is done.
func (w *Workspace) readSuites(ctx context.Context, s *source) (err error) {
	if s.read {
		return nil
	}
	s.read = true
	if _, err = w.ownCheckout(ctx, s); err != nil {
		return err
	}
	if s.features, err = w.readFeatures(ctx, s); err != nil {
		return err
	}
	return w.findFormats(s, s.features)
}

func (w *Workspace) findFormats(s *source, features *suite.Features) error {
	formats, err := w.FindSuites(s.own.Root, s.own.Dir, features)
	for _, format := range formats {
		if format.Unfit != "" {
			s.unfit = append(s.unfit, format.Unfit)
		} else {
			s.formats = append(s.formats, format)
		}
	}
	return err
}

// Declaration exports the revision whose suites run on every target, and finds them.
func (w *Workspace) Declaration(ctx context.Context, lead *lineup.Target) (lineup.Declaration, error) {
	s, err := w.source(ctx, lead)
	if err == nil {
		_, err = w.ownCheckout(ctx, s)
	}
	if err == nil && w.donor == nil {
		w.donor, err = w.chooseDonor(ctx, s)
	}
	if errors.Is(err, suite.ErrNoScript) {
		err = NoWorkloads(err.Error())
	}
	if err != nil {
		return lineup.Declaration{}, err
	}
	donor := w.donor
	if len(donor.formats) == 0 {
		donor.formats = []suite.Format{suite.PackageAlone}
	}
	donor.checkout = donor.own
	return lineup.Declaration{
		Package: s.own.Package, Version: s.own.Version, Dir: donor.own.Dir, Features: donor.features,
		Open: w.openOther,
	}, nil
}

// checkOut exports the other targets around the leading candidate's suite, and
// returns all that have the package. The rest are given a problem.
func (w *Workspace) checkOut(ctx context.Context, l *lineup.Lineup) ([]*source, error) {
	var sources []*source
	for _, t := range l.Targets {
		if t.Problem == nil {
			s, err := w.source(ctx, t)
			if err != nil {
				return nil, err
			}
			sources = append(sources, s)
		}
	}
	lead, others := sources[0], sources[1:]
	dirs := slices.Clone(suite.Dirs)
	for _, format := range w.donor.formats {
		dirs = append(dirs, format.Dirs...)
	}
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	if lead != w.donor {
		if err := w.checkOutAround(ctx, lead, dirs); err != nil {
			return nil, err
		}
	}
	failures := make([]error, len(others))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range others {
		group.Go(func() error {
			if failures[i] = w.checkOutAround(ctx, s, dirs); failures[i] != nil {
				s.Problem = &report.Problem{Cause: report.CauseUnavailable, Message: failures[i].Error()}
			}
			return nil
		})
	}
	_ = group.Wait()
	hasPackage := func(err error) bool { return !errors.Is(err, targets.ErrNoPackage) }
	if len(others) > 0 && l.Pairings != nil && !slices.ContainsFunc(failures, hasPackage) {
		return nil, lineup.NothingToCompare("the baseline does not have the package")
	}
	sources = slices.DeleteFunc(sources, func(s *source) bool { return s.Problem != nil })
	return sources, cmp.Or(context.Cause(ctx), CheckBaselines(l))
}

func (w *Workspace) checkOutAround(ctx context.Context, s *source, dirs []string) (err error) {
	if s.changed, err = w.Store.Changed(ctx, s.Revision, w.donor.Revision); err != nil {
		return err
	}
	for _, dir := range dirs {
		prefix := path.Join(w.Store.Subdir(), dir) + "/"
		if slices.ContainsFunc(s.changed, func(file string) bool { return strings.HasPrefix(file+"/", prefix) }) {
			s.edited = append(s.edited, dir)
		}
	}
	if s.edited != nil {
		s.checkout, err = w.export(ctx, s, targets.Overlay{From: w.donor.own, Dirs: s.edited})
	} else {
		s.checkout, err = w.ownCheckout(ctx, s)
	}
	if err == nil {
		s.inputs, err = w.Store.Inputs(ctx, s.checkout, w.donor.own)
	}
	return err
}

// CheckBaselines is an error when the lineup has baselines and each has a problem.
func CheckBaselines(l *lineup.Lineup) error {
	for _, p := range l.Pairings {
		if slices.ContainsFunc(p.Baselines, func(label string) bool { return l.Target(label).Problem == nil }) {
			return nil
		}
	}
	var problems []error
	for _, t := range l.InOrder() {
		if t.Problem != nil {
			problems = append(problems, fmt.Errorf("%s: %s", t.Label, strings.TrimPrefix(t.Problem.Describe(), t.Label+": ")))
		}
	}
	if problems == nil || l.Pairings == nil {
		return nil
	}
	return fmt.Errorf("no baseline can be prepared: %w", errors.Join(problems...))
}
