package page_test

import (
	"encoding/json"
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
	b.reads(".row:first-child", "parse/floats ▲ regressed time 12.4 µs 31.0 µs 2.50× slower "+b.text(".row:first-child > :nth-child(9)")+" 5% (default)")
	b.choose("#filter-metric", "time")
	b.reads(names, "parse/floats|parse/dates|read/file|write/floats|parse/bools|parse/ints|write/ints")
	for _, c := range []struct{ menu, entry, want string }{
		{"#filter-status", "regressed", "parse/floats|parse/dates"},
		{"#filter-package", "Readers", "read/file"},
		{"#filter-collector", "scenario", "read/file"},
		{"#filter-workload", "parse/ints", "parse/ints"},
	} {
		b.redraws("#intervals canvas", func() { b.choose(c.menu, c.entry) })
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
	b.reads("#intervals", "No row matches the filters.")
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
	b.until(`document.querySelector('#page-next').disabled`)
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

	downloads := t.TempDir()
	b.must(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads}))
	b.click("#save")
	saved, _ := eventually(func() []byte {
		text, _ := os.ReadFile(filepath.Join(downloads, "perfgate-selection.json"))
		return text
	}, json.Valid)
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
