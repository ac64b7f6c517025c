package digest

import (
	"slices"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
)

func TestSeries(t *testing.T) {
	type times = map[string]float64
	round := func(shared bool, values times) report.Round {
		r := report.Round{Shared: shared, Readings: map[string]report.Readings{}}
		for label, v := range values {
			r.Readings[label] = report.Readings{report.MetricTime: {v, v, v * 1000, v, v}}
		}
		return r
	}
	targets := []report.Target{{Label: "a"}, {Label: "b"}, {Label: "c"}}
	for name, c := range map[string]struct {
		rounds []report.Round
		want   []Point
	}{
		"a slower machine in a later round is no slowdown": {
			[]report.Round{round(false, times{"a": 10, "b": 10}), round(false, times{"b": 30, "c": 30})},
			[]Point{{true, 30}, {true, 30}, {true, 30}},
		},
		"shared rounds yield to the others": {
			[]report.Round{round(true, times{"a": 1, "b": 1, "c": 1}), round(false, times{"b": 10, "c": 20})},
			[]Point{{}, {true, 10}, {true, 20}},
		},
		"shared rounds serve when they are all there is": {
			[]report.Round{round(true, times{"a": 1, "b": 2})},
			[]Point{{true, 1}, {true, 2}, {}},
		},
		"zero is a value": {
			[]report.Round{round(false, times{"a": 0, "b": 8, "c": 0})},
			[]Point{{true, 0}, {true, 8}, {true, 0}},
		},
		"a target that shares no round is not placed": {
			[]report.Round{round(false, times{"a": 1, "b": 2}), round(false, times{"c": 9})},
			[]Point{{true, 1}, {true, 2}, {}},
		},
		"no evidence": {nil, []Point{{}, {}, {}}},
	} {
		if got := Series(targets, &report.Workload{Rounds: c.rounds}, report.MetricTime); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
