package gate_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// release commits and tags a version of Demo with that code.
func release(repo *testkit.Repo, version, body string) {
	repo.Write(testkit.Package("Demo", spin+body))
	repo.Write(map[string]string{"Project.toml": atVersion(version)})
	repo.Commit(version)
	repo.Tag("v" + version)
}

// Bytes stand in for time here, since no load on the machine changes them.
func TestGroupCatchesWhatEachNeighbourLetsThrough(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	body := func(vectors int) string { return fmt.Sprintf("work() = [zeros(30) for _ in 1:%d]", vectors) }
	repo := testkit.NewRepo(t)
	release(repo, "1.0.0", "error(\"no longer loads\")")
	release(repo, "1.1.0", body(100))
	release(repo, "1.2.0", body(104))
	repo.Write(testkit.Package("Demo", spin+body(108)))
	repo.Write(map[string]string{
		"Project.toml": atVersion("1.3.0"), "perf/work.jl": "using Demo\nperf_workload(_) = Demo.work()",
		"perf/suite.jl": featureSuite("feature(:drifting; from=:work), feature(:other; from=:work)", "", `comparisons=[ComparisonPolicy("best";
			feature="drifting", baselines=["0.9.0", "1.0.0", "1.1.0", "1.2.0"], candidates=["dev@1.2.0"], aggregation=:minimum)]`),
	})
	s := settingsFor(t, repo)
	s.Profile = perfchecker.ProfileRelease
	s.Rules[0].Limits[report.MetricTime] = 20
	r := judged(t, s, report.VerdictRegressed)
	var gated []string
	for _, c := range r.Comparisons {
		if c.Gated && c.Metric == report.MetricBytes {
			gated = append(gated, fmt.Sprint(c.Workload, " ", c.Baseline, " ", c.Status))
		}
	}
	if want := []string{"drifting best regressed", "other v1.2.0 unchanged"}; !slices.Equal(gated, want) {
		t.Errorf("the gated rows are %q, want %q", gated, want)
	}
	group := rowOf(t, r, "drifting", report.MetricBytes)
	if math.Abs(*group.Ratio-1.08) > 0.005 || !slices.Equal(group.Members, []string{"v1.1.0", "v1.2.0"}) {
		t.Errorf("the group has %v, and the ratio %v", group.Members, *group.Ratio)
	}
	wantText(t, group.Reason, "v0.9.0 cannot run it")
	wantText(t, group.Reason, "v1.0.0 cannot run it: no longer loads")
	if !r.Policy.Strict {
		t.Error("the release profile is not strict")
	}

	r.Pairings = []report.Pairing{
		{Baselines: []string{"v1.1.0"}, Candidate: "v1.2.0", Gated: true},
		{Baselines: []string{"v1.2.0"}, Candidate: report.WorkingTree, Gated: true},
	}
	if policy.Judge(r); r.Verdict != report.VerdictPass {
		t.Errorf("the neighbouring pairs give %s:\n%s", r.Verdict, listRows(r))
	}
}

// lineup writes the targets, then each pairing: "<" gates, "~" is only shown and "!" marks what is unavailable.
func lineup(t *testing.T, s *config.Settings) string {
	t.Helper()
	l, err := gate.Resolve(t.Context(), s)
	if err != nil {
		return err.Error()
	}
	var targets, pairings []string
	for _, target := range l.InOrder() {
		targets = append(targets, target.Label+map[bool]string{true: "!"}[target.Problem != nil])
	}
	for _, p := range l.Pairings {
		sign := map[bool]string{true: "<", false: "~"}[p.Gated]
		pairings = append(pairings, strings.TrimSuffix(strings.Join(p.Baselines, "+")+sign+p.Candidate+":"+p.Workload, ":"))
	}
	return strings.ReplaceAll(strings.Join(targets, " ")+" | "+strings.Join(pairings, " "), report.WorkingTree, "tree")
}

func TestProfilesChooseTheTargets(t *testing.T) {
	t.Parallel()
	repo := history(t, map[string]string{"body": "", "perf/scenarios.toml": catalog("f"), "perf/cases.jl": calls("f")})
	for _, version := range []string{"0.9.0", "1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.4.0", "2.0.0"} {
		release(repo, version, "")
	}
	repo.Write(map[string]string{"src/new.jl": ""})
	for name, c := range map[string]struct {
		set  func(*config.Settings)
		want string
	}{
		"commit order": {
			func(s *config.Settings) {
				s.Baseline, s.Reference = []string{"HEAD~1"}, []string{"v1.2.0", "HEAD~2", "HEAD~5"}
			},
			"HEAD~5 v1.2.0 HEAD~2 HEAD~1 tree | HEAD~1<tree v1.2.0~tree HEAD~2~tree HEAD~5~tree",
		},
		"none":  {func(*config.Settings) {}, "HEAD tree | HEAD<tree"},
		"quick": {func(s *config.Settings) { s.Profile = "quick" }, "HEAD tree | HEAD<tree"},
		"ci": {func(s *config.Settings) { s.Profile = "ci" },
			"v0.9.0 v1.0.0 v1.4.0 v2.0.0 tree | v2.0.0<tree v0.9.0~tree v1.0.0~tree v1.4.0~tree"},
		"ci on a pull request": {func(s *config.Settings) { s.Profile, s.Baseline = "ci", []string{"main"} },
			"v0.9.0 v1.0.0 v1.4.0 v2.0.0 main tree | main<tree v0.9.0~tree v1.0.0~tree v1.4.0~tree v2.0.0~tree"},
		"release as one group": {func(s *config.Settings) { s.Profile, s.Aggregate = "release", report.AggregateMean },
			"v1.1.0 v1.2.0 v1.3.0 v1.4.0 v2.0.0 tree | v1.1.0+v1.2.0+v1.3.0+v1.4.0+v2.0.0<tree"},
		"release of a tag": {func(s *config.Settings) { s.Profile, s.Candidate = "release", []string{"v1.1.0"} },
			"v0.9.0 v1.0.0 v1.1.0 | v1.0.0<v1.1.0 v0.9.0~v1.1.0"},
		"first release": {func(s *config.Settings) { s.Profile, s.Candidate = "release", []string{"v0.9.0"} },
			"the package has no release before v0.9.0"},
		"comparisons": {func(s *config.Settings) {
			s.Targets = []config.Target{{Label: "first", Revision: "HEAD~6"}}
			s.Comparisons = []report.Pairing{{Baselines: []string{"first", "1.1.0", "gone"}, Gated: true}, {Baselines: []string{"v1.1.0"}, Candidate: "v1.2.0"}}
		}, "first v1.1.0 v1.2.0 gone! HEAD tree | first+v1.1.0+gone<tree v1.1.0~v1.2.0 HEAD<tree"},
	} {
		s := settingsFor(t, repo)
		if c.set(s); lineup(t, s) != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, lineup(t, s), c.want)
		}
	}
	s := settingsFor(t, repo)
	s.BaselineJulia = s.Julia
	wantText(t, lineup(t, s), "| tree on Julia 1.")
}

func TestSuiteAndSavedConfigurationChooseTheTargets(t *testing.T) {
	t.Parallel()
	repo := testkit.NewRepo(t)
	repo.Write(map[string]string{
		"perf/work.jl": "perf_workload(_) = 1",
		"perf/suite.jl": featureSuite(`feature(:a; from=:work, comparison_key="a/v1"), feature(:b; from=:work), feature(:c; from=:work)`,
			`versions=[v"1.0.0", v"0.5.0"], candidates=[SuiteCandidate("old", "HEAD~2"), SuiteCandidate("idea", "idea")]`,
			`comparisons=[ComparisonPolicy("p"; comparison_key="a/v1", baselines=["old"], candidates=["idea"])]`),
	})
	for _, version := range []string{"1.0.0", "1.1.0", "1.2.0"} {
		release(repo, version, "")
	}
	repo.Git("branch", "idea")
	// The selection was saved at a version that was never released.
	repo.Write(map[string]string{"Project.toml": atVersion("2.1.0"), config.SavedFile: fmt.Sprintf(`{
		"schema_version": "perfchecker-ui-config/1", "selection": {"run_ids": [%q, %q, "stale"]},
		"comparisons": [{"id": "q", "package": "Demo", "feature": "b", "baselines": ["1.1.0"], "candidates": ["dev@1.7.3"]}]}`,
		perfchecker.RunID("demo", "Demo", "a", "dev@1.7.3", "a/v1"), perfchecker.RunID("demo", "Demo", "b", "dev@1.7.3", "b"))})
	saved := func(profile string, baseline ...string) *config.Settings {
		s := settingsFor(t, repo)
		s.Profile, s.Baseline = profile, baseline
		if err := s.LoadFile(); err != nil {
			t.Fatal(err)
		}
		return s
	}
	want := "v0.5.0! v1.0.0 old v1.1.0 idea tree | old<idea:a v1.1.0<tree:b " +
		"v1.0.0~tree:b v1.0.0<tree v0.5.0~tree v1.0.0~idea:a v1.0.0<idea v0.5.0~idea"
	if got := lineup(t, saved("historical")); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	plan, err := gate.Plan(t.Context(), saved("", "HEAD"), nil)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, w := range plan.Workloads {
		names = append(names, w.Name)
	}
	if len(plan.Targets) != 2 || !slices.Equal(names, []string{"a", "b", "using Demo"}) {
		t.Errorf("a change alone has %d targets and the workloads %q", len(plan.Targets), names)
	}
	wantText(t, strings.Join(plan.Notes, "\n"), "no longer has 1 of the runs")
	wantText(t, strings.Join(plan.Notes, "\n"), "apply only with a profile")
}
