package diagnose

import (
	"encoding/binary"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Recording is a profile, with what it takes to tell its differences from chance.
type Recording struct {
	report.Profile
	// squares holds, for each stack, the sum of its observations' squared weights.
	squares []float64
	// waits counts the samples in which the thread was asleep.
	waits int
	// spent is how long the sampler has run.
	spent time.Duration
	// exact is true when every allocation was recorded.
	exact bool
	// unit is what a weight of 1 has been scaled to, so that more samples can be added.
	unit float64

	frames map[report.Frame]int
	stacks map[string]int
	// last is the stack of the previous observation, and run the weight that it has gathered.
	last int
	run  float64
}

func newRecording(workloadID, target string, kind report.ProfileKind) *Recording {
	return &Recording{
		Profile: report.Profile{WorkloadID: workloadID, Target: target, Kind: kind, Frames: []report.Frame{}, Stacks: []report.Stack{}},
		frames:  map[report.Frame]int{}, stacks: map[string]int{}, unit: 1,
	}
}

// add counts one sample. With continues, it is one observation with the
// previous sample if that had the same stack, as the samples of a collection are.
func (r *Recording) add(frames []report.Frame, weight float64, continues bool) {
	indexes, key := make([]int, len(frames)), make([]byte, 0, 2*len(frames))
	for i, frame := range frames {
		index, known := r.frames[frame]
		if !known {
			index = len(r.Frames)
			r.frames[frame], r.Frames = index, append(r.Frames, frame)
		}
		indexes[i], key = index, binary.AppendUvarint(key, uint64(index))
	}
	at, known := r.stacks[string(key)]
	if !known {
		at = len(r.Stacks)
		r.stacks[string(key)], r.Stacks, r.squares = at, append(r.Stacks, report.Stack{Frames: indexes}), append(r.squares, 0)
	}
	if !continues || at != r.last {
		r.last, r.run = at, 0
	}
	weight *= r.unit
	r.squares[at] += weight * (weight + 2*r.run)
	r.run += weight
	r.Stacks[at].Value += weight
	if r.Kind == report.ProfileAllocations {
		r.Stacks[at].Count++
	}
	r.Samples++
}

func (r *Recording) total() (total float64) {
	for _, stack := range r.Stacks {
		total += stack.Value
	}
	return total
}

// scale multiplies every weight and count by a factor.
func (r *Recording) scale(factor float64) {
	r.unit, r.run = r.unit*factor, r.run*factor
	for i := range r.Stacks {
		r.Stacks[i].Value *= factor
		r.Stacks[i].Count *= factor
		r.squares[i] *= factor * factor
	}
}

// scaleTo makes the stacks add up to what one evaluation was measured to cost.
func (r *Recording) scaleTo(cost float64) {
	if total := r.total(); total > 0 && cost > 0 {
		r.scale(cost / total)
	}
}
