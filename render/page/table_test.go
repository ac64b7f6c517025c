package page_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/internal/sample"
)

const names = "#rows tbody th"

func TestFiltersAndSorting(t *testing.T) {
	b := open(t, judged(sample.PullRequest()))
	b.reads(".row:first-child", "parse/floats ▲ regressed time 12.4 µs 31.0 µs 2.50× slower "+
		b.text(".row:first-child small")+" 5% (default)")
	b.choose("#filter-metric", "time")
	b.reads(names, "parse/floats|parse/dates|read/file|write/floats|parse/bools|parse/ints|write/ints")
	for _, c := range []struct{ menu, entry, want string }{
		{"#filter-status", "regressed", "parse/floats|parse/dates"},
		{"#filter-package", "Readers", "read/file"},
		{"#filter-collector", "scenario", "read/file"},
		{"#filter-workload", "parse/ints", "parse/ints"},
	} {
		b.choose(c.menu, c.entry)
		b.reads(names, c.want)
		b.choose(c.menu, "all")
	}
	for _, c := range [][2]string{
		{"workload", "parse/bools"}, {"workload", "write/ints"}, {"change", "parse/floats"}, {"change", "write/floats"},
		{"before", "read/file"}, {"before", "parse/bools"}, {"after", "read/file"}, {"status", "parse/floats"},
	} {
		b.click(`[data-sort="` + c[0] + `"]`)
		b.reads(".row:first-child th", c[1])
	}
	b.press("#search", "OUTPUT write"+kb.Enter)
	b.reads(names, "write/ints")
	b.press("#search", "zz")
	b.reads("#shown", "No row matches the filters.")
	for words, want := range map[string]string{
		"regressed dates": "parse/dates", "bytes ints": "write/ints|parse/ints",
	} {
		b.click("#filter-reset")
		b.press("#search", words)
		b.reads(names, want)
	}
	b.click("#filter-reset")
	b.holds(names, "parse/floats|parse/floats|parse/floats|parse/dates")
	b.click(`[data-sort="metric"]`)
	b.holds(".row:first-child", "allocations")
	b.choose("#filter-metric", "all")
	b.reads("#shown", "24 rows.")
}

func TestPagesAndTargets(t *testing.T) {
	b := open(t, judged(sample.Release(20, 4)))
	b.holds("#shown", "1 to 30 of 60 rows")
	b.click("#page-next")
	b.holds("#shown", "31 to 60 of 60 rows")
	b.until(`document.querySelector('#page-next').disabled && document.activeElement.id === 'rows'`)
	b.until(`document.querySelector('.row').getBoundingClientRect().top > 0`)
	b.click("#page-previous")
	b.holds("#shown", "1 to 30")
	b.click(`[data-sort="pair"]`)
	b.click(`[data-sort="pair"]`)
	b.reads(".row:first-child .pair", "v1.2.0 → HEAD")
	b.click("#select-visible")
	b.reads("#selected", "60 rows of 20 workloads selected.")
	b.holds("#command", "--baseline v1.0.0 --baseline v1.1.0 --baseline v1.2.0 --candidate "+sample.Head)
	b.choose("#filter-target", "v1.1.0")
	b.holds("#shown", "20 rows;")
	b.reads(".row:first-child .pair", "v1.1.0 → HEAD")
}

func TestSelectingAGroup(t *testing.T) {
	r := sample.Release(2, 3)
	r.Pairings = []report.Pairing{{Baselines: []string{"v1.0.0", "v1.1.0"}, Aggregation: report.AggregateMean, Candidate: "HEAD", Gated: true}}
	b := open(t, judged(r))
	b.click(".row:first-child input")
	b.holds("#command", "perfgate run --aggregate mean --baseline v1.0.0 --baseline v1.1.0 --candidate "+sample.Head+" --only 'group 0/case 1'")
}

// saveSelection downloads the selection file, and returns its path.
func (b tab) saveSelection() string {
	b.Helper()
	path := filepath.Join(b.TempDir(), "perfgate-selection.json")
	b.must(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior,
		browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: filepath.Dir(path)}))
	b.click("#save")
	eventually(func() []byte {
		text, _ := os.ReadFile(path)
		return text
	}, json.Valid)
	return path
}

func TestSelection(t *testing.T) {
	r := sample.PullRequest()
	sample.Add(r, "parse/dates/iso", 0, sample.Cost{Time: 1}, sample.Cost{Time: 1})
	b := open(t, judged(r))
	b.reads("#command", "")
	b.click(".row:first-child input")
	b.reads("#command", render.Reproduce(r, report.Comparison{Workload: "parse/floats", Baseline: "main", Candidate: "pr"}))

	b.choose("#filter-workload", "parse/dates")
	b.reads("#selected", "1 row of 1 workload selected, 1 hidden by the filters.")
	b.press(".row:first-child input", " ")
	b.holds("#command", "--only parse/floats --only parse/dates")
	b.holds("#repeat-hint", "also match 1 other workload")
	b.click("#clear-visible")
	b.reads("#selected", "1 row of 1 workload selected, 1 hidden by the filters.")
	b.click("#select-visible")
	b.choose("#filter-workload", "all")
	b.until(`document.querySelectorAll('#rows :checked').length === 2`)

	b.must(chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted,
	}))
	b.click("#copy")
	b.reads("#copy", "Copied")
	if got := eval[string](b, `navigator.clipboard.readText()`); got != b.text("#command") {
		t.Errorf("the clipboard holds %q", got)
	}

	saved, _ := os.ReadFile(b.saveSelection())
	var got map[string]any
	if want := (map[string]any{
		"schema_version": "perfgate-selection/1", "workloads": []any{"id:parse/floats", "id:parse/dates"},
		"baselines": []any{sample.Base}, "candidates": []any{sample.Head},
	}); json.Unmarshal(saved, &got) != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("saved %s", saved)
	}

	b.choose("#filter-workload", "write/ints")
	b.click("#clear-all")
	b.holds("#selected", "Tick rows")
}

// The page formats values itself, for its axes, and must agree with the other views.
func TestValuesReadAsInOtherViews(t *testing.T) {
	r, want := sample.Pair(), ""
	for _, unit := range []string{"ns", "B", "count", "req/s"} {
		for _, value := range []float64{0, 0.25, 3200, 9.996, 999.7, 1023, 4e12} {
			r.Comparisons = append(r.Comparisons, report.Comparison{Status: report.StatusAdded, Unit: unit, CandidateValue: &value})
			want += "|" + render.Value(value, unit)
		}
	}
	open(t, r).reads(".row > :nth-child(7)", want[1:])
}

func TestFirstScreenHasEveryRegression(t *testing.T) {
	r := sample.Release(0, 3)
	for i := range 5 {
		base := sample.Cost{Time: 100}
		sample.Add(r, fmt.Sprint("case ", i), 0, base, base, sample.Cost{Time: 700 - 100*float64(i), Bytes: 64})
	}
	b := open(t, judged(r))
	b.reads("#slower strong", "7.00× slower|6.00× slower|5.00× slower|4.00× slower|3.00× slower")
	for _, size := range [][2]int64{{1200, 700}, {360, 740}} {
		b.do(chromedp.EmulateViewport(size[0], size[1]))
		b.until(`document.querySelector('#slower').getBoundingClientRect().bottom < innerHeight`)
	}
	b.click("#slower li:last-child a")
	b.reads("#detail-title", "case 4")
}

func TestTheAddressHoldsTheView(t *testing.T) {
	b := open(t, judged(sample.PullRequest()))
	b.choose("#filter-status", "regressed")
	b.click(`[data-sort="workload"]`)
	const table = "parse/dates|parse/floats|parse/floats|parse/floats|parse/floats"
	b.reads(names, table)
	b.click(".row:first-child .plot a")
	b.reads("#detail-title", "parse/dates")
	const inView = `Math.abs(document.querySelector(%q).getBoundingClientRect().top - innerHeight / 2) < innerHeight / 2`
	b.until(inView, "#detail-title")
	eval[any](b, `history.back()`)
	b.until(inView, ".row")
	b.until(`document.activeElement.closest('.row')`)
	eval[any](b, `history.forward()`)
	b.until(inView, "#detail-title")
	b.reads("#detail-title", "parse/dates")

	b.choose("#detail-workload", "parse/floats")
	b.reads("#detail-title", "parse/floats")
	b.choose("#flame-side", "main")
	b.choose("#flame-label", "function and line")
	shared := eval[string](b, `location.href`)
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(shared))
	b.until(`document.body.dataset.ready`)
	b.reads(names, table)
	b.until(inView, "#detail-title")
	b.holds("#flame-readout", "all: 12.4 µs,")
	b.until(`document.querySelector('#flame-label').value === 'place'`)

	eval[any](b, `location.hash = '#detail?workload=none&sort=constructor&page=99&filter-status=x&flame-side=x'`)
	b.holds("#shown", "the filters hide")
	b.holds(names, "read/file")
	b.reads("#trouble", "")
}
