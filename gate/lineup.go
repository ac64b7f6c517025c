package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/report"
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
	// checkout holds the leading candidate's suite. It is nil when the revision has no package.
	checkout *targets.Checkout
	// edited lists the folders in which that suite differs from the revision's own.
	edited []string
	own    *targets.Checkout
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
	baselines, err := l.resolveBaselines(ctx, candidates)
	if err != nil {
		return err
	}
	references, err := l.enrol(ctx, s.Reference, cmp.Or(s.BaselineJulia, s.Julia), candidates)
	if err != nil {
		return err
	}
	for _, candidate := range candidates {
		if s.Aggregate != "" {
			l.pair(report.Pairing{Baselines: baselines, Aggregation: s.Aggregate, Candidate: candidate, Gated: true})
		} else {
			for _, baseline := range baselines {
				l.pair(report.Pairing{Baselines: []string{baseline}, Candidate: candidate, Gated: true})
			}
		}
		for _, reference := range references {
			if !slices.Contains(baselines, reference) {
				l.pair(report.Pairing{Baselines: []string{reference}, Candidate: candidate})
			}
		}
	}
	return nil
}

func (l *Lab) resolveBaselines(ctx context.Context, candidates []string) ([]string, error) {
	s := l.Settings
	exe := cmp.Or(s.BaselineJulia, s.Julia)
	switch {
	case len(s.Baseline) > 0:
		return l.enrol(ctx, s.Baseline, exe, candidates)
	case s.BaselineJulia != "":
		return []string{l.add(l.lead().revision, exe, candidates)}, nil
	}
	revision, err := l.Store.DefaultBaseline(ctx, l.lead().revision)
	if errors.Is(err, targets.ErrNoBaseline) {
		return nil, nothingToCompare(err.Error())
	}
	if err != nil {
		return nil, err
	}
	return []string{l.add(revision, exe, candidates)}, nil
}

// enrol resolves names, which may be those of the configuration's targets, and returns their labels.
func (l *Lab) enrol(ctx context.Context, names []string, exe string, apartFrom []string) ([]string, error) {
	var labels []string
	for _, name := range names {
		named := config.Target{}
		if i := slices.IndexFunc(l.Settings.Targets, func(t config.Target) bool { return t.Label == name }); i >= 0 {
			named = l.Settings.Targets[i]
			if name = named.Revision; named.Source != "" {
				name = named.Source + "@" + name
			}
		}
		revision, err := l.Store.Resolve(ctx, name)
		if err != nil {
			return nil, err
		}
		revision.Label = cmp.Or(named.Label, revision.Label)
		if label := l.add(revision, cmp.Or(named.Julia, exe), apartFrom); !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels, nil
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
	l.sides = append(l.sides, &side{revision: revision, exe: exe})
	// Reports list the baselines in the order given, then the candidates.
	at := len(l.Report.Targets) - len(apartFrom)
	l.Report.Targets = slices.Insert(l.Report.Targets, at, revision.Target)
	return revision.Label
}

// pair adds a comparison. One of a revision with itself says nothing about a change, so it is only shown.
func (l *Lab) pair(p report.Pairing) {
	if len(p.Baselines) == 1 && l.identical(p.Baselines[0], p.Candidate) {
		p.Gated = false
		l.note(fmt.Sprintf("%s and %s are the same commit, or have the same files.", p.Baselines[0], p.Candidate))
	}
	l.Report.Pairings = append(l.Report.Pairings, p)
}

func (l *Lab) identical(a, b string) bool {
	first, second := l.side(a), l.side(b)
	return first != nil && second != nil && first.revision.Tree == second.revision.Tree && first.exe == second.exe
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
