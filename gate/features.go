package gate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/targets"
)

// readFeatures evaluates a side's own feature suite. It returns nil when there is none.
func (l *Lab) readFeatures(ctx context.Context, s *side) (*suite.Features, error) {
	named := l.Settings.Suite
	live := cmp.Or(named, filepath.Join(l.Settings.Repo, suite.FeatureFile))
	features := &suite.Features{File: l.fromPackage(s.own, live), Measured: s.own.Package}
	file := live
	if !filepath.IsAbs(features.File) {
		file = filepath.Join(s.own.Dir, features.File)
	}
	switch {
	case named == "" && (file == live || !suite.HoldsFeatures(file)):
		// The usual file may be in a commit, though not in the working tree.
		features.File, file = suite.FeatureFile, filepath.Join(s.own.Dir, suite.FeatureFile)
		if !suite.HoldsFeatures(file) {
			return nil, nil
		}
	case !files.Exists(file):
		return nil, fmt.Errorf("the feature suite %s does not exist", named)
	}
	var err error
	features.Suite, features.Problem, err = l.evaluate(ctx, s, file, live)
	switch {
	case err != nil:
		return nil, err
	case features.Problem == nil:
		features.Suite.Relocate(func(path string) string { return l.fromPackage(s.own, path) })
		l.mentionProfile(features.Suite)
	case features.Problem.Cause == report.CauseUnavailable:
		return nil, errors.New(features.Problem.Message)
	}
	return features, nil
}

// evaluate loads a suite with nothing installed, which is enough for most. One
// that imports packages gets an environment. One that fails otherwise may reach
// for folders beside the repository, so it is tried where the user has it.
func (l *Lab) evaluate(ctx context.Context, s *side, file, live string) (declared *perfchecker.Suite, problem *report.Problem, err error) {
	site := l.bareSite()
	site.Env.Root, site.Env.Dir = s.own.Root, s.own.Dir
	var supply []string
	for {
		problem, err = l.inSession(ctx, site, func(session *suite.Session) (err error) {
			declared, err = session.ReadFeatures(ctx, file, cmp.Or(l.Settings.Factory, suite.FeatureFactory))
			return err
		})
		if problem == nil || problem.Cause != report.CauseThrew {
			return declared, problem, err
		}
		env := &site.Env
		if name := suite.MissingImport(problem); name != "" && !slices.Contains(supply, name) {
			supply = append(supply, name)
			prepared, err := l.environments(ctx, targets.Need{Name: "suite", Supply: supply}, []targets.Side{{Checkout: s.own, Julia: env.Julia}})
			if err != nil || prepared[0].Problem != nil {
				return nil, problem, err
			}
			env.Project, env.Depot = prepared[0].Env.Project, prepared[0].Env.Depot
		} else if file != live && sameText(file, live) {
			file, env.Root, env.Dir = live, l.Store.Root(), l.Settings.Repo
		} else {
			return nil, problem, nil
		}
	}
}

func sameText(a, b string) bool {
	first, errA := files.ReadText(a, files.MaxSettingsBytes)
	second, errB := files.ReadText(b, files.MaxSettingsBytes)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}

// fromPackage makes a path in a checkout, or in the user's repository, relative
// to the package. One that the checkout lacks, such as an ignored file, stays as it is.
func (l *Lab) fromPackage(checkout *targets.Checkout, path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if fromRoot, err := filepath.Rel(checkout.Root, path); err == nil && filepath.IsLocal(fromRoot) {
		relative, _ := filepath.Rel(checkout.Dir, path)
		return filepath.ToSlash(relative)
	}
	if relative := l.inPackage(path); relative != path && files.Exists(filepath.Join(checkout.Dir, relative)) {
		return relative
	}
	return filepath.Clean(path)
}

// mentionProfile says what a suite declares that a run without a profile leaves out.
func (l *Lab) mentionProfile(declared *perfchecker.Suite) {
	if l.Settings.Profile == "" && len(declared.Comparisons) > 0 {
		l.note("The suite's comparison policies apply only with a profile, such as --profile ci.")
	}
}

// chooseSaved narrows the features to those of the saved selection, and returns the releases that it names.
func (l *Lab) chooseSaved(ctx context.Context, a *agenda) (releases []string, err error) {
	saved := l.Settings.Saved
	declared, own := l.declaration()
	if len(saved.RunIDs) == 0 || len(declared.Packages) == 0 {
		return nil, nil
	}
	var labels []string
	for _, t := range slices.Concat(a.declared, saved.Targets) {
		labels = append(labels, t.Label)
	}
	// Without the releases, their versions are still searched for.
	published, _ := l.Store.Releases(ctx)
	for _, release := range published {
		labels = append(labels, release.Version, "dev@"+release.Version)
	}
	lead := l.lead()
	runs, unknown := declared.Runs(saved.RunIDs, labels, func(p *perfchecker.Package) string {
		if p == own {
			return lead.checkout.Version
		}
		return suite.VersionIn(lead.checkout.Dir, p.Source)
	})
	if len(runs) == 0 {
		return nil, fmt.Errorf("%s selects no feature of the suite; save the selection again, or choose with --only", saved.File)
	}
	lead.chosen = map[string]bool{}
	for _, run := range runs {
		lead.chosen[perfchecker.WorkloadID(run.Package.ID, run.Feature.ID)] = true
		isTarget := slices.ContainsFunc(a.declared, func(t perfchecker.Target) bool { return t.Label == run.Label })
		if run.Package == own && !isTarget && perfchecker.ReleaseVersion(run.Label) != "" && !slices.Contains(releases, run.Label) {
			releases = append(releases, run.Label)
		}
	}
	total := 0
	for _, p := range declared.Packages {
		total += len(p.Features)
	}
	if len(lead.chosen) < total {
		l.note(fmt.Sprintf("%s selects %d of the suite's %d features.", saved.File, len(lead.chosen), total))
	}
	if unknown > 0 {
		l.note(fmt.Sprintf("The suite no longer has %d of the runs that %s selects.", unknown, saved.File))
	}
	return releases, nil
}
