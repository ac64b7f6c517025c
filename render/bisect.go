package render

import (
	"io"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// BisectStep writes what one commit showed, which is a row or else why it was
// skipped, and how many commits may still be the first slow one.
func BisectStep(w io.Writer, commit report.Target, row *report.Comparison, skipped string, left int) {
	finding := "skip  " + plain(excerpt(skipped)[0])
	if row != nil {
		finding = "good  " + claim(row, plainVoice)
		if row.Status.Slower() {
			finding = "slow  " + claim(row, plainVoice)
		}
	}
	s := &screen{}
	s.line(plain(commit.Label) + "  " + finding + " (" + counted(left, "commit") + " left)" +
		tagged("  ", clip(commit.Subject, 50)))
	s.show(w)
}

// BisectAnswer writes the end of a bisection. It followed the first of the
// regressions down to the suspects, across which that row changed as step says.
func BisectAnswer(w io.Writer, regressions []report.Comparison, suspects []report.Target, step *report.Comparison) {
	s := &screen{}
	defer s.show(w)
	s.line("")
	if len(suspects) == 0 {
		s.line("No commit can be named: no gated workload is confirmed to regress from one end to the other.")
		return
	}
	name := func(t report.Target) string {
		if t.Dirty {
			return "the edits in the working tree"
		}
		return commitName(history.NewCommit(t), len(t.Commit))
	}
	followed := &regressions[0]
	if len(suspects) == 1 {
		s.line("First slow commit: " + name(suspects[0]))
	} else {
		s.line("The first slow commit is one of these, since all but the last were skipped:")
		for _, suspect := range suspects {
			s.line("  " + name(suspect))
		}
	}
	s.line("From end to end, " + claim(followed, plainVoice) + ".")
	switch {
	case step == nil || change(step) == "":
	case !step.Status.Slower():
		s.line("The slowdown builds up over several commits and passes the limit here, where " + claim(step, plainVoice) + ".")
	default:
		s.line("Here alone, " + claim(step, plainVoice) + ".")
	}
	var others []string
	for _, c := range regressions {
		if other := plainVoice.name(c.Workload); c.WorkloadID != followed.WorkloadID && !slices.Contains(others, other) {
			others = append(others, other)
		}
	}
	if others != nil {
		s.line("Also slower, perhaps from another commit, which --only can look for: " + clip(strings.Join(others, ", "), maxProse) + ".")
	}
}
