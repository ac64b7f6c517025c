package lineup

// A feature suite may have packages besides the measured one, each with releases, candidates and
// policies of its own. Each of their versions becomes a target: the leading candidate with that version pinned.

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/targets"
)

var errNoSource = errors.New("the suite gives no source for it")

// addOtherPackages adds those targets, and returns the comparisons among them.
func (d *declared) addOtherPackages(ctx context.Context) (pairings []report.Pairing) {
	for i := range d.suite.Packages {
		pkg := &d.suite.Packages[i]
		if pkg == d.pkg || !d.isDeclaredFor(pkg) {
			continue
		}
		other, err := d.lineUpOther(ctx, pkg)
		if err != nil {
			d.note("The releases, candidates and policies of %s are left out: %v.", pkg.Name, err)
			continue
		}
		labels := map[string]string{other.Lead().Label: d.Lead().Label}
		for _, t := range other.Targets[1:] {
			labels[t.Label] = d.addVersionOf(ctx, pkg, other.store, t)
		}
		for _, p := range other.Pairings {
			p.Baselines, p.Candidate, p.Package = slices.Clone(p.Baselines), labels[p.Candidate], pkg.Name
			for j, label := range p.Baselines {
				p.Baselines[j] = labels[label]
			}
			pairings = append(pairings, p)
		}
		for _, note := range other.Notes {
			if !slices.Contains(d.Notes, note) {
				d.note("%s: %s", pkg.Name, note)
			}
		}
	}
	return pairings
}

// isDeclaredFor reports whether the run may have targets of that package.
func (d *declared) isDeclaredFor(pkg *perfchecker.Package) bool {
	s := d.settings
	return s.Profile != "" || usesSaved(s) &&
		(slices.ContainsFunc(s.Saved.Targets, func(t perfchecker.Target) bool { return pkg.Is(t.Package) }) ||
			slices.ContainsFunc(s.Saved.Policies, func(p perfchecker.Policy) bool { return pkg.Is(p.Package) }))
}

// lineUpOther makes the lineup that a package would have in a run of its own, with only what is declared for it.
func (d *declared) lineUpOther(ctx context.Context, pkg *perfchecker.Package) (*Lineup, error) {
	if pkg.Source == "" {
		return nil, errNoSource
	}
	folder := pkg.Source
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(d.settings.Repo, folder)
	}
	store, err := d.Open(ctx, folder)
	if err != nil {
		return nil, err
	}
	settings := *d.settings
	settings.Candidate, settings.Targets, settings.Comparisons = nil, nil, nil
	settings.Julia, settings.BaselineJulia = d.Lead().Exe, ""
	if store.Root() == d.store.Root() && d.Lead().Kind != report.TargetWorkingTree {
		settings.Candidate = []string{d.Lead().Commit}
	}
	l, err := Candidates(ctx, store, &settings)
	if err != nil {
		return nil, err
	}
	declaration := d.Declaration
	declaration.Package, declaration.Version, declaration.besides = pkg.Name, suite.VersionIn(d.Dir, pkg.Source), true
	other, err := l.addDeclared(ctx, declaration, []string{l.Lead().Label})
	if err != nil {
		return nil, err
	}
	// A baseline that is named is the run's gate, and releases are then only shown.
	var baselines []string
	if len(settings.Baseline) == 0 {
		baselines = other.gatingReleases()
	}
	l.pairAll(other, baselines, nil, true)
	return l, nil
}

// addVersionOf adds a target of another package's lineup, and returns its label here.
func (d *declared) addVersionOf(ctx context.Context, pkg *perfchecker.Package, from *targets.Store, t *Target) string {
	revision := d.Lead().Revision
	revision.Label = pkg.Name + " " + t.Label
	var checkout *targets.Checkout
	var err error
	if t.Problem != nil {
		err = t.Problem
	} else {
		checkout, err = from.Checkout(ctx, t.Revision, targets.Overlay{})
	}
	var added *Target
	if err != nil {
		added = d.Target(d.addMissing(report.Target{Label: revision.Label, Kind: t.Kind}, err))
	} else {
		added = d.AddRevision(revision, d.Lead().Exe, []string{revision.Label})
		added.Pins = append([]targets.Pin{{Name: pkg.Name, Path: checkout.Dir}}, t.Pins...)
		for _, pin := range pkg.ReleasePins[t.Release] {
			added.Pins = append(added.Pins, targets.Pin(pin))
		}
	}
	added.Of, added.Candidate, added.Borrows = pkg.Name, t.Candidate, true
	return added.Label
}
