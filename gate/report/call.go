package report

import "math"

// Call is the origin of a derived workload.
type Call struct {
	// Expression is the call as the tests have it.
	Expression string `json:"expression"`
	// Size is the length to which its inputs were grown, or 0 if they are the test's own.
	Size int `json:"size,omitempty"`
	// Growth comes from one worker a target. It describes a slowdown, and is no evidence of one.
	Growth []Growth `json:"growth,omitempty"`
}

// Growth is the time of a call on one target, for longer and longer inputs.
type Growth struct {
	Target string  `json:"target"`
	Points []Point `json:"points"`
}

// Point is the nanoseconds that a call took with inputs of some length.
type Point struct {
	Size int     `json:"size"`
	Time float64 `json:"time"`
}

// PowerTo is the power of the length by which the time grows on the way to a later point.
func (p Point) PowerTo(later Point) float64 {
	return math.Log(later.Time/p.Time) / math.Log(float64(later.Size)/float64(p.Size))
}
