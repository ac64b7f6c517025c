package search

// A slowdown that was undone does not show between the two ends, so some commits are measured regardless.

import "slices"

// sample adds points where edits were taken back, and then where they cut up the most relevant commits.
func (s *Search) sample() {
	s.Sampled = true
	covered, taken := -1, 0
	for _, span := range slices.SortedFunc(slices.Values(s.Undone), func(a, b Span) int { return a.To - b.To }) {
		if span.From > covered && taken < s.Samples && s.take(span.To-1) {
			covered, taken = span.To-1, taken+1
		}
	}
	for range s.Samples {
		best, most := 0, 0
		for commit := 1; commit < s.Last; commit++ {
			if slices.Contains(s.Doubtful, commit) {
				continue
			}
			gain := 0
			for _, t := range s.Tracks {
				gain += t.gain(commit)
			}
			if gain > most {
				best, most = commit, gain
			}
		}
		if most == 0 {
			return
		}
		s.take(best)
	}
}

// take makes a commit a point of each workload that gains by it, and reports whether any does.
func (s *Search) take(commit int) (taken bool) {
	for _, t := range s.Tracks {
		if t.gain(commit) > 0 && !slices.Contains(s.Doubtful, commit) {
			t.addPoints(commit)
			taken = true
		}
	}
	return taken
}

// gain counts the pairs of relevant commits that a new point would part. One of a pair could undo the other unseen.
func (t *Track) gain(commit int) int {
	next, known := slices.BinarySearch(t.Points, commit)
	if known || next == 0 || next == len(t.Points) {
		return 0
	}
	here := t.relevant(commit)
	return (here - t.relevant(t.Points[next-1])) * (t.relevant(t.Points[next]) - here)
}

// Unseen is the most commits for which a slowdown may have lasted without being seen.
func (s *Search) Unseen() (longest int) {
	for _, t := range s.Tracks {
		for _, span := range t.spans() {
			first, last := span.From+1, span.To
			if count := t.relevant(span.To) - t.relevant(span.From); count < 2 {
				continue
			} else if t.Relevant != nil {
				first, last = t.Relevant[t.relevant(span.From)], t.Relevant[t.relevant(span.To)-1]
			}
			longest = max(longest, last-first)
		}
	}
	return longest
}
