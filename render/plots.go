package render

import (
	"bytes"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// Plot is a picture that stands on its own.
type Plot struct {
	// Name is the same for the light and the dark form, and has no extension.
	Name  string
	Title string
	Dark  bool
	SVG   []byte
}

// A theme has the colours of one of GitHub's two.
type theme struct {
	dark                       bool
	paper, ink, rule           color.Color
	worse, better, unsure, dim color.Color
}

func rgb(hex uint32) color.Color {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

var themes = []theme{
	{false, rgb(0xffffff), rgb(0x1f2328), rgb(0xd1d9e0), rgb(0xcf222e), rgb(0x0969da), rgb(0x9a6700), rgb(0x59636e)},
	{true, rgb(0x0d1117), rgb(0xe6edf3), rgb(0x3d444d), rgb(0xff7b72), rgb(0x58a6ff), rgb(0xd29922), rgb(0x9198a1)},
}

// A figure is a kind of plot, with its data chosen.
type figure struct {
	name, title string
	height      vg.Length
	draw        func(*plot.Plot, theme)
}

// Plots draws the pictures for which the report has evidence, each in its light
// form followed by its dark one.
func Plots(r *report.Report) []Plot {
	d := digest.Of(r)
	var plots []Plot
	for _, f := range slices.Concat(changesFigure(d), versionsFigure(d)) {
		for _, t := range themes {
			plots = append(plots, Plot{f.name, f.title, t.dark, f.svg(t)})
		}
	}
	return plots
}

func (t theme) style(s *text.Style, size vg.Length) {
	s.Font, s.Color = font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, t.ink
}

func (f figure) svg(t theme) []byte {
	const width, margin = 600, 10
	p := plot.New()
	p.BackgroundColor, p.Title.Text, p.Title.Padding = t.paper, f.title, 8
	t.style(&p.Title.TextStyle, 11)
	t.style(&p.Legend.TextStyle, 9)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		t.style(&axis.Label.TextStyle, 9)
		t.style(&axis.Tick.Label, 9)
		axis.Color, axis.Tick.Color, axis.Label.Padding = t.rule, t.rule, 4
	}
	f.draw(p, t)
	canvas := vgsvg.New(width, f.height)
	whole := draw.New(canvas)
	whole.SetColor(t.paper)
	whole.Fill(whole.Path())
	p.Draw(draw.Crop(whole, margin, -margin, margin, -margin))
	var svg bytes.Buffer
	// Writing to memory cannot fail.
	_, _ = canvas.WriteTo(&svg)
	// Arial has the widths by which the text was laid out, and is everywhere.
	return bytes.ReplaceAll(svg.Bytes(), []byte(`style="font-family:Liberation Sans;`), []byte(`style="font-family:Liberation Sans,Arial,sans-serif;`))
}

// ratioTicks marks an axis that holds the logarithms of ratios.
func ratioTicks(low, high float64) []plot.Tick {
	ticks := []plot.Tick{{Value: 0, Label: "0%"}}
	for _, ratio := range []float64{1e3, 1e-3, 100, 0.01, 10, 0.1, 2, 0.5, 5, 0.2, 3, 1.5, 0.75, 1.25, 1.1, 0.9, 1.05, 0.95, 1.15, 0.85, 1.02, 0.98, 1e5, 1e-5} {
		at, label := math.Log(ratio), signedPercent(ratio-1)
		if ratio >= 2 {
			label = number(int(ratio)) + "×"
		} else if ratio < 0.1 {
			label = "1/" + number(int(math.Round(1/ratio))) + "×"
		}
		crowded := slices.ContainsFunc(ticks, func(t plot.Tick) bool { return math.Abs(t.Value-at) < (high-low)/12 })
		if at >= low && at <= high && !crowded {
			ticks = append(ticks, plot.Tick{Value: at, Label: label})
		}
	}
	return ticks
}

// logRatio is finite whatever the ratio.
func logRatio(ratio float64) float64 { return math.Log(max(1e-6, min(1e6, ratio))) }
