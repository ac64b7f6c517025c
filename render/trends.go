package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

func trendTable(trends []history.Trend) *section {
	head := tableHead("Workload", "Metric", "Trend", "In all", "95% interval", "Since")
	return &section{noun: "trend", keep: keepPlot, head: head, count: len(trends), item: func(i int) string {
		t := &trends[i]
		words := WordsOf(&t.Change)
		return tableRow(
			Cell(t.Workload), metricCell(t.Metric), "`"+Sparkline(t.Recent)+"`",
			words.Size, words.Interval, Cell(brief(t.Since)))
	}}
}

// trendSection shows where the workloads that moved already stood.
func trendSection(d *digest.Digest, trends []history.Trend) *section {
	type key struct {
		id     string
		metric report.Metric
	}
	moved := map[key]bool{}
	for i := range d.Comparisons {
		if c := &d.Comparisons[i]; digest.Moved(c) {
			moved[key{c.WorkloadID, c.Metric}] = true
		}
	}
	still := func(t history.Trend) bool { return !moved[key{t.WorkloadID, t.Metric}] }
	table := trendTable(slices.DeleteFunc(slices.Clone(trends), still))
	return titled("On the default branch, before this change", table)
}

// OverdueTitle is that of the issue which [Overdue] fills.
func OverdueTitle(pkg string) string {
	return strings.TrimSpace(clip(pkg, 60) + " has got slower since its last release")
}

// Overdue tells, in at most so many bytes of Markdown, of the slowdowns that have added up since the last release.
func Overdue(trends []history.Trend, commit, branch string, maxBytes int) string {
	if len(trends) == 0 {
		return fmt.Sprintf("As of %s, nothing is past its limit since the last release.\n", Code(brief(commit)))
	}
	first := fmt.Sprintf("**As of %s, changes have added up to more than the limit.** "+
		"A direct comparison confirms it, and accepted slowdowns do not account for it.\n", Code(brief(commit)))
	last := "\n" + Code(fmt.Sprintf("perfgate history %s..%s", brief(trends[0].Since), brief(commit))) +
		" finds where the time went. The dashboard is `index.html` on the branch " + Code(branch) + ".\n"
	return assemble(first, []*section{trendTable(trends)}, last, maxBytes)
}
