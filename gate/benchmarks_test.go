package gate_test

import (
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

const suiteScript = `ENV["DEMO_MODE"] = "set first"
using Pkg
Pkg.activate(mktempdir())
Pkg.develop(PackageSpec(path = dirname(@__DIR__)))
Pkg.add(["BenchmarkTools", "Random"])
using BenchmarkTools, Demo, Random
include("helper.jl")
const SUITE = BenchmarkGroup()
SUITE["slower"] = @benchmarkable Demo.slower()
SUITE["tolerant"] = @benchmarkable Demo.slower() time_tolerance = 1000
SUITE["once"] = @benchmarkable (isempty(x) || error("reused"); push!(x, spin(2000))) setup = (x = UInt[]) teardown = (length(x) == 1 || error("not once")) evals = 1
SUITE["unsaid"] = @benchmarkable (isempty(x) || error("reused"); push!(x, spin(200))) setup = (x = UInt[])
SUITE["effects"] = @benchmarkable (Demo.MODE[] == "set first" && Demo.OPENED[] == getpid() || error("lost"); spin($(Ref(2000))[]))
Demo.OPENED[] = getpid()
for key in (1, "1", (2, "x"))
    SUITE[key] = @benchmarkable Demo.spin($(Ref(2000))[])
end
SUITE["a/b"] = @benchmarkable own(2000)
SUITE["a"] = BenchmarkGroup(["tagged"])
SUITE["a"]["b"] = @benchmarkable Demo.spin(n) setup = (n = rand(1000:9000))
SUITE["empty"] = BenchmarkGroup()
`

func TestBenchmarkToolsSuites(t *testing.T) {
	t.Parallel()
	testkit.NeedPackage(t, "BenchmarkTools")
	const state = "const MODE = Ref(\"\")\nconst OPENED = Ref(0)\n__init__() = (MODE[] = get(ENV, \"DEMO_MODE\", \"\"))\n"
	for name, project := range map[string]map[string]string{
		"supplied": {},
		"1.3":      {"benchmark/Project.toml": "[deps]\nBenchmarkTools = \"6e4b80f9-dd63-53aa-95a3-0cdb28fa8baf\"\n[compat]\nBenchmarkTools = \"~1.3\"\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if name != "supplied" {
				testkit.NeedRealPackage(t, "BenchmarkTools")
			}
			project["body"] = state + "slower() = spin(100)"
			project["benchmark/helper.jl"] = "using Demo: spin\nown(n) = spin(n)"
			project["benchmark/benchmarks.jl"] = suiteScript + `SUITE["old"] = @benchmarkable 1`
			repo := history(t, project, map[string]string{"body": state + "slower() = spin(5000)\nnew() = 1",
				"benchmark/benchmarks.jl": suiteScript + `SUITE["new"] = @benchmarkable Demo.new()`})
			r := judged(t, settingsFor(t, repo), report.VerdictRegressed)
			wantTimes(t, r, map[string]string{
				"slower": "regressed", "tolerant": "unchanged", "once": "unchanged", "unsaid": "unchanged", "effects": "unchanged",
				"1": "unchanged", `(2, "x")`: "unchanged", "a/b": "unchanged", "new": "added: new", "old": "removed",
			})
			workloads := r.WorkloadsByID()
			for _, id := range []string{`SUITE[1]`, `SUITE["1"]`, `SUITE["a/b"]`, `SUITE["a"]["b"]`} {
				if workloads[id] == nil || len(workloads[id].Rounds) == 0 {
					t.Fatalf("%s was not measured", id)
				}
			}
			if w := workloads[`SUITE["a"]["b"]`]; len(w.Tags) != 1 || w.Location.Line != 20 {
				t.Errorf("its tags are %q and its place %+v", w.Tags, w.Location)
			}
			wantText(t, strings.Join(r.Notes, "\n"), "The group empty in benchmark/benchmarks.jl is empty")
		})
	}
}

func TestOtherHarnesses(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ needs, project, script string }{
		"Chairmarks": {
			"ChairmarksForAirspeedVelocity",
			"[deps]\nChairmarksForAirspeedVelocity = '03f6ca6c-aa78-4850-b881-17e0d6a7eae9'",
			`using ChairmarksForAirspeedVelocity, Demo
const SUITE, STARTS = BenchmarkGroup(), Ref(0)
SUITE["slower"] = @benchmarkable Demo.slower()
SUITE["once"] = @benchmarkable (STARTS[] += 1) (_ == 1 ? UInt[] : error()) push!(_, Demo.spin($2000)) only evals = 1`,
		},
		"BenchmarkTools 0.5": {
			"BenchmarkTools",
			"[deps]\nBenchmarkTools = '" + testkit.BenchmarkToolsUUID + "'\n[compat]\nBenchmarkTools = '0.5'",
			`using BenchmarkTools, Demo
const SUITE = BenchmarkGroup()
SUITE["slower"] = @benchmarkable Demo.slower()
SUITE["once"] = @benchmarkable push!(x, Demo.spin(2000)) setup = (x = UInt[]) teardown = only(x) evals = 1`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testkit.NeedRealPackage(t, c.needs)
			repo := history(t, map[string]string{
				"body": "slower() = spin(1000)", "benchmark/Project.toml": c.project, "benchmark/benchmarks.jl": c.script,
			}, map[string]string{"body": "slower() = spin(9000)"})
			r := judged(t, settingsFor(t, repo), report.VerdictRegressed)
			wantTimes(t, r, map[string]string{"slower": "regressed", "once": "unchanged"})
		})
	}
}
