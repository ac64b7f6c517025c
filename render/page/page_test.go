package page_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/internal/sample"
	"github.com/perfgate-jl/perfgate/render/page"
)

func TestVerdictFindingsAndProvenance(t *testing.T) {
	r := judged(sample.PullRequest())
	b := open(t, r)
	b.holds(".verdict", render.Headline(r))
	b.reads("#findings h4", "What got slower|Notes|Advisor's commentary (unverified)")
	b.holds("#findings", "scan_digits at src/floats.jl:48")
	for _, fact := range []string{"pr (2222222)", "1.10.4", "seed 7", "Test CPU", "Dates 1.10.0 1.11.0", render.Reproduce(r)} {
		b.holds("#provenance", fact)
	}
	b.click(`nav a[href="#provenance"]`)
	b.until(`document.querySelector('#provenance').getBoundingClientRect().top < innerHeight`)
}

func TestThemes(t *testing.T) {
	b := open(t, judged(sample.PullRequest()))
	paper := func(want string) {
		t.Helper()
		b.until(`getComputedStyle(document.querySelector('#changes')).backgroundColor === %q`, want)
	}
	paper("rgb(255, 255, 255)")
	b.press("#distribution [tabindex]", kb.Home+"+")
	zoomed := b.picture("#distribution canvas")
	b.redraws("#flame", func() { b.prefer("dark") })
	paper("rgb(13, 17, 23)")
	b.redraws("#curves canvas", func() { b.press("#theme", kb.Enter) })
	paper("rgb(255, 255, 255)")
	if b.picture("#distribution canvas") != zoomed {
		t.Error("the zoom is lost with a change of theme")
	}
}

func TestPhoneNeedsNoSidewaysScroll(t *testing.T) {
	r := sample.PullRequest()
	sample.Add(r, strings.Repeat("unbroken", 30), 0, sample.Cost{Time: 1}, sample.Cost{Time: 9})
	b := open(t, judged(r))
	b.click("#select-visible")
	b.do(chromedp.EmulateViewport(360, 700))
	b.until(`document.documentElement.scrollWidth <= 360 && document.querySelector('#rows').scrollWidth <= 360`)
}

func TestReportWithNoEvidence(t *testing.T) {
	b := open(t, &report.Report{Verdict: report.VerdictError, Reason: "no Julia on PATH\nInstall it with juliaup."})
	b.reads("main", "Could not check: no Julia on PATH. no Julia on PATH Install it with juliaup.")
}

func TestUntrustedReport(t *testing.T) {
	for _, enums := range []bool{false, true} {
		r := judged(sample.PullRequest())
		r.Profiles[1].Stacks = append(r.Profiles[1].Stacks, report.Stack{Frames: []int{0, 99}, Value: 5}, report.Stack{Value: 5})
		sample.Poison(r, enums)
		b := open(t, r)
		b.click("#select-visible")
		b.choose("#detail-workload", eval[string](b, `document.querySelector('#detail-workload').options[2].text`))
		b.holds("#detail-title", "parse/floats|> `a` ``` \\| <script>alert(1)</script>")
		b.holds("#flame-readout", "of the whole")
		b.holds("#findings", "<script>alert(1)</script>")
		b.reads("#trouble", "")
		if got := eval[[]int](b, `['script', 'img', 'a:not([href^="#"])'].map((s) => document.querySelectorAll(s).length)`); got[0] != 1 || got[1]+got[2] > 0 {
			t.Errorf("the page has %d scripts, %d images and %d links", got[0], got[1], got[2])
		}
	}
}

func TestDocumentHasNoScriptAndFitsAPhone(t *testing.T) {
	d := &render.Document{Package: "Pkg"}
	d.Chapter("<b>").Table([]string{"Place", "Message"}, [][]string{{"src/a.jl:12", strings.Repeat("unbroken", 30)}})
	html, err := page.Document(d, "a test")
	if err != nil {
		t.Fatal(err)
	}
	b := load(t, html)
	b.reads("h1", "Pkg: <b>")
	b.do(chromedp.EmulateViewport(360, 700))
	b.until(`document.documentElement.scrollWidth <= 360 && document.querySelector('table').scrollWidth <= 360`)
	b.until(`document.title === 'Pkg: <b> · perfgate' && !document.querySelector('script')`)
}

func TestLargeRelease(t *testing.T) {
	html := htmlOf(t, judged(sample.Release(2000, 10)))
	if len(html) > 10e6 {
		t.Errorf("the page has %d bytes", len(html))
	}
	b := load(t, html)
	b.holds("#shown", "1 to 30 of 18,000 rows")
	b.choose("#detail-workload", "group 99/case 1998")
	b.holds("#curve-values", "3.00 KiB 96 HEAD 1.4")
}

// BenchmarkLargeRelease times every view of 2,000 workloads on 10 targets.
func BenchmarkLargeRelease(b *testing.B) {
	r := judged(sample.Release(2000, 10))
	for b.Loop() {
		htmlOf(b, r)
		render.Markdown(r)
		render.JUnit(r)
		render.CSV(r)
		render.Plots(r)
	}
}

// BenchmarkLargeReleaseOpens reports how soon that release's page can be used.
func BenchmarkLargeReleaseOpens(b *testing.B) {
	html, total := htmlOf(b, judged(sample.Release(2000, 10))), 0.0
	for b.Loop() {
		tab := load(b, html)
		tab.until(`document.body.dataset.ready`)
		total += eval[float64](tab, `Number(document.body.dataset.ready)`)
	}
	b.ReportMetric(total/float64(b.N), "ms-to-usable")
	b.ReportMetric(float64(len(html))/1e6, "MB")
}

func TestUPlotIsThatOfItsPackage(t *testing.T) {
	for _, name := range []string{"LICENSE", "dist/uPlot.iife.min.js", "dist/uPlot.min.css"} {
		want, _ := os.ReadFile(filepath.Join(testkit.NodeModules(t), "uplot", name))
		got, err := os.ReadFile(filepath.Join("third_party", "uplot", filepath.Base(name)))
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s differs from the package's: %v", name, err)
		}
	}
}
