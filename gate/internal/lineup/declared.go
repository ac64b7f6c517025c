package lineup

// Beyond the two sides of a change, a run may have the releases of its profile, and the
// targets and policies of a suite or a configuration. PerfChecker's ideas of these end here.

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/version"
	"github.com/perfgate-jl/perfgate/targets"
)

// Declaration is what the leading candidate says of itself. It is empty unless [NeedsDeclaration].
type Declaration struct {
	Package, Version string
	// Dir is the package's folder in a checkout.
	Dir string
	// Features may be nil.
	Features *suite.Features
	// Open gives the targets of another package of that suite, for as long as the run lasts.
	Open func(ctx context.Context, folder string) (*targets.Store, error)
	// besides is true for the declaration of such another package.
	besides bool
}

// usesSaved is false when a run has no profile and names its baseline, since it is then of those two sides alone.
func usesSaved(s *config.Settings) bool {
	return s.Profile != "" || len(s.Baseline) == 0 && s.BaselineJulia == ""
}

// NeedsDeclaration reports whether the targets depend on the leading candidate's suite.
func NeedsDeclaration(s *config.Settings) bool {
	return s.Profile != "" || len(s.Saved.RunIDs) > 0 || usesSaved(s) && len(s.Saved.Targets)+len(s.Saved.Policies) > 0
}

// declared adds what is declared to a lineup. Its lists hold labels.
type declared struct {
	*Lineup
	Declaration
	suite *perfchecker.Suite
	// pkg is the measured package's part of the suite, and nameable the targets that a policy can name.
	pkg      *perfchecker.Package
	nameable []perfchecker.Target

	// own are the run's own candidates, and candidates those that are declared besides.
	own, candidates []string
	// releases are the profile's, oldest first. shown has those and any others that are only to be seen.
	releases, shown []string
}

func (l *Lineup) addDeclared(ctx context.Context, declaration Declaration, own []string) (*declared, error) {
	s, d := l.settings, &declared{Lineup: l, Declaration: declaration, own: own, suite: &perfchecker.Suite{}}
	if d.Features != nil && d.Features.Suite != nil {
		d.suite = d.Features.Suite
	}
	d.pkg = cmp.Or(d.suite.Package(d.Package), &perfchecker.Undeclared)
	saved := d.ownTargets(s.Saved.Targets)
	d.nameable = slices.Concat(saved, d.pkg.Candidates)
	var joining []perfchecker.Target
	var policies []perfchecker.Policy
	if s.Profile != "" {
		joining, policies = d.pkg.Candidates, d.suite.Comparisons
	}
	if usesSaved(s) {
		joining, policies = slices.Concat(joining, saved), slices.Concat(policies, s.Saved.Policies)
	}
	if err := cmp.Or(perfchecker.CheckTargets(joining), perfchecker.CheckPolicies(policies)); err != nil {
		return nil, fmt.Errorf("between the suite and the saved configuration, %w", err)
	}
	selected, err := d.chooseSaved(ctx)
	if err != nil {
		return nil, err
	}
	if err := d.addReleases(ctx); err != nil {
		return nil, err
	}
	d.shown = slices.Clone(d.releases)
	if usesSaved(s) {
		d.shown = append(d.shown, d.findAll(ctx, selected)...)
	}
	for _, t := range joining {
		d.join(ctx, t.Label, policies)
	}
	for _, policy := range policies {
		d.followPolicy(ctx, policy)
	}
	for _, comparison := range s.Comparisons {
		d.followComparison(ctx, comparison)
	}
	return d, ctx.Err()
}

func (d *declared) needsRelease() bool { return d.settings.Profile == perfchecker.ProfileRelease }

// isOwn reports whether a name or ID in PerfChecker's configuration stands for the measured package.
func (d *declared) isOwn(name string) bool { return name == "" || name == d.Package || d.pkg.Is(name) }

// isStranger reports whether a name stands for no package of the suite.
func (d *declared) isStranger(name string) bool { return d.suite.Package(name) == nil }

func (d *declared) ownTargets(all []perfchecker.Target) []perfchecker.Target {
	var own []perfchecker.Target
	for _, t := range all {
		if d.isOwn(t.Package) && (t.Package != "" || !d.besides) {
			own = append(own, t)
		} else if d.Package != "" && d.isStranger(t.Package) {
			d.note("The target %s is left out: it is of %s, which the suite does not have.", t.Label, t.Package)
		}
	}
	return own
}

// join adds a declared target. It is a candidate unless policies name it only as a baseline.
func (d *declared) join(ctx context.Context, name string, policies []perfchecker.Policy) {
	label := d.find(ctx, name)
	baseline, candidate := false, false
	for _, p := range policies {
		baseline, candidate = baseline || slices.Contains(p.Baselines, name), candidate || slices.Contains(p.Candidates, name)
	}
	if baseline && !candidate {
		return
	}
	d.Target(label).Candidate = true
	if !slices.Contains(d.own, label) && !slices.Contains(d.candidates, label) {
		d.candidates = append(d.candidates, label)
	}
}

func (d *declared) followPolicy(ctx context.Context, policy perfchecker.Policy) {
	anywhere := len(d.suite.Selectors(policy)) > 0
	if len(d.suite.Packages) > 1 {
		// One that names no package is followed for each in turn, with that package's versions.
		policy.Package = cmp.Or(policy.Package, d.Package)
	}
	selectors := d.suite.Selectors(policy)
	if policy.Key == "" && len(d.suite.Packages) == 0 {
		// With no feature suite, a saved policy can be for a workload of any kind.
		selectors = []report.Selector{{Workload: report.Literal(policy.Feature)}}
	}
	switch {
	case !d.isOwn(policy.Package):
		if d.isStranger(policy.Package) {
			d.note("The policy %s is left out: it is for %s, which the suite does not have.", policy.ID, policy.Package)
		}
		return
	case len(selectors) == 0:
		if !anywhere {
			d.note("The policy %s is for no feature of the suite, so it gates nothing.", policy.ID)
		}
		return
	}
	baselines := d.findAll(ctx, policy.Baselines)
	for _, name := range policy.Candidates {
		candidates := d.own
		if !perfchecker.IsDev(name) {
			candidates = []string{d.find(ctx, name)}
		}
		for _, candidate := range candidates {
			// No change can mend a past release, so it never gates. A candidate that cannot be found does.
			t := d.Target(candidate)
			t.Candidate = t.Candidate || t.Release == "" || t.Problem != nil
			for _, selector := range selectors {
				p := policy.Pairing(selector)
				p.Baselines, p.Candidate, p.Gated = baselines, candidate, t.Candidate
				d.pair(p)
			}
		}
	}
}

// followComparison adds one of the configuration's own comparisons.
func (d *declared) followComparison(ctx context.Context, p report.Pairing) {
	candidates := d.own
	if p.Candidate != "" {
		candidates = []string{d.find(ctx, p.Candidate)}
	}
	p.Baselines = d.findAll(ctx, p.Baselines)
	for _, p.Candidate = range candidates {
		if p.Gated {
			d.Target(p.Candidate).Candidate = true
		}
		d.pair(p)
	}
}

func (d *declared) findAll(ctx context.Context, names []string) []string {
	var labels []string
	for _, name := range names {
		if label := d.find(ctx, name); !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// find returns the label of the target that a policy names, adding it if need be.
func (d *declared) find(ctx context.Context, name string) string {
	named, release := d.Configured(name), version.Release(name)
	var pins []targets.Pin
	switch i := slices.IndexFunc(d.nameable, func(t perfchecker.Target) bool { return t.Label == name }); {
	case perfchecker.IsDev(name):
		return d.Lead().Label
	case i >= 0:
		t := d.nameable[i]
		named = config.Target{Label: name, Revision: t.Revision, Source: d.repository(t.Source), Version: t.Version}
		for _, pin := range t.Dependencies {
			pins = append(pins, targets.Pin(pin))
		}
	case d.Target(name) != nil:
		return name
	case named.Label == "" && release != "":
		return d.findRelease(ctx, release)
	}
	known := len(d.Targets)
	t, err := d.Add(ctx, named, d.settings.Julia, nil)
	if err != nil {
		return d.addMissing(report.Target{Label: name, Kind: report.TargetCommit}, err)
	}
	if len(d.Targets) > known {
		t.Pins = pins
	}
	return t.Label
}

// repository is a declared target's source as a name can hold it, and empty for the package's own.
func (d *declared) repository(source string) string {
	folder := filepath.Join(d.settings.Repo, source)
	if source == "" || filepath.IsAbs(source) || !files.Exists(folder) {
		return source
	}
	if files.Exists(folder, ".git") && filepath.Clean(source) != "." {
		return folder
	}
	return ""
}

// chooseSaved narrows the features to those of the saved selection, and returns the releases that it names.
func (d *declared) chooseSaved(ctx context.Context) (releases []string, err error) {
	saved := d.settings.Saved
	if len(saved.RunIDs) == 0 || len(d.suite.Packages) == 0 {
		return nil, nil
	}
	var labels []string
	for _, t := range slices.Concat(d.nameable, saved.Targets) {
		labels = append(labels, t.Label)
	}
	// Without the releases, their versions are still searched for.
	published, _ := d.store.Releases(ctx)
	for _, release := range published {
		labels = append(labels, release.Version, "dev@"+release.Version)
	}
	runs, unknown := d.suite.Runs(saved.RunIDs, labels, func(p *perfchecker.Package) string {
		if p == d.pkg {
			return d.Version
		}
		return suite.VersionIn(d.Dir, p.Source)
	})
	if len(runs) == 0 {
		return nil, fmt.Errorf("%s selects no feature of the suite; save the selection again, or choose with --only",
			saved.File)
	}
	chosen := map[string]bool{}
	for _, run := range runs {
		chosen[perfchecker.WorkloadID(run.Package.ID, run.Feature.ID)] = true
		isTarget := slices.ContainsFunc(d.nameable, func(t perfchecker.Target) bool { return t.Label == run.Label })
		if run.Package == d.pkg && !isTarget && version.Release(run.Label) != "" {
			releases = append(releases, run.Label)
		}
	}
	d.Selection.Features = chosen
	total := 0
	for _, p := range d.suite.Packages {
		total += len(p.Features)
	}
	if len(chosen) < total {
		d.note("%s selects %d of the suite's %d features.", saved.File, len(chosen), total)
	}
	if unknown > 0 {
		d.note("The suite no longer has %d of the runs that %s selects.", unknown, saved.File)
	}
	return releases, nil
}
