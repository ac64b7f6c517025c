package gate_test

import (
	"strings"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestEachWorkloadIsJudgedAloneOnTheWorkingTree(t *testing.T) {
	t.Parallel()
	names := []string{"steady", "slower", "chatty", "throws", "exits", "crashes", "lies", "always", "repaired", "allocates", "collects", "rarely"}
	common := `steady() = invokelatest(late())
const LATE = Ref{Any}()
late() = isassigned(LATE) ? LATE[] : (LATE[] = @eval $(gensym())() = spin(2000))
chatty() = (println("{\"problem\": 1}"); read(stdin); nothing)
always() = error("never worked")
const CALLS = Ref(0)
`
	repo := history(t, map[string]string{
		"body": common + `slower() = spin(100)
throws() = 1
exits() = 1
crashes() = 1
lies() = 1
repaired() = error("not yet")
allocates() = spin(2000)
collects() = spin(2000)
rarely() = spin(2000)
`,
		"perf/scenarios.toml": catalog(append(names, "fresh", "exclusive", "missing_part")...) + `
[[scenarios]]
id = "needy"
source = "cases.jl"
requirements = ["NoSuchPackage"]
[[scenarios]]
id = "given"
source = "cases.jl"
factory = "Inner.make"
parameters = { n = 3, name = "é\t\\" }
`,
		"perf/cases.jl": calls(names...) + `
fresh(_) = (prepare = () -> Int[], operation = x -> push!(x, 1), verify = (x, y) -> x == [1])
const SHARED = Int[]
exclusive(_) = (prepare = () -> empty!(SHARED), operation = x -> length(push!(x, 1)), verify = (x, y) -> y == 1)
missing_part(_) = (prepare = () -> 1,)
module Inner
make(p) = (prepare = () -> p, operation = p -> p["n"], verify = (p, n) -> n === 3 && p["name"] == "é\t\\" && Threads.nthreads() == 1)
end`,
	})
	repo.Write(map[string]string{
		"src/Demo.jl": "module Demo\n" + spin + common + "include(\"untracked.jl\")\nend\n",
		"src/untracked.jl": `slower() = spin(2000)
throws() = error("planted fault")
exits() = exit(0)
crashes() = ccall(:abort, Cvoid, ())
lies() = :wrong
repaired() = 1
allocates() = Ref(Ref(spin(2000)))
collects() = ((CALLS[] += 1) % 4 == 0 && GC.gc(false); spin(2000))
rarely() = spin((CALLS[] += 1) % 50 == 0 ? 2_000_000 : 2000)
`,
	})
	before := repo.Git("status", "--porcelain", "--ignored")
	r := judged(t, settingsFor(t, repo), report.VerdictFailed)
	wantTimes(t, r, map[string]string{
		"steady": "unchanged", "slower": "regressed", "chatty": "unchanged", "fresh": "unchanged", "exclusive": "unchanged", "given": "unchanged",
		"throws": "failed: planted fault", "exits": "failed: the worker ended", "crashes": "failed: signal", "lies": "failed: verify returned false",
		"always": "unavailable: never worked", "repaired": "unavailable: not yet",
		"missing_part": "unavailable: no `operation`",
		"needy":        "unavailable: NoSuchPackage", "allocates": "unchanged", "collects": "regressed",
		"rarely": "regressed",
	})
	if c := rowOf(t, r, "allocates", report.MetricAllocations); c.Status != report.StatusRegressed || c.Ratio != nil || *c.CandidateValue != 2 {
		t.Errorf("going from no allocation to two gave %+v", c)
	}
	if c := rowOf(t, r, "using Demo", report.MetricLoadTime); !c.Gated || c.Status != report.StatusUnchanged {
		t.Errorf("the load time is %+v", c)
	}
	throws := r.WorkloadsByID()[rowOf(t, r, "throws", report.MetricTime).WorkloadID]
	if at := throws.Problems[report.WorkingTree].Location; at == nil || *at != (report.Location{File: "src/untracked.jl", Line: 2}) {
		t.Errorf("the error is placed at %+v", at)
	}
	if throws.Verdicts.Correctness != report.OutcomeFailed {
		t.Errorf("its verdicts are %+v", throws.Verdicts)
	}
	if after := repo.Git("status", "--porcelain", "--ignored"); after != before {
		t.Errorf("the checkout changed from\n%s\nto\n%s", before, after)
	}
}

func TestAHangFailsAloneAndShardsMerge(t *testing.T) {
	t.Parallel()
	repo := history(t,
		map[string]string{"body": "hangs() = 1\nfine() = spin(2000)", "perf/scenarios.toml": catalog("hangs", "fine"), "perf/cases.jl": calls("hangs", "fine")},
		map[string]string{"body": "hangs() = while true; Base.donotdelete(1); end\nfine() = spin(2000)"})
	var shards []*report.Report
	for i, want := range []report.Verdict{report.VerdictFailed, report.VerdictPass} {
		s := settingsFor(t, repo)
		if s.Shard = (config.Shard{Index: i + 1, Count: 2}); i == 0 {
			s.Timeout = 4 * time.Second
		}
		shards = append(shards, judged(t, s, want))
	}
	whole, err := policy.Merge(shards)
	if err != nil {
		t.Fatal(err)
	}
	wantTimes(t, valid(t, whole), map[string]string{"hangs": "failed: no answer within 4s", "fine": "unchanged"})
}

func TestAnEditedSuite(t *testing.T) {
	t.Parallel()
	base := map[string]string{"body": "kept() = spin(100)\nold() = 1", "perf/scenarios.toml": catalog("kept", "old"), "perf/cases.jl": calls("kept", "old")}
	for name, c := range map[string]struct{ prefix, added, note string }{
		"runs on both sides":       {"", "added: renamed", "ran on both sides"},
		"or each side has its own": {"using Demo: Demo\nconst early = Demo.renamed\n", "added", "each side ran its own"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := history(t, base, map[string]string{
				"body": "kept() = spin(5000)\nrenamed() = 1", "perf/scenarios.toml": catalog("kept", "renamed"), "perf/cases.jl": c.prefix + calls("kept", "renamed"),
			})
			r := judged(t, settingsFor(t, repo), report.VerdictRegressed)
			wantTimes(t, r, map[string]string{"kept": "regressed", "old": "removed", "renamed": c.added})
			wantText(t, strings.Join(r.Notes, "\n"), c.note)
		})
	}
}

func TestTheChangeThatAddsTheSuiteIsGatedOnTheThreadsGiven(t *testing.T) {
	t.Setenv("JULIA_NUM_THREADS", "5")
	t.Setenv("GITHUB_TOKEN", "hush")
	t.Setenv("BENCH_SIZE", "7")
	repo := history(t,
		map[string]string{"body": `sees() = Threads.nthreads() == 2 && !haskey(ENV, "GITHUB_TOKEN") && ENV["BENCH_SIZE"] == "7" ? spin(9000) : :wrong`},
		map[string]string{"perf/scenarios.toml": catalog("sees"), "perf/cases.jl": calls("sees")})
	s := settingsFor(t, repo)
	s.Threads = 2
	wantTimes(t, judged(t, s, report.VerdictPass), map[string]string{"sees": "unchanged"})
}

func TestLoadingAndPrecompilingAreToldApart(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	for code, slowed := range map[string]report.Metric{
		"__init__() = Libc.systemsleep(0.2)": report.MetricLoadTime, "Libc.systemsleep(4)": report.MetricPrecompileTime,
	} {
		t.Run(string(slowed), func(t *testing.T) {
			t.Parallel()
			s := settingsFor(t, history(t,
				map[string]string{"body": "f() = 1", "perf/scenarios.toml": catalog("f"), "perf/cases.jl": calls("f")},
				map[string]string{"body": "f() = 1\n" + code}))
			s.Only, s.Precompile = []string{"using Demo"}, true
			s.Rules = []report.Rule{{Limits: map[report.Metric]float64{report.MetricLoadTime: 1, report.MetricPrecompileTime: 1}}}
			r := judged(t, s, report.VerdictRegressed)
			for name, metric := range map[string]report.Metric{"using Demo": report.MetricLoadTime, "precompile Demo": report.MetricPrecompileTime} {
				want := report.StatusUnchanged
				if metric == slowed {
					want = report.StatusRegressed
				}
				if got := rowOf(t, r, name, metric).Status; got != want {
					t.Errorf("%s is %s, want %s", metric, got, want)
				}
			}
		})
	}
}

func TestCalibrateComparesTwoBuildsOfOneRevision(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	repo := history(t, map[string]string{"body": "f() = spin(2000)", "perf/scenarios.toml": catalog("f"), "perf/cases.jl": calls("f")})
	found, r := gate.Calibrate(t.Context(), settingsFor(t, repo), nil)
	valid(t, r)
	if len(found) != 1 || found[0].Workers < policy.CalibrationWorkers || found[0].Suggested == nil || *found[0].Suggested < *found[0].Resolution || found[0].Seconds == 0 {
		t.Errorf("got %+v: %s %s", found, r.Verdict, r.Reason)
	}
}
