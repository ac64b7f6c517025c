package gate_test

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// featureSuite declares Demo with those features. file(name) is one in perf/.
func featureSuite(features, packageOptions, suiteOptions string) string {
	return `using PerfChecker, BenchmarkTools
file(name) = joinpath(@__DIR__, "$name.jl")
feature(id; from=id, options...) = FeatureSpec(id; entrypoint=file(from), options...)
demo() = PackageSuite("Demo"; source=dirname(@__DIR__), worker_environment=joinpath(@__DIR__, "runner"), features=[` +
		features + `], ` + packageOptions + `)
build_suite() = SoftwareSuite(:demo, [demo()]; ` + suiteOptions + `)
`
}

// atVersion is Demo's project file.
func atVersion(version string) string {
	return strings.Replace(testkit.Package("Demo", "")["Project.toml"], "0.1.0", version, 1)
}

func workloadNamed(t *testing.T, r *report.Report, name string) *report.Workload {
	t.Helper()
	i := slices.IndexFunc(r.Workloads, func(w report.Workload) bool { return w.Name == name })
	if i < 0 {
		t.Fatalf("no workload %s in\n%s", name, listRows(r))
	}
	return &r.Workloads[i]
}

func TestFeatures(t *testing.T) {
	t.Parallel()
	suite := featureSuite(`
		feature(:slowed; backend=:chairmark, oracle=OracleSpec(), options=Dict(:tags => [:hot], :evals => 1, :samples => nothing)),
		feature(:wrong; oracle=OracleSpec(function_name=:agrees)),
		feature(:unchecked; from=:wrong),
		feature(:no_oracle; from=:old, oracle=OracleSpec()),
		feature(:fresh; oracle=OracleSpec()),
		feature(:reused; oracle=OracleSpec(), state_policy=:reuse),
		feature(:blocked; from=:slowed, probes=[ProbeSpec(:gpu)]),
		feature(:newer; from=:slowed, since="0.2"),
		feature(:future; from=:slowed, julia_since=v"9"),
		feature(:interface; from=:slowed, backend=:homemade),
		feature(:sites; backend=:profile_alloc, options=Dict(:profile_seconds => 0.05)),
		FeatureSpec(:renamed; variants=[FeatureVariant(file(:old); until=v"0.1.9"), FeatureVariant(file(:new); since=v"0.2.0")]),
		FeatureSpec(:rekeyed; variants=[FeatureVariant(file(:old); until=v"0.1.9", comparison_key="v1"),
			FeatureVariant(file(:new); since=v"0.2.0", comparison_key="v2")]),`, "", "")
	const kept = "grow() = zeros(100)\n"
	repo := history(t, map[string]string{"body": kept + "slowed() = spin(20_000)\nanswer() = 42\nold() = spin(20_000)"}, map[string]string{
		"body": kept + "slowed() = spin(400_000)\nanswer() = 41\nnew() = spin(20_000)", "Project.toml": atVersion("0.2.0"),
		"perf/suite.jl": suite,
		"perf/slowed.jl": `using Demo
			perf_workload(_) = Demo.slowed()
			perf_oracle(_, result) = (status = result isa UInt64 ? "OK" : "bad",)
			perf_probe_gpu() = Dict("status" => "unsupported", "message" => "no device")`,
		"perf/wrong.jl": "using Demo\nperf_workload(_) = (Demo.spin(20_000); Demo.answer())\nagrees(_, answer) = answer == 42",
		"perf/old.jl":   "using Demo\nperf_workload(_) = Demo.old()",
		"perf/new.jl":   "using Demo\nperf_workload(_) = Demo.new()",
		"perf/sites.jl": "using Demo\nperf_workload(_) = (Demo.spin(20_000) > 0 ? Demo.grow() : nothing)",
		"perf/fresh.jl": `using Demo
			perf_setup() = Symbol[]
			perf_workload(log) = (push!(log, :run); Demo.spin(20_000))
			perf_synchronize(log, _) = push!(log, :synchronize)
			perf_oracle(log) = push!(log, :oracle) == [:run, :synchronize, :oracle]
			perf_cleanup(log) = @assert last(log) === :oracle`,
		"perf/reused.jl": `using Demo
			const SETUPS = Ref(0)
			perf_setup() = (SETUPS[] += 1; Ref(0))
			perf_workload(calls) = (@assert SETUPS[] <= 2; calls[] += 1; Demo.spin(20_000))
			perf_oracle(calls, _) = calls[] == 1
			perf_cleanup(_) = error("a reused state is not cleaned up")`,
	})
	r := judged(t, settingsFor(t, repo), report.VerdictFailed)
	wantTimes(t, r, map[string]string{
		"slowed": "regressed", "wrong": "failed: agrees returned false", "unchecked": "unchanged", "fresh": "unchanged", "reused": "unchanged",
		"no_oracle": "failed: does not define the oracle perf_oracle", "blocked": "unavailable: no device", "sites": "unchanged",
		"newer": "added: no variant for Demo 0.1.0", "future": "unavailable: not for Julia",
		"interface": "unavailable: homemade",
		"renamed":   "unchanged", "rekeyed": "added: key there is v1, not v2",
	})
	if !rowOf(t, r, "interface", report.MetricTime).Gated || rowOf(t, r, "future", report.MetricTime).Gated {
		t.Error("a collector that is lacking must gate, and a feature outside its window must not")
	}
	slowed := workloadNamed(t, r, "slowed")
	if *slowed.Location != (report.Location{File: "perf/slowed.jl", Line: 2}) || !slices.Equal(slowed.Tags, []string{"hot"}) ||
		slowed.Collector != "chairmark" || slowed.Verdicts.Correctness != report.OutcomePassed {
		t.Errorf("slowed is %+v", slowed)
	}
	for _, p := range r.Profiles {
		if p.Kind != report.ProfileAllocations || !slices.ContainsFunc(p.Frames, func(f report.Frame) bool { return f.Function == "grow" }) {
			t.Errorf("the profile on %s is of %s, with the frames %v", p.Target, p.Kind, p.Frames)
		}
	}
	if len(r.Profiles) != 2 {
		t.Errorf("there are %d profiles, want one a side", len(r.Profiles))
	}
}

// One sample of each shows what is measured. Providers' tests cover the rounds of such workloads.
func TestFeaturesWithMetricsOfTheirOwn(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	repo := history(t, map[string]string{
		"body": "",
		"perf/suite.jl": featureSuite(`
			feature(:transfer; backend=:network),
			feature(:leak; probes=[ProbeSpec(:fast; blocking=false)], options=Dict(:samples => 4, :external_memory_probe => :held,
				:require_external_balance => true, :resource_upper_limits => Dict(:external_live_delta_bytes => 10)))`, "", ""),
		"perf/transfer.jl": "perf_workload(_) = (bytes_sent = 300, bytes_received = 7)",
		"perf/leak.jl": `const LIVE = Ref(0)
			perf_workload(_) = LIVE[] += 64
			held() = (live_bytes = LIVE[], allocated_bytes_total = LIVE[], freed_bytes_total = 0)
			perf_probe_fast() = false`,
	})
	s := settingsFor(t, repo)
	s.Baseline = []string{"HEAD"}
	// One round is enough to see what is counted.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := gate.Run(ctx, s, func(p report.Progress) {
		if p.Evidence != nil && len(workloadNamed(t, p.Evidence, "transfer").Rounds)*len(workloadNamed(t, p.Evidence,
			"leak/resources").Rounds) > 0 {
			cancel()
		}
	})
	for name, want := range map[string]map[report.Metric]float64{
		"transfer":       {"network.io.sent": 300, "network.io.received": 7},
		"leak/resources": {"resources.external_live_delta_bytes": 256, "resources.external_unbalanced_bytes": 256},
	} {
		w := workloadNamed(t, r, name)
		for metric, value := range want {
			if got := w.Rounds[0].Readings[report.WorkingTree][metric]; got[0] != value || w.Unit(metric) != report.UnitBytes {
				t.Errorf("%s has %s = %v %s, want %v B", name, metric, got, w.Unit(metric), value)
			}
		}
	}
	rule := r.Policy.Rules[0]
	if !rule.Selects(workloadNamed(t, r, "leak/resources")) || len(rule.Ceilings) != 2 ||
		rule.Ceilings["resources.external_live_delta_bytes"] != 10 {
		t.Errorf("the suite's rule is %+v", rule)
	}
	wantText(t, strings.Join(workloadNamed(t, r, "leak").Notes, "\n"), "the probe fast did not pass")
}

func TestSuiteOfSeveralPackages(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	repo := history(t, map[string]string{"body": ""}, map[string]string{
		"body": "const SIZES = (1, 2)", "perf/work.jl": "using Demo\nperf_workload(_) = 1",
		// It imports the package, and reaches for a folder beside the repository.
		"checks/all.jl": `using PerfChecker, Demo
			const BESIDE = joinpath(@__DIR__, "..", "..", "Beside")
			include(joinpath(BESIDE, "perf", "suite.jl"))
			work(id) = FeatureSpec(id; entrypoint=joinpath(@__DIR__, "..", "perf", "work.jl"))
			whole() = SoftwareSuite(:whole, [beside(BESIDE), PackageSuite("Demo"; features=[work(:work); [work(Symbol(:size, n)) for n in Demo.SIZES]],
				release_pins=Dict(v"0.1.0" => [(name = "Beside", path = BESIDE * "Pinned")]))])`,
	})
	beside := filepath.Join(filepath.Dir(repo.Dir), "Beside")
	testkit.WriteFiles(t, beside, testkit.Package("Beside", ""))
	pinned := testkit.Package("Beside", "")
	pinned["Project.toml"] = strings.Replace(pinned["Project.toml"], "0.1.0", "0.0.7", 1)
	testkit.WriteFiles(t, beside+"Pinned", pinned)
	repo.Git("tag", "v0.1.0", "HEAD~1")
	testkit.WriteFiles(t, beside, map[string]string{
		"perf/work.jl": "using Beside\nperf_workload(_) = 2",
		"perf/suite.jl": `beside(source) = PackageSuite("Beside"; source, features=[
			FeatureSpec(:work; entrypoint=joinpath(@__DIR__, "work.jl"), since=v"0.1"), FeatureSpec(:later; entrypoint=joinpath(@__DIR__, "work.jl"), since=v"0.2")])`,
	})
	s := settingsFor(t, repo)
	s.Suite, s.Factory, s.Baseline = filepath.Join(repo.Dir, "checks", "all.jl"), "whole", []string{"v0.1.0"}
	plan, err := gate.Plan(t.Context(), s, nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, w := range plan.Workloads {
		if w.Kind == report.KindFeature {
			got = append(got, strings.TrimSpace(w.Package+" "+w.Name+" "+w.Problems[report.WorkingTree].Message))
		}
	}
	want := []string{"Beside Beside/work", "Beside later the feature has no variant for Beside 0.1.0", "Demo Demo/work", "Demo size1", "Demo size2"}
	if !slices.Equal(got, want) {
		t.Errorf("the features are %q, want %q", got, want)
	}
	wantText(t, plan.Workloads[0].Problems["v0.1.0"].Message, "no variant for Beside 0.0.7")
}

func TestSuiteThatCannotBeRead(t *testing.T) {
	t.Parallel()
	repo := history(t, map[string]string{"body": ""}, map[string]string{"perf/suite.jl": "using PerfChecker\nfirst_suite() = 1\nsecond_suite() = FeatureSpec(:lost)"})
	s := settingsFor(t, repo)
	wantText(t, judged(t, s, report.VerdictError).Reason, "it has first_suite and second_suite; --factory")
	s.Factory = "second_suite"
	r := judged(t, s, report.VerdictFailed)
	wantTimes(t, r, map[string]string{"perf/suite.jl": "failed: the feature lost needs an entrypoint"})
	if at := r.Workloads[0].Location; at == nil || *at != (report.Location{File: "perf/suite.jl", Line: 3}) {
		t.Errorf("the fault is at %v", at)
	}
}
