package gate

// search narrows a line of commits, numbered from a fast one at 0, down to the first that is slow.
type search struct {
	// fast is the last that is known to be fast, and slow the first that is known to be slow.
	fast, slow int
	skipped    map[int]bool
}

// next is the commit to try, if any is left. It halves the longest stretch that
// is untried, since the neighbours of a commit that does not build seldom do.
func (s *search) next() (commit int, ok bool) {
	longest, from := 1, s.fast
	for i := s.fast + 1; i <= s.slow; i++ {
		if i == s.slow || s.skipped[i] {
			if i-from > longest {
				longest, commit = i-from, (from+i)/2
			}
			from = i
		}
	}
	return commit, longest > 1
}
