package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// tableHead starts a table. A title that ends in a colon aligns to the right.
func tableHead(titles ...string) string {
	names, rules := make([]string, len(titles)), make([]string, len(titles))
	for i, title := range titles {
		name, right := strings.CutSuffix(title, ":")
		if names[i], rules[i] = name, ":--"; right {
			rules[i] = "--:"
		}
	}
	return tableRow(names...) + tableRow(rules...)
}

// valueCell escapes only a provider's unit, since the others are our own words.
func valueCell(v *float64, unit string) string {
	text := optionalValue(v, unit)
	if unit != report.UnitNanoseconds && unit != report.UnitBytes && unit != report.UnitCount {
		return Escape(text)
	}
	return text
}

func metricCell(m report.Metric) string {
	if slices.Contains(report.Metrics, m) {
		return metricName(m)
	}
	return Cell(string(m))
}

func pairCell(c digest.Row) string {
	return Cell(brief(c.Baseline)) + " → " + Cell(brief(c.Candidate))
}

// comparisonTable stacks related facts in one cell, since a comment is narrow.
// When rows have different remarks it stacks more, to make room for them.
func comparisonTable(d *digest.Digest, noun string, keep int, rows []digest.Row) *section {
	head := tableHead("Workload", "Metric", "Baseline:", "Candidate:", "Change", "95% interval", "Limit")
	common, remarks := commonRemark(rows)
	if remarks {
		head = tableHead("Workload", "Change", "95% interval", "Limit", "Note")
	} else if common != "" {
		head = prose(capitalised(common)) + "\n\n" + head
	}
	return &section{noun: noun, keep: keep, head: head, count: len(rows), item: func(i int) string {
		c := rows[i]
		name, moved, bounds, allowed := Cell(c.Workload), cmp.Or(change(c), missing), missing, limit(c)
		before, after := valueCell(c.BaselineValue, c.Unit), valueCell(c.CandidateValue, c.Unit)
		if d.ManyPairs {
			name += "<br>" + pairCell(c)
		}
		if digest.Moved(c) {
			moved = "**" + moved + "**"
		}
		if picture := bar(c); picture != "" {
			bounds = "`" + picture + "`" + tagged("<br>", interval(c))
		}
		if c.Baseline == report.CeilingLabel {
			allowed = before
		}
		if !remarks {
			return tableRow(name, metricCell(c.Metric), before, after, moved, bounds, allowed)
		}
		if change(c) != "" {
			moved += "<br>" + strings.ReplaceAll(before+" → "+after, " ", "\u00a0")
		}
		return tableRow(name+" "+metricCell(c.Metric), moved, bounds, allowed, Escape(clip(remark(c), 300)))
	}}
}

func uncomparedTable(d *digest.Digest) *section {
	head := tableHead("Workload", "Compared", "Status", "Value:", "Why")
	return &section{noun: "uncompared workload", keep: keepPlot, head: head, count: len(d.Uncompared), item: func(i int) string {
		c := d.Uncompared[i]
		value := valueCell(cmp.Or(c.CandidateValue, c.BaselineValue), c.Unit)
		return tableRow(Cell(c.Workload), pairCell(c), string(c.Status), value, Escape(clip(c.Reason, 300)))
	}}
}

// A course is the leading metric of a workload on every target.
type course struct {
	workload *report.Workload
	metric   report.Metric
	series   []digest.Point
}

// histories is empty for a run of two targets, whose comparisons say it all.
func histories(d *digest.Digest) []course {
	var all []course
	for i := 0; i < len(d.Workloads) && len(d.Targets) > 2; i++ {
		w := &d.Workloads[i]
		if metrics := digest.Metrics(w); len(metrics) > 0 {
			all = append(all, course{w, metrics[0], digest.Series(d.Targets, w, metrics[0])})
		}
	}
	return all
}

func seriesSection(d *digest.Digest) *section {
	all := histories(d)
	titles := []string{"Workload", "Metric", "Trend"}
	for _, t := range d.Targets {
		titles = append(titles, Cell(brief(t.Label))+":")
	}
	return folded("Across versions ("+counted(len(all), "workload")+")", &section{
		noun: "version series row", keep: keepPlot, head: tableHead(titles...), count: len(all),
		item: func(i int) string {
			h := all[i]
			cells := []string{Cell(h.workload.Name), metricCell(h.metric), "`" + sparkline(h.series) + "`"}
			for _, p := range h.series {
				if p.Known {
					cells = append(cells, valueCell(&p.Value, h.workload.Unit(h.metric)))
				} else {
					cells = append(cells, missing)
				}
			}
			return tableRow(cells...)
		},
	})
}
