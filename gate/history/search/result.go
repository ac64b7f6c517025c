package search

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// Result is what has been found so far on these commits.
func (s *Search) Result(commits []history.Commit) *history.History {
	h := &history.History{Commits: slices.Clone(commits)}
	for commit, reason := range s.Broken {
		h.Commits[commit].Skipped = reason
	}
	add := func(steps *[]history.Step, span Span, c *history.Change) {
		if c != nil {
			*steps = append(*steps, history.Step{
				Change: *c, Commit: commits[span.To], Since: commits[span.From].Hash, Span: span.To - span.From,
			})
		}
	}
	var untold []string
	for _, id := range s.workloads() {
		t := *s.Tracks[id]
		t.Points = slices.DeleteFunc(slices.Clone(t.Points), line{&round{Search: s}, &t}.fails)
		if slices.ContainsFunc(t.spans(), t.untold) {
			untold = append(untold, id)
		}
		for _, series := range t.series() {
			for _, span := range t.spans() {
				add(&h.Steps, span, t.step(span, series))
				add(&h.Unconfirmed, span, t.unconfirmed(span, series))
			}
			for _, stretch := range t.creep(series) {
				add(&h.Creep, stretch, t.step(stretch, series))
			}
			if total := t.total(series); total != nil {
				h.Totals = append(h.Totals, *total)
			}
		}
	}
	if untold != nil {
		h.Notes = append(h.Notes, fmt.Sprintf("Some commits could not be compared on %d of the workloads, such as %s, "+
			"so steps may be missing. A larger --budget may help.", len(untold), untold[0]))
	}
	s.noteFailures(h)
	h.Sort()
	return h
}

// untold reports whether the comparison of a span gave nothing, though both its commits run.
func (t *Track) untold(span Span) bool {
	r := t.rough(span)
	return r != nil && !r.Flat && r.Changes == nil
}

// total is nil until the two ends have been compared.
func (t *Track) total(series history.Series) *history.Total {
	if len(t.Points) < 2 {
		return nil
	}
	direct := t.reading(t.whole(), false).change(series)
	if direct == nil {
		return nil
	}
	total := &history.Total{Change: *direct, Points: []history.Point{{At: t.Points[0], Ratio: 1}}}
	level, margin, bounded := 0.0, 0.0, true
	for _, span := range t.spans() {
		r := t.reading(span, false)
		if r == nil {
			// The search was interrupted, and only the last point's level is known.
			total.Points = append(total.Points, history.NewPoint(t.whole().To, finite(direct), direct.Margin()))
			break
		}
		if c := r.change(series); c != nil {
			level, margin = level+finite(c), math.Hypot(margin, c.Margin())
			bounded = bounded && (c.Interval != nil || c.Status == report.StatusUntouched)
		}
		if !bounded {
			margin = 0
		}
		total.Points = append(total.Points, history.NewPoint(span.To, level, margin))
	}
	return total
}

// finite is the logarithm of a ratio, and 0 for a change from zero or to it.
func finite(c *history.Change) float64 {
	if math.Abs(c.Log()) >= history.ZeroLog {
		return 0
	}
	return c.Log()
}

// noteFailures names, at each commit that builds, the workloads that do not run there.
func (s *Search) noteFailures(h *history.History) {
	counts := map[int]int{}
	for _, id := range s.workloads() {
		for _, commit := range slices.Sorted(maps.Keys(s.Tracks[id].Failed)) {
			if _, broken := s.Broken[commit]; !broken {
				if counts[commit]++; counts[commit] == 1 {
					h.Commits[commit].Skipped = s.Tracks[id].Failed[commit]
				}
			}
		}
	}
	for commit, count := range counts {
		if count > 1 {
			h.Commits[commit].Skipped = fmt.Sprintf("%d workloads do not run; %s", count, h.Commits[commit].Skipped)
		}
	}
}
