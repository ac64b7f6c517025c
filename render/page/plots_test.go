package page_test

import (
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/sample"
)

func (b tab) drag(selector string, fromX, fromY, toX, toY float64) {
	b.Helper()
	x0, y0 := b.point(selector, fromX, fromY)
	x1, y1 := b.point(selector, toX, toY)
	held := func(p *input.DispatchMouseEventParams) { p.Button, p.Buttons, p.ClickCount = "left", 1, 1 }
	b.do(chromedp.MouseEvent(chromedp.MouseMoved, x0, y0), chromedp.MouseEvent(chromedp.MousePressed, x0, y0, held),
		chromedp.MouseEvent(chromedp.MouseMoved, x1, y1, held), chromedp.MouseEvent(chromedp.MouseReleased, x1, y1, held))
}

func (b tab) doubleClick(selector string, across, down float64) {
	b.Helper()
	x, y := b.point(selector, across, down)
	b.do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
}

func TestIntervalPlot(t *testing.T) {
	b := open(t, judged(sample.PullRequest()))
	const stage, canvas, readout = "#intervals [tabindex]", "#intervals canvas", "#intervals .readout"
	b.holds("#intervals", "Only the table has the 4 rows with a zero or missing side.")
	x, y := b.point("#intervals .u-over", 0.9, 0.02)
	b.do(chromedp.MouseEvent(chromedp.MouseMoved, x, y))
	b.holds(readout, "parse/floats, time, main → pr: 12.4 µs → 31.0 µs, 2.50× slower")
	whole := b.picture(canvas)
	b.redraws(canvas, func() { b.drag("#intervals .u-over", 0.5, 0.05, 0.5, 0.4) })
	b.redraws(canvas, func() { b.doubleClick("#intervals .u-over", 0.5, 0.5) })
	if b.picture(canvas) != whole {
		t.Error("a double click does not fit the plot")
	}
	b.redraws(canvas, func() { b.press(stage, "++") })
	b.redraws(canvas, func() { b.press(stage, "-") })
	if b.press(stage, kb.Escape); b.picture(canvas) != whole {
		t.Error("Escape does not fit the plot")
	}
	b.press(stage, kb.Home+kb.ArrowDown)
	b.holds(readout, "parse/dates")
	b.press(stage, kb.Enter)
	b.reads("#detail-title", "parse/dates")
}

func TestWorkloadDetail(t *testing.T) {
	r := sample.PullRequest()
	sample.Add(r, "exact", 0, sample.Cost{Time: 1234.5, Bytes: 2048}, sample.Cost{Time: 2469, Bytes: 6144})
	sample.Add(r, "unmeasured", 0).Rounds = nil
	b := open(t, judged(r))
	b.reads("#detail-title", "parse/floats")
	b.reads("#verdicts > div", "correctness ○ not checked|quality ○ not checked|performance ✕ failed|availability ✓ complete")
	b.reads("#sites tbody tr", "pr scan_digits src/floats.jl:48 2.34 KiB 75 75.0%|pr scale src/floats.jl:90 800 B 25 25.0%")

	// Zero over zero is drawn at 1, and more than zero over zero is not drawn.
	b.holds("#curves", "The minimum of GC time, bytes, and allocations is zero")
	b.press("#curves [tabindex]", kb.Home+kb.ArrowRight+kb.ArrowRight)
	b.reads("#curves .readout", "main, bytes: 0 B, 1.00× its minimum")
	b.press("#curves [tabindex]", kb.End)
	b.holds("#curves .readout", "pr, time")
	b.holds("#curve-values tbody tr:last-child", "3.12 KiB 100")

	b.choose("#filter-workload", "exact")
	b.click(".row:first-child button")
	b.reads("#detail-title", "exact")
	b.press("#distribution [tabindex]", kb.Home)
	b.reads("#distribution .readout", "main, round 1, worker 1: 1.23 µs (1,234.5 ns)")
	b.press("#series [tabindex]", kb.End)
	b.reads("#series .readout", "pr: 2.47 µs (2,469 ns)")
	b.press("#curves [tabindex]", kb.End+kb.ArrowLeft)
	b.reads("#curves .readout", "pr, bytes: 6.00 KiB (6,144 B), 3.00× its minimum")
	b.choose("#detail-metric", "allocations")
	b.press("#series [tabindex]", kb.End)
	b.reads("#series .readout", "pr: 192")

	b.choose("#detail-workload", "unmeasured")
	b.reads("#detail figure", "No worker measured this workload.|Fewer than two targets have evidence, so there is no series.|"+
		"Fewer than two targets have times or allocations, so there are no curves.")
	b.holds("#no-flame", "has no profile")
	b.reads("#flame-view", "")
	b.reads("#sites", "No allocation of this workload was profiled.")
}

func TestFlameGraph(t *testing.T) {
	b := open(t, judged(sample.PullRequest()))
	const flame, readout, status = "#flame", "#flame-readout", "#flame-status"
	// The function moved by three lines between the two sides.
	b.do(chromedp.MouseClickXY(b.point(flame, 0.3, 0.6)))
	b.reads(readout, "scan_digits at src/floats.jl: 5.00 µs → 21.0 µs (+16.0 µs), 70.0% of the whole, 6.00 µs in itself")
	b.press(flame, kb.ArrowRight+kb.ArrowRight)
	b.holds(readout, "iterate at array.jl: 3.40 µs → 2.40 µs (−1.00 µs)")
	b.press(flame, kb.ArrowLeft+kb.Enter)
	b.reads(status, "Showing 70.0% to 92.0%.")
	b.press(flame, kb.Escape+kb.ArrowUp+kb.ArrowDown+kb.ArrowDown)
	b.holds(readout, "jl_apply_generic")
	for _, c := range [][2]string{
		{"in", "Showing 25.0% to 75.0%."}, {"right", "Showing 45.0% to 95.0%."}, {"right", "Showing 50.0% to 100.0%."},
		{"left", "Showing 30.0% to 80.0%."}, {"out", ""}, {"focus", "Showing 0.0% to 50.0%."}, {"fit", ""},
	} {
		b.redraws(flame, func() { b.click("#flame-" + c[0]) })
		b.reads(status, c[1])
	}
	b.doubleClick(flame, 0.8, 0.6)
	b.reads(status, "Showing 70.0% to 92.0%.")
	b.drag(flame, 0.25, 0.1, 0.75, 0.1)
	b.reads(status, "Showing 59.0% to 81.0%.")
	b.click("#flame-fit")
	x, y := b.point(flame, 0, 0.1)
	b.must(chromedp.Call(b.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseWheel", X: x + 1, Y: y, DeltaX: 0.01, DeltaY: -200, Modifiers: 2}))
	b.holds(status, "% to 36.")
	b.click("#flame-fit")

	for _, c := range [][2]string{{"colour", "whose code"}, {"colour", "file"}, {"colour", "own cost"}, {"label", "function and line"}, {"label", "function and value"}} {
		b.redraws(flame, func() { b.choose("#flame-"+c[0], c[1]) })
	}
	b.redraws(flame, func() { b.press("#flame-search", "SCA") })
	b.reads(status, "Matching frames hold 27.6 µs, 92.0% of the whole.")
	b.press("#flame-search", "x")
	b.reads(status, "No frame matches.")

	b.choose("#flame-side", "difference: main → pr, at the baseline's widths")
	b.press(flame, kb.ArrowDown+kb.ArrowDown)
	b.holds(readout, "5.00 µs → 21.0 µs (+16.0 µs), 40.3% of the whole")
	b.choose("#flame-side", "main")
	b.press(flame, kb.ArrowDown+kb.ArrowDown)
	b.holds(readout, "scan_digits at src/floats.jl:45: 5.00 µs,")
	b.choose("#flame-kind", "allocations")
	b.holds(readout, "all: 3.12 KiB")
}

func largeProfiles() *report.Report {
	r := sample.PullRequest()
	r.Profiles = []report.Profile{sample.LargeProfile("id:parse/floats", "main", 50_000), sample.LargeProfile("id:parse/floats", "pr", 50_000)}
	return judged(r)
}

func TestLargeFlameGraph(t *testing.T) {
	b := open(t, largeProfiles())
	b.press("#flame", kb.ArrowDown+kb.ArrowDown+kb.ArrowDown+kb.Enter)
	b.holds("#flame-readout", "step_4 at")
	b.press("#flame-search", "step_0")
	b.holds("#flame-status", "100.0% of the whole")
}

// BenchmarkFlameGraph times a zoom and its frame, on two profiles of 50,000 stacks.
func BenchmarkFlameGraph(b *testing.B) {
	tab := open(b, largeProfiles())
	for i := 0; b.Loop(); i++ {
		eval[any](tab, `document.querySelector(%q).click(), new Promise(requestAnimationFrame)`, []string{"#flame-in", "#flame-out"}[i/8%2])
	}
}
