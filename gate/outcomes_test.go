package gate_test

import (
	"strings"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

const suiteHead = "using BenchmarkTools, Demo\nconst SUITE = BenchmarkGroup()\n"

func TestAnEditedSuiteCannotHideASlowdown(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	testkit.NeedPackage(t, "BenchmarkTools")
	repo := history(t, map[string]string{
		"body": "keyword() = spin(200)\nexcused() = spin(200)",
		"benchmark/benchmarks.jl": suiteHead + `SUITE["keyword"] = @benchmarkable Demo.keyword()
SUITE["excused"] = @benchmarkable Demo.excused()`,
	}, map[string]string{
		"body": "keyword(; rounds) = spin(rounds)\nexcused() = spin(5000)",
		"benchmark/benchmarks.jl": suiteHead + `SUITE["keyword"] = @benchmarkable Demo.keyword(; rounds=$(Ref(5000))[])
SUITE["excused"] = @benchmarkable Demo.excused() time_tolerance = 1000`,
	})
	r := judged(t, settingsFor(t, repo), report.VerdictRegressed)
	wantTimes(t, r, map[string]string{"keyword": "regressed", "excused": "regressed"})
	wantText(t, strings.Join(workloadNamed(t, r, "keyword").Notes, "\n"), "so it ran its own")
}

func TestAnUneditedSuiteLosesNoWorkloadAndThreadsAreGated(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	testkit.NeedPackage(t, "BenchmarkTools")
	repo := history(t, map[string]string{
		"body": `const KIND = Int32
const EXTRAS = ["extra"]
work() = spin(200)
spread() = fetch(Threads.@spawn spin(100_000))
branch() = spin(200)`,
		"benchmark/benchmarks.jl": suiteHead + `SUITE[string(Demo.KIND)] = @benchmarkable Demo.work()
SUITE["spread"] = @benchmarkable Demo.spread()
SUITE["branch"] = @benchmarkable Demo.branch()
for name in Demo.EXTRAS
    SUITE[name] = @benchmarkable Demo.work()
end`,
	}, map[string]string{"body": `const KIND = Int64
const EXTRAS = []
work() = spin(5000)
spread() = fetch(Threads.@spawn spin(Threads.nthreads() > 1 ? 15_000_000 : 100_000))
branch() = Threads.nthreads() > 1 ? error("only with threads") : spin(200)`})
	r := judged(t, settingsFor(t, repo), report.VerdictFailed)
	for name, want := range map[string]report.Status{
		"Int64": report.StatusRegressed, "extra": report.StatusFailed,
		"spread/threaded": report.StatusRegressed, "branch/threaded": report.StatusFailed,
	} {
		if got := rowOf(t, r, name, report.MetricTime); got.Status != want {
			t.Errorf("%s is %s (%s), want %s", name, got.Status, got.Reason, want)
		}
	}
}

// Bytes are counted exactly, so the default limit can be tried from both sides on any machine.
func TestTheDefaultLimitAndEvidenceThatIsSavedAsItComes(t *testing.T) {
	t.Parallel()
	repo := history(t, map[string]string{
		"body":                "within() = zeros(UInt8, 100_000)\npast() = zeros(UInt8, 100_000)",
		"perf/scenarios.toml": catalog("within", "past"), "perf/cases.jl": calls("within", "past"),
	}, map[string]string{"body": "within() = zeros(UInt8, 104_000)\npast() = zeros(UInt8, 106_000)"})
	roundsSaved := 0
	r := valid(t, gate.Run(t.Context(), settingsFor(t, repo), func(p report.Progress) {
		if p.Evidence != nil {
			roundsSaved = len(workloadNamed(t, p.Evidence, "past").Rounds)
		}
	}))
	within, past := rowOf(t, r, "within", report.MetricBytes), rowOf(t, r, "past", report.MetricBytes)
	if within.Status != report.StatusUnchanged || past.Status != report.StatusRegressed || !past.DefaultLimit {
		t.Errorf("4%% more is %s, and 6%% more is %s\n%s", within.Status, past.Status, listRows(r))
	}
	if all := len(workloadNamed(t, r, "past").Rounds); roundsSaved != all || r.ExitCode() != report.ExitRejected {
		t.Errorf("%d of %d rounds were saved before the end, and the exit status is %d", roundsSaved, all, r.ExitCode())
	}
}

func TestAHangWhileLoadingFailsWhenOnlyTheBudgetEndsIt(t *testing.T) {
	t.Parallel()
	const hang = "__init__() = ccall(:jl_generating_output, Cint, ()) == 0 && Libc.systemsleep(3600)\n"
	s := settingsFor(t, history(t,
		map[string]string{"body": "f() = 1", "perf/scenarios.toml": catalog("f"), "perf/cases.jl": calls("f")},
		map[string]string{"body": hang + "f() = 1"}))
	s.Budget = 40 * time.Second
	wantTimes(t, judged(t, s, report.VerdictFailed), map[string]string{"perf/scenarios.toml": "failed: no answer"})
}

func TestLatencyIsGatedByDefaultAndExplained(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	const table = "const FILLED = Ref(false)\nf() = (FILLED[] || fill_table(); 1)\n"
	s := settingsFor(t, history(t, map[string]string{
		"body":                table + "fill_table() = (FILLED[] = true)",
		"perf/scenarios.toml": catalog("f"), "perf/cases.jl": calls("f"),
	}, map[string]string{
		"body": table + `__init__() = Libc.systemsleep(1.5)
@noinline function fill_table()
    # The profiler's signals end a sleep early.
    stop = time() + 1.5
    while time() < stop; Libc.systemsleep(0.01); end
    FILLED[] = true
end`,
	}))
	s.Explain = true
	r := judged(t, s, report.VerdictRegressed)
	blamed := map[report.Metric]string{}
	for _, e := range r.Explanations {
		if e.Culprits[0].Touched {
			blamed[e.Metric] = e.Culprits[0].Function
		}
	}
	if blamed[report.MetricLoadTime] != "Demo.__init__" || blamed[report.MetricFirstCallTime] != "fill_table" {
		t.Errorf("the explanations are %+v\n%s", r.Explanations, listRows(r))
	}
}
