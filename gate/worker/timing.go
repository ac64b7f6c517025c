package worker

// Timing is the mean cost of one evaluation in a turn. Times are in nanoseconds.
type Timing struct {
	// Time includes GCTime and CompileTime.
	Time               float64
	GCTime             float64 `json:"gc_time"`
	CompileTime        float64 `json:"compile_time"`
	Bytes, Allocations float64
	// Allocated is the bytes of the whole turn, set-up included.
	Allocated float64
	// Collections counts those of the whole turn.
	Collections int
	// Faults counts the turn's page faults, and Blocks the times that it waited for something, on Linux.
	Faults, Blocks int
	// Compiled is true when Julia compiled code during the turn, and Tasks when the workload ran tasks.
	Compiled, Tasks bool
	// Wall is the length of the whole turn, set-up included. Timed is the part of
	// it in evaluations, and Waited that for which the system ran other processes.
	Wall, Timed, Waited float64
}

// Running is the part of the turn for which the worker had a processor.
func (t Timing) Running() float64 {
	// Timing a turn takes about this long in itself.
	const least = 1e3
	return max(t.Wall-t.Waited, t.Timed*t.kept(), least)
}

// Own takes out of one of the turn's times what went to other processes.
func (t Timing) Own(nanoseconds float64) float64 { return nanoseconds * t.kept() }

// kept is the share of the timed part for which the worker had a processor.
func (t Timing) kept() float64 {
	// A long turn has many waits, which are spread evenly over it.
	const long = 20e6
	if t.Wall-t.Waited > long || t.Timed == 0 {
		return 1 - t.Waited/max(t.Wall, 1)
	}
	// A short one has few, and any that fit outside its evaluations may have been there.
	return 1 - max(t.Waited-(t.Wall-t.Timed), 0)/t.Timed
}
