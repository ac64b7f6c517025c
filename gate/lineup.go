package gate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// side is one target, as it goes from a revision to a checkout.
type side struct {
	revision targets.Revision
	// exe names its Julia, which Prepare finds.
	exe   string
	julia worker.Julia
	// gated is true for a candidate, whose failures are the change's fault.
	gated bool
	// borrows is true when it runs the leading candidate's suite or nothing.
	borrows bool
	// release is its version if it is one, and version what a suite's windows see instead of its own.
	release, version string
	pins             []perfchecker.Pin
	// checkout holds the leading candidate's suite. It is nil when the revision has no package.
	checkout *targets.Checkout
	// edited lists the folders in which that suite differs from the revision's own.
	edited []string
	own    *targets.Checkout

	// The leading candidate has the suites, and the IDs of the features that a saved selection has chosen.
	formats  []suite.Format
	features *suite.Features
	chosen   map[string]bool
}

func (s *side) label() string { return s.revision.Label }

func (l *Lab) lead() *side { return l.sides[0] }

func (l *Lab) side(label string) *side {
	for _, s := range l.sides {
		if s.label() == label {
			return s
		}
	}
	return nil
}

// Open opens the repository, unless that is done.
func (l *Lab) Open(ctx context.Context) (err error) {
	if l.Store != nil {
		return nil
	}
	s := l.Settings
	l.phase("preparing")
	l.cancelled = ctx.Done()
	if l.Store, err = targets.Open(ctx, targets.Options{
		Repo: s.Repo, CacheDir: s.CacheDir, CacheSize: int64(s.CacheSize), Logs: l.logs(), Remote: s.Remote,
	}); err == nil {
		l.Report.Run.Subdir = l.Store.Subdir()
	}
	return err
}

func (l *Lab) logs() string { return filepath.Join(l.Settings.Out, "logs") }

// ResolveCandidates finds the candidates, for work that needs no baseline.
func (l *Lab) ResolveCandidates(ctx context.Context) ([]string, error) {
	if err := l.Open(ctx); err != nil {
		return nil, err
	}
	names := l.Settings.Candidate
	if len(names) == 0 {
		names = []string{report.WorkingTree}
	}
	labels, err := l.enrol(ctx, names, l.Settings.Julia, nil)
	for _, s := range l.sides {
		s.gated = true
	}
	return labels, err
}

// enrol resolves names, which may be those of the configuration's targets, and returns their labels.
func (l *Lab) enrol(ctx context.Context, names []string, exe string, apartFrom []string) ([]string, error) {
	var labels []string
	for _, name := range names {
		label, err := l.enrolTarget(ctx, l.configured(name), exe, apartFrom)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels, nil
}

// configured is the configuration's target with that label, or else the revision of that name.
func (l *Lab) configured(name string) config.Target {
	if i := slices.IndexFunc(l.Settings.Targets, func(t config.Target) bool { return t.Label == name }); i >= 0 {
		return l.Settings.Targets[i]
	}
	return config.Target{Revision: name}
}

func (l *Lab) enrolTarget(ctx context.Context, t config.Target, exe string, apartFrom []string) (string, error) {
	name := t.Revision
	if t.Source != "" {
		name = t.Source + "@" + name
	}
	revision, err := l.Store.Resolve(ctx, name)
	if err != nil {
		return "", err
	}
	revision.Label, revision.Configured = cmp.Or(t.Label, revision.Label), l.configured(t.Label).Label != ""
	s := l.side(l.add(revision, cmp.Or(t.Julia, exe), apartFrom))
	s.version = cmp.Or(t.Version, s.version)
	if s.release == "" && t.Source == "" {
		// A tag, which may follow a label.
		s.release = perfchecker.ReleaseVersion(name[strings.LastIndex(name, "=")+1:])
	}
	return s.label(), nil
}

// add makes a revision a target and returns its label. A name given twice is
// one target, unless it must be kept apart from those listed.
func (l *Lab) add(revision targets.Revision, exe string, apartFrom []string) string {
	for given, n := revision.Label, 2; ; n++ {
		known := l.side(revision.Label)
		if known == nil {
			break
		}
		if known.revision.Tree == revision.Tree && known.exe == exe && !slices.Contains(apartFrom, known.label()) {
			return known.label()
		}
		revision.Label = fmt.Sprintf("%s (%d)", given, n)
	}
	s := &side{revision: revision, exe: exe}
	if revision.Kind == report.TargetRelease {
		s.release = revision.Version
	}
	l.sides = append(l.sides, s)
	l.Report.Targets = append(l.Report.Targets, revision.Target)
	return revision.Label
}

// orderTargets lists the releases by version, then the other baselines as given, then the candidates.
func (l *Lab) orderTargets() {
	place := func(t report.Target) (rank int, version string) {
		s := l.side(t.Label)
		switch {
		case s != nil && s.gated:
			return 2, ""
		case s != nil && s.release != "":
			return 0, s.release
		case t.Kind == report.TargetRelease:
			return 0, t.Version
		}
		return 1, ""
	}
	slices.SortStableFunc(l.Report.Targets, func(a, b report.Target) int {
		rankA, versionA := place(a)
		rankB, versionB := place(b)
		return cmp.Or(cmp.Compare(rankA, rankB), perfchecker.CompareVersions(versionA, versionB))
	})
}
