package render

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// Plan writes what a run would do, leaving nothing out.
func Plan(w io.Writer, p *report.Plan) {
	s := &screen{}
	declared := slices.DeleteFunc(slices.Clone(p.Workloads), func(w report.Workload) bool { return w.Kind == report.KindLatency })
	s.line("Plan for " + plain(p.Package) + ": " + counted(len(declared), "workload") + " on " + counted(len(p.Targets), "target") + ".")
	listing(s, "Targets", p.Targets, targetCells)
	listing(s, "Comparisons", p.Pairings, pairingCells)
	listing(s, "Workloads", p.Workloads, func(w report.Workload) []string { return workloadCells(p, &w) })
	s.unmeasured(p.Change, p.Change.Unmeasured())
	listing(s, "Rules, of which the last match wins", p.Policy.Rules, ruleCells)
	listing(s, "Accepted regressions", p.Policy.Accepted, acceptanceCells)
	listing(s, "Settings", p.Settings, func(v report.Setting) []string {
		return []string{v.Name, cmp.Or(v.Value, missing), "(" + v.Source + ")"}
	})
	s.notes(p.Notes)
	s.show(w)
}

func listing[T any](s *screen, title string, items []T, cells func(T) []string) {
	if len(items) == 0 {
		return
	}
	rows := make([][]string, len(items))
	for i, item := range items {
		for _, cell := range cells(item) {
			rows[i] = append(rows[i], plain(cell))
		}
	}
	s.heading(title)
	s.table(rows)
}

// tagged puts words before a value, unless the value is empty.
func tagged(words, value string) string {
	if value == "" {
		return ""
	}
	return words + value
}

// joined lists the parts that are not empty.
func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func targetCells(t report.Target) []string {
	commit, problem := digest.Commit(&t), ""
	if commit = commit[:min(len(commit), 12)]; t.Dirty {
		commit += " with edits"
	}
	if t.Problem != nil {
		problem = "unavailable: " + excerpt(t.Problem.Message)[0]
	}
	return []string{t.Label, commit, tagged("version ", t.Version), tagged("Julia ", t.Julia), problem}
}

func selected(s report.Selector) string {
	return cmp.Or(joined(s.Workload, tagged("tag ", s.Tag), tagged("package ", s.Package), tagged("key ", s.Key)), "all workloads")
}

func pairingCells(p report.Pairing) []string {
	baseline, gated := strings.Join(p.Baselines, ", "), "gated"
	if len(p.Baselines) > 1 {
		baseline = p.Name + " (" + string(cmp.Or(p.Aggregation, report.AggregateMedian)) + " of " + baseline + ")"
	}
	if !p.Gated {
		gated = "shown only"
	}
	return []string{p.Candidate, "against " + strings.TrimSpace(baseline), selected(p.Selector), gated}
}

// perMetric lists a setting of each metric, in the order of reports.
func perMetric(values map[report.Metric]float64, write func(report.Metric, float64) string) string {
	var parts []string
	for _, m := range slices.SortedFunc(maps.Keys(values), digest.CompareMetrics) {
		parts = append(parts, string(m)+" "+write(m, values[m]))
	}
	return strings.Join(parts, ", ")
}

func limits(values map[report.Metric]float64) string {
	return perMetric(values, func(_ report.Metric, limit float64) string { return percent(limit) })
}

func workloadCells(p *report.Plan, w *report.Workload) []string {
	place := ""
	if w.Location != nil {
		place = digest.Place(*w.Location)
	}
	facts := []string{reachCell(w), tagged("package ", w.Package), tagged("collector ", w.Collector),
		tagged("tags ", strings.Join(w.Tags, " "))}
	for _, label := range slices.Sorted(maps.Keys(w.Problems)) {
		problem := w.Problems[label]
		facts = append(facts, string(problem.Cause)+" on "+label+tagged(": ", excerpt(problem.Message)[0]))
	}
	return []string{w.Name, string(w.Kind), cmp.Or(joined(limits(p.Gates[w.ID]), ceilings(p.Ceilings[w.ID])), "not gated"), place, joined(facts...)}
}

func ceilings(values map[report.Metric]float64) string {
	return perMetric(values, func(m report.Metric, v float64) string {
		if !slices.Contains(report.Metrics, m) {
			return "at most " + Value(v, "")
		}
		return "at most " + Value(v, m.Unit())
	})
}

func ruleCells(r report.Rule) []string {
	shown := ""
	if r.ReportOnly {
		shown = "shown only"
	} else if r.Gated {
		shown = "gated"
	}
	return []string{selected(r.Selector), joined(limits(r.Limits), ceilings(r.Ceilings), shown)}
}

func acceptanceCells(a report.Acceptance) []string {
	size := "any size"
	if a.UpTo != nil {
		size = "up to " + percent(*a.UpTo)
	} else if a.UpToValue != nil {
		size = "up to " + Value(*a.UpToValue, a.Metric.Unit())
	}
	return []string{cmp.Or(a.WorkloadID, selected(a.Selector)), string(a.Metric), size, a.Reason}
}
