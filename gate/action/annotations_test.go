package action

import (
	"testing"

	"github.com/go-git/go-git/v5/utils/diff"

	"github.com/perfgate-jl/perfgate/gate/report"
)

func TestAnnotationsHaveTheHeadsLineNumbers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit("main", texts{"perf/cases.jl": "workload\n"})
	w.edit("topic")
	// The workload is on line 3 of the test merge, as the report says.
	w.commit("main", texts{"perf/cases.jl": "added\non main\nworkload\n"})
	r := w.pullEvent("synchronize")
	found := evidence(r.sha, ratios{"parse": 2})
	at := *found.Workloads[0].Location
	found.Explanations = []report.Explanation{
		{WorkloadID: "parse", Baseline: "main", Candidate: "pull/7", Metric: report.MetricTime},
	}
	found.Explanations[0].Culprits = []report.Culprit{{
		Function: "parse", Location: at, Before: 1e4, After: 2e4, Share: 1, Touched: true,
		Edits: []report.Edit{{Location: at, Added: []string{"workload"}}},
	}}
	r.startWithEvidence(found)
	want(t, "exit", r.finish(), report.ExitRejected)
	wantIn(t, r.log.String(), "::error file=perf/cases.jl,line=1,", "::warning file=perf/cases.jl,line=1,")
}

func TestLinesAreFollowedThroughEdits(t *testing.T) {
	edits := diff.Do("a\nb\nc\nd\ne\nf", "new\na\nd\nnew\nnew\ne\nf")
	for line, wanted := range map[int]int{1: 2, 2: 3, 3: 3, 4: 3, 5: 6, 6: 7} {
		want(t, "line", lineAfter(edits, line), wanted)
	}
}
