package gate_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// releasesExample is the first block in that language in docs/releases.md.
func releasesExample(t *testing.T, language string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testkit.Root(t), "docs", "releases.md"))
	found := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(page)
	if found == nil {
		t.Fatalf("docs/releases.md has no %s: %v", language, err)
	}
	return string(found[1])
}

func TestTheManualsSuiteIsPlanned(t *testing.T) {
	t.Parallel()
	repo := testkit.NewRepo(t)
	release(repo, "1.1.0", "")
	release(repo, "1.2.0", "")
	repo.Write(map[string]string{
		"Project.toml": atVersion("1.3.0"), "perf/suite.jl": releasesExample(t, "julia"), "perf/runner/Project.toml": "",
		"perf/parse.jl": "perf_workload(_) = 1\nperf_oracle(_, result) = result == 1",
	})
	s := settingsFor(t, repo)
	s.Profile = perfchecker.ProfileRelease
	plan, err := gate.Plan(t.Context(), s, nil)
	if err != nil {
		t.Fatal(err)
	}
	drift := func(p report.Pairing) bool { return slices.Equal(p.Baselines, []string{"v1.1.0", "v1.2.0"}) }
	runs := func(w report.Workload) bool { return w.Name == "parse" && len(w.Problems) == 0 }
	if !slices.ContainsFunc(plan.Workloads, runs) || !slices.ContainsFunc(plan.Pairings, drift) {
		t.Errorf("the workloads are %+v, and the comparisons %+v", plan.Workloads, plan.Pairings)
	}
}

func TestTheManualsProviderRuns(t *testing.T) {
	t.Parallel()
	testkit.Tool(t, "python3")
	s := settingsFor(t, history(t, map[string]string{
		"body": "const VERSION = 1", "perfgate.toml": releasesExample(t, "toml"), "perf/result.json": releasesExample(t, "json"),
		"perf/measure.py": "import os, shutil\nshutil.copy('perf/result.json', os.environ['PERFCHECKER_OUTPUT'])",
	}, map[string]string{"body": "const VERSION = 2"}))
	if err := s.LoadFile(); err != nil {
		t.Fatal(err)
	}
	if c := rowOf(t, judged(t, s, report.VerdictPass), "database", "db.throughput"); !c.Gated {
		t.Errorf("the provider's metric is not gated: %+v", c)
	}
}
