package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/targets"
)

// Step is one commit of a bisection, set against the old end.
type Step struct {
	Commit report.Target
	// Row is the comparison, and nil when Skipped says why the commit tells nothing.
	Row     *report.Comparison
	Skipped string
	// Left counts the commits that may still be the first slow one.
	Left int
}

// Bisection is what a search for the commit that slowed a workload has found.
type Bisection struct {
	// Regressions are those from one end to the other, worst first. The first was followed.
	Regressions []report.Comparison
	// Suspects are the commits that may be the first past the limit, oldest
	// first. There are several only when all but the last were skipped.
	Suspects []report.Target
	// Report compares the last suspect with the commit before the first. With no suspects, it compares the two ends.
	Report *report.Report
	// Change is the followed row in Report, or nil.
	Change *report.Comparison
}

// Bisector finds the commit that slowed a workload between the baseline and the
// candidate. Every commit runs the candidate's suite, and is judged as a run would judge it.
type Bisector struct {
	Settings *config.Settings
	// Progress may be nil. Stepped is told of the two ends, then of each commit that is tried.
	Progress func(report.Progress)
	Stepped  func(Step)

	// commits runs from the baseline to the candidate, and names resolves each again.
	commits []targets.Revision
	names   []config.Target
}

// Run bisects. An error comes before any measuring; later ones are in the report.
func (b *Bisector) Run(ctx context.Context) (*Bisection, error) {
	if err := b.listCommits(ctx); err != nil {
		return nil, err
	}
	s := &search{slow: len(b.commits) - 1, skipped: map[int]bool{}}
	adjacent := s.slow == 1
	found := &Bisection{Report: b.compare(ctx, 0, s.slow, "", adjacent)}
	for _, c := range found.Report.Comparisons {
		if c.Gated && c.Status.Slower() && c.Baseline != report.CeilingLabel {
			found.Regressions = append(found.Regressions, c)
		}
	}
	if found.Regressions == nil || ctx.Err() != nil {
		return found, nil
	}
	followed := found.Regressions[0]
	b.Stepped(Step{Commit: b.commits[s.slow].Target, Row: &followed, Left: s.slow})
	for i, ok := s.next(); ok; i, ok = s.next() {
		step := b.try(ctx, i, followed)
		switch {
		case ctx.Err() != nil:
			found.Report.Verdict, found.Report.Reason = report.VerdictCancelled, "the bisection was interrupted"
			return found, nil
		case step.Row == nil:
			s.skipped[i] = true
		case step.Row.Status.Slower():
			s.slow = i
		default:
			s.fast = i
		}
		step.Left = s.slow - s.fast
		b.Stepped(step)
	}
	for _, commit := range b.commits[s.fast+1 : s.slow+1] {
		found.Suspects = append(found.Suspects, commit.Target)
	}
	if !adjacent {
		found.Report = b.compare(ctx, s.fast, s.slow, followed.WorkloadID, true)
	}
	found.Change = rowLike(found.Report, followed)
	return found, nil
}

func (b *Bisector) listCommits(ctx context.Context) error {
	s := b.Settings
	if len(s.Baseline) > 1 || len(s.Candidate) > 1 {
		return errors.New("a bisection takes one baseline and one candidate; name them with --baseline and --candidate")
	}
	rec := newRecord(s, b.Progress)
	defer rec.close()
	if err := rec.open(ctx); err != nil {
		return err
	}
	store := rec.workspace.Store
	l, err := lineup.Candidates(ctx, store, s)
	if err != nil {
		return err
	}
	last := l.Lead().Revision
	ends := []config.Target{{}, l.Configured(cmp.Or(append(s.Candidate, report.WorkingTree)...))}
	var first targets.Revision
	if len(s.Baseline) == 0 {
		if first, err = store.DefaultBaseline(ctx, last); err != nil {
			return err
		}
		ends[0] = config.Target{Label: first.Label, Revision: first.Commit}
	} else {
		ends[0] = l.Configured(s.Baseline[0])
		t, err := l.Add(ctx, ends[0], s.Julia, nil)
		if err != nil {
			return err
		}
		first = t.Revision
	}
	between, err := store.History(ctx, first, last)
	switch {
	case err != nil:
		return err
	case len(between) == 0 && !last.Dirty:
		return fmt.Errorf("%s has no commit that %s lacks; the baseline must be the older one", last.Label, first.Label)
	case !last.Dirty:
		between = between[:len(between)-1]
	}
	b.commits, b.names = slices.Concat([]targets.Revision{first}, between, []targets.Revision{last}), ends[:1:1]
	for _, commit := range between {
		b.names = append(b.names, config.Target{Label: commit.Label, Revision: commit.Commit})
	}
	b.names = append(b.names, ends[1])
	return nil
}

// try sets one commit against the old end.
func (b *Bisector) try(ctx context.Context, i int, followed report.Comparison) Step {
	r := b.compare(ctx, 0, i, followed.WorkloadID, false)
	step := Step{Commit: b.commits[i].Target}
	row := rowLike(r, followed)
	switch {
	case row != nil && (row.Status.Slower() || row.Status.Steady() || row.Status == report.StatusImproved):
		step.Row = row
	case r.Verdict == report.VerdictError && !r.NothingSettled || len(r.Comparisons) == 0:
		step.Skipped = r.Reason
	default:
		// A workload that does not run has one row, which may be of another metric.
		row = cmp.Or(row, &r.Comparisons[0])
		step.Skipped = fmt.Sprintf("%s: %s", row.Status, row.Reason)
	}
	return step
}

func rowLike(r *report.Report, like report.Comparison) *report.Comparison {
	for i, c := range r.Comparisons {
		if c.WorkloadID == like.WorkloadID && c.Metric == like.Metric && c.Baseline != report.CeilingLabel {
			return &r.Comparisons[i]
		}
	}
	return nil
}

// compare runs two of the commits, on the workload with that ID or on the user's selection.
func (b *Bisector) compare(ctx context.Context, older, newer int, id string, explain bool) *report.Report {
	settings := *b.Settings
	settings.Explain = settings.Explain && explain
	if id != "" {
		settings.Only, settings.SelectedIDs = nil, []string{id}
	}
	var sides [2]string
	r, _ := run(ctx, &settings, b.Progress, func(ctx context.Context, w *prepare.Workspace) (*lineup.Lineup, error) {
		// The newest commit of all leads, since its suite runs on both.
		l := lineup.New(w.Store, &settings)
		for _, i := range slices.Compact([]int{len(b.commits) - 1, newer, older}) {
			t, err := l.Add(ctx, b.names[i], settings.Julia, nil)
			if err != nil {
				return l, err
			}
			t.Borrows, t.Candidate = true, i != older
			sides[0], sides[1] = t.Label, sides[0]
		}
		l.Pairings = []report.Pairing{{Baselines: sides[:1], Candidate: sides[1], Gated: true}}
		return l, nil
	})
	r.Targets = slices.DeleteFunc(r.Targets, func(t report.Target) bool { return !slices.Contains(sides[:], t.Label) })
	return r
}
