package render

import (
	"bytes"
	"math"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// Pprof is a profile in the form that `go tool pprof` opens.
//
// The format holds whole numbers, and one evaluation of a fast workload spends
// under a nanosecond in most stacks. So values are for one evaluation when that
// loses nothing, and else for as many as the profile's comment says.
func Pprof(p *report.Profile) []byte {
	evaluations, total := 1.0, 0.0
	for s := range digest.Stacks(p) {
		total += s.Value
	}
	for total > 0 && total*evaluations < 100*float64(len(p.Stacks)) && evaluations < 1e9 {
		evaluations *= 1000
	}
	out := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: plain(string(p.Kind)), Unit: "nanoseconds"}},
		Mapping:    []*profile.Mapping{{ID: 1, File: plain(p.WorkloadID), HasFunctions: true, HasFilenames: true, HasLineNumbers: true}},
		Comments:   []string{"on " + plain(p.Target) + ", for " + counted(int(evaluations), "evaluation")},
	}
	if p.Kind == report.ProfileAllocations {
		out.SampleType = []*profile.ValueType{{Type: "alloc_objects", Unit: "count"}, {Type: "alloc_space", Unit: "bytes"}}
	}
	for i, frame := range p.Frames {
		name, id := plain(frame.Function), uint64(i)+1
		// With no system name, pprof does not try to demangle a Julia name.
		function := &profile.Function{ID: id, Name: name, Filename: plain(frame.File)}
		out.Function = append(out.Function, function)
		out.Location = append(out.Location, &profile.Location{
			ID: id, Mapping: out.Mapping[0], Line: []profile.Line{{Function: function, Line: int64(frame.Line)}},
		})
	}
	for s := range digest.Stacks(p) {
		sample := &profile.Sample{Value: []int64{int64(math.Round(s.Value * evaluations))}}
		if p.Kind == report.ProfileAllocations {
			sample.Value = slices.Insert(sample.Value, 0, int64(math.Round(s.Count*evaluations)))
		}
		for _, i := range slices.Backward(s.Frames) {
			sample.Location = append(sample.Location, out.Location[i])
		}
		out.Sample = append(out.Sample, sample)
	}
	var encoded bytes.Buffer
	// Writing to memory cannot fail.
	_ = out.Write(&encoded)
	return encoded.Bytes()
}
