package advice

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
)

func rules(all []report.Recommendation) string {
	var names []string
	for _, r := range all {
		names = append(names, r.Rule)
	}
	return strings.Join(names, " ")
}

func TestRecords(t *testing.T) {
	latency := func(first, warm float64, compiling ...float64) saved.Record {
		m := saved.Values{"first_case_seconds": first, "warm_case_seconds": warm}
		for _, seconds := range compiling {
			m["first_compile_seconds"] = seconds
		}
		return saved.Record{Status: saved.StatusComplete, Measurements: m}
	}
	twice := saved.Finding{Rule: Dispatch, Location: saved.Place{File: "a.jl", Line: 1}}
	for name, c := range map[string]struct {
		record saved.Record
		want   string
	}{
		"wrong":                {saved.Record{Status: saved.StatusInvalid, Correctness: report.OutcomeFailed}, Correctness},
		"late":                 {saved.Record{Status: saved.StatusTimeout, Optional: true}, Analyzer},
		"missing":              {saved.Record{Status: saved.StatusUnavailable}, Analyzer},
		"missing, not asked":   {saved.Record{Status: saved.StatusUnavailable, Optional: true}, ""},
		"one place, one entry": {saved.Record{Status: saved.StatusComplete, Findings: []saved.Finding{twice, twice, {Rule: "their.own"}}}, Dispatch + " their.own"},
		"slow first":           {latency(0.011, 0.001), FirstCase},
		"quick first":          {latency(0.009, 0.001), ""},
		"slow anyway":          {latency(1.9, 1), ""},
		"ordinary compiling":   {latency(0.3, 0.001, 0.29), ""},
		"long compiling":       {latency(2, 0.001, 1.99), FirstCase},
		"work on first use":    {latency(0.3, 0.001, 0.1), FirstCase},
	} {
		if got := rules(ForRecords([]saved.Record{c.record})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestIDsFollowRuleWorkloadAndPlaceAlone(t *testing.T) {
	id := func(workload, rule string, line int, detail string) string {
		return subject{name: workload}.recommend(rule, &report.Location{File: "a.jl", Line: line}, detail).ID
	}
	ids := []string{id("w", Dispatch, 1, "x"), id("w", Dispatch, 1, "y"), id("v", Dispatch, 1, ""), id("w", Unstable, 1, ""), id("w", Dispatch, 2, "")}
	if ids[0] != ids[1] || len(slices.Compact(slices.Sorted(slices.Values(ids)))) != 4 {
		t.Errorf("ids: %v", ids)
	}
}

func TestTextsHoldNoCode(t *testing.T) {
	code := regexp.MustCompile("[/`@()\n]|\\.jl")
	for rule, w := range wordings {
		for _, text := range []string{w.observation, w.experiment, w.verification, w.limit} {
			if text == "" || code.MatchString(text) {
				t.Errorf("%s: %q", rule, text)
			}
		}
	}
}

// profile has one stack for each leaf, below a line of f.
func profile(target string, kind report.ProfileKind, leaves map[report.Frame]float64) report.Profile {
	p := report.Profile{WorkloadID: "w", Target: target, Kind: kind, Samples: 100, Frames: []report.Frame{
		{Function: "f", Own: true, Location: report.Location{File: "src/a.jl", Line: len(target)}},
	}}
	for leaf, value := range leaves {
		p.Stacks = append(p.Stacks, report.Stack{Frames: []int{0, len(p.Frames)}, Value: value, Count: 1})
		p.Frames = append(p.Frames, leaf)
	}
	return p
}

func TestRegressions(t *testing.T) {
	type leaves = map[report.Frame]float64
	work, copying := report.Frame{Function: "sum"}, report.Frame{Function: "copy"}
	gc, dispatch := report.Frame{Activity: report.ActivityGC}, report.Frame{Activity: report.ActivityDispatch}
	library := report.Frame{Function: "parse", Location: report.Location{File: "Lib/src/Lib.jl"}}
	const cpu, allocations = report.ProfileCPU, report.ProfileAllocations
	for name, c := range map[string]struct {
		kind          report.ProfileKind
		before, after leaves
		activity      report.Activity
		lib           string
		want          string
	}{
		"more work":             {cpu, leaves{work: 10}, leaves{work: 20}, "", "1", ""},
		"dispatch":              {cpu, leaves{work: 10}, leaves{work: 10, dispatch: 10}, report.ActivityDispatch, "1", NewDispatch},
		"collection":            {cpu, leaves{work: 10}, leaves{work: 10, gc: 10}, report.ActivityGC, "1", MoreGC},
		"more of the same":      {cpu, leaves{work: 2, gc: 8}, leaves{work: 4, gc: 16}, report.ActivityGC, "1", ""},
		"a dependency that ran": {cpu, leaves{library: 10}, leaves{library: 20}, "", "2", Dependency},
		"one that did not":      {cpu, leaves{work: 10}, leaves{work: 20}, "", "2", ""},
		"new site":              {allocations, leaves{work: 10}, leaves{work: 10, copying: 10}, "", "1", NewAllocation},
		"a site that moved":     {allocations, leaves{copying: 10}, leaves{copying: 20}, "", "1", ""},
		"a site renamed":        {allocations, leaves{work: 100}, leaves{copying: 110}, "", "1", ""},
	} {
		r := &report.Report{
			Comparisons:  []report.Comparison{{WorkloadID: "w", Baseline: "old", Candidate: "newer", Gated: true, Status: report.StatusRegressed}},
			Dependencies: []report.Dependency{{Name: "Lib", Versions: map[string]string{"old": "1", "newer": c.lib}}},
			Profiles:     []report.Profile{profile("old", c.kind, c.before), profile("newer", c.kind, c.after)},
			Explanations: []report.Explanation{{WorkloadID: "w", Baseline: "old", Candidate: "newer", Metric: report.MetricTime,
				Culprits: []report.Culprit{{Function: "f", Touched: true, Activity: c.activity}}}},
		}
		if got := rules(ForRegressions(r)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if r.Comparisons[0].Status = report.StatusUnchanged; ForRegressions(r) != nil {
			t.Errorf("%s: advice with no regression", name)
		}
	}
}

func TestRun(t *testing.T) {
	big := map[report.Frame]float64{{Function: "copy"}: 1 << 20}
	r := &report.Report{
		Workloads: []report.Workload{{ID: "w"}},
		Pairings:  []report.Pairing{{Baselines: []string{"old"}, Candidate: "newer"}},
		Comparisons: []report.Comparison{
			{WorkloadID: "broken", Status: report.StatusFailed}, {WorkloadID: "noisy", Status: report.StatusInconclusive, Gated: true},
			{WorkloadID: "shown", Status: report.StatusInconclusive},
		},
		Profiles: []report.Profile{
			profile("old", report.ProfileAllocations, big), profile("newer", report.ProfileAllocations, big),
			{WorkloadID: "w", Target: "newer", Kind: report.ProfileCPU},
			{WorkloadID: "w", Target: "newer", Kind: report.ProfileAllocations, Stacks: []report.Stack{{Frames: []int{7}}, {}}},
		},
	}
	if got, want := rules(ForRun(r)), strings.Join([]string{Correctness, Samples, DominantSite, EmptyProfile}, " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnEditIsNamedOnlyWhenItDoesOneThing(t *testing.T) {
	for edit, want := range map[string]string{
		"@inline f(x) = 2x¦f(x) = 2x":                    LostInlining,
		"Base.@propagate_inbounds f(x) = 1¦f(x) = 1":     LostInlining,
		"@inbounds @simd for i in v¦for i in v # safer":  LostLoopMacro,
		"s += sum(view(v, a:b))¦s += sum(v[a:b])":        LostView,
		"y .= abs.(x) .+ 1¦y = abs.(x) .+ 1":             LostFusion,
		"n = 1000¦n = 1e6":                               NumberValue,
		"Base.sum(x)¦sum(x)":                             "",
		"A .* B¦A * B":                                   "",
		"@inbounds for i in 1:k¦for i in 1:n":            "",
		"s = 0.0¦s = 0":                                  NumberType,
		"const TOLERANCE = 1e-6¦const TOLERANCE = 1e-12": NumberValue,
		"s += m[i, j]¦s += m[j, i]":                      Reordered,
		"s += m[i, j]¦s+=m[i,j] # tidy":                  "",
		"s += x¦total += x":                              "",
		"@inbounds for i in 1:2¦for i in 1:9":            "",
		"@inline f(x) = g(x)¦f(x) = h(x)":                "",
		"s = p.x¦s = x":                                  "",
		"for i in v¦@inbounds for i in v":                "",
		"@inline f(x) = 1¦f(x) = 1\n" + report.MoreLines: "",
	} {
		before, after, _ := strings.Cut(edit, "¦")
		got, _ := rewriteOf([]report.Edit{{Removed: []string{before}, Added: strings.Split(after, "\n")}}).only()
		if got != want {
			t.Errorf("%s: got %q, want %q", edit, got, want)
		}
	}
}
