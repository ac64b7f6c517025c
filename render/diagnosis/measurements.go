package diagnosis

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

// quantity is a member of a measurement. A dot in its key leads into an object.
type quantity struct{ key, name string }

var latencies = []quantity{
	{"load_seconds", "Source load"}, {"first_case_seconds", "First lifecycle"}, {"first_compile_seconds", "Compiling in the first"},
	{"warm_case_seconds", "Warm lifecycle"}, {"inference_seconds", "Inference"},
}

// sampleTables keep reachable memory, allocation traffic and resident memory apart.
var sampleTables = [][]quantity{
	{
		{"state_before_bytes", "State before"}, {"state_after_bytes", "State after"}, {"state_and_result_bytes", "State plus result"},
		{"globals_before_bytes", "Globals before"}, {"globals_after_bytes", "Globals after"},
	},
	{
		{"operation_seconds", "Time"}, {"gc_seconds", "Collection"}, {"allocated_bytes", "Allocated"},
		{"allocations", "Allocations"}, {"lock_conflicts", "Lock conflicts"},
	},
	{
		{"process_before.rss_bytes", "Process RSS before"}, {"process_after.rss_bytes", "Process RSS after"},
		{"process_after.peak_rss_bytes", "Peak RSS"},
	},
}

var siteColumns = []quantity{
	{"line", "Line"}, {"file", "File"}, {"function", "Function"},
	{"operation_seconds", "Time"}, {"allocated_bytes", "Allocated"}, {"allocations", "Allocations"},
}

// in writes the quantity's value, with the unit that its key ends in. It is empty when there is none.
func (q quantity) in(values saved.Values) string {
	if outer, inner, nested := strings.Cut(q.key, "."); nested {
		return quantity{key: inner}.in(values.Object(outer))
	}
	number, isNumber := values.Number(q.key)
	switch text, _ := values[q.key].(string); {
	case !isNumber:
		return text
	case strings.HasSuffix(q.key, "_seconds"):
		return render.Value(number*1e9, report.UnitNanoseconds)
	case strings.HasSuffix(q.key, "rss_bytes"):
		return render.Value(number, report.UnitBytes)
	case strings.HasSuffix(q.key, "_bytes"):
		// Growth of a few bytes would be lost in a larger unit.
		return humanize.CommafWithDigits(number, 0) + " B"
	}
	return render.Value(number, report.UnitCount)
}

func (s *workloadChapter) measurements(m saved.Values) {
	var shown []render.Fact
	all := slices.Clone(latencies)
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if !slices.ContainsFunc(latencies, func(q quantity) bool { return q.key == key }) {
			all = append(all, quantity{key, key})
		}
	}
	for _, q := range all {
		shown = append(shown, fact(q.name, q.in(m)))
	}
	s.Facts(shown...)
	for _, columns := range sampleTables {
		s.rows("Sample", columns, m.Rows("samples"))
	}
	s.rows("Rank", siteColumns, m.Rows("sites"))
}

// rows adds a numbered table of those columns that have a value in some row.
func (s *workloadChapter) rows(counter string, columns []quantity, values []saved.Values) {
	head, rows := []string{counter}, make([][]string, len(values))
	for i := range rows {
		rows[i] = []string{strconv.Itoa(i + 1)}
	}
	for _, q := range columns {
		if slices.ContainsFunc(values, func(row saved.Values) bool { return q.in(row) != "" }) {
			head = append(head, q.name)
			for i, row := range values {
				rows[i] = append(rows[i], q.in(row))
			}
		}
	}
	if len(head) > 1 {
		s.Table(head, rows)
	}
}
