package gate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestWhatASuiteIncludesOrReadsIsTheCandidates(t *testing.T) {
	t.Parallel()
	testkit.NeedPackage(t, "BenchmarkTools")
	const script = `using BenchmarkTools, Demo
size(file) = parse(Int, read(file, String))
data(name) = joinpath(Demo.DATA, name)
foreach(include, ["more.jl"])
# Like a product of building, this file is in the side's own checkout alone.
built = basename(tempname())
write(Demo.DEPS * built, "")
include("../deps/" * built)
read(joinpath(@__DIR__, "..", "deps", built))
rm(Demo.DEPS * built)
sizes = size.([
    data("size"), MORE,
    joinpath(@__DIR__, "..", "data", "size"), "data/size", pkgdir(Demo, "data", "size"),
    joinpath(dirname(pathof(Demo)), "..", "data", "size"), joinpath(Demo.DATA, "size"),
])
include("../src/part.jl")
SUITE = BenchmarkGroup()
SUITE["read"] = @benchmarkable Demo.spin($(minimum(sizes)))
SUITE["the package's own data"] = @benchmarkable Demo.own()
SUITE["its source, included"] = @benchmarkable Demo.spin($PART)
`
	repo := history(t, map[string]string{
		"body": `const DATA = joinpath(@__DIR__, "..", "data")
			const DEPS = joinpath(@__DIR__, "..", "deps", "")
			const N = parse(Int, read(joinpath(DATA, "size"), String)); own() = spin(N)`,
		"benchmark/benchmarks.jl": `include("../examples/suite.jl")`, "data/size": "1000", "lib/part.jl": "PART = 1000",
		"src/part.jl": `include("../lib/part.jl")`, "examples/more.jl": `MORE = pkgdir(Demo, "data", "size")`,
		"deps/README":       "",
		"examples/suite.jl": script + `SUITE["included"] = @benchmarkable Demo.spin($1000); SUITE["old"] = @benchmarkable 1`,
	}, map[string]string{
		"data/size": "9000", "lib/part.jl": "PART = 9000",
		"examples/suite.jl": script + `SUITE["included"] = @benchmarkable Demo.spin($9000)`,
	})
	r := judged(t, settingsFor(t, repo), report.VerdictRegressed)
	wantTimes(t, r, map[string]string{
		"read": "unchanged", "included": "unchanged", "old": "removed",
		"the package's own data": "regressed", "its source, included": "regressed",
	})
}

// wantPlanned checks the names of the workloads that can run everywhere, and a part of the notes.
func wantPlanned(t *testing.T, s *config.Settings, names, note string) {
	t.Helper()
	plan, err := gate.Plan(t.Context(), s, nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, w := range plan.Workloads {
		if w.Kind != report.KindLatency {
			got = append(got, w.Name)
		}
		if len(w.Problems) > 0 {
			t.Errorf("%s has the problems %+v", w.Name, w.Problems)
		}
	}
	if strings.Join(got, " ") != names {
		t.Errorf("the plan has %q, want %s", got, names)
	}
	wantText(t, strings.Join(plan.Notes, "\n"), note)
}

func TestAGuessedScriptThatDoesNotWorkIsOnlyNamed(t *testing.T) {
	t.Parallel()
	testkit.NeedPackage(t, "BenchmarkTools")
	repo := history(t, map[string]string{
		"body": "f() = 1", "perf/scenarios.toml": catalog("f"), "perf/cases.jl": calls("f"),
		"bench/benchmarks.jl": "using BenchmarkTools; SUITE = BenchmarkGroup(); error(\"rotten\")",
	}, map[string]string{"body": "f() = 2"})
	wantPlanned(t, settingsFor(t, repo), "f", "did not measure bench/benchmarks.jl, since it does not load: rotten")
	repo.Git("rm", "--quiet", "-r", "perf")
	repo.Commit("The script is all that is left")
	repo.Write(testkit.Package("Demo", ""))
	wantPlanned(t, settingsFor(t, repo), "", "since it does not load: rotten")
}

func TestTodaysSuiteJudgesOldCommits(t *testing.T) {
	t.Parallel()
	testkit.NeedPackage(t, "BenchmarkTools")
	repo := history(t, map[string]string{"body": "f() = 1"}, map[string]string{"body": "f() = 2"},
		map[string]string{"perf/scenarios.toml": catalog("f"), "perf/cases.jl": calls("f")})
	repo.Write(map[string]string{
		"size": "1", "mine/all.jl": `using BenchmarkTools; g = BenchmarkGroup()
			Base.JLOptions().depwarn == 2 && (g[read("size", String)] = @benchmarkable 1)`,
	})
	s := settingsFor(t, repo)
	s.Baseline, s.Candidate = []string{"HEAD~2"}, []string{"HEAD~1"}
	wantPlanned(t, s, "f", "the working tree's suite ran on every side")
	s.JuliaFlags = []string{"--depwarn=error"}
	s.Candidate, s.Script, s.Only = []string{"HEAD"}, filepath.Join(repo.Dir, "mine", "all.jl"), []string{"1"}
	wantPlanned(t, s, "1", "the working tree's suite ran on every side")
	s.Only = nil
	s.Script = ""
	repo.Write(map[string]string{"benchmark/benchmarks.jl": ""})
	wantPlanned(t, s, "f", "lacks the working tree's benchmark/benchmarks.jl")
}

func TestAquaGivesTheQualityVerdict(t *testing.T) {
	t.Parallel()
	if os.Getenv("PERFGATE_TEST_ANALYZERS") == "" {
		t.Skip("NOT TESTED: Aqua is slow; set PERFGATE_TEST_ANALYZERS=1")
	}
	testkit.NeedRealPackage(t, "Aqua")
	r := judged(t, settingsFor(t, history(t, map[string]string{
		"body": "f() = spin(1000)", "perf/scenarios.toml": catalog("f"), "perf/cases.jl": calls("f"),
		"perf/Project.toml": "[deps]\nAqua = '4c88cf16-eb10-579e-8560-4a9242c79595'",
	}, map[string]string{"body": "f() = spin(1000); export undefined"})), report.VerdictPass)
	spared := func(w report.Workload) bool { return w.Verdicts.Quality != report.OutcomeFailed }
	if slices.ContainsFunc(r.Workloads, spared) {
		t.Errorf("the workloads are %+v", r.Workloads)
	}
	wantText(t, strings.Join(r.Notes, "\n"), "undefined_exports")
}

func TestEachPackageOfASuiteIsComparedWithItsOwnReleases(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	other := testkit.NewRepo(t)
	for i, version := range []string{"1.0.0", "1.1.0", "1.2.0"} {
		files := testkit.Package("Other", fmt.Sprintf("work() = [zeros(30) for _ in 1:%d]", 100*(i+1)))
		files["Project.toml"] = strings.Replace(files["Project.toml"], "0.1.0", version, 1)
		other.Write(files)
		other.Commit(version)
		other.Tag("v" + version)
	}
	repo := testkit.NewRepo(t)
	release(repo, "0.3.0", "")
	repo.Write(map[string]string{
		"Project.toml": atVersion("0.4.0"), "perf/own.jl": "perf_workload(_) = 1",
		"perf/theirs.jl": "using Other\nperf_workload(_) = Other.work()",
		"perf/suite.jl": fmt.Sprintf(`using PerfChecker
feature(id; options...) = FeatureSpec(id; entrypoint=joinpath(@__DIR__, "$id.jl"), options...)
suite = SoftwareSuite(:both,
    [PackageSuite("Demo"; features=[feature(:own)]), PackageSuite("Other"; source=%q, features=[feature(:theirs)])];
    comparisons=[ComparisonPolicy("p"; feature="theirs", baselines=["1.0.0"], candidates=["dev@1.2.0"])])`, other.Dir),
	})
	s := settingsFor(t, repo)
	s.Profile, s.Only = perfchecker.ProfileRelease, []string{"theirs"}
	s.Rules[0].Limits[report.MetricTime] = 20
	r := judged(t, s, report.VerdictRegressed)
	var got []string
	for _, c := range r.Comparisons {
		if c.Workload == "theirs" && c.Metric == report.MetricBytes {
			got = append(got, fmt.Sprintf("%s %.1f gated=%t", c.Baseline, *c.Ratio, c.Gated))
		}
	}
	want := []string{"Other v1.0.0 3.0 gated=true", "Other v1.1.0 1.5 gated=false", "v0.3.0 1.0 gated=true"}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("the rows are %q, want %q; the notes are %q", got, want, r.Notes)
	}
}
