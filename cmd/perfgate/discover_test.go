package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestDiscoverProposesAndRunsNothing(t *testing.T) {
	t.Setenv("PERFGATE_CACHE_DIR", testkit.CacheDir(t))
	ran := filepath.Join(t.TempDir(), "ran")
	trap := fmt.Sprintf("touch(%q)\n", ran)
	const tests = `@testset "sums" begin
    @test Loose.total([1.0]) == 2
    @test x == 1
    @test isfinite(Loose.total([2.0]))
end
# @test commented(1)
`
	repo := looseRepo(t, map[string]string{
		"src/Loose.jl":            "module Loose\n" + trap + looseSource + "\nend",
		"test/runtests.jl":        trap + tests,
		"test/build/more.jl":      "@test built(1)",
		"test/unparsable.jl":      "@test latin(\"\xe9\")",
		"benchmark/benchmarks.jl": trap + `SUITE["sums"]["small"] = @benchmarkable 1`,
	})
	var d saved.Discovery
	lookInto(t, repo, 0, &d, "discover")
	var got []string
	for _, w := range d.Declared {
		got = append(got, fmt.Sprint(w.ID, " at ", w.Origin))
	}
	for _, c := range d.Candidates {
		got = append(got, fmt.Sprint(c.ID, " at ", c.Origin.Line, " ", c.Origin.Context, ": ", c.Operation, "; ", c.Check))
	}
	if diff := cmp.Diff([]string{
		"sums/small at benchmark/benchmarks.jl:2",
		"test/build/more.jl/test-1 at 1 []: built(1); result === true",
		"test/runtests.jl/test-1 at 3 [sums]: Loose.total([1.0]); result == 2",
		"test/runtests.jl/test-3 at 5 [sums]: Loose.total([2.0]); isfinite(result)",
	}, got); diff != "" {
		t.Error(diff)
	}

	if !strings.Contains(fmt.Sprint(d.Warnings), "test/unparsable.jl") {
		t.Errorf("the warnings are %q", d.Warnings)
	}

	repo.Git("rm", "-q", "test/unparsable.jl")
	repo.Write(map[string]string{"test/runtests.jl": "\n\n" + tests + "@test Loose.total([]) == 0\n"})
	lookInto(t, repo, 0, &d, "discover", "--previous", filepath.Join(repo.Dir, "out"), "--skeleton", "test/runtests.jl/test-1")
	if diff := cmp.Diff([]saved.Change{
		{Kind: "file", Name: "test/runtests.jl", Status: "changed"}, {Kind: "file", Name: "test/unparsable.jl", Status: "removed"},
		{Kind: "proposal", Name: "@test Loose.total([]) == 0", Status: "added"},
	}, d.Changes); diff != "" {
		t.Error(diff)
	}
	for _, absent := range []string{ran, filepath.Join(repo.Dir, "perf", "scenarios.toml")} {
		if _, err := os.Stat(absent); err == nil {
			t.Fatalf("discovery made %s", absent)
		}
	}

	// Once adopted, the skeleton is a workload whose oracle passes, and is not written over.
	repo.Git("rm", "-qr", "benchmark")
	repo.Write(map[string]string{"perf/scenarios.toml": `schema_version = "perfchecker-scenario-catalog/1"
scenarios = [{id = "adopted", source = "case_runtests_1.jl", factory = "case_runtests_1"}]`})
	var diagnosis saved.Diagnosis
	lookInto(t, repo, 0, &diagnosis, "diagnose", "--tools", "latency")
	if r := diagnosis.Records[0]; r.Scenario != "adopted" || r.Correctness != "passed" {
		t.Errorf("got %+v", r)
	}
	repo.Write(map[string]string{"perf/case_runtests_1.jl": "# mine"})
	lookInto(t, repo, 2, &d, "discover", "--skeleton", "test/runtests.jl/test-1")
	if textAt(t, repo.Dir, "perf", "case_runtests_1.jl") != "# mine" {
		t.Error("the factory was written over")
	}
}
