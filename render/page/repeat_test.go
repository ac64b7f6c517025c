package page_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/kballard/go-shellquote"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/render/internal/sample"
)

// The package allocated less at its release, which is only a reference. The repeat must not fail for that.
func TestTickedRowsRunAgain(t *testing.T) {
	t.Parallel()
	repo, out := testkit.NewRepo(t), t.TempDir()
	repo.Write(map[string]string{
		"perf/scenarios.toml": `schema_version = "perfchecker-scenario-catalog/1"
scenarios = [{id = "it's ticked", source = "cases.jl"}, {id = "other", source = "cases.jl"}]`,
		"perf/cases.jl": "import Ticked\n" +
			"make_case(_) = (prepare = () -> 100, operation = Ticked.make, verify = (_, _) -> true)",
	})
	r := &report.Report{
		Run: report.Run{Flags: []string{"--limit", "time=10000%", "--no-explain"}},
		Pairings: []report.Pairing{
			{Baselines: []string{"main"}, Candidate: "pr", Gated: true}, {Baselines: []string{"release"}, Candidate: "pr"},
		},
	}
	for _, version := range [][2]string{{"release", "zeros(n)"}, {"main", "zeros(2n)"}, {"pr", "ones(2n)"}} {
		repo.Write(testkit.Package("Ticked", "make(n) = "+version[1]))
		r.Targets = append(r.Targets, report.Target{Label: version[0], Commit: repo.Commit(version[0])})
	}
	for _, name := range []string{"it's ticked", "other"} {
		w := sample.Add(r, name, 0, sample.Cost{Time: 1}, sample.Cost{Time: 2}, sample.Cost{Time: 2})
		w.ID = `scenario "` + name + `" "default"`
	}
	b := open(t, judged(r))
	b.choose("#filter-target", "release")
	b.press("#search", "ticked")
	b.click(".row:first-child input")
	command, err := shellquote.Split(b.text("#command"))
	b.must(nil, err)
	file := b.saveSelection()

	run := exec.Command(testkit.Binary(t), append(command[1:],
		"--julia", testkit.Julia(t), "--cache-dir", testkit.CacheDir(t), "--out", out)...)
	run.Dir = repo.Dir
	if log, err := run.CombinedOutput(); err != nil {
		t.Fatalf("%q: %v\n%s", command, err, log)
	}
	repeated, err := report.Load(out)
	b.must(nil, err)
	got := map[string]string{}
	for _, c := range repeated.Comparisons {
		if c.Metric == report.MetricBytes {
			got[c.Workload+" against "+c.Baseline] = fmt.Sprint(c.Status == report.StatusRegressed, " ", c.Gated)
		}
	}
	release, main := r.Targets[0].Commit, r.Targets[1].Commit
	want := map[string]string{"it's ticked against " + release: "true false", "it's ticked against " + main: "false true"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("regressed and gated: %s", diff)
	}

	plan := exec.Command(testkit.Binary(t), "plan", "--selection", file, "--json",
		"--julia", testkit.Julia(t), "--cache-dir", testkit.CacheDir(t))
	plan.Dir = repo.Dir
	text, err := plan.Output()
	b.must(nil, err)
	var planned report.Plan
	b.must(nil, json.Unmarshal(text, &planned))
	if diff := cmp.Diff(repeated.Pairings, planned.Pairings); diff != "" {
		t.Errorf("the file and the command differ: %s", diff)
	}
}
