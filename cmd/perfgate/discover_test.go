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

func TestDiscoverCanRunNothing(t *testing.T) {
	t.Setenv("PERFGATE_CACHE_DIR", testkit.CacheDir(t))
	ran := filepath.Join(t.TempDir(), "ran")
	trap := fmt.Sprintf("touch(%q)\n", ran)
	repo := looseRepo(t, map[string]string{
		"src/Loose.jl":            "module Loose\n" + trap + looseSource + "\nend",
		"test/runtests.jl":        trap,
		"test/unparsable.jl":      "@benchmarkable latin(\"\xe9\")",
		"benchmark/benchmarks.jl": trap + `SUITE["sums"]["small"] = @benchmarkable 1`,
	})
	var d saved.Discovery
	lookInto(t, repo, 0, &d, "discover", "--derive", "off")
	got := fmt.Sprint(d.Declared[0].ID, " at ", d.Declared[0].Origin)
	if got != "sums/small at benchmark/benchmarks.jl:2" {
		t.Error(got)
	}
	if !strings.Contains(fmt.Sprint(d.Warnings), "test/unparsable.jl") {
		t.Errorf("the warnings are %q", d.Warnings)
	}

	repo.Git("rm", "-q", "test/unparsable.jl")
	repo.Write(map[string]string{"test/runtests.jl": "\n" + trap})
	lookInto(t, repo, 0, &d, "discover", "--derive", "off", "--previous", filepath.Join(repo.Dir, "out"))
	if diff := cmp.Diff([]saved.Change{
		{Kind: "file", Name: "test/runtests.jl", Status: "changed"}, {Kind: "file", Name: "test/unparsable.jl", Status: "removed"},
	}, d.Changes); diff != "" {
		t.Error(diff)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("discovery ran the package's code")
	}
}

func TestInitWritesASuiteThatRunsAsItIs(t *testing.T) {
	t.Setenv("PERFGATE_CACHE_DIR", testkit.CacheDir(t))
	repo := looseRepo(t, map[string]string{"test/runtests.jl": `using Loose, Test
twice(x) = 2x
@testset "sums" begin
    T, numbers = Float64, [1.0, 2.0]
    Loose.total(ones(500))
    @test @inferred(T(Loose.total(repeat(numbers, 50)))) ≈ twice(150.1) atol = 1
end`})
	if got := ask(t.Context(), "init", "--repo", repo.Dir, "--julia", testkit.Julia(t)); got.code != 0 {
		t.Fatal(got)
	}
	var diagnosis saved.Diagnosis
	lookInto(t, repo, 0, &diagnosis, "diagnose", "--tools", "latency")
	if r := diagnosis.Records[0]; len(diagnosis.Records) != 1 || r.Scenario != "total" || r.Correctness != "passed" {
		t.Errorf("got %+v from\n%s", diagnosis.Records, textAt(t, repo.Dir, "perf", "from_tests.jl"))
	}
}
