package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// charted picks at most n rows for a chart, worst first: what changed, then
// the times that did not.
func charted(d *digest.Digest, n int) []digest.Row {
	var rows []digest.Row
	for _, list := range [][]digest.Row{d.Regressed, d.Accepted, d.Improved, d.Unsettled, d.Unchanged} {
		for _, c := range digest.Leads(list, len(list)) {
			moved := c.Status.Slower() || c.Status == report.StatusImproved
			drawable := c.Ratio != nil && *c.Ratio > 1e-6 && *c.Ratio < 1e6
			if len(rows) < n && drawable && (moved || c.Metric == report.MetricTime &&
				!slices.ContainsFunc(rows, func(known digest.Row) bool { return known.WorkloadID == c.WorkloadID })) {
				rows = append(rows, c)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b digest.Row) int { return cmp.Compare(digest.Harm(b), digest.Harm(a)) })
	return rows
}

// rowLabel names a row on an axis.
func rowLabel(d *digest.Digest, c digest.Row, length int) string {
	label := clip(c.Workload, length)
	if c.Metric != report.MetricTime {
		label += ", " + clip(metricName(c.Metric), 20)
	}
	if d.ManyPairs {
		label += " vs " + clip(brief(c.Baseline), 16)
	}
	return label
}

// mermaidChart plots ratios as bars, with a line at 1. Mermaid's bars grow from
// the edge of the plot, so the axis starts at zero to keep their lengths true.
func mermaidChart(d *digest.Digest) string {
	rows := charted(d, 12)
	if len(rows) == 0 {
		return ""
	}
	var labels, ratios []string
	top := 1.0
	for _, c := range rows {
		// Mermaid merges bars that have the same label.
		label := mermaidText(rowLabel(d, c, 32))
		if c.Status != report.StatusUnchanged {
			label += " (" + mermaidText(clip(string(c.Status), 12)) + ")"
		}
		for n, name := 2, label; slices.Contains(labels, `"`+label+`"`); n++ {
			label = fmt.Sprintf("%s (%d)", name, n)
		}
		labels = append(labels, `"`+label+`"`)
		ratios = append(ratios, strconv.FormatFloat(*c.Ratio, 'f', 3, 64))
		top = max(top, *c.Ratio)
	}
	return Fence("mermaid",
		fmt.Sprintf(`%%%%{init: {"xyChart": {"width": 760, "height": %d}, "themeVariables": {"xyChart": {"plotColorPalette": "#6e9fdb, #d1242f"}}}}%%%%`, 110+24*len(rows)),
		"xychart-beta horizontal",
		`  title "Candidate over baseline"`,
		"  x-axis ["+strings.Join(labels, ", ")+"]",
		fmt.Sprintf(`  y-axis "ratio (1 is no change; more time or memory is worse)" 0 --> %.1f`, math.Ceil(top*10.5)/10),
		"  bar ["+strings.Join(ratios, ", ")+"]",
		"  line ["+strings.Join(slices.Repeat([]string{"1"}, len(rows)), ", ")+"]")
}

// mermaidText keeps the characters that mean nothing to any version of Mermaid,
// which has no escape that they all honour.
func mermaidText(text string) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.N) || strings.ContainsRune(" /_-.,()=+!?…", r) {
			return r
		}
		return '·'
	}, text))
	if text == "" {
		return "·"
	}
	return text
}
