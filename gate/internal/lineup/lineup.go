// Package lineup turns settings into the targets of a run, and says which is compared with which.
package lineup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/version"
	"github.com/perfgate-jl/perfgate/targets"
)

// Target is a revision that is wanted on one Julia. One that cannot be had has a Problem.
type Target struct {
	targets.Revision
	// Exe names its Julia.
	Exe string
	// Candidate is true when its failures are the change's fault.
	Candidate bool
	// Borrows is true when it must never run its own suite in place of the leading candidate's.
	Borrows bool
	// Release is its version if it is one, and PosesAs the version that a suite sees instead of its own.
	Release, PosesAs string
	Pins             []targets.Pin
	// Of, when set, is another package of the feature suite. The target is then the leading
	// candidate with one version of that package pinned, and runs only that package's features.
	Of string
}

// Lineup is what a run compares.
type Lineup struct {
	// Targets begin with the leading candidate, whose suite runs on all.
	Targets   []*Target
	Pairings  []report.Pairing
	Selection suite.Selection
	Notes     []string

	store    *targets.Store
	settings *config.Settings
	// ages numbers the targets' commits, the oldest first.
	ages map[string]int
}

// NothingToCompare ends a run early as not_compared, and is the reason.
type NothingToCompare string

func (reason NothingToCompare) Error() string { return string(reason) }

// New has no targets yet.
func New(store *targets.Store, s *config.Settings) *Lineup {
	return &Lineup{store: store, settings: s, Selection: suite.Selection{
		Only: s.Only, IDs: s.SelectedIDs, Tags: s.Tags, ExcludeTags: s.ExcludeTags,
		ItemTags: s.Saved.ItemTags, ItemExcludeTags: s.Saved.ItemExcludeTags,
	}}
}

// Candidates finds those that the settings name. [Lineup.Complete] adds the rest.
func Candidates(ctx context.Context, store *targets.Store, s *config.Settings) (*Lineup, error) {
	l, names := New(store, s), s.Candidate
	if len(names) == 0 {
		names = []string{report.WorkingTree}
	}
	_, err := l.addNames(ctx, names, s.Julia, nil)
	for _, t := range l.Targets {
		t.Candidate = true
	}
	return l, err
}

// Lead is the leading candidate.
func (l *Lineup) Lead() *Target { return l.Targets[0] }

// Target returns the one with that label, or nil.
func (l *Lineup) Target(label string) *Target {
	for _, t := range l.Targets {
		if t.Label == label {
			return t
		}
	}
	return nil
}

// Selects reports whether a workload is chosen, or is needed for a twin that is.
func (l *Lineup) Selects(w *report.Workload) bool { return l.Selection.Needs(w) }

// Narrowed reports whether the selection may leave some workloads out.
func (l *Lineup) Narrowed() bool {
	s := l.Selection
	return len(slices.Concat(s.Only, s.IDs, s.Tags, s.ExcludeTags, s.ItemTags, s.ItemExcludeTags))+len(s.Features) > 0
}

func (l *Lineup) note(format string, args ...any) {
	l.Notes = append(l.Notes, fmt.Sprintf(format, args...))
}

// addNames resolves names, which may be those of the configuration's targets, and returns their labels.
func (l *Lineup) addNames(ctx context.Context, names []string, exe string, apartFrom []string) ([]string, error) {
	var labels []string
	for _, name := range names {
		t, err := l.Add(ctx, l.Configured(name), exe, apartFrom)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(labels, t.Label) {
			labels = append(labels, t.Label)
		}
	}
	return labels, nil
}

// Configured is the configuration's target with that label, or else the revision of that name.
func (l *Lineup) Configured(name string) config.Target {
	for _, t := range l.settings.Targets {
		if t.Label == name {
			return t
		}
	}
	return config.Target{Revision: name}
}

// Add resolves a target and passes it to [Lineup.AddRevision].
func (l *Lineup) Add(ctx context.Context, named config.Target, exe string, apartFrom []string) (*Target, error) {
	name := named.Revision
	if named.Source != "" {
		name = named.Source + "@" + name
	}
	revision, err := l.store.Resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	revision.Label, revision.Configured = cmp.Or(named.Label, revision.Label), l.Configured(named.Label).Label != ""
	t := l.AddRevision(revision, cmp.Or(named.Julia, exe), apartFrom)
	t.PosesAs = cmp.Or(named.Version, t.PosesAs)
	if t.Release == "" && named.Source == "" {
		// A tag, which may follow a label.
		t.Release = version.Release(name[strings.LastIndex(name, "=")+1:])
	}
	return t, nil
}

// AddRevision makes a revision a target. A name given twice is one target, unless it must be kept apart
// from those listed.
func (l *Lineup) AddRevision(revision targets.Revision, exe string, apartFrom []string) *Target {
	for given, n := revision.Label, 2; l.Target(revision.Label) != nil; n++ {
		known := l.Target(revision.Label)
		if known.Tree == revision.Tree && known.Exe == exe && !slices.Contains(apartFrom, known.Label) {
			return known
		}
		revision.Label = fmt.Sprintf("%s (%d)", given, n)
	}
	t := &Target{Revision: revision, Exe: exe}
	if revision.Kind == report.TargetRelease {
		t.Release = revision.Version
	}
	l.Targets = append(l.Targets, t)
	return t
}

// addMissing lists a target that cannot be had, and returns its label.
func (l *Lineup) addMissing(target report.Target, err error) string {
	if l.Target(target.Label) == nil {
		target.Problem = &report.Problem{Cause: report.CauseUnavailable, Message: err.Error()}
		l.AddRevision(targets.Revision{Target: target}, "", nil)
	}
	return target.Label
}
