package render_test

import (
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

func grownReport(before, after func(n float64) float64) *report.Report {
	call := &report.Call{Expression: "distinct(<b>)", Size: 4096}
	call.Growth = []report.Growth{{Target: "main"}, {Target: "HEAD"}}
	for n := 4; n <= 4096; n *= 2 {
		for i, cost := range []func(float64) float64{before, after} {
			call.Growth[i].Points = append(call.Growth[i].Points, report.Point{Size: n, Time: 40 + cost(float64(n))})
		}
	}
	return &report.Report{
		Verdict: report.VerdictRegressed, Targets: []report.Target{{Label: "main"}, {Label: "HEAD"}},
		Workloads: []report.Workload{{
			ID: "w", Name: "w", Kind: report.KindDerived, Call: call,
			Location: &report.Location{File: "test/runtests.jl", Line: 7},
		}},
		Comparisons: []report.Comparison{{
			Workload: "w", WorkloadID: "w", Metric: report.MetricTime, Baseline: "main", Candidate: "HEAD", Gated: true,
			Status: report.StatusRegressed, Ratio: new(9.0), BaselineValue: new(1.0), CandidateValue: new(9.0),
		}},
	}
}

func TestAFindingShowsItsCallAndHowItGrows(t *testing.T) {
	linear := func(n float64) float64 { return 10 * n }
	for want, after := range map[string]func(float64) float64{
		"4,096 elements: **linear before, quadratic now**": func(n float64) float64 { return n * n / 4 },
		"4,096 elements.\n": func(n float64) float64 { return 90 * n },
	} {
		r := grownReport(linear, after)
		text, steeper := string(render.Markdown(r)), strings.Contains(want, "quadratic")
		if !strings.Contains(text, "The call is `distinct(<b>)` at `test/runtests.jl:7`, with its input grown to "+want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
		plotted := false
		for _, plot := range render.Plots(r) {
			plotted = plotted || plot.Name == "growth" && strings.Contains(string(plot.SVG), "distinct(&lt;b&gt;)")
		}
		if plotted != steeper || strings.Contains(text, "times as long as before") != steeper {
			t.Errorf("%q is plotted: %v", want, plotted)
		}
	}
}
