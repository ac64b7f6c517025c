package render_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/internal/sample"
)

func TestHeadline(t *testing.T) {
	for want, build := range map[string]func(*report.Report){
		"Passed: no workload regressed. 1 of 1 workload settled: 1 unchanged.": func(r *report.Report) { timing(r, "a", 1) },
		"Regressed: slow is 2.00× slower. Largest improvement: fast is 2.00× faster. " +
			"103 of 103 workloads settled: 2 regressed, 1 improved, 100 unchanged.": func(r *report.Report) {
			for i := range 100 {
				timing(r, fmt.Sprint(i), 1)
			}
			timing(r, "slight", 1.2)
			timing(r, "fast", 0.499999)
			timing(r, "slow", 2.000001)
		},
		"Regressed: a now allocates 64 B, up from nothing. 1 of 1 workload settled: 1 regressed.": func(r *report.Report) {
			sample.Add(r, "a", 0, sample.Cost{Time: 50}, sample.Cost{Time: 50, Bytes: 64})
		},
		"Regressed: a time is 1.50 µs against a ceiling of 1.00 µs. 1 of 1 workload settled: 1 regressed.": func(r *report.Report) {
			sample.Add(r, "a", 0, sample.Cost{Time: 1500}, sample.Cost{Time: 1500})
			r.Policy.Rules = []report.Rule{{Ceilings: map[report.Metric]float64{report.MetricTime: 1000}}}
		},
		"Regression accepted: a is 30% slower. 1 of 1 workload settled: 1 regressed.": func(r *report.Report) {
			timing(r, "a", 1.3)
			r.Policy.Accepted = []report.Acceptance{{Reason: "it is now correct"}}
		},
		"Failed: a threw an error. Also, b is 30% slower. 2 of 2 workloads settled: 1 failed, 1 regressed.": func(r *report.Report) {
			timing(r, "a", 1).Problems = map[string]report.Problem{"pr": boundsError}
			timing(r, "b", 1.3)
		},
		"Inconclusive: a slowdown is not ruled out for 2 workloads. 1 of 3 workloads settled: 1 unchanged, 1 inconclusive, 1 unavailable; also 1 unavailable.": func(r *report.Report) {
			timing(r, "a", 1)
			timing(r, "unmeasured", 1).Rounds = nil
			timing(r, "needs a GPU", 1).Problems = map[string]report.Problem{"pr": {Cause: report.CauseUnavailable}}
			timing(r, "skipped", 1).Problems = map[string]report.Problem{"pr": {Cause: report.CauseSkipped}}
		},
		"Not compared: only docs changed.": func(r *report.Report) { r.Reason = "only docs changed" },
		"Could not check: no Julia on PATH.": func(r *report.Report) {
			r.Verdict, r.Reason = report.VerdictError, "no Julia on PATH\nInstall it."
		},
		"Cancelled: the run was interrupted. 1 of 1 workload settled: 1 unchanged.": func(r *report.Report) {
			timing(r, "a", 1)
			r.Verdict = report.VerdictCancelled
		},
	} {
		r := sample.Pair()
		build(r)
		if got := render.Headline(judged(r)); got != want {
			t.Errorf("headline\n got %s\nwant %s", got, want)
		}
		first, _, _ := strings.Cut(string(render.Markdown(r)), "\n")
		if got := textOf(rendered(t, first)); !strings.Contains(got, want) {
			t.Errorf("first line of Markdown\n got %s\nwant %s", got, want)
		}
		if got := terminal(r); !strings.HasPrefix(got, want+"\n") {
			t.Errorf("first line on a terminal\n got %s\nwant %s", got, want)
		}
	}
}

func TestUnknownVerdictIsNoPass(t *testing.T) {
	if got := render.Headline(&report.Report{Verdict: "Passed"}); !strings.HasPrefix(got, "Could not check") {
		t.Error(got)
	}
}

func TestInconclusiveNamesItsSuspect(t *testing.T) {
	r := sample.Pair()
	for label, readings := range timing(r, "a", 1.4).Rounds[0].Readings {
		readings[report.MetricTime] = readings[report.MetricTime][:1]
		r.Workloads[0].Rounds[0].Readings[label] = readings
	}
	r.Workloads[0].Rounds = r.Workloads[0].Rounds[:1]
	markdown := string(render.Markdown(judged(r)))
	inOrder(t, markdown, "Inconclusive", "Largest open change: `a` may be 40% slower.",
		"#### Not settled", "#### Reproduce")
	lacks(t, strings.ToLower(markdown), "pass", "✅")
}

func TestReleaseHeadlineAndSeries(t *testing.T) {
	r := judged(sample.Release(10, 4))
	inOrder(t, render.Headline(r), "(HEAD against v1.0.0)", "could run: v1.0.0 (8 of 10), v1.1.0 (10 of 10), v1.2.0 (10 of 10).")
	inOrder(t, string(render.Markdown(r)), "Across versions", "| `v1.0.0` | `v1.1.0` | `v1.2.0` | `HEAD` |",
		"| `group 0/case 1` | time | `▁▂▃", "| `group 0/case 4` | time | `·▁▁▁` | – | 3.9")
}

func TestSeriesAgreesWithComparisons(t *testing.T) {
	r := sample.Release(0, 3)
	sample.Add(r, "noisy", 0.2, sample.Cost{Time: 100}, sample.Cost{Time: 100}, sample.Cost{Time: 300})
	for _, c := range judged(r).Comparisons {
		if c.Metric == report.MetricTime && c.Baseline == "v1.0.0" {
			_, series, _ := strings.Cut(string(render.Markdown(r)), "Across versions")
			inOrder(t, series, "` | "+render.Value(*c.BaselineValue, c.Unit), render.Value(*c.CandidateValue, c.Unit)+" |\n\n</details>")
			return
		}
	}
	t.Fatal("there is no comparison with the oldest release")
}

func TestSuspectedFailsEveryOutput(t *testing.T) {
	r := sample.Pair()
	timing(r, "gross", 40)
	timing(r, "slight", 1.2)
	for i, c := range judged(r).Comparisons {
		if c.Workload == "gross" && c.Status.Slower() {
			r.Comparisons[i].Status = report.StatusSuspected
		}
	}
	inOrder(t, render.Headline(r), "Regressed: slight is 20% slower", "1 regressed, 1 suspected")
	r.Verdict = report.VerdictSuspected
	r.Comparisons = slices.DeleteFunc(r.Comparisons, func(c report.Comparison) bool { return c.Workload != "gross" })
	inOrder(t, string(render.Markdown(r)), "❌ **Suspected regression: `gross` seems to be 40.0× slower, and time ran out")
	inOrder(t, terminal(r), "error: gross seems to be 40.0× slower", "suspected: ")
	inOrder(t, string(render.JUnit(r)), `failures="1" errors="0"`)
	inOrder(t, string(render.CSV(r)), "gross,time,main,pr,suspected,true")
}

func TestReasonsAreInTheOpen(t *testing.T) {
	r := sample.Pair()
	for _, name := range []string{"a", "b"} {
		timing(r, name, 1).Problems = map[string]report.Problem{"pr": {Cause: report.CauseUnavailable, Message: "no GPU"}}
	}
	judged(r)
	r.Verdict, r.Reason = report.VerdictError, "no workload was settled\nRaise --timeout."
	unfolded, _, _ := strings.Cut(string(render.Markdown(r)), "<details>")
	inOrder(t, unfolded, "Could not check: no workload was settled", "Raise --timeout.", "`a`, `b`", "no GPU")
	inOrder(t, render.PartsOf(r).Findings, "Raise --timeout.", "no GPU")
	inOrder(t, terminal(r), "Raise --timeout.", "a, b could not be measured", "no GPU")
}

func TestAPassSaysWhatItDidNotMeasure(t *testing.T) {
	at := report.Location{File: "src/a.jl", Line: 7}
	r := &report.Report{Verdict: report.VerdictPass, Change: &report.Change{
		Functions: []report.EditedFunction{{Name: "<b>f", Location: at}},
	}}
	var terminal strings.Builder
	render.Terminal(&terminal, r, false)
	marks := render.UnmeasuredMarks(r)
	if len(marks) != 1 || *marks[0].At != at {
		t.Fatalf("the marks are %+v", marks)
	}
	for text, want := range map[string]string{
		render.Headline(r):         "Passed, but no workload ran any edited function. 0 of 1 edited function was measured.",
		terminal.String():          "src/a.jl:7: <b>f",
		string(render.Markdown(r)): "- `<b>f` at `src/a.jl:7`",
		render.PartsOf(r).Findings: "- `<b>f` at `src/a.jl:7`",
		marks[0].Text:              "No workload measures this edit to <b>f.",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q lacks %q", text, want)
		}
	}
	r.Change.Functions[0].Uncertain = true
	if got := render.Headline(r); got != "Passed: no workload regressed. 0 of 1 edited function was seen to be measured." {
		t.Errorf("with an uncertain function it says %q", got)
	}
	r.Change.Untraced = 2
	want := "Passed: no workload regressed. 0 of 1 edited function was seen to be measured, with 2 workloads not traced."
	if got := render.Headline(r); got != want {
		t.Errorf("with test items it says %q", got)
	}
}
