package gate_test

import (
	"slices"
	"testing"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func itemsRepo(t *testing.T) *testkit.Repo {
	t.Helper()
	base := map[string]string{
		"body": "wait() = nothing\nanswer() = 42",
		"test/setups.jl": `@testmodule Shared begin
    const NAME = basename(pwd())
end
@testsnippet Numbers begin
    numbers = [1, 2]
end
@testsetup module Older
    export older
    older() = 1
end`,
		"test/deep/data.txt": "fixture",
		"test/deep/items.jl": `@testitem "context" setup=[Shared, Numbers, Older] tags=[:perf] begin
    @test read("data.txt", String) == "fixture" && Shared.NAME == "deep" && numbers == [1, 2] && older() == 1
    @test Base.JLOptions().check_bounds == 0 && Base.JLOptions().code_coverage == 0
    @test_broken false
    Libc.systemsleep(0.05)
end
@testitem "slowed" begin
    Demo.wait()
    @test true
end
@testitem "bare" default_imports=false tags=[:perf, :slow] begin
    (@isdefined Demo) && error("imported")
    Libc.systemsleep(0.05)
end
@testitem "broken by the change" begin
    @testset "inner" begin
        @test Demo.answer() == 42
    end
end
@testitem "red on both sides" begin
    @test false
end
@testitem "skipped" skip=(1 + 1 == 2) begin
    @test false
end
@testitem "functional" tags=[:test_only] begin
    @test false
end
if false
    @testitem "unseen" begin end
end`,
		"test/excluded.jl":       `@testitem "excluded" begin @test false end`,
		"JuliaTestItems.toml":    "\ufeffexclude = [\"test/excluded.jl\"]\r\n",
		"dev/Other/Project.toml": "name = \"Other\"\n",
		"dev/Other/src/Other.jl": `@testitem "another package's" begin @test false end`,
	}
	return history(t, base, map[string]string{"body": "wait() = Libc.systemsleep(0.6)\nanswer() = 41"})
}

func TestTestItems(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	r := judged(t, settingsFor(t, itemsRepo(t)), report.VerdictFailed)
	wantTimes(t, r, map[string]string{
		"context": "unchanged", "bare": "unchanged", "slowed": "regressed", "broken by the change": "failed: 41 == 42",
		"red on both sides": "unavailable: both sides", "skipped": "unavailable: skipped",
	})
	if c := rowOf(t, r, "context", report.MetricCompileTime); c.Gated || rowOf(t, r, "context", report.MetricBytes).Gated {
		t.Error("an item is gated on more than its time")
	}
}

func TestPlanSelectsByTag(t *testing.T) {
	t.Parallel()
	s := settingsFor(t, itemsRepo(t))
	s.Tags, s.ExcludeTags = []string{"perf", "test_only"}, []string{"slow"}
	plan, err := gate.Plan(t.Context(), s, nil)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, w := range plan.Workloads {
		names = append(names, w.Name)
	}
	if want := []string{"context", "functional", "using Demo"}; !slices.Equal(names, want) {
		t.Errorf("the plan has %q, want %q", names, want)
	}
}
