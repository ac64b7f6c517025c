package render

// What a derived workload calls, and how its time grows with the length of its inputs.

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// curves are a call's times on the two targets of a row, at the sizes that both ran.
type curves struct {
	row           digest.Row
	call          *report.Call
	before, after []report.Point
}

// curvesOf is nil unless the row was judged on grown inputs.
func curvesOf(d *digest.Digest, c digest.Row) *curves {
	w := d.ByID[c.WorkloadID]
	if w == nil || w.Call == nil || w.Call.Size == 0 {
		return nil
	}
	g := &curves{row: c, call: w.Call}
	for _, growth := range w.Call.Growth {
		switch growth.Target {
		case c.Baseline:
			g.before = growth.Points
		case c.Candidate:
			g.after = growth.Points
		}
	}
	// A saved report may hold anything.
	unsound := func(p report.Point) bool { return p.Size <= 0 || p.Time <= 0 }
	if len(g.before) < 2 || len(g.before) != len(g.after) ||
		slices.ContainsFunc(slices.Concat(g.before, g.after), unsound) || g.after[0].Size >= g.after[len(g.after)-1].Size {
		return nil
	}
	return g
}

// power is that of the length by which the time grows, over the last eightfold where there is one.
func power(points []report.Point) float64 {
	last := points[len(points)-1]
	from := max(slices.IndexFunc(points, func(p report.Point) bool { return 8*p.Size > last.Size })-1, 0)
	return points[from].PowerTo(last)
}

func order(power float64) string {
	names := []string{"constant", "linear", "quadratic", "cubic", "steeper than cubic"}
	return names[max(min(int(math.Floor(power+0.55)), len(names)-1), 0)]
}

// steeper reports whether the time grows faster than it did.
func (g *curves) steeper() bool { return power(g.after)-power(g.before) > 0.5 }

// summary is a phrase such as "linear before, quadratic now".
func (g *curves) summary() string {
	if before, after := order(power(g.before)), order(power(g.after)); before != after {
		return before + " before, " + after + " now"
	}
	return "it grows faster than it did"
}

// callText gives a derived workload's expression, its place in the tests and its growth. It is empty for any other.
func callText(d *digest.Digest, c digest.Row, v voice, place func(report.Location) string) string {
	w := d.ByID[c.WorkloadID]
	if w == nil || w.Call == nil {
		return ""
	}
	text := "The call is " + v.name(w.Call.Expression)
	if w.Location != nil {
		text += " at " + place(*w.Location)
	}
	if w.Call.Size > 0 {
		text += ", with its input grown to " + counted(w.Call.Size, "element")
	}
	if g := curvesOf(d, c); g != nil && g.steeper() {
		text += fmt.Sprintf(": %s (%s → %s at the test's own %s)", v.strong(g.summary()),
			Value(g.before[0].Time, report.UnitNanoseconds), Value(g.after[0].Time, report.UnitNanoseconds),
			number(g.after[0].Size))
	}
	return text
}

// steepest is the worst regression that grows faster than it did, or nil.
func steepest(d *digest.Digest) *curves {
	for _, c := range slices.Concat(d.Regressed, d.Accepted) {
		if g := curvesOf(d, c); g != nil && g.steeper() {
			return g
		}
	}
	return nil
}

// growthFigure plots the steepest regression's time against the length of its input, both on logarithmic scales.
func growthFigure(d *digest.Digest) []figure {
	const left, top, width, height = 80, 70, 500, 220
	g := steepest(d)
	if g == nil {
		return nil
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range slices.Concat(g.before, g.after) {
		low, high = min(low, math.Floor(math.Log10(p.Time))), max(high, math.Floor(math.Log10(p.Time))+1)
	}
	first, last := float64(g.after[0].Size), float64(g.after[len(g.after)-1].Size)
	x := func(size int) int { return left + int(width*math.Log(float64(size)/first)/math.Log(last/first)) }
	y := func(time float64) int { return top + int(height*(high-math.Log10(time))/(high-low)) }
	return []figure{{"growth", "Time by length of input: " + g.summary(), top + height + 50, func(t theme) string {
		picture := svgText(400, 46, "middle", t.dim, clip(g.call.Expression, 100)) +
			svgText(left+width/2, top+height+36, "middle", t.dim, "elements")
		for decade := low; decade <= high; decade++ {
			time := math.Pow(10, decade)
			picture += svgLine(left, y(time), left+width, y(time), t.rule) +
				svgText(left-8, y(time), "end", t.dim, Value(time, report.UnitNanoseconds))
		}
		labelled := 2 * width
		for _, p := range slices.Backward(g.after) {
			if labelled-x(p.Size) >= 40 {
				labelled = x(p.Size)
				picture += svgText(labelled, top+height+16, "middle", t.dim, number(p.Size))
			}
		}
		line := func(place int, label string, points []report.Point, sign, colour string) {
			path := ""
			for _, p := range points {
				path += fmt.Sprint(x(p.Size), ",", y(p.Time), " ")
				picture += svgSign(x(p.Size), y(p.Time), sign, colour)
			}
			picture += fmt.Sprintf(`<polyline points="%s" style="fill:none;stroke-width:1.5;stroke:%s"/>`, path, colour) +
				svgSign(left+width+24, top+22*place+8, sign, colour) +
				svgText(left+width+36, top+22*place+8, "start", t.ink, clip(brief(label), 24))
		}
		line(0, g.row.Candidate, g.after, signUp, t.worse)
		line(1, g.row.Baseline, g.before, signSquare, t.better)
		return picture
	}}}
}

// growthChart is [growthFigure] for Mermaid, which has no logarithmic scale, and so plots the ratio.
func growthChart(d *digest.Digest) string {
	g := steepest(d)
	if g == nil {
		return ""
	}
	var sizes, ratios []string
	for i, p := range g.after {
		sizes = append(sizes, fmt.Sprintf(`"%d"`, p.Size))
		ratios = append(ratios, fmt.Sprintf("%.2f", p.Time/g.before[i].Time))
	}
	return Fence("mermaid",
		`%%{init: {"xyChart": {"width": 760, "height": 260}, `+
			`"themeVariables": {"xyChart": {"plotColorPalette": "#d1242f"}}}}%%`,
		"xychart-beta",
		`  title "`+mermaidText(clip(g.call.Expression, 40)+" - "+g.summary())+`"`,
		`  x-axis "elements" [`+strings.Join(sizes, ", ")+"]",
		`  y-axis "times as long as before"`,
		"  line ["+strings.Join(ratios, ", ")+"]",
	)
}
