package render

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

const missing = "–"

// Value writes a measurement in the unit that suits its size, such as "1.25 ms".
func Value(v float64, unit string) string {
	switch unit {
	case report.UnitNanoseconds:
		if v > 0 && v < 0.001 {
			return "under 0.001 ns"
		}
		return scaled(v, 1000, "ns", "µs", "ms", "s")
	case report.UnitBytes:
		if v == math.Trunc(v) && math.Abs(v) < 1024 {
			return strconv.Itoa(int(v)) + " B"
		}
		return scaled(v, 1024, "B", "KiB", "MiB", "GiB", "TiB")
	case report.UnitCount, "":
		if v == math.Trunc(v) && math.Abs(v) < 1e15 {
			return humanize.Comma(int64(v))
		}
		return digits(v)
	}
	return digits(v) + " " + clip(unit, 24)
}

func scaled(v, step float64, units ...string) string {
	for len(units) > 1 && math.Abs(v) >= step-0.5 {
		v, units = v/step, units[1:]
	}
	return digits(v) + " " + units[0]
}

// digits writes three significant digits, or all those before the point.
func digits(v float64) string {
	switch size := math.Abs(v); {
	case size == 0:
		return "0"
	case size < 0.01 || !(size < 1e15):
		return strconv.FormatFloat(v, 'g', 3, 64)
	case size < 0.9995:
		return strconv.FormatFloat(v, 'f', 3, 64)
	case size < 9.995:
		return strconv.FormatFloat(v, 'f', 2, 64)
	case size < 99.95:
		return strconv.FormatFloat(v, 'f', 1, 64)
	}
	return humanize.Comma(int64(math.Round(v)))
}

func optionalValue(v *float64, unit string) string {
	if v == nil {
		return missing
	}
	return Value(*v, unit)
}

// percent writes the size of a fraction, without its sign.
func percent(fraction float64) string {
	size := math.Abs(100 * fraction)
	if size >= 99.95 {
		return digits(size) + "%"
	}
	return strings.TrimSuffix(strconv.FormatFloat(size, 'f', 1, 64), ".0") + "%"
}

func signedPercent(fraction float64) string {
	switch size := percent(fraction); {
	case size == "0%":
		return size
	case fraction < 0:
		return "−" + size
	default:
		return "+" + size
	}
}

// timed reports whether more of the row's metric means slower.
func timed(c digest.Row) bool { return c.Unit == report.UnitNanoseconds && !c.HigherIsBetter }

// change says in words how the candidate differs, such as "31% slower". It is
// empty when a side is missing.
func change(c digest.Row) string {
	more, less := "more", "less"
	switch {
	case timed(c):
		more, less = "slower", "faster"
	case c.HigherIsBetter:
		more, less = "higher (better)", "lower (worse)"
	case c.Metric == report.MetricAllocations:
		less = "fewer"
	}
	if c.Baseline == report.CeilingLabel {
		more, less = "over", "under"
	}
	switch {
	case c.Status == report.StatusUntouched:
		// Its ratio is that of two brief timings, and so mostly noise.
		return "same code"
	case digest.FromZero(c):
		return "up from zero"
	case c.Ratio == nil && (c.BaselineValue == nil || c.CandidateValue == nil):
		return ""
	case c.Ratio == nil || percent(*c.Ratio-1) == "0%":
		return "no change"
	case *c.Ratio <= 0:
		return "down to zero"
	case *c.Ratio >= 2:
		return digits(*c.Ratio) + "× " + more
	case *c.Ratio <= 0.5 && less == "faster":
		return digits(1 / *c.Ratio) + "× " + less
	case *c.Ratio < 1:
		return percent(*c.Ratio-1) + " " + less
	}
	return percent(*c.Ratio-1) + " " + more
}

// interval writes a row's bounds on the scale that [change] chose for it.
func interval(c digest.Row) string {
	if c.Interval == nil || c.Interval[1] < 1e-6 {
		return ""
	}
	low, high := c.Interval[0], c.Interval[1]
	switch {
	case high-low <= 1e-9*high:
		return "exact"
	case c.Ratio != nil && *c.Ratio >= 2:
		return digits(low) + "× to " + digits(high) + "×"
	case c.Ratio != nil && *c.Ratio <= 0.5 && low > 0 && timed(c):
		return digits(1/high) + "× to " + digits(1/low) + "×"
	}
	return signedPercent(low-1) + " to " + signedPercent(high-1)
}

func limit(c digest.Row) string {
	switch {
	case !c.Gated:
		return "not gated"
	case c.Baseline == report.CeilingLabel:
		return optionalValue(c.BaselineValue, c.Unit)
	}
	text := percent(c.Limit)
	if c.Floor > 0 {
		text += " and " + Value(c.Floor, c.Unit)
	}
	if c.DefaultLimit {
		text += " (default)"
	}
	return text
}

func number(n int) string { return humanize.Comma(int64(n)) }

// counted writes a number and its noun, whose plural ends in s.
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

func seconds(s float64) string {
	if s < 60 || s > 1e6 {
		return Value(s*1e9, report.UnitNanoseconds)
	}
	return (time.Duration(s) * time.Second).String()
}
