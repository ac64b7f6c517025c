package search

// Where one workload is measured next.

import (
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/history"
)

const (
	// parts is the number into which a span is cut. Both its ends are measured again, so two would be wasteful.
	parts = 3
	// patience is the number of commits that may fail in a span before the rest between them are given up.
	patience = 6
	// backTries bounds the commits that are tried to find the oldest at which a workload runs.
	backTries = 4
)

// round is one choice of questions. chosen marks the commits that some workload wants in it.
type round struct {
	*Search
	chosen map[int]bool
}

// line is one workload's view of the commits.
type line struct {
	*round
	*Track
}

func (l line) fails(commit int) bool {
	_, broken := l.Broken[commit]
	_, failed := l.Failed[commit]
	return broken || failed
}

// failures lists those strictly inside a span.
func (l line) failures(span Span) (commits []int) {
	for commit := span.From + 1; commit < span.To; commit++ {
		if l.fails(commit) {
			commits = append(commits, commit)
		}
	}
	return commits
}

func (t *Track) spans() []Span { return spansOf(t.Points) }

func spansOf(points []int) (spans []Span) {
	for i := 1; i < len(points); i++ {
		spans = append(spans, Span{points[i-1], points[i]})
	}
	return spans
}

// relevant counts the commits up to this one that may change the workload.
func (t *Track) relevant(commit int) int {
	if t.Relevant == nil {
		return commit
	}
	count, _ := slices.BinarySearch(t.Relevant, commit+1)
	return count
}

// advance cuts up the spans that moved, and returns those that want a rough comparison and a firm one.
func (l line) advance() (rough, firm []Span) {
	l.Points = slices.DeleteFunc(l.Points, l.fails)
	l.reachBack()
	for open := l.spans(); len(open) > 0; open = open[1:] {
		span := open[0]
		r := l.reading(span, false)
		if r == nil {
			rough = append(rough, span)
			continue
		}
		cuts, check := l.narrow(r)
		if check != nil {
			firm = append(firm, *check)
		}
		if cuts != nil {
			l.addPoints(cuts...)
			open = append(open, spansOf(slices.Concat([]int{span.From}, cuts, []int{span.To}))...)
		}
	}
	if rough != nil || firm != nil || len(l.Points) < 2 {
		return rough, firm
	}
	if whole := l.whole(); l.reading(whole, false) == nil {
		return []Span{whole}, nil
	}
	return nil, slices.DeleteFunc(l.creeping(), func(span Span) bool { return l.reading(span, true) != nil })
}

func (t *Track) whole() Span { return Span{t.Points[0], t.Points[len(t.Points)-1]} }

// reachBack looks for an older first point when the workload does not run at the oldest commit.
func (l line) reachBack() {
	if len(l.Points) < 2 || l.Points[0] == 0 || l.reading(l.spans()[0], false) == nil {
		return
	}
	failed := l.failures(Span{-1, l.Points[0]})
	if gap := (Span{failed[len(failed)-1], l.Points[0]}); gap.To-gap.From > 1 && l.Tries < backTries {
		l.Tries++
		l.addPoints((gap.From + gap.To) / 2)
	}
}

// narrow says where to cut a span that has been measured, or else what to confirm.
func (l line) narrow(r *Reading) (cuts []int, check *Span) {
	span, failed := r.Span, l.failures(r.Span)
	if !r.moved() {
		// A sample that did not run is replaced, once.
		if len(failed) == 1 && !r.Firm && l.relevant(span.To)-l.relevant(span.From) > l.Last/l.sampledParts() {
			return beside(span, failed), nil
		}
		return nil, nil
	}
	if len(failed) > 0 {
		cuts = around(span, failed, patience)
	} else if guess, ok := l.onlySuspect(span); !ok {
		cuts = l.divide(span, parts)
	} else if found := l.reading(guess, true); found == nil {
		return nil, &guess
	} else {
		cuts = l.adopt(found, r)
	}
	if cuts == nil && !r.Firm {
		return nil, &span
	}
	return cuts, nil
}

func (s *Search) sampledParts() int { return s.Samples + 1 }

// onlySuspect is the one relevant commit of a longer span, with the commit before it.
func (l line) onlySuspect(span Span) (Span, bool) {
	first := l.relevant(span.From)
	if span.To-span.From == 1 || l.relevant(span.To)-first != 1 {
		return Span{}, false
	}
	return Span{l.Relevant[first] - 1, l.Relevant[first]}, true
}

// adopt cuts a span around its only suspect. If that explains the whole, the rest needs no measuring.
func (l line) adopt(suspect, whole *Reading) (cuts []int) {
	for _, rest := range []Span{{whole.From, suspect.From}, {suspect.To, whole.To}} {
		if rest.From < rest.To && suspect.explains(whole) {
			l.note(Reading{Span: rest, Workload: whole.Workload, Flat: true})
		}
	}
	isEnd := func(commit int) bool { return commit == whole.From || commit == whole.To }
	return slices.DeleteFunc([]int{suspect.From, suspect.To}, isEnd)
}

// divide cuts a span into parts with about as many relevant commits each.
func (l line) divide(span Span, parts int) (cuts []int) {
	suspects := []int(nil)
	if l.Relevant != nil {
		suspects = l.Relevant[l.relevant(span.From):l.relevant(span.To)]
	}
	// With fewer than two, the list was wrong.
	if len(suspects) < 2 {
		suspects = nil
		for commit := span.From + 1; commit <= span.To; commit++ {
			suspects = append(suspects, commit)
		}
	}
	parts = min(parts, len(suspects))
	for part := 1; part < parts; part++ {
		// Any commit from one suspect up to the next will do, and one that is wanted anyway costs nothing more.
		next := part * len(suspects) / parts
		cut := suspects[next-1]
		for commit := cut; commit < suspects[next]; commit++ {
			if l.chosen[commit] {
				cut = commit
			}
		}
		l.chosen[cut], cuts = true, append(cuts, cut)
	}
	return cuts
}

// beside is the middle of the stretch between each end of a span and the nearest failure.
func beside(span Span, failed []int) (cuts []int) {
	for _, gap := range []Span{{span.From, failed[0]}, {failed[len(failed)-1], span.To}} {
		if gap.To-gap.From > 1 {
			cuts = append(cuts, (gap.From+gap.To)/2)
		}
	}
	return cuts
}

// around cuts a span that has failures. It tries between two of them last, since such commits seldom run.
func around(span Span, failed []int, patience int) []int {
	if cuts := beside(span, failed); cuts != nil || len(failed) >= patience {
		return cuts
	}
	var widest Span
	for _, gap := range spansOf(failed) {
		if gap.To-gap.From > widest.To-widest.From {
			widest = gap
		}
	}
	if widest.To-widest.From > 1 {
		return []int{(widest.From + widest.To) / 2}
	}
	return nil
}

// series lists those of which the workload has a reading.
func (t *Track) series() (all []history.Series) {
	for _, r := range t.Readings {
		for _, c := range r.Changes {
			if !slices.ContainsFunc(all, func(known history.Series) bool { return known.Metric == c.Metric }) {
				all = append(all, c.Series)
			}
		}
	}
	return all
}

// step is the confirmed change of a series across a span between two points, or nil.
func (t *Track) step(span Span, series history.Series) *history.Change {
	if c := t.reading(span, true).change(series); c != nil && c.Confirmed() {
		return c
	}
	return nil
}

// creeping lists the stretches across which some series seems to creep.
func (t *Track) creeping() (stretches []Span) {
	for _, series := range t.series() {
		for _, stretch := range t.creep(series) {
			if !slices.Contains(stretches, stretch) {
				stretches = append(stretches, stretch)
			}
		}
	}
	return stretches
}

// creep lists the stretches between a series' steps whose spans add up to more than its limit.
func (t *Track) creep(series history.Series) (stretches []Span) {
	var stretch Span
	sum, limit, count := 0.0, 0.0, 0
	end := func() {
		if direct := t.rough(stretch).change(series); direct != nil {
			sum = direct.Log()
		}
		if count > 1 && math.Abs(sum) > math.Log1p(limit) {
			stretches = append(stretches, stretch)
		}
		sum, count = 0, 0
	}
	for _, span := range t.spans() {
		r := t.reading(span, false)
		c := r.change(series)
		unknown := r == nil || c == nil && !r.Flat
		if unknown || t.step(span, series) != nil || t.unconfirmed(span, series) != nil {
			end()
			continue
		}
		if count++; count == 1 {
			stretch.From = span.From
		}
		stretch.To = span.To
		if c != nil {
			sum, limit = sum+c.Log(), c.Limit
		}
	}
	end()
	return stretches
}

// rough is the first reading of a span, or nil.
func (t *Track) rough(span Span) *Reading {
	if at := slices.IndexFunc(t.Readings, func(r Reading) bool { return r.Span == span }); at >= 0 {
		return &t.Readings[at]
	}
	return nil
}

// unconfirmed is a change that is past its limit and that a firm comparison could not settle, or nil.
func (t *Track) unconfirmed(span Span, series history.Series) *history.Change {
	r := t.reading(span, true)
	if r != nil && len(r.Changes) == 0 {
		r = t.rough(span)
	}
	if c := r.change(series); c != nil && t.step(span, series) == nil && c.PastLimit() {
		return c
	}
	return nil
}
