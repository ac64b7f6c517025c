package policy

import (
	"slices"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
)

func TestWhatAFailureMeans(t *testing.T) {
	type problem = report.Problem
	var (
		fine        = problem{}
		gone        = problem{Cause: "absent"}
		threw       = problem{Cause: "threw", Step: "run"}
		never       = problem{Cause: "threw", Step: "run", Undeclared: true}
		uninstalled = problem{Cause: "unavailable", Step: "environment"}
		late        = problem{Cause: "timeout", Step: "run", Seconds: 10}
	)
	after := func(seconds float64) problem {
		return problem{Cause: "timeout", Step: "suite", Seconds: 10, ByBudget: true,
			Elsewhere: map[string]float64{"old": seconds}}
	}
	for name, c := range map[string]struct {
		baseline, candidate problem
		status              report.Status
		verdict             report.Verdict
	}{
		"new":                       {gone, fine, "added", "not_compared"},
		"new, and needs the change": {never, fine, "added", "not_compared"},
		"new and broken":            {never, threw, "failed", "failed"},
		"new and hanging":           {gone, late, "failed", "failed"},
		"new and beyond the budget": {gone, problem{Cause: "timeout", Seconds: 10, ByBudget: true}, "failed",
			"failed"},
		"new and broken, in an old report": {problem{Cause: "threw"}, problem{Cause: "threw"}, "failed", "failed"},
		"removed":                          {fine, gone, "removed", "not_compared"},
		"broken":                           {fine, threw, "failed", "failed"},
		"broken on both sides":             {threw, threw, "unavailable", "error"},
		"repaired":                         {threw, fine, "unavailable", "error"},
		"a baseline that cannot load": {problem{Cause: "threw", Step: "package", Undeclared: true}, fine,
			"unavailable", "error"},
		"a baseline that ran at first": {problem{Cause: "crashed", Undeclared: true, Intermittent: true}, fine,
			"unavailable", "error"},
		"a hang":             {fine, after(0.5), "failed", "failed"},
		"slow on both sides": {fine, after(8), "unavailable", "error"},
		"late on both sides": {late, late, "unavailable", "error"},
		"not tried again":    {fine, problem{Cause: "threw", Retry: "not_run"}, "unavailable", "error"},
		"loads only alone": {fine, problem{Cause: "threw", Step: "suite", Retry: "passed"}, "unavailable",
			"error"},
		"throws now and then":      {fine, problem{Cause: "threw", Step: "run", Retry: "passed"}, "failed", "failed"},
		"no longer installs":       {fine, uninstalled, "failed", "failed"},
		"installs on neither side": {uninstalled, uninstalled, "unavailable", "error"},
		"lacks what it requires":   {fine, problem{Cause: "unavailable", Step: "run"}, "unavailable", "error"},
		"skipped":                  {fine, problem{Cause: "skipped"}, "unavailable", "not_compared"},
	} {
		r := twoTargets()
		r.Workloads, r.Policy.Accepted = []report.Workload{{ID: "w"}}, []report.Acceptance{{Reason: "anything"}}
		for label, p := range map[string]problem{"old": c.baseline, "new": c.candidate} {
			if p.Cause != "" {
				r.Workloads[0].SetProblem(label, p)
			}
		}
		if Judge(r); r.Comparisons[0].Status != c.status || r.Verdict != c.verdict {
			t.Errorf("%s: the row is %s and the run %s, want %s and %s", name, r.Comparisons[0].Status, r.Verdict, c.status,
				c.verdict)
		}
	}
}

func TestAWorkloadMayNotVanishFromAnUneditedScript(t *testing.T) {
	r := twoTargets()
	r.Workloads = []report.Workload{{ID: "w", SameScript: true,
		Problems: map[string]report.Problem{"new": {Cause: "absent"}}}}
	if Judge(r); r.Verdict != report.VerdictFailed {
		t.Errorf("the run is %s", r.Verdict)
	}
}

func TestAnErrorForWantOfEvidenceCanBeJudgedAgain(t *testing.T) {
	r := twoTargets()
	r.Workloads = []report.Workload{{ID: "w", Name: "w"}}
	Judge(r)
	r.Policy.Rules = []report.Rule{{ReportOnly: true}}
	if Judge(r); r.Verdict != report.VerdictNotCompared || r.Reason != "no workload is gated" {
		t.Errorf("the run is %s: %s", r.Verdict, r.Reason)
	}
}

func TestSuspected(t *testing.T) {
	for name, c := range map[string]struct {
		candidate []float64
		outOfTime bool
		limit     float64
		accepted  []report.Acceptance
		want      report.Verdict
	}{
		"three that are all gross": {[]float64{160, 170, 180}, true, 0.05, nil, "suspected"},
		"accepted like a regression": {[]float64{160, 170, 180}, true, 0.05, []report.Acceptance{{Reason: "yes"}},
			"accepted"},
		"one of them is not":          {[]float64{150, 170, 180}, true, 0.05, nil, "error"},
		"only two":                    {[]float64{170, 180}, true, 0.05, nil, "error"},
		"within twice the limit":      {[]float64{160, 170, 180}, true, 0.4, nil, "error"},
		"time has not run out as yet": {[]float64{160, 170, 180}, false, 0.05, nil, "error"},
	} {
		r := twoTargets()
		r.Run.OutOfTime, r.Policy.Accepted = c.outOfTime, c.accepted
		r.Workloads = []report.Workload{{
			ID: "w", Metrics: []report.Metric{report.MetricTime},
			Tolerances: map[report.Metric]float64{report.MetricTime: c.limit},
			Rounds:     []report.Round{round(report.MetricTime, []float64{99, 100, 101}, c.candidate)},
		}}
		if Judge(r); r.Verdict != c.want {
			t.Errorf("%s: %s, want %s", name, r.Verdict, c.want)
		}
	}
}

func TestNoisyPageFaultsDoNotHideMoreOfTheSameWork(t *testing.T) {
	round := func(before, after []float64, bytes float64) report.Round {
		same := func(value float64) []float64 { return slices.Repeat([]float64{value}, len(before)) }
		return report.Round{Rebuilt: true, Readings: map[string]report.Readings{
			"old": {report.MetricTime: before, report.MetricBytes: same(1000)},
			"new": {report.MetricTime: after, report.MetricBytes: same(bytes)},
		}}
	}
	for bytes, want := range map[float64]report.Status{1300: report.StatusRegressed, 500: report.StatusInconclusive} {
		brief := round([]float64{99, 100, 100, 101, 102}, []float64{129, 130, 130, 131, 132}, bytes)
		brief.Brief = true
		plain := round([]float64{103, 110, 129, 139, 152}, []float64{113, 115, 142, 149, 156}, bytes)
		r := twoTargets()
		r.Workloads = []report.Workload{{
			ID: "w", Guarded: true, Metrics: []report.Metric{report.MetricTime},
			Rounds: []report.Round{brief, brief, plain, plain},
		}}
		if Judge(r); r.Comparisons[0].Status != want {
			t.Errorf("with %v bytes for 1000 it is %s, want %s", bytes, r.Comparisons[0].Status, want)
		}
	}
}
