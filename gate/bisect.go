package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/history/search"
	"github.com/perfgate-jl/perfgate/gate/report"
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
}

// Run bisects. An error comes before any measuring; later ones are in the report.
func (b *Bisector) Run(ctx context.Context) (*Bisection, error) {
	quiet := *b.Settings
	quiet.Explain = false
	c := &comparer{settings: &quiet, progress: b.Progress, workloads: map[string]string{}}
	if err := b.listCommits(ctx, c); err != nil {
		return nil, err
	}
	adjacent := c.last() == 1
	ends := b.compare(ctx, c, search.Question{Span: search.Span{To: c.last()}}, adjacent)
	found := &Bisection{Report: ends.report}
	for _, row := range found.Report.Comparisons {
		if row.Gated && row.Status.Slower() && row.Baseline != report.CeilingLabel {
			found.Regressions = append(found.Regressions, row)
		}
	}
	if found.Regressions == nil || ctx.Err() != nil {
		return found, nil
	}
	followed := &found.Regressions[0]
	b.Stepped(Step{Commit: c.revisions[c.last()].Target, Row: followed, Left: c.last()})
	series := history.NewChange(found.Report, followed).Series
	relevant := c.hints(ctx, ends).Relevant[followed.WorkloadID]
	span, err := search.New(c.last()).Bisect(ctx, c, series, relevant, func(t search.Trial) {
		step := Step{Commit: c.revisions[t.Commit].Target, Skipped: t.Skipped, Left: t.Left}
		if t.Change != nil {
			step.Row = t.Change.Comparison()
		}
		b.Stepped(step)
	})
	if err != nil {
		found.Report.Verdict, found.Report.Reason = report.VerdictCancelled, "the bisection was interrupted"
		return found, nil //nolint:nilerr // The report says so.
	}
	for _, commit := range c.revisions[span.From+1 : span.To+1] {
		found.Suspects = append(found.Suspects, commit.Target)
	}
	if !adjacent {
		across := search.Question{Span: span, Workloads: []string{series.WorkloadID}}
		found.Report = b.compare(ctx, c, across, true).report
	}
	for i, row := range found.Report.Comparisons {
		if row.WorkloadID == series.WorkloadID && row.Metric == series.Metric && row.Baseline != report.CeilingLabel {
			found.Change = &found.Report.Comparisons[i]
		}
	}
	return found, nil
}

func (b *Bisector) listCommits(ctx context.Context, c *comparer) (err error) {
	s := b.Settings
	if len(s.Baseline) > 1 || len(s.Candidate) > 1 {
		return errors.New("a bisection takes one baseline and one candidate; name them with --baseline and --candidate")
	}
	rec := newRecord(s, b.Progress)
	defer rec.close()
	if err := rec.open(ctx); err != nil {
		return err
	}
	from, to := cmp.Or(s.Baseline...), cmp.Or(cmp.Or(s.Candidate...), report.WorkingTree)
	c.commitLine, err = between(ctx, rec.workspace.Store, s, from, to)
	return err
}

// compare makes a run whose report is of the question's two commits alone.
func (b *Bisector) compare(ctx context.Context, c *comparer, q search.Question, explain bool) comparison {
	settings := *b.Settings
	settings.Explain = settings.Explain && explain
	found := c.run(ctx, &settings, []search.Question{q})
	found.report.Targets = slices.DeleteFunc(found.report.Targets, func(t report.Target) bool {
		return t.Label != found.labels[q.From] && t.Label != found.labels[q.To]
	})
	return found
}
