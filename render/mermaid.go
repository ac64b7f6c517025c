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
			known := slices.ContainsFunc(rows, func(known digest.Row) bool { return known.WorkloadID == c.WorkloadID })
			if len(rows) < n && drawable(c) && (digest.Moved(c) || c.Metric == report.MetricTime && !known) {
				rows = append(rows, c)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b digest.Row) int { return cmp.Compare(digest.Harm(b), digest.Harm(a)) })
	return rows
}

// rowLabel names a row on an axis, in about so many characters.
func rowLabel(d *digest.Digest, c digest.Row, length int) string {
	rest := ""
	if c.Metric != report.MetricTime {
		rest += ", " + clip(metricName(c.Metric), 16)
	}
	if d.ManyPairs {
		rest += " vs " + clip(brief(c.Baseline), 12)
	}
	return clip(c.Workload, max(length-len(rest), 16)) + rest
}

// mermaidChart gives each change a bar: red for worse, blue for better, and grey
// for neither. Mermaid has no axis for [stretch], so the labels hold the figures.
func mermaidChart(d *digest.Digest) string {
	rows := charted(d, 12)
	if len(rows) == 0 {
		return ""
	}
	var labels []string
	var bars [3][]string
	top := stretch(1.25)
	for i, c := range rows {
		label := mermaidText(rowLabel(d, c, 40) + " (" + change(c) + ")")
		// Mermaid merges bars that have the same label.
		for n, name := 2, label; slices.Contains(labels, `"`+label+`"`); n++ {
			label = fmt.Sprintf("%s (%d)", name, n)
		}
		labels = append(labels, `"`+label+`"`)
		for colour := range bars {
			bars[colour] = append(bars[colour], "0")
		}
		colour, size := 2, math.Abs(stretch(*c.Ratio))
		if c.Status.Slower() {
			colour = 0
		} else if c.Status == report.StatusImproved {
			colour = 1
		}
		bars[colour][i], top = strconv.FormatFloat(size, 'f', 3, 64), max(top, size)
	}
	lines := []string{
		fmt.Sprintf(`%%%%{init: {"xyChart": {"width": 760, "height": %d, `, 60+24*len(rows)) +
			`"yAxis": {"showLabel": false, "showTick": false, "showAxisLine": false}}, ` +
			`"themeVariables": {"xyChart": {"plotColorPalette": "#d1242f, #6e9fdb, #9198a1"}}}}%%`,
		"xychart-beta horizontal",
		`  title "Size of each change, on a compressed scale"`,
		"  x-axis [" + strings.Join(labels, ", ") + "]",
		fmt.Sprintf("  y-axis 0 --> %.2f", top*1.05),
	}
	for _, sizes := range bars {
		lines = append(lines, "  bar ["+strings.Join(sizes, ", ")+"]")
	}
	return Fence("mermaid", lines...)
}

// mermaidText keeps the characters that mean nothing to any version of Mermaid,
// which has no escape that they all honour.
func mermaidText(text string) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.N) || strings.ContainsRune(" /_-.,()=+!?…×", r) {
			return r
		}
		if r == '%' {
			// Two of the usual sign begin a comment.
			return '％'
		}
		return '·'
	}, text))
	if text == "" {
		return "·"
	}
	return text
}
