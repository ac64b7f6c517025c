package render

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg/draw"

	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// A trend is a history over its own first value, as logarithms.
type trend struct {
	name   string
	points plotter.XYs
	spread float64
}

func trendOf(h history) trend {
	result, first := trend{name: clip(h.workload.Name, 36)}, 0.0
	for i, p := range h.series {
		if p.Known && p.Value > 0 {
			first = cmp.Or(first, p.Value)
			result.points = append(result.points, plotter.XY{X: float64(i), Y: logRatio(p.Value / first)})
		}
	}
	if len(result.points) > 1 {
		low, high := plotter.Range(plotter.YValues{XYer: result.points})
		result.spread = high - low
	}
	return result
}

// versionsFigure follows the workloads that moved most across the targets.
func versionsFigure(d *digest.Digest) []figure {
	const most = 5
	var trends []trend
	for _, h := range histories(d) {
		if t := trendOf(h); len(t.points) > 1 {
			trends = append(trends, t)
		}
	}
	if len(trends) == 0 {
		return nil
	}
	slices.SortStableFunc(trends, func(a, b trend) int { return cmp.Compare(b.spread, a.spread) })
	return []figure{{"versions", "Workloads that moved most across versions", 280, func(p *plot.Plot, t theme) {
		for i, trend := range trends[:min(len(trends), most)] {
			ink := [most]color.Color{t.worse, t.better, t.unsure, t.ink, t.dim}[i]
			line := &plotter.Line{XYs: trend.points, LineStyle: draw.LineStyle{Color: ink, Width: 1.2}}
			marks := &plotter.Scatter{XYs: trend.points, GlyphStyle: draw.GlyphStyle{Color: ink, Radius: 3, Shape: plotutil.Shape(i)}}
			p.Add(line, marks)
			p.Legend.Add(trend.name, line, marks)
		}
		var labels plot.ConstantTicks
		for i := len(d.Targets) - 1; i >= 0; i -= 1 + len(d.Targets)/11 {
			labels = append(labels, plot.Tick{Value: float64(i), Label: clip(brief(d.Targets[i].Label), 12)})
		}
		p.X.Min, p.X.Max = -0.2, float64(len(d.Targets))-0.8
		p.X.Tick.Marker, p.Y.Tick.Marker = labels, plot.TickerFunc(ratioTicks)
		// The space above the lines is the legend's.
		p.Y.Min = min(p.Y.Min, logRatio(0.94))
		p.Y.Max = max(p.Y.Max, logRatio(1.06))
		p.Y.Max += (p.Y.Max - p.Y.Min) / 2
		p.Y.Label.Text = "change from its oldest version"
		p.Legend.Top, p.Legend.Left, p.Legend.Padding, p.Legend.XOffs = true, true, 4, 6
	}}}
}
