package suite

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// wantEndings samples each item. An empty cause stands for none.
func (l loaded) wantEndings(want map[string]report.Cause) {
	l.t.Helper()
	for name, cause := range want {
		_, err := l.sample(name)
		problem, _ := errors.AsType[*report.Problem](err)
		if cause == "" && err != nil || cause != "" && (problem == nil || problem.Cause != cause) {
			l.t.Errorf("%s ended with %v, want %q", name, err, cause)
		}
	}
}

func TestReTestItemsHabits(t *testing.T) {
	t.Parallel()
	const unread = `@testitem "unread" begin end`
	l := load(t, siteAt(t, demoAt(t, "1.8.0", tree{
		"test/runtests.jl": "using ReTestItems, Demo\nruntests(Demo) do item\n item.name != \"filtered\"\nend",
		"test/a_tests.jl": `@testitem "run" skip = :(1 > 2) begin @test true end
@testitem "skipped" skip = :(1 < 2) begin end
@testitem "filtered" begin @test_broken false end
@testitem "soft" begin
    using Random
    n = 0
    for i in 1:2; n += i; end
    @testset "inner" begin @test n == 3 end
end`,
		"test/other.jl": unread, ".hidden/a_tests.jl": unread,
		"test/gpu/Project.toml": "", "test/gpu/a_tests.jl": unread,
	})), Options{})
	if l.names() != "run, skipped, filtered, soft" {
		t.Errorf("the items are %s", l.names())
	}
	l.wantEndings(map[string]report.Cause{
		"run": "", "soft": "", "skipped": report.CauseSkipped, "filtered": report.CauseSkipped,
	})
	for name, want := range map[string]bool{"run": true, "soft": true, "skipped": false, "filtered": false} {
		if l.task(name).Verified != want {
			t.Errorf("%s: Verified is not %v", name, want)
		}
	}
}

func TestTheFilterOfRunPackageTests(t *testing.T) {
	t.Parallel()
	l := load(t, siteAt(t, demoAt(t, "1.8.0", tree{
		"test/runtests.jl": `using TestItemRunner
const UNUSED = error("evaluated")
const KEPT = [:fast]
keep(item) = item.tags == KEPT && endswith(item.filename, "items.jl")
@run_package_tests verbose = true filter = item -> keep(item)`,
		"test/items.jl": `@testitem "kept" tags = [:fast] begin end
@testitem "gpu" tags = [:gpu] begin error() end
@testitem "asked for" tags = [:slow] begin end
@testitem "only measured" tags = [:perf_only] begin end`,
		"benchmark/cases.jl": `@testitem "fills" begin Main.SUITE["a"] = 1 end`,
	})), Options{Tags: []string{"slow"}})
	if len(l.Tasks) != 4 {
		t.Errorf("the items are %s", l.names())
	}
	l.wantEndings(map[string]report.Cause{"kept": "", "asked for": "", "only measured": "", "gpu": report.CauseSkipped})

	runner := filepath.Join(t.TempDir(), "runtests.jl")
	check(t, files.Write(runner, []byte(`TAGS = Symbol[]
true && push!(TAGS, :gpu)
@run_package_tests filter = item -> any(in(TAGS), item.tags)`)))
	check(t, l.Extend(t.Context(), "again.jl", "RUNNER.filters = nothing"))
	check(t, l.Call(t.Context(), l.Site.Timeout, worker.Request{"item-runner", runner, "false"}, &struct{}{}))
	if _, err := l.sample("kept"); err != nil {
		t.Errorf("a filter that was half evaluated gave %v", err)
	}
}

// likeJulia113 takes Test's two functions away, where it still has them, and gives it the macro that replaces them.
const likeJulia113 = `const TEST = stdlib("Test", "8dfed614-e22c-5e08-85e1-65c5234f0b40")
isdefined(TEST, :push_testset) && Core.eval(TEST, Meta.parse(raw"""begin
    foreach(Base.delete_method, [methods(push_testset)..., methods(pop_testset)...])
    macro with_testset(testset, body)
        :(task_local_storage(() -> $(esc(body)), :__BASETESTNEXT__, AbstractTestSet[$(esc(testset))]))
    end
end"""))`

func TestItemsRunWithoutPushTestset(t *testing.T) {
	t.Parallel()
	l := load(t, siteAt(t, demoAt(t, "1.8.0", tree{
		"test/items.jl": "@testitem \"green\" begin @test true end\n@testitem \"red\" begin @test false end",
	})), Options{})
	check(t, l.Extend(t.Context(), "later.jl", likeJulia113))
	l.wantEndings(map[string]report.Cause{"green": "", "red": report.CauseWrong})
}
