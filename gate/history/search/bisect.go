package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// Trial is one commit of a bisection, set against the oldest.
type Trial struct {
	Commit int
	// Change is nil when Skipped says why the commit tells nothing.
	Change  *history.Change
	Skipped string
	// Left counts the commits that may still be the first slow one.
	Left int
}

// Bisect is the search for one step. Given a series that regressed from end to end, it returns the span from
// the last commit within the limit to the first past it. The commits between those two were skipped.
// relevant is as in [Hints], and may be nil. The only error is that of the context.
func (s *Search) Bisect(
	ctx context.Context, comparer Comparer, series history.Series, relevant []int, tried func(Trial),
) (Span, error) {
	l := line{&round{Search: s, chosen: map[int]bool{}}, s.track(series.WorkloadID)}
	l.Relevant = relevant
	span := Span{0, s.Last}
	for cuts := l.halve(span); len(cuts) > 0; cuts = l.halve(span) {
		trial, asked := Trial{Commit: cuts[0]}, Span{0, cuts[0]}
		if err := s.ask(ctx, comparer, []Question{{asked, []string{series.WorkloadID}}}, true); ctx.Err() != nil {
			return span, ctx.Err()
		} else if err != nil {
			l.Failed[trial.Commit] = err.Error()
		}
		switch c := l.reading(asked, true).change(series); {
		case c == nil || c.Status == report.StatusInconclusive:
			trial.Skipped = cmp.Or(l.Broken[trial.Commit], l.Failed[trial.Commit], "the comparison is inconclusive")
			l.Failed[trial.Commit] = trial.Skipped
		case c.Status.Slower():
			trial.Change, span.To = c, trial.Commit
		default:
			trial.Change, span.From = c, trial.Commit
		}
		trial.Left = span.To - span.From
		tried(trial)
	}
	return span, nil
}

// halve lists the commits that are worth trying in a span, the best first.
func (l line) halve(span Span) []int {
	if failed := l.failures(span); failed != nil {
		cuts := around(span, failed, math.MaxInt)
		if span.To-failed[len(failed)-1] > failed[0]-span.From {
			slices.Reverse(cuts)
		}
		return cuts
	}
	switch suspect, ok := l.onlySuspect(span); {
	case !ok:
		return l.divide(span, 2)
	case suspect.To < span.To:
		return []int{suspect.To}
	default:
		return []int{suspect.From}
	}
}
