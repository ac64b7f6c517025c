package policy

import (
	"math"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
)

func twoTargets() *report.Report {
	return &report.Report{
		Targets:  []report.Target{{Label: "old"}, {Label: "new"}},
		Pairings: []report.Pairing{{Baselines: []string{"old"}, Candidate: "new", Gated: true}},
	}
}

func round(metric report.Metric, base, candidate []float64) report.Round {
	return report.Round{Readings: map[string]report.Readings{"old": {metric: base}, "new": {metric: candidate}}}
}

// costs are time, bytes and allocations.
type costs [3]float64

// measured is a workload with ample, nearly noiseless evidence.
func measured(name string, byTarget map[string]costs) report.Workload {
	w := report.Workload{ID: name, Name: name, Kind: report.KindBenchmark}
	for range 5 {
		round := report.Round{Readings: map[string]report.Readings{}}
		for label, c := range byTarget {
			readings := report.Readings{report.MetricBytes: repeated(c[1], 5), report.MetricAllocations: repeated(c[2], 5)}
			for i := range 5 {
				readings[report.MetricTime] = append(readings[report.MetricTime], c[0]*(1+float64(i)/1000))
			}
			round.Readings[label] = readings
		}
		w.Rounds = append(w.Rounds, round)
	}
	return w
}

func change(base, candidate costs) report.Workload {
	return measured("w", map[string]costs{"old": base, "new": candidate})
}

func troubled(kind report.Kind, base, candidate report.Cause) report.Workload {
	w := report.Workload{ID: "w", Name: "w", Kind: kind}
	for label, cause := range map[string]report.Cause{"old": base, "new": candidate} {
		if cause != "" {
			w.SetProblem(label, report.Problem{Cause: cause, Message: "why"})
		}
	}
	return w
}

func with(w report.Workload, edit func(*report.Workload)) report.Workload {
	edit(&w)
	return w
}

func find(t *testing.T, r *report.Report, metric report.Metric, baseline string) report.Comparison {
	t.Helper()
	for _, c := range r.Comparisons {
		if c.Metric == metric && c.Baseline == baseline {
			return c
		}
	}
	t.Fatalf("no %s row against %s in %+v", metric, baseline, r.Comparisons)
	return report.Comparison{}
}

func mustContain(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q does not contain %q", text, part)
	}
}

func TestVerdicts(t *testing.T) {
	const timing, bytes = report.MetricTime, report.MetricBytes
	limit := func(selector string, metric report.Metric, fraction float64) report.Policy {
		return report.Policy{Rules: []report.Rule{{Selector: report.Selector{Workload: selector}, Limits: map[report.Metric]float64{metric: fraction}}}}
	}
	accept := func(upTo float64) report.Policy {
		return report.Policy{Accepted: []report.Acceptance{{UpTo: &upTo, Reason: "worth it"}}}
	}
	tolerant := func(w *report.Workload) { w.Tolerances = map[report.Metric]float64{timing: 0.5} }
	item := func(w *report.Workload) { w.Kind = report.KindTestItem }
	retuned := func(former map[report.Metric]float64) func(*report.Workload) {
		return func(w *report.Workload) { w.Former = &report.Declaration{Tolerances: former} }
	}
	slower := func() report.Workload { return change(costs{100}, costs{120}) }
	for name, c := range map[string]struct {
		workload report.Workload
		policy   report.Policy
		metric   report.Metric
		status   report.Status
		verdict  report.Verdict
	}{
		"the same":                        {change(costs{50, 8, 1}, costs{50, 8, 1}), report.Policy{}, timing, "unchanged", "pass"},
		"50 ns to 500 ns":                 {change(costs{50}, costs{500}), report.Policy{}, timing, "regressed", "regressed"},
		"significant and small":           {change(costs{100}, costs{104}), report.Policy{}, timing, "unchanged", "pass"},
		"faster":                          {change(costs{100}, costs{80}), report.Policy{}, timing, "improved", "pass"},
		"a first allocation":              {change(costs{50}, costs{50, 16, 1}), report.Policy{}, bytes, "regressed", "regressed"},
		"no allocation left":              {change(costs{50, 16, 1}, costs{50}), report.Policy{}, bytes, "improved", "pass"},
		"equal bytes under a zero limit":  {change(costs{50, 16, 1}, costs{50, 16, 1}), limit("", bytes, 0), bytes, "unchanged", "pass"},
		"a trade-off":                     {change(costs{100, 16, 1}, costs{50, 64, 1}), report.Policy{}, bytes, "regressed", "pass"},
		"a trade-off under its own limit": {change(costs{100, 16, 1}, costs{50, 64, 1}), limit("", bytes, 0.1), bytes, "regressed", "regressed"},
		"a tolerance over a blanket rule": {with(slower(), tolerant), limit("", timing, 0.02), timing, "unchanged", "pass"},
		"a pattern over a tolerance":      {with(slower(), tolerant), limit("w", timing, 0.02), timing, "regressed", "regressed"},
		"report only":                     {slower(), report.Policy{Rules: []report.Rule{{ReportOnly: true}}}, timing, "regressed", "not_compared"},
		"gated again":                     {slower(), report.Policy{Rules: []report.Rule{{ReportOnly: true}, {Gated: true}}}, timing, "regressed", "regressed"},
		"accepted":                        {slower(), accept(0.25), timing, "regressed", "accepted"},
		"worse than accepted":             {slower(), accept(0.1), timing, "regressed", "regressed"},
		"an item within 25%":              {with(change(costs{100, 1, 1}, costs{120, 9, 9}), item), report.Policy{}, timing, "unchanged", "pass"},
		"never reached": {troubled(report.KindBenchmark, "", ""), report.Policy{}, timing, "inconclusive",
			"error"},
		"an added tolerance": {with(with(slower(), tolerant), retuned(nil)), limit("", timing, 0.02), timing,
			"regressed", "regressed"},
		"a deleted tolerance": {with(change(costs{100}, costs{104}),
			retuned(map[report.Metric]float64{timing: 0.01})), report.Policy{}, timing, "regressed", "regressed"},
	} {
		t.Run(name, func(t *testing.T) {
			r := twoTargets()
			r.Workloads, r.Policy = []report.Workload{c.workload}, c.policy
			Judge(r)
			if row := find(t, r, c.metric, "old"); row.Status != c.status || r.Verdict != c.verdict {
				t.Errorf("the row is %s and the run %s, want %s and %s", row.Status, r.Verdict, c.status, c.verdict)
			}
			if err := r.Encode(&strings.Builder{}); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAZeroBaselineHasNoRatio(t *testing.T) {
	r := twoTargets()
	r.Workloads = []report.Workload{change(costs{50}, costs{50, 16, 1})}
	Judge(r)
	if c := find(t, r, report.MetricBytes, "old"); c.Ratio != nil || c.Interval != nil || *c.CandidateValue != 16 {
		t.Errorf("got %+v", c)
	}
}

func TestGroups(t *testing.T) {
	for aggregation, want := range map[report.Aggregation]struct {
		ratio  float64
		status report.Status
	}{
		"median": {112.0 / 104, "regressed"}, "mean": {112.0 / 105, "regressed"},
		"minimum": {1.12, "regressed"}, "maximum": {112.0 / 111, "unchanged"},
	} {
		r := &report.Report{
			Targets:   []report.Target{{Label: "a"}, {Label: "b"}, {Label: "c"}, {Label: "lost", Problem: &report.Problem{Message: "no tree"}}, {Label: "new"}},
			Pairings:  []report.Pairing{{Name: "g", Baselines: []string{"a", "b", "c", "lost"}, Aggregation: aggregation, Candidate: "new", Gated: true}},
			Workloads: []report.Workload{measured("w", map[string]costs{"a": {100}, "b": {104}, "c": {111}, "new": {112}})},
		}
		Judge(r)
		c := find(t, r, report.MetricTime, "g")
		if c.Status != want.status || math.Abs(*c.Ratio-want.ratio) > 1e-9 || c.Interval[0] >= want.ratio || c.Interval[1] <= want.ratio {
			t.Errorf("%s: %s at %v in %v, want %+v", aggregation, c.Status, *c.Ratio, c.Interval, want)
		}
		mustContain(t, c.Reason, "lost cannot run it: no tree")
	}
}

func TestCeilings(t *testing.T) {
	for _, c := range []struct {
		metric  report.Metric
		ceiling float64
		want    report.Verdict
	}{{"time", 2000, "pass"}, {"time", 900, "regressed"}, {"allocations", 0, "regressed"}, {"allocations", 4, "pass"}} {
		r := twoTargets()
		r.Workloads = []report.Workload{change(costs{1000, 64, 4}, costs{1000, 64, 4})}
		r.Policy.Rules = []report.Rule{{Ceilings: map[report.Metric]float64{c.metric: c.ceiling}}}
		if Judge(r); r.Verdict != c.want {
			t.Errorf("%s under %v: %s, want %s", c.metric, c.ceiling, r.Verdict, c.want)
		}
	}
}

func TestHigherIsBetter(t *testing.T) {
	for candidate, want := range map[float64]report.Status{50: "regressed", 100: "unchanged", 200: "improved"} {
		r := twoTargets()
		w := report.Workload{ID: "w", Kind: report.KindProvider, Custom: map[report.Metric]report.CustomMetric{"a.rate": {HigherIsBetter: true}}}
		for range 3 {
			w.Rounds = append(w.Rounds, round("a.rate", repeated(100, 5), repeated(candidate, 5)))
		}
		r.Workloads, r.Policy.Rules = []report.Workload{w}, []report.Rule{{Limits: map[report.Metric]float64{"a.rate": 0.05}}}
		Judge(r)
		if c := find(t, r, "a.rate", "old"); c.Status != want || math.Abs(*c.Ratio-candidate/100) > 1e-9 {
			t.Errorf("100 to %v is %s at %v", candidate, c.Status, *c.Ratio)
		}
	}
}

func TestMerge(t *testing.T) {
	shard := func(index int, candidate float64) *report.Report {
		r := twoTargets()
		r.Run.Shard = &report.Shard{Index: index, Count: 2, Gated: 6}
		r.Workloads = []report.Workload{measured(string(rune('a'+index)), map[string]costs{"old": {100}, "new": {candidate}})}
		Judge(r)
		return r
	}
	whole, err := Merge([]*report.Report{shard(2, 200), shard(1, 100)})
	if err != nil || whole.Verdict != report.VerdictRegressed || whole.Counts().Settled != 2 || whole.Run.Shard != nil {
		t.Fatalf("got %+v, %v", whole, err)
	}
	other, cancelled, narrower := shard(2, 100), shard(2, 100), shard(2, 100)
	narrower.Run.Shard.Selection = "fewer"
	other.Targets[1].Commit, cancelled.Verdict = "another", report.VerdictCancelled
	for want, shards := range map[string][]*report.Report{
		"shard 2/2 is missing": {shard(1, 100)}, "given twice": {shard(1, 100), shard(1, 100)},
		"select different workloads": {shard(1, 100), narrower},
		"not of one run":             {shard(1, 100), other}, "ended as cancelled": {shard(1, 100), cancelled},
		"not a shard": {twoTargets()},
	} {
		if _, err := Merge(shards); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAShardAnswersForTheWholeRun(t *testing.T) {
	r := twoTargets()
	r.Workloads = []report.Workload{with(change(costs{100}, costs{200}), func(w *report.Workload) { w.Rounds = w.Rounds[:2] })}
	if Judge(r); r.Verdict != report.VerdictRegressed {
		t.Fatalf("alone it is %s", r.Verdict)
	}
	r.Comparisons, r.Run.Shard = nil, &report.Shard{Index: 1, Count: 50, Gated: 6000}
	if needs := Judge(r); r.Verdict != report.VerdictInconclusive || len(needs) != 1 {
		t.Errorf("as one row of 6,000 it is %s, with needs %v", r.Verdict, needs)
	}
}

func TestJudgingAgainKeepsWhatWasConfirmed(t *testing.T) {
	r := twoTargets()
	for i := range 8 {
		w := measured(string(rune('a'+i)), map[string]costs{"old": {100}, "new": {200}})
		w.Rounds = w.Rounds[:2]
		r.Workloads = append(r.Workloads, w)
	}
	Judge(r)
	for _, name := range []string{"b", "c", "d", "e", "f", "g", "h"} {
		r.Policy.Rules = append(r.Policy.Rules, report.Rule{
			Selector: report.Selector{Workload: name}, Limits: map[report.Metric]float64{report.MetricTime: 9},
		})
	}
	r.Policy.Rules = append(r.Policy.Rules, report.Rule{Limits: map[report.Metric]float64{report.MetricGCTime: 1}})
	if Judge(r); r.Verdict != report.VerdictRegressed {
		t.Errorf("with the others excused it is %s", r.Verdict)
	}
	for _, c := range r.Comparisons {
		if strings.Contains(c.Reason, "time ran out") || strings.Contains(c.Reason, "in time") {
			t.Errorf("the run had time to spare, and says %q", c.Reason)
		}
	}
}

func TestFloors(t *testing.T) {
	const second = 1e9
	for name, c := range map[string]struct {
		kind          report.Kind
		metric        report.Metric
		before, after float64
		want          report.Verdict
	}{
		"a derived call under 10 ns":  {report.KindDerived, report.MetricTime, 3, 12, "pass"},
		"a derived call under 50%":    {report.KindDerived, report.MetricTime, 1000, 1400, "pass"},
		"a derived call past both":    {report.KindDerived, report.MetricTime, 20, 40, "regressed"},
		"loading under half a second": {report.KindLatency, report.MetricLoadTime, 0.001 * second, 0.4 * second, "pass"},
		"loading under 50%":           {report.KindLatency, report.MetricLoadTime, 10 * second, 14 * second, "pass"},
		"loading past both":           {report.KindLatency, report.MetricLoadTime, 0.001 * second, 2 * second, "regressed"},
		"a first call past both":      {report.KindLatency, report.MetricFirstCallTime, 0.1 * second, second, "regressed"},
		"precompiling is only shown":  {report.KindLatency, report.MetricPrecompileTime, second, 9 * second, "not_compared"},
	} {
		r := twoTargets()
		w := report.Workload{ID: "w", Kind: c.kind, Metrics: []report.Metric{c.metric}}
		for range 2 {
			w.Rounds = append(w.Rounds, round(c.metric, repeated(c.before, 5), repeated(c.after, 5)))
		}
		r.Workloads = []report.Workload{w}
		if Judge(r); r.Verdict != c.want {
			t.Errorf("%s: %s, want %s", name, r.Verdict, c.want)
		}
		// Loading alone is no pass for a package whose workloads were not reached.
		r.Workloads = append(r.Workloads, report.Workload{ID: "other"})
		if Judge(r); c.kind == report.KindLatency && c.want == report.VerdictPass && r.Verdict != report.VerdictError {
			t.Errorf("%s, beside a workload that was not reached: %s", name, r.Verdict)
		}
	}
}
