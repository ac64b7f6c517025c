package page_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/page"
)

const markup = `</script><img src=x onerror="console.log(1)">&#`

// aHistory has one step, in its last workload, at the commit with the number 30. Each workload has so many points.
func aHistory(workloads, commits, points int) *history.History {
	h := &history.History{Package: "Demo" + markup, SourceURL: "https://example.invalid/acme/Demo.jl",
		Notes: []string{markup}}
	for i := range commits {
		h.Commits = append(h.Commits, history.NewCommit(report.Target{
			Commit: fmt.Sprintf("%07d%033d", i, 0), Subject: fmt.Sprintf("%s (#%d)", markup, i), Author: "Ada",
		}))
	}
	h.Commits[0].Release, h.Commits[20].Release, h.Commits[25].Skipped = "v1.0.0", "v1.1.0", "it does not parse"
	for w := range workloads {
		name, ratio := fmt.Sprint("w", w), 1.0
		if w == workloads-1 {
			name, ratio = "parse "+markup, 1.3
		}
		total := history.Total{Change: history.Change{
			Series: history.Series{Workload: name, WorkloadID: name,
				Metric: report.MetricTime, Unit: report.UnitNanoseconds},
			Ratio: &ratio, Interval: &[2]float64{ratio - 0.01, ratio + 0.01}, Limit: 0.05,
		}}
		for p := range points {
			point := history.Point{At: p * commits / points, Ratio: 1 + float64(p*(w+1)%7)/1000, Margin: 0.01}
			if point.At >= 30 {
				point.Ratio *= ratio
			}
			total.Points = append(total.Points, point)
		}
		h.Totals = append(h.Totals, total)
	}
	step := history.Step{Change: h.Totals[workloads-1].Change, Commit: h.Commits[30],
		Since: h.Commits[29].Hash, Span: 1}
	step.Status = report.StatusRegressed
	step.Culprit = &report.Culprit{Function: "scan", Location: report.Location{File: "src/scan.jl", Line: 4}}
	h.Steps = []history.Step{step}
	h.Sort()
	return h
}

func openDashboard(t testing.TB, h *history.History) tab {
	t.Helper()
	html, err := page.Dashboard(h)
	if err != nil {
		t.Fatal(err)
	}
	b := load(t, html)
	b.until(`document.body.dataset.ready`)
	return b
}

func TestTheDashboard(t *testing.T) {
	b := openDashboard(t, aHistory(60, 40, 8))
	b.reads("h1", "1 step, 1 for the worse, in 39 commits and 60 workloads.")
	b.holds("#trends tbody tr:first-child", "parse "+markup+" time ▲ 30% slower +29% to +31%")
	b.reads("#steps tbody tr",
		"0000030 "+markup+" (#30) Ada #30 parse "+markup+" time ▲ 30% slower +29% to +31% scan at src/scan.jl:4")
	b.holds("#remarked", "it does not parse")
	links := eval[string](b, `[...document.querySelectorAll('#steps .commit a')].map((a) => a.href).join(' ')`)
	const want = "https://example.invalid/acme/Demo.jl/"
	if links != want+"commit/0000030"+strings.Repeat("0", 33)+" "+want+"pull/30" {
		t.Errorf("the links are %s", links)
	}

	b.click("#page-next")
	b.reads("#shown", "10 of 60 trends, page 2 of 2")
	b.press("#search", "parse")
	b.reads("#shown", "1 of 1 trend, page 1 of 1")
	b.click("#trends a")
	b.reads("#trend-title", "parse "+markup+": time")
	b.until(`document.querySelector('#trend-chart canvas')`)
	b.press("#trend-chart [role=application]", strings.Repeat(kb.ArrowRight, 5))
	b.holds(".readout", "v1.1.0")
	b.press("#trend-chart [role=application]", strings.Repeat(kb.ArrowRight, 2))
	b.holds(".readout", "1.30×; here 30% slower")
	b.redraws("#trend-chart canvas", func() { b.click("#theme") })

	// Each view has an address.
	eval[any](b, `history.back()`)
	b.reads("#shown", "1 of 1 trend, page 1 of 1")
	eval[any](b, `location.hash = 'workload=w3&metric=time'`)
	b.reads("#trend-title, #steps", "w3: time|There are none.")
	eval[any](b, `location.hash = 'workload=gone&page=nonsense'`)
	b.reads("#shown", "50 of 60 trends, page 1 of 2")
}

func TestAnEmptyDashboard(t *testing.T) {
	h := &history.History{Unfinished: "the search was interrupted"}
	h.Sort()
	openDashboard(t, h).reads("#shown", "0 of 0 trends, page 1 of 1")
}

// BenchmarkALargeDashboard gives the time until a page is usable, when every workload was measured at every commit.
func BenchmarkALargeDashboard(b *testing.B) {
	h := aHistory(2000, 1000, 1000)
	for b.Loop() {
		b.ReportMetric(eval[float64](openDashboard(b, h), `Number(document.body.dataset.ready)`), "ms-until-usable")
	}
}
