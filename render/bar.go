package render

import (
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// barReach is the number of cells on each side of "no change".
const barReach = 7

// bar draws a row's estimate and interval in text, with worse to the right.
// The scale is the same in every table: fine near no change and logarithmic
// further out, where the last cell is about three times.
func bar(c digest.Row) string {
	if change(c) == "" || c.Status == report.StatusUntouched {
		return ""
	}
	cell := func(ratio float64) int {
		steps := math.Asinh(math.Log(max(ratio, 0))/0.05) / 0.55
		if c.HigherIsBetter {
			steps = -steps
		}
		return barReach + int(math.Round(max(-barReach-1, min(barReach+1, steps))))
	}
	cells := slices.Repeat([]rune{'·'}, 2*barReach+1)
	if c.Interval != nil {
		a, b := cell(c.Interval[0]), cell(c.Interval[1])
		for i := max(0, min(a, b)); i <= min(2*barReach, max(a, b)); i++ {
			cells[i] = '─'
		}
	}
	if cells[barReach] == '─' {
		cells[barReach] = '┼'
	} else {
		cells[barReach] = '│'
	}
	estimate := barReach
	if digest.FromZero(c) {
		estimate = cell(math.Inf(1))
	} else if c.Ratio != nil {
		estimate = cell(*c.Ratio)
	}
	switch {
	case estimate < 0:
		cells[0] = '«'
	case estimate > 2*barReach:
		cells[2*barReach] = '»'
	default:
		cells[estimate] = '●'
	}
	return string(cells)
}

// sparkline draws a series in text. A full block is at least a quarter above
// the lowest, so that noise stays flat.
func sparkline(series []digest.Point) string {
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range series {
		if p.Known {
			low, high = min(low, p.Value), max(high, p.Value)
		}
	}
	blocks, line := []rune("▁▂▃▄▅▆▇█"), make([]rune, len(series))
	for i, p := range series {
		switch height := (p.Value - low) / max(high-low, low/4); {
		case !p.Known:
			line[i] = '·'
		case height > 0 && height <= 1:
			line[i] = blocks[int(math.Round(7*height))]
		default:
			line[i] = blocks[0]
		}
	}
	return string(line)
}
