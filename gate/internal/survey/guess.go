package survey

// A script that was found by a guess may be one that nobody has run for years.
// It must not cost the package its verdict.

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/measure"
)

// guessShare is the part of the remaining budget, one in so many, that a guess gets for each
// attempt to load, where there are other suites.
const guessShare = 8

// guessesLast orders the suites so that a guess which is slow to fail takes no time from the others' scouts.
func (p *Plan) guessesLast() []*prepare.Suite {
	var sure, guessed []*prepare.Suite
	for _, s := range p.prepared.Suites {
		if s.Guessed {
			guessed = append(guessed, s)
		} else {
			sure = append(sure, s)
		}
	}
	return append(sure, guessed...)
}

func (p *Plan) boundGuess(ctx context.Context, s *prepare.Suite) {
	if !s.Guessed || len(p.prepared.Suites) == 1 {
		return
	}
	for i := range s.Sites {
		s.Sites[i].LoadTimeout = min(s.Sites[i].TimeToLoad(), max(measure.Remaining(ctx)/guessShare, time.Second))
	}
}

// dropBadGuess takes out of the run a guess that loads on no target, and reports whether it did.
// One that loads on a baseline and not on the candidate was broken by the change, and stays.
func (p *Plan) dropBadGuess(all scouts) bool {
	s := all[0].suite
	if !s.Guessed || slices.ContainsFunc(all, func(sc *scout) bool { return sc.problem == nil }) {
		return false
	}
	cause, _, _ := strings.Cut(all[0].problem.Message, "\n")
	p.prepared.Note(fmt.Sprintf("perfgate did not measure %s, since it does not load: %.300s", s.Entry, cause))
	p.prepared.Suites = slices.DeleteFunc(p.prepared.Suites, func(other *prepare.Suite) bool { return other == s })
	return true
}
