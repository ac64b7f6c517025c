package render

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// changesFigure shows the largest changes with their intervals and limits.
func changesFigure(d *digest.Digest) []figure {
	rows := charted(d, 24)
	if len(rows) == 0 {
		return nil
	}
	title := "Largest changes, with 95% intervals"
	return []figure{{"changes", title, vg.Length(84 + 18*len(rows)), func(p *plot.Plot, t theme) {
		var names plot.ConstantTicks
		low, high := logRatio(0.94), logRatio(1.06)
		for i, c := range rows {
			y := float64(-i)
			names = append(names, plot.Tick{Value: y, Label: rowLabel(d, c, 36)})
			estimate := plotter.XY{X: logRatio(*c.Ratio), Y: y}
			span := plotter.XYs{estimate, estimate}
			if c.Interval != nil {
				// A bound far beyond its estimate would squeeze every other row.
				span[0].X, span[1].X = max(logRatio(c.Interval[0]), estimate.X-2), min(logRatio(c.Interval[1]), estimate.X+2)
			}
			allowed := logRatio(1 + c.Limit)
			if c.HigherIsBetter {
				allowed = -allowed
			}
			low, high = min(low, span[0].X, allowed), max(high, span[1].X, allowed)
			glyph := t.glyph(c.Status)
			label := &plotter.Labels{Labels: []string{change(c)}, Offset: vg.Point{X: 7, Y: -3}, TextStyle: []draw.TextStyle{p.Y.Tick.Label}}
			label.XYs = plotter.XYs{{X: max(span[1].X, allowed, 0), Y: y}}
			label.TextStyle[0].XAlign, label.TextStyle[0].YAlign, label.TextStyle[0].Color = draw.XLeft, draw.YBottom, glyph.Color
			p.Add(
				&plotter.Line{XYs: plotter.XYs{{X: allowed, Y: y - 0.5}, {X: allowed, Y: y + 0.5}}, LineStyle: draw.LineStyle{Color: t.dim, Width: 0.6, Dashes: []vg.Length{2, 2}}},
				&plotter.Line{XYs: span, LineStyle: draw.LineStyle{Color: glyph.Color, Width: 1.5}},
				&plotter.Scatter{XYs: plotter.XYs{estimate}, GlyphStyle: glyph},
				label,
			)
		}
		p.Add(&plotter.Line{XYs: plotter.XYs{{Y: 0.5}, {Y: 0.5 - float64(len(rows))}}, LineStyle: draw.LineStyle{Color: t.dim, Width: 0.8}})
		p.X.Min, p.X.Max = low-(high-low)/30, high+(high-low)/30
		p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(ratioTicks), names
		p.X.Label.Text = "candidate against baseline (the dashed line is the limit)"
		p.Y.Width, p.Y.Tick.Length = 0, 0
	}}}
}

// glyph tells statuses apart by shape as well as by colour.
func (t theme) glyph(s report.Status) draw.GlyphStyle {
	switch s {
	case report.StatusRegressed, report.StatusSuspected:
		return draw.GlyphStyle{Color: t.worse, Radius: 4, Shape: draw.PyramidGlyph{}}
	case report.StatusImproved:
		return draw.GlyphStyle{Color: t.better, Radius: 3.5, Shape: draw.BoxGlyph{}}
	case report.StatusUnchanged:
		return draw.GlyphStyle{Color: t.dim, Radius: 2.5, Shape: draw.CircleGlyph{}}
	default:
		return draw.GlyphStyle{Color: t.unsure, Radius: 3.5, Shape: draw.RingGlyph{}}
	}
}
