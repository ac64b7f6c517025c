package page_test

import (
	"math"
	"slices"
	"strings"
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

func TestIntervalPlotFollowsTheTable(t *testing.T) {
	b := open(t, judged(sample.PullRequest()))
	b.choose("#filter-metric", "time")
	b.holds("#rows thead", "0%")
	b.reads(names, "parse/floats|parse/dates|read/file|write/floats|parse/bools|parse/ints|write/ints")
	// Each row's estimate, in pixels to the right of no change.
	at := eval[[]float64](b, `[...document.querySelectorAll('.row .plot')].map((plot) => {
		const [sign, rule] = ['path', 'line'].map((tag) => plot.querySelector(tag)?.getBoundingClientRect());
		return sign ? sign.left + sign.width / 2 - rule.left : 0;
	})`)
	if at[0] < at[1]+20 || at[1] < 20 || at[3] > -20 || math.Abs(at[5]) > 5 {
		t.Errorf("2.5 times, 14%% slower, twice as fast and no change stand at %v", at)
	}
	b.click(".row:nth-child(2) .plot a")
	b.reads("#detail-title", "parse/dates")
}

func TestPointingFindsTheWorker(t *testing.T) {
	r := sample.Pair()
	readings := sample.Add(r, "w", 0.03, sample.Cost{Time: 100}, sample.Cost{Time: 110}).Rounds[0].Readings["pr"]
	readings[report.MetricTime][0] = 1e4
	b := open(t, judged(r))
	const stage, readout = "#distribution [tabindex]", "#distribution .readout"
	b.holds("#distribution .key", "off the scale")
	var places []float64
	for i := range 30 {
		b.press(stage, kb.Home+strings.Repeat(kb.ArrowDown, i))
		want := b.text(readout)
		x, y := b.point("#distribution .ring", 0.5, 0.5)
		b.press(stage, kb.Home)
		if !strings.Contains(want, "10.0 µs") {
			places = append(places, x)
			b.do(chromedp.MouseEvent(chromedp.MouseMoved, x+3, y+float64(3-6*(i%2))))
			b.reads(readout, want)
		}
	}
	if spread := slices.Max(places) - slices.Min(places); spread < 200 {
		t.Errorf("the outlier leaves %v pixels for the rest", spread)
	}
}

func TestAcceptedAndTinyValuesInTheDetail(t *testing.T) {
	r := sample.PullRequest()
	r.Policy.Accepted = []report.Acceptance{{Reason: "it is now right"}}
	sample.Add(r, "folded", 0, sample.Cost{Time: 2.91e-11}, sample.Cost{Time: 2.91e-11})
	b := open(t, judged(r))
	b.holds("#verdicts", "performance ▲ accepted")
	b.choose("#detail-workload", "folded")
	b.holds("#detail-rows", "main under 0.001 ns")
}

func TestWorkloadDetail(t *testing.T) {
	r := sample.PullRequest()
	sample.Add(r, "exact", 0, sample.Cost{Time: 1234.5, Bytes: 2048}, sample.Cost{Time: 2469, Bytes: 6144})
	sample.Add(r, "unmeasured", 0).Rounds = nil
	// The sample overstates the number of allocations, which was measured to be 100.
	for i := range r.Profiles[2].Stacks {
		r.Profiles[2].Stacks[i].Count *= 1.2
	}
	b := open(t, judged(r))
	b.reads("#detail-title", "parse/floats")
	b.reads("#verdicts > div",
		"correctness ○ not checked|quality ○ not checked|performance ▲ regressed|availability ✓ complete")
	b.holds("#detail-rows", "2.50× slower · main 12.4 µs → pr 31.0 µs · 95% interval 2.4")
	b.reads("#sites tbody tr",
		"src/floats.jl:48 scan_digits pr 2.34 KiB ≈ 75 75.0%|src/floats.jl:90 scale pr 800 B ≈ 25 25.0%")

	// Zero over zero is drawn at 1, and more than zero over zero is not drawn.
	b.holds("#curves", "The minimum of GC time, bytes, and allocations is zero")
	b.press("#curves [tabindex]", kb.Home+kb.ArrowRight+kb.ArrowRight)
	b.reads("#curves .readout", "main, bytes: 0 B, 1.00× its minimum")
	b.press("#curves [tabindex]", kb.End)
	b.holds("#curves .readout", "pr, time")
	b.holds("#curve-values tbody tr:last-child", "3.12 KiB 100")

	b.choose("#filter-workload", "exact")
	b.click(".row:first-child th a")
	b.reads("#detail-title", "exact")
	b.press("#distribution [tabindex]", kb.Home)
	b.reads("#distribution .readout", "main, round 1, worker 1: 1.23 µs (1,234.5 ns)")
	b.press("#curves [tabindex]", kb.End+kb.ArrowLeft)
	b.reads("#curves .readout", "pr, bytes: 6.00 KiB (6,144 B), 3.00× its minimum")
	b.choose("#detail-metric", "allocations")
	b.holds("#detail-rows", "main 64 → pr 192")

	b.choose("#detail-workload", "unmeasured")
	b.reads("#detail figure",
		"No worker measured this workload.|Fewer than two targets have evidence, so there are no curves.")
	b.holds("#no-flame", "has no profile")
	b.reads("#flame-view", "")
	b.reads("#sites", "No allocation of this workload was profiled.")
}

func TestFlameGraph(t *testing.T) {
	b := open(t, judged(sample.PullRequest()))
	const flame, readout, status = "#flame", "#flame-readout", "#flame-status"
	b.holds(readout, "scan_digits at")
	b.press(flame, kb.ArrowUp)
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
	for words, share := range map[string]string{"src/floats.jl:48": "70.0%", "dispatch": "50.0%"} {
		b.press("#flame-search", strings.Repeat(kb.Backspace, 20)+words)
		b.holds(status, share+" of the whole")
	}

	b.choose("#flame-side", "difference: main → pr, at the baseline's widths")
	b.holds(readout, "5.00 µs → 21.0 µs (+16.0 µs), 40.3% of the whole")
	b.choose("#flame-side", "main")
	b.press(flame, kb.ArrowDown+kb.ArrowDown)
	b.holds(readout, "scan_digits at src/floats.jl:45: 5.00 µs,")
	b.choose("#detail-metric", "bytes")
	b.holds(readout, "all: 3.12 KiB")
}

func TestTheBlamedFrameIsTheReddest(t *testing.T) {
	b := open(t, judged(sample.PullRequest()))
	// The rows hold the whole, parse_floats, the blamed scan_digits and its new callee.
	strength := eval[[]int](b, `[0, 1, 2, 3].map((row) => {
		const canvas = document.createElement('canvas').getContext('2d');
		canvas.drawImage(document.querySelector('#flame'), 400, row * 22 + 11, 1, 1, 0, 0, 1, 1);
		return canvas.getImageData(0, 0, 1, 1).data[3];
	})`)
	if strength[2] < 2*max(strength[0], strength[1], strength[3]) {
		t.Errorf("the frames have the strengths %v", strength)
	}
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
