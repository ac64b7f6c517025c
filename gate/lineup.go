package gate

import (
	"cmp"
	"context"
	"errors"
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
	if l.Store, err = targets.Open(ctx, targets.Options{
		Repo: s.Repo, CacheDir: s.CacheDir, CacheSize: int64(s.CacheSize), Logs: l.logs(), Remote: s.Remote, Token: s.Token,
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

// Resolve finds the targets and says which is compared with which.
func (l *Lab) Resolve(ctx context.Context) error {
	s := l.Settings
	candidates, err := l.ResolveCandidates(ctx)
	if err != nil {
		return err
	}
	defer l.orderTargets()
	exe := cmp.Or(s.BaselineJulia, s.Julia)
	baselines, err := l.enrol(ctx, s.Baseline, exe, candidates)
	if err != nil {
		return err
	}
	references, err := l.enrol(ctx, s.Reference, exe, candidates)
	if err != nil {
		return err
	}
	a, err := l.followAgenda(ctx, candidates)
	if err != nil {
		return err
	}
	// A baseline that was not named gives way to a policy, except the change's own base.
	yields := false
	if len(baselines) == 0 {
		if baselines, yields, err = l.chooseBaseline(ctx, a); err != nil {
			return err
		}
	}
	policies := slices.Clone(l.Report.Pairings)
	for _, candidate := range slices.Concat(candidates, a.candidates) {
		for _, p := range l.against(baselines, candidate) {
			if yields || len(s.Baseline) == 0 && slices.Contains(a.candidates, candidate) {
				l.giveWay(p, policies)
			}
			l.pair(p)
		}
		for _, reference := range slices.Concat(a.shown, references) {
			if !slices.Contains(baselines, reference) && reference != candidate {
				l.pair(report.Pairing{Baselines: []string{reference}, Candidate: candidate})
			}
		}
	}
	return ctx.Err()
}

// against gates a candidate on each baseline, or on all as one group.
func (l *Lab) against(baselines []string, candidate string) []report.Pairing {
	if how := l.Settings.Aggregate; how != "" && len(baselines) > 0 {
		return []report.Pairing{{Baselines: baselines, Aggregation: how, Candidate: candidate, Gated: true}}
	}
	var pairings []report.Pairing
	for _, baseline := range baselines {
		pairings = append(pairings, report.Pairing{Baselines: []string{baseline}, Candidate: candidate, Gated: true})
	}
	return pairings
}

// giveWay makes a comparison one that is only shown, on the workloads that a policy gates.
func (l *Lab) giveWay(p report.Pairing, policies []report.Pairing) {
	for _, policy := range policies {
		if policy.Gated && policy.Candidate == p.Candidate {
			p.Selector, p.Gated = policy.Selector, false
			l.pair(p)
		}
	}
}

// chooseBaseline is for a run that names none. released is true when it is a release.
func (l *Lab) chooseBaseline(ctx context.Context, a *agenda) (labels []string, released bool, err error) {
	s, lead := l.Settings, l.lead()
	switch {
	case s.BaselineJulia != "":
		revision := lead.revision
		julia, err := worker.Find(ctx, s.BaselineJulia)
		revision.Label += " on Julia " + julia.Version
		return []string{l.add(revision, s.BaselineJulia, a.own)}, false, err
	case len(a.releases) > 0 && s.Aggregate != "":
		return a.releases, true, nil
	case len(a.releases) > 0:
		return a.releases[len(a.releases)-1:], true, nil
	case s.Profile == perfchecker.ProfileRelease:
		err = fmt.Errorf("the package has no release before %s", lead.label())
	default:
		var revision targets.Revision
		if revision, err = l.Store.DefaultBaseline(ctx, lead.revision); err == nil {
			return []string{l.add(revision, s.Julia, a.own)}, false, nil
		}
		if !errors.Is(err, targets.ErrNoBaseline) {
			return nil, false, err
		}
	}
	if len(l.Report.Pairings) > 0 {
		l.note(fmt.Sprintf("Only the policies' comparisons are made: %v.", err))
		return nil, false, nil
	}
	return nil, false, nothingToCompare(err.Error())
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

// idle reports whether a side is there only to lend its suite to the others.
func (l *Lab) idle(s *side) bool {
	pairings := l.Report.Pairings
	return len(pairings) > 0 && !slices.ContainsFunc(pairings, func(p report.Pairing) bool {
		return p.Candidate == s.label() || slices.Contains(p.Baselines, s.label())
	})
}

// pair adds a comparison. One of a revision with itself says nothing about a change, so it is only shown.
func (l *Lab) pair(p report.Pairing) {
	if len(p.Baselines) == 1 && l.identical(p.Baselines[0], p.Candidate) {
		p.Gated = false
		l.note(fmt.Sprintf("%s and %s are the same commit, or have the same files.", p.Baselines[0], p.Candidate))
	}
	// An earlier one that covers all its workloads would always win over it.
	if !slices.ContainsFunc(l.Report.Pairings, func(earlier report.Pairing) bool {
		return earlier.SameSides(p) && (earlier.Selector == p.Selector || earlier.Selector == report.Selector{})
	}) {
		l.Report.Pairings = append(l.Report.Pairings, p)
	}
}

func (l *Lab) identical(a, b string) bool {
	first, second := l.side(a), l.side(b)
	return first != nil && second != nil && first.revision.Tree == second.revision.Tree && first.exe == second.exe &&
		first.version == second.version && slices.Equal(first.pins, second.pins)
}

func (l *Lab) whyNotCompared() string {
	r := l.Report
	switch {
	case !slices.ContainsFunc(r.Pairings, func(p report.Pairing) bool { return p.Gated }):
		return "the baseline and the candidate are the same commit, or have the same files"
	case slices.ContainsFunc(r.Comparisons, func(c report.Comparison) bool { return c.Status == report.StatusAdded }):
		return "the baseline can run none of the gated workloads"
	case len(r.Workloads) == 0:
		return "this shard has no workloads"
	default:
		return "no workload is gated"
	}
}
