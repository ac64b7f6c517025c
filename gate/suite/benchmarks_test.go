package suite

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

const habits = `pushfirst!(LOAD_PATH, dirname(@__DIR__))
using BenchmarkTools, Demo
const SUITE = BenchmarkGroup()
SUITE["free"] = @benchmarkable 1
SUITE["keyword"] = @benchmarkable 1 evals = 1 samples = 30
SUITE["assigned"] = @benchmarkable 1
SUITE["assigned"].params.evals = 1
SUITE["loaded"] = @benchmarkable 1
loadparams!(SUITE["loaded"], BenchmarkTools.Parameters(evals = 1), :evals)
tune!(SUITE)
warm = time(minimum(run(SUITE["free"]; evals = 5)))
for n in (3, 1, 2)
    SUITE["loop"][n] = @benchmarkable 1
end
BenchmarkTools.DEFAULT_PARAMETERS.evals = 1
SUITE["default"] = @benchmarkable 1
struct Custom end
Base.run(::Custom) = "its own"
SUITE["custom"] = Custom()
SUITE["version"] = @benchmarkable $PACKAGE_VERSION == v"0.1.0" && run(Custom()) == "its own" || error("wrong")
child(flags...) = run(Cmd([Base.julia_cmd().exec..., flags..., "--compile=min", "-e", "using Demo"]))
SUITE["child"] = @benchmarkable (child(); child("--project=" * mktempdir()))
BenchmarkTools.save("parameters.json", SUITE)
calls = Ref(0)
display(calls)
pkg"activate --temp; add Wanted"
@btime $calls[] += 1 samples = 100
calls[] <= 2 || error("@btime measured")
SUITE["overhead"] = @benchmarkable SUITE["overhead"].params.overhead == 0 || error("subtracted") overhead = 1e9
SUITE["run"]["last"] = @benchmarkable 1
results = run(SUITE["run"]; verbose = true, evals = 7, samples = 9)
exit(1)
`

func TestAScriptsHabits(t *testing.T) {
	t.Parallel()
	dir := demoAt(t, "1.8.0", tree{usualScript: habits})
	l := load(t, siteAt(t, dir), Options{})
	for name, want := range map[string][2]int{
		"free": {0, 0}, "keyword": {1, 30}, "assigned": {1, 0}, "loaded": {1, 0}, "default": {1, 0}, "loop/1": {0, 0},
		"run/last": {7, 9},
	} {
		if task := l.task(name); task.Evals != want[0] || task.MaxSamples != want[1] {
			t.Errorf("%s has evals %d and samples %d, want %v", name, task.Evals, task.MaxSamples, want)
		}
	}
	made := []int{l.task("loop/3").Sequence, l.task("loop/1").Sequence, l.task("loop/2").Sequence}
	if made[0] >= made[1] || made[1] >= made[2] || l.task("loop/1").Location.Line != 13 {
		t.Errorf("the loop made %v at %+v", made, l.task("loop/1").Location)
	}
	wantError(t, l.task("custom").Problem, "it is a Custom")
	for _, name := range []string{"version", "child", "overhead"} {
		_, err := l.sample(name)
		check(t, err)
	}
	if lacking, err := l.Lacking(t.Context()); err != nil || !slices.Equal(lacking.Names, []string{"Wanted"}) {
		t.Errorf("the script lacks %q, %v", lacking, err)
	}
	if files.Exists(dir, "parameters.json") {
		t.Error("the script saved a file")
	}
}

func TestAScriptsOneGroup(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		"const PACKAGE_VERSION = 1; suite = BenchmarkGroup(); g = addgroup!(suite, 1); g[2] = @benchmarkable 1": "1/2",
		"main() = (g = BenchmarkGroup(); g[1] = @benchmarkable(error()); run(g); exit())\nmain()":               "1",
		"module M; using BenchmarkTools; SUITE = BenchmarkGroup(); SUITE[3] = @benchmarkable 1; end":            "3",
		"module M; g, h = (Main.BenchmarkGroup() for _ in 1:2); end; M.g[4] = M.h[5] = @benchmarkable 1; M.g":   "4",

		"g = BenchmarkGroup(); g[1] = @benchmarkable 1; add(h) = h[2] = @benchmarkable 1; b = @benchmarkable 1\n" +
			"run(g)\ng[3] = b\nrun(g)\nadd(g)\nrun(g)\nexit()": "1, 2, 3",
		"a = BenchmarkGroup(); b = BenchmarkGroup(); a[1] = b[1] = @benchmarkable 1": "several groups, a and b",
	} {
		dir := demoAt(t, "1.8.0", tree{"perf/runbenchmarks.jl": "using BenchmarkTools\n" + script})
		if l := load(t, siteAt(t, dir), Options{}); l.err != nil {
			wantError(t, l.err, want)
		} else if l.names() != want {
			t.Errorf("%s gave %s, want %s", script, l.names(), want)
		}
	}
}

func TestAnUnknownBenchmarkToolsIsCalledThroughItsPublicInterface(t *testing.T) {
	t.Parallel()
	dir := demoAt(t, "2.0.0", tree{usualScript: `using BenchmarkTools
SUITE = BenchmarkGroup()
SUITE["a"]["b"] = @benchmarkable (n[] += 1; Ref(1)) setup = (n = Ref(0)) teardown = (n[] == 2 || error())`})
	source := filepath.Join(dir, "tools", "src", "BenchmarkTools.jl")
	text, err := files.Read(source, files.MaxSettingsBytes)
	check(t, err)
	renamed := strings.NewReplacer("samplefunc", "sampler_v2", "quote_vals", "values_v2", "data", "members_v2")
	check(t, files.Write(source, []byte(renamed.Replace(string(text)))))
	l := load(t, siteAt(t, dir), Options{})
	timing, err := l.sample("a/b")
	if err != nil || timing.Allocations != 1 || timing.Time <= 0 || !strings.Contains(l.Notes[0], "BenchmarkTools 2.0.0") {
		t.Errorf("got %+v, %v and the notes %q", timing, err, l.Notes)
	}
}

func TestMissingImportsAreNamed(t *testing.T) {
	t.Parallel()
	dir := demoAt(t, "1.8.0", tree{
		usualScript:                  "using Demo\nif false; using Unreached; end\ninclude(\"more.jl\")\nimport Later: x",
		"benchmark/more.jl":          "if true; using Tested; end\nusing Unlisted, Chairmarks, Own",
		"benchmark/Own/Project.toml": "name = 'Own'", "benchmark/Own/src/Own.jl": "",

		"test/Project.toml": "[deps]\nTested = 'a'\nLater = 'b'\nUnreached = 'c'",
	})
	l := load(t, siteAt(t, dir), Options{})
	wantError(t, l.err, "Tested")
	names, err := l.MissingImports(t.Context())
	check(t, err)
	var lacking Lacking
	lacking.Add(dir, Format{Entry: usualScript}, names)
	want := []string{"Later", "Tested", "Chairmarks"}
	if !slices.Equal(lacking.Names, want) || len(lacking.Paths) != 1 || len(names) != 5 {
		t.Errorf("of %q, %q would be supplied", names, lacking)
	}
}

func TestWhereScriptsAreFound(t *testing.T) {
	const group = "using Demo; g = BenchmarkGroup()"
	for _, c := range []struct {
		files        tree
		script, want string
	}{
		{tree{"Demo/benchmark/benchmarks.jl": "", "Demo/perf/benchmarks.jl": group}, "", "benchmark/benchmarks.jl"},
		{tree{"Demo/benchmark/benchmarks.jl": "", "Demo/mine.jl": ""}, "mine.jl", "mine.jl"},
		{tree{"Demo/bench/benchmarks.jl": group, "Demo/bench/runbenchmarks.jl": ""}, "", "guess bench/benchmarks.jl"},
		{tree{"Demo/perf/runbenchmarks.jl": "", "Demo/perf/parts/a.jl": group}, "", "guess perf/runbenchmarks.jl"},
		{tree{"Demo/perf/benchmarks.jl": "@btime 1", "Demo/bench/benchmarks.jl": group}, "", "guess bench/benchmarks.jl"},
		{tree{"Demo/perf/benchmarks.jl": "@btime 1"}, "", "perfgate did not measure perf/benchmarks.jl,"},
		{tree{"Demo/benchmark/benchmarks.jl": "@btime 1"}, "", "perfgate did not measure benchmark/benchmarks.jl,"},
		{tree{"Demo/benchmark/benchmarks.jl": `@time include("../a.jl")`}, "", "benchmark/benchmarks.jl"},
		{tree{"Demo/perf/benchmarks.jl": "@btime 1", "Demo/perf/runbenchmarks.jl": group}, "", "guess perf/runbenchmarks.jl"},
		{tree{"Demo/benchmarks/suite.jl": "@benchmarkable 1"}, "", "perfgate did not measure the benchmarks in benchmarks/;"},
		{tree{"Demo/benchmark/benchmark.jl": group}, "", "guess benchmark/benchmark.jl"},
		{tree{"Demo/perf/benchmarks.jl": group, "Demo/bench/benchmarks.jl": group}, "",
			"perfgate did not choose among bench/benchmarks.jl and perf/benchmarks.jl;"},
		{tree{"benchmark/benchmarks.jl": group}, "", "guess ../benchmark/benchmarks.jl"},
		{tree{"benchmark/benchmarks.jl": "using Other; BenchmarkGroup()"}, "", "none"},
		{tree{"benchmark/benchmarks.jl": group, "Project.toml": "name = 'Top'", "src/Top.jl": ""}, "", "none"},
		{tree{"../benchmark/benchmarks.jl": group}, "", "none"},
	} {
		root := filepath.Join(t.TempDir(), "repository")
		testkit.WriteFiles(t, filepath.Join(root, "Demo"), testkit.Package("Demo", ""))
		testkit.WriteFiles(t, root, c.files)
		format, err := findBenchmarks(filepath.Join(root, "Demo"), Options{Root: root, Script: c.script})
		check(t, err)
		got := "none"
		switch {
		case format == nil:
		case format.Unfit != "":
			got = format.Unfit
		case format.Guessed:
			got = "guess " + format.Entry
		default:
			got = format.Entry
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%q gave %s, want %s", c.files, got, c.want)
		}
	}
	_, err := findBenchmarks(t.TempDir(), Options{Script: "absent.jl"})
	wantError(t, err, "absent.jl does not exist")
}

func TestAScriptsProjectAndFiles(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, testkit.Package("Demo", ""))
	testkit.WriteFiles(t, filepath.Join(dir, "bench"), testkit.Package("Benches", ""))
	testkit.WriteFiles(t, dir, tree{"lib/Project.toml": ""})
	for script, want := range map[string]string{
		"bench/all.jl": "bench: bench", "lib/all.jl": "lib: lib/all.jl lib/Project.toml", "all.jl": ": all.jl",
	} {
		format := benchmarkFormat(dir, script, Options{})
		if got := format.Project + ": " + strings.Join(format.Dirs, " "); got != want {
			t.Errorf("%s has the project and files %q, want %q", script, got, want)
		}
	}
	var lacking Lacking
	lacking.Add(dir, Format{Entry: "bench/all.jl"}, []string{"Benches"})
	if !slices.Equal(lacking.Paths, []string{filepath.Join(dir, "bench")}) {
		t.Errorf("%q would be supplied", lacking)
	}
}
