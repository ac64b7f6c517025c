package render

import (
	"fmt"
	"html"
	"math"
	"slices"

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

// A theme holds colours as CSS writes them.
type theme struct{ paper, ink, rule, worse, better, unsure, dim string }

var (
	lightTheme = theme{"#ffffff", "#1f2328", "#d1d9e0", "#cf222e", "#0969da", "#9a6700", "#59636e"}
	darkTheme  = theme{"#0d1117", "#e6edf3", "#3d444d", "#ff7b72", "#58a6ff", "#d29922", "#9198a1"}
	// pageTheme follows the style sheet of report.html.
	pageTheme = theme{
		"var(--paper)", "var(--ink)", "var(--rule)", "var(--worse)", "var(--better)", "var(--unsure)", "var(--dim)",
	}
)

// A figure is a kind of plot, with its data chosen.
type figure struct {
	name, title string
	height      int
	draw        func(theme) string
}

// Plots draws the pictures for which the report has evidence, each in its light
// form followed by its dark one.
func Plots(r *report.Report) []Plot {
	d := digest.Of(r)
	var plots []Plot
	for _, f := range slices.Concat(changesFigure(d), growthFigure(d), versionsFigure(d)) {
		plots = append(plots,
			Plot{f.name, f.title, false, []byte(f.svg(lightTheme))}, Plot{f.name, f.title, true, []byte(f.svg(darkTheme))})
	}
	return plots
}

func (f figure) svg(t theme) string {
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="800" height="%d" viewBox="0 0 800 %[1]d" `+
		`font-family="system-ui,Arial,sans-serif" font-size="12">`+
		`<rect width="100%%" height="100%%" style="fill:%s"/><g font-size="15" font-weight="600">%s</g>%s</svg>`+"\n",
		f.height, t.paper, svgText(400, 24, "middle", t.ink, f.title), f.draw(t))
}

// svgText is the only way into a picture for a user's text. A place is in pixels, or a string with a percent sign.
func svgText(x, y any, anchor, colour, text string) string {
	return fmt.Sprintf(`<text x="%v" y="%v" dy="0.35em" text-anchor="%s" style="fill:%s">%s</text>`,
		x, y, anchor, colour, html.EscapeString(plain(text)))
}

func svgLine(x1, y1, x2, y2 any, style string) string {
	return fmt.Sprintf(`<line x1="%v" y1="%v" x2="%v" y2="%v" style="stroke:%s"/>`, x1, y1, x2, y2, style)
}

// svgBox is a frame to which the percentages inside it refer.
func svgBox(x, y, width, height any, content string) string {
	return fmt.Sprintf(`<svg x="%v" y="%v" width="%v" height="%v" overflow="visible">%s</svg>`,
		x, y, width, height, content)
}

// Signs tell marks apart by shape as well as by colour.
const (
	signUp      = "M0-5.5L5 4H-5Z"
	signDown    = "M0 5.5L5-4H-5Z"
	signDiamond = "M0-5L5 0L0 5L-5 0Z"
	signSquare  = "M-3.5-3.5h7v7h-7Z"
	signDot     = "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0"
)

func svgSign(x, y any, sign, colour string) string {
	return svgBox(x, y, 1, 1, `<path d="`+sign+`" style="fill:`+colour+`"/>`)
}

// stretch is the scale of every picture of ratios. It is fine near no change and
// logarithmic further out, so that one tenfold change does not hide a 5% one.
func stretch(ratio float64) float64 { return math.Asinh(math.Log(max(1e-6, min(1e6, ratio))) / 0.1) }

// A ratioAxis runs between two stretched ratios.
type ratioAxis struct{ low, high float64 }

// axisFor holds the ratios, and a change of 6% either way.
func axisFor(ratios []float64) ratioAxis {
	ratios = append(ratios, 0.94, 1.06)
	low, high := stretch(slices.Min(ratios)), stretch(slices.Max(ratios))
	return ratioAxis{low - (high-low)/20, high + (high-low)/20}
}

// share is a ratio's place from 0 to 1. One that is off the axis stands at its end.
func (a ratioAxis) share(ratio float64) float64 {
	return max(0, min(1, (stretch(ratio)-a.low)/(a.high-a.low)))
}

func (a ratioAxis) at(ratio float64) string { return fmt.Sprintf("%.1f%%", 100*a.share(ratio)) }

// ticks are round ratios that stand at least a gap apart, as a share of the axis.
func (a ratioAxis) ticks(gap float64) []float64 {
	ticks := []float64{1}
	for _, ratio := range []float64{2, 0.5, 10, 0.1, 100, 0.01, 1.1, 0.9, 1.5, 1.25, 0.75, 1.05, 0.95, 5, 0.2, 1e4} {
		at := a.share(ratio)
		if at > 0 && at < 1 && !slices.ContainsFunc(ticks, func(t float64) bool { return math.Abs(a.share(t)-at) < gap }) {
			ticks = append(ticks, ratio)
		}
	}
	return ticks
}

func tickLabel(ratio float64) string {
	if ratio >= 2 {
		return number(int(ratio)) + "×"
	}
	return signedPercent(ratio - 1)
}
