package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func frozenReport(t *testing.T) *report.Report {
	t.Helper()
	r, err := report.Decode(savedBytes(t, frozenRun))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// savedIn writes a report into a new folder.
func savedIn(t *testing.T, r *report.Report) string {
	t.Helper()
	var text strings.Builder
	if err := r.Encode(&text); err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(t.TempDir(), "größe 1")
	testkit.WriteFiles(t, dir, map[string]string{"report.json": text.String()})
	return dir
}

func TestMergeNeedsEveryShardWhole(t *testing.T) {
	shard := func(index int, verdict report.Verdict) string {
		r := frozenReport(t)
		r.Verdict, r.Run.Shard = verdict, &report.Shard{Index: index, Count: 2}
		r.Workloads = [][]report.Workload{r.Workloads[:1], r.Workloads[1:]}[index-1]
		return savedIn(t, r)
	}
	first, out := shard(1, report.VerdictPass), t.TempDir()
	if got := ask(t.Context(), "merge", shard(2, report.VerdictPass), first, "--out", out); got.code != 1 || len(savedRun(t, out).Workloads) != len(frozenReport(t).Workloads) {
		t.Errorf("got %+v", got)
	}
	for want, others := range map[string][]string{"2/2 is missing": nil, "not a whole report": {shard(2, "")}, "ended as cancelled": {shard(2, report.VerdictCancelled)}} {
		if got := ask(t.Context(), append([]string{"merge", "--out", out, first}, others...)...); got.code != 2 || !strings.Contains(got.stderr, want) {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}
