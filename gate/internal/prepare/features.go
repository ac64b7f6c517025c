package prepare

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/targets"
)

// readFeatures evaluates a source's own feature suite. It returns nil when there is none.
func (w *Workspace) readFeatures(ctx context.Context, s *source) (*suite.Features, error) {
	named := w.Settings.Suite
	live := cmp.Or(named, filepath.Join(w.Settings.Repo, suite.FeatureFile))
	features := &suite.Features{File: w.fromPackage(s.own, live), Measured: s.own.Package}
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
	switch err := w.evaluate(ctx, s, features, file, live); {
	case err != nil:
		return nil, err
	case features.Problem == nil:
		features.Suite.Relocate(func(path string) string { return w.fromPackage(s.own, path) })
		if w.Settings.Profile == "" && len(features.Suite.Comparisons) > 0 {
			w.Note("The suite's comparison policies apply only with a profile, such as --profile ci.")
		}
	case features.Problem.Cause == report.CauseUnavailable:
		return nil, errors.New(features.Problem.Message)
	}
	return features, nil
}

// evaluate loads a suite with nothing installed, which is enough for most. One
// that imports packages gets an environment. One that fails otherwise may reach
// for folders beside the repository, so it is tried where the user has it.
func (w *Workspace) evaluate(ctx context.Context, s *source, features *suite.Features, file, live string) error {
	site, err := w.Bare(ctx, s.Target)
	if err != nil {
		return err
	}
	var supply []string
	for {
		var missing []string
		problem, err := Twice(func() (*report.Problem, error) {
			return w.InSession(ctx, site, report.StepSuite, func(session *suite.Session) (err error) {
				features.Suite, err = session.ReadFeatures(ctx, file, cmp.Or(w.Settings.Factory, suite.FeatureFactory))
				if err != nil && session.Alive() {
					missing, _ = session.MissingImports(ctx)
				}
				return err
			})
		})
		features.Problem = problem
		if problem == nil || problem.Cause != report.CauseThrew {
			return err
		}
		missing = slices.DeleteFunc(missing, func(name string) bool { return slices.Contains(supply, name) })
		switch env := &site.Env; {
		case len(missing) > 0:
			supply = append(supply, missing...)
			sides := []targets.Side{{Checkout: s.own, Julia: env.Julia}}
			made, err := w.environments(ctx, targets.Need{Name: "suite", Supply: supply}, sides)
			if err != nil || made[0].Problem != nil {
				return err
			}
			env.Project, env.Depot = made[0].Env.Project, made[0].Env.Depot
		case file != live && sameText(file, live):
			file, env.Root, env.Dir = live, w.Store.Root(), w.Settings.Repo
		default:
			return nil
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
func (w *Workspace) fromPackage(checkout *targets.Checkout, path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if fromRoot, err := filepath.Rel(checkout.Root, path); err == nil && filepath.IsLocal(fromRoot) {
		relative, _ := filepath.Rel(checkout.Dir, path)
		return filepath.ToSlash(relative)
	}
	if relative := w.inPackage(path); relative != path && files.Exists(filepath.Join(checkout.Dir, relative)) {
		return relative
	}
	return filepath.Clean(path)
}
