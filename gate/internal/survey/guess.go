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
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// A guess gets a part of the remaining budget, one in so many, for each attempt to load:
// guessShare where there are other suites, and loneGuessShare where there are none.
const (
	guessShare     = 8
	loneGuessShare = 4
)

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
	if !s.Guessed {
		return
	}
	share := measure.Remaining(ctx) / guessShare
	if len(p.prepared.Suites) == 1 {
		share = measure.Remaining(ctx) / loneGuessShare
	}
	for i := range s.Sites {
		s.Sites[i].LoadTimeout = min(s.Sites[i].TimeToLoad(), max(share, time.Second))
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

// dropRottenWorkloads takes out of the run a guess's workloads that fail on every target, unless they were
// asked for. An old script usually loads, since its benchmarks are not evaluated until they run.
func (p *Plan) dropRottenWorkloads() {
	if p.prepared.Lineup.Narrowed() {
		return
	}
	var rotten []report.Workload
	p.Workloads = slices.DeleteFunc(p.Workloads, func(w report.Workload) bool {
		s := p.suites[w.ID]
		mayRun := func(site worker.Site) bool {
			problem, found := w.Problems[site.Target.Label]
			return !found || !problem.Cause.Broken()
		}
		if s == nil || !s.Guessed || w.Kind != s.Kind || slices.ContainsFunc(s.Sites, mayRun) {
			return false
		}
		rotten = append(rotten, w)
		return true
	})
	if len(rotten) > 0 {
		first, s := rotten[0], p.suites[rotten[0].ID]
		cause, _, _ := strings.Cut(first.Problems[s.Sites[0].Target.Label].Message, "\n")
		p.prepared.Note(fmt.Sprintf(
			"perfgate left out %d of the benchmarks in %s for failing on every side, such as %s: %.300s",
			len(rotten), s.Entry, first.Name, cause))
	}
}
