package policy

import (
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// oneRun is a run of one workload that has no rounds, and whose candidate's brief timing had those costs.
func oneRun(untouched bool, candidate costs) *report.Report {
	values := func(c costs) map[report.Metric]float64 {
		return map[report.Metric]float64{report.MetricTime: c[0], report.MetricBytes: c[1], report.MetricAllocations: c[2]}
	}
	r := twoTargets()
	r.Workloads = []report.Workload{{ID: "w", Name: "w", Kind: report.KindBenchmark, Reach: &report.Reach{
		Pairs:        []report.Touch{{Baseline: "old", Candidate: "new", Untouched: untouched}},
		BriefTimings: map[string]map[report.Metric]float64{"old": values(costs{100, 0, 0}), "new": values(candidate)},
	}}}
	return r
}

func TestUntouchedNeedsBothReachAndABriefTiming(t *testing.T) {
	alike := costs{110, 0, 0}
	for name, c := range map[string]struct {
		run   *report.Report
		alter func(*report.Report)
		want  report.Status
	}{
		"both":      {oneRun(true, alike), nil, report.StatusUntouched},
		"touched":   {oneRun(false, alike), nil, report.StatusInconclusive},
		"slower":    {oneRun(true, costs{125, 0, 0}), nil, report.StatusInconclusive},
		"faster":    {oneRun(true, costs{80, 0, 0}), nil, report.StatusInconclusive},
		"allocates": {oneRun(true, costs{100, 16, 1}), nil, report.StatusInconclusive},
		"not timed": {oneRun(true, alike), func(r *report.Report) {
			r.Workloads[0].Reach.BriefTimings = nil
		}, report.StatusInconclusive},
		"full": {oneRun(true, alike), func(r *report.Report) {
			r.Policy.Full = true
		}, report.StatusInconclusive},
		"calibrating": {oneRun(true, alike), func(r *report.Report) {
			r.Policy.MinWorkers = 15
		}, report.StatusInconclusive},
		"measured": {oneRun(true, alike), func(r *report.Report) {
			r.Workloads[0].Rounds = measured("w", map[string]costs{"old": {100, 0, 0}, "new": {200, 0, 0}}).Rounds
		}, report.StatusRegressed},
	} {
		if c.alter != nil {
			c.alter(c.run)
		}
		needs := Judge(c.run)
		if got := c.run.Comparisons[0].Status; got != c.want || (needs == nil) != (got != report.StatusInconclusive) {
			t.Errorf("%s: got %s and the needs %v, want %s", name, got, needs, c.want)
		}
		if passed := c.run.Verdict == report.VerdictPass; passed != (c.want == report.StatusUntouched) {
			t.Errorf("%s: the verdict is %s", name, c.run.Verdict)
		}
	}
}

func TestAnEditThatNoShardMeasuresFailsWhenThatIsRequired(t *testing.T) {
	for _, second := range []bool{true, false} {
		var shards []*report.Report
		for i, measures := range [][2]bool{{true, false}, {false, second}} {
			r := oneRun(true, costs{100, 0, 0})
			r.Workloads[0].ID += string(rune('a' + i))
			r.Policy.RequireMeasured, r.Run.Shard = true, &report.Shard{Index: i + 1, Count: 2}
			r.Change = &report.Change{Functions: []report.EditedFunction{
				{Name: "f", Measured: measures[0]}, {Name: "g", Measured: measures[1]},
			}}
			if Judge(r); r.Verdict != report.VerdictPass {
				t.Errorf("a shard by itself is %s", r.Verdict)
			}
			shards = append(shards, r)
		}
		whole, err := Merge(shards)
		if err != nil || (whole.ExitCode() == report.ExitOK) != second {
			t.Errorf("with g measured: %t, got %+v, %v", second, whole, err)
		}
	}
}

func TestWhichEditsCountAsMeasured(t *testing.T) {
	type methods = []report.EditedMethod
	for name, c := range map[string]struct {
		methods                  methods
		loads, measured, rejects bool
	}{
		"timed":            {methods: methods{{Workloads: []string{"w", "timed"}}}, measured: true},
		"only scouted":     {methods: methods{{Workloads: []string{"w"}}}, rejects: true},
		"possible":         {methods: methods{{Possible: true}}},
		"possible and not": {methods: methods{{Possible: true}, {}}, rejects: true},
		"loading":          {methods: methods{{Loading: true}}, loads: true},
		"load not timed":   {methods: methods{{Loading: true}}, rejects: true},
	} {
		r := oneRun(true, costs{100, 0, 0})
		r.Workloads = append(r.Workloads, measured("timed", map[string]costs{"old": {100, 0, 0}, "new": {100, 0, 0}}))
		r.Policy.RequireMeasured = true
		r.Change = &report.Change{Functions: []report.EditedFunction{{Name: "f", Measured: true, Methods: c.methods}}}
		if Judge(r); c.loads {
			r.Comparisons = append(r.Comparisons, report.Comparison{Metric: report.MetricLoadTime, CandidateValue: new(1.0)})
			assessChange(r)
		}
		if f := r.Change.Functions[0]; f.Measured != c.measured || (unmeasuredReason(r) != "") != c.rejects {
			t.Errorf("%s: got %+v and the reason %q", name, f, unmeasuredReason(r))
		}
	}
}
