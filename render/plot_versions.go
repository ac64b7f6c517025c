package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// A trend is a history over its own first value, on the targets that have one.
type trend struct {
	name    string
	targets []int
	ratios  []float64
}

func trendOf(h course) trend {
	result, first := trend{name: h.workload.Name}, 0.0
	for i, p := range h.series {
		if p.Known && p.Value > 0 {
			first = cmp.Or(first, p.Value)
			result.targets, result.ratios = append(result.targets, i), append(result.ratios, p.Value/first)
		}
	}
	return result
}

func (t trend) spread() float64 { return slices.Max(t.ratios) / slices.Min(t.ratios) }

// versionsFigure follows the workloads that moved most across the targets.
func versionsFigure(d *digest.Digest) []figure {
	const most, left, top, width, height = 5, 60, 50, 470, 220
	var trends []trend
	for _, h := range histories(d) {
		if t := trendOf(h); len(t.ratios) > 1 {
			trends = append(trends, t)
		}
	}
	if len(trends) == 0 {
		return nil
	}
	slices.SortStableFunc(trends, func(a, b trend) int { return cmp.Compare(b.spread(), a.spread()) })
	trends = trends[:min(len(trends), most)]
	var ratios []float64
	for _, trend := range trends {
		ratios = append(ratios, trend.ratios...)
	}
	axis := axisFor(ratios)
	x := func(target int) int { return left + width*(2*target+1)/(2*len(d.Targets)) }
	y := func(ratio float64) int { return top + int(height*(1-axis.share(ratio))) }
	const title = "Workloads that moved most, each against its oldest version"
	return []figure{{"versions", title, top + height + 34, func(t theme) (picture string) {
		for _, ratio := range axis.ticks(0.1) {
			picture += svgLine(left, y(ratio), left+width, y(ratio), t.rule) +
				svgText(left-8, y(ratio), "end", t.dim, tickLabel(ratio))
		}
		for i := len(d.Targets) - 1; i >= 0; i -= 1 + len(d.Targets)/7 {
			picture += svgText(x(i), top+height+16, "middle", t.dim, clip(brief(d.Targets[i].Label), 12))
		}
		for i, trend := range trends {
			colour := [most]string{t.worse, t.better, t.unsure, t.ink, t.dim}[i]
			sign := [most]string{signUp, signSquare, signDiamond, signDot, signDown}[i]
			points := ""
			for j, ratio := range trend.ratios {
				points += fmt.Sprint(x(trend.targets[j]), ",", y(ratio), " ")
				picture += svgSign(x(trend.targets[j]), y(ratio), sign, colour)
			}
			picture += fmt.Sprintf(`<polyline points="%s" style="fill:none;stroke-width:1.5;stroke:%s"/>`, points, colour) +
				svgSign(left+width+24, top+22*i+8, sign, colour) +
				svgText(left+width+36, top+22*i+8, "start", t.ink, clip(trend.name, 34))
		}
		return picture
	}}}
}
