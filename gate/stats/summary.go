package stats

import (
	"math"
	"slices"
)

// Mean is NaN for no values.
func Mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

// Median is the middle of values, which it leaves as they are. It is NaN for none.
func Median(values []float64) float64 { return quantile(slices.Sorted(slices.Values(values)), 0.5) }

// Spread is a standard deviation that outliers do not move.
func Spread(values []float64) float64 { return spread(slices.Sorted(slices.Values(values))) }

func spread(sorted []float64) float64 {
	const normalIQR = 1.349
	return (quantile(sorted, 0.75) - quantile(sorted, 0.25)) / normalIQR
}

func quantile(sorted []float64, p float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	position := p * float64(len(sorted)-1)
	low, high := sorted[int(math.Floor(position))], sorted[int(math.Ceil(position))]
	return low + (high-low)*(position-math.Floor(position))
}
