package render

import (
	"cmp"
	"math"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// changesFigure shows the largest changes with their intervals and limits.
func changesFigure(d *digest.Digest) []figure {
	const top, pitch, left, width = 46, 24, 290, 380
	rows := charted(d, 24)
	if len(rows) == 0 {
		return nil
	}
	axis, bottom := changesAxis(rows), top+pitch*len(rows)
	return []figure{{"changes", "Largest changes, with 95% intervals", bottom + 48, func(t theme) string {
		picture := svgBox(left, bottom, width, pitch, axis.labels(t, 0.11)) +
			svgText(left+width/2, bottom+34, "middle", t.dim, "candidate against baseline; the dashed line is the limit")
		for i, c := range rows {
			y := top + pitch*i
			_, colour := t.look(c)
			picture += svgText(left-10, y+pitch/2, "end", t.ink, rowLabel(d, c, 42)) +
				svgBox(left, y, width, pitch, axis.mark(t, c)) + svgText(left+width+10, y+pitch/2, "start", colour, change(c))
		}
		return picture
	}}}
}

// changesAxis holds the rows' estimates and limits, and those of their bounds that are near.
func changesAxis(rows []digest.Row) ratioAxis {
	var ratios []float64
	for _, c := range rows {
		if !drawable(c) {
			continue
		}
		ratios = append(ratios, *c.Ratio, allowedRatio(c))
		if c.Interval != nil {
			ratios = append(ratios, max(c.Interval[0], *c.Ratio/2), min(c.Interval[1], *c.Ratio*2))
		}
	}
	return axisFor(ratios)
}

func drawable(c digest.Row) bool { return c.Ratio != nil && *c.Ratio > 0 }

func allowedRatio(c digest.Row) float64 {
	if c.HigherIsBetter {
		return 1 / (1 + c.Limit)
	}
	return 1 + c.Limit
}

// labels draws a horizontal axis, to fill a box.
func (a ratioAxis) labels(t theme, gap float64) (picture string) {
	for _, ratio := range a.ticks(gap) {
		picture += svgText(a.at(ratio), "50%", "middle", t.dim, tickLabel(ratio))
	}
	return picture
}

// mark draws a row's estimate, interval and limit beside the line of no change, to fill a box.
func (a ratioAxis) mark(t theme, c digest.Row) string {
	picture := svgLine(a.at(1), 0, a.at(1), "100%", t.dim)
	// A change from or to zero stands at the end of the axis.
	ratio := cmp.Or(c.Ratio, new(math.Inf(1)))
	if c.Ratio == nil && !digest.FromZero(c) || c.Status == report.StatusUntouched {
		return picture
	}
	if c.Gated {
		at := a.at(allowedRatio(c))
		picture += svgLine(at, 0, at, "100%", t.dim+";stroke-dasharray:2")
	}
	sign, colour := t.look(c)
	if c.Interval != nil {
		picture += svgLine(a.at(c.Interval[0]), "50%", a.at(c.Interval[1]), "50%", colour+";stroke-width:2")
	}
	return picture + svgSign(a.at(*ratio), "50%", sign, colour)
}

// look gives no colour to a row that has no part in the verdict.
func (t theme) look(c digest.Row) (sign, colour string) {
	sign, colour = signDot, t.dim
	switch {
	case c.Status.Slower():
		sign, colour = signUp, t.worse
	case c.Status == report.StatusImproved:
		sign, colour = signDown, t.better
	case c.Status == report.StatusInconclusive:
		sign, colour = signDiamond, t.unsure
	}
	if !c.Gated {
		colour = t.dim
	}
	return sign, colour
}
