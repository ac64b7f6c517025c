package derive

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfgate-jl/perfgate/gate/reach"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// timed is a side that ran inputs of 3, 300 and 3000 elements, or the first of those.
func timed(times ...float64) (s side) {
	for i, time := range times {
		s.growth = append(s.growth, report.Point{Size: []int{3, 300, 3000}[i], Time: time})
	}
	return s
}

func asserting(holds bool) side {
	s := timed(10)
	s.holds = &holds
	return s
}

func TestTheSizeAtWhichACallIsJudged(t *testing.T) {
	for name, test := range map[string]struct {
		after, before side
		size          int
		omitted       omission
	}{
		"linear becomes quadratic":       {after: timed(10, 1e4, 1e6), before: timed(50, 2e3, 2e4), size: 3000},
		"slower at 3, quicker at 3000":   {after: timed(500, 2e3, 2e4), before: timed(10, 1e4, 1e6), size: 3000},
		"a fixed cost that buys nothing": {after: timed(900, 2e3, 11e3), before: timed(10, 1e3, 10e3)},
		"a fixed cost too small to feel": {after: timed(40, 1e3, 10e3), before: timed(10, 1e3, 10e3), size: 3000},
		"the length does not matter":     {after: timed(30, 31, 33), before: timed(10, 11, 12)},
		"one side fails at a size":       {after: timed(10, 1e3, 1e4), before: timed(10, 1e3), size: 300},
		"the other side throws":          {after: timed(10), before: side{omitted: notReplayable}, omitted: differs},
		"the other side has effects":     {after: timed(10), before: side{omitted: hasEffects}, omitted: hasEffects},
		"the test fails on one side":     {after: asserting(true), before: asserting(false), omitted: differs},
		"the test fails on both":         {after: asserting(false), before: asserting(false)},
	} {
		c := &call{sides: []side{test.after, test.before}}
		if kept := c.settle(1); kept != (test.omitted == "") || c.size != test.size || c.sides[0].omitted != test.omitted {
			t.Errorf("%s: kept is %v, at size %d, omitted %q", name, kept, c.size, c.sides[0].omitted)
		}
	}
}

func TestOneOldCommitThatCannotRunACallLeavesItToTheOthers(t *testing.T) {
	c := &call{sides: []side{timed(10), {omitted: notReplayable}, timed(10)}}
	if !c.settle(2) || c.sides[1].omitted != differs {
		t.Errorf("got %+v", c.sides)
	}
}

func TestGrowthStopsBeforeItExplodes(t *testing.T) {
	factorial := []report.Point{{Size: 6, Time: 2e4}, {Size: 7, Time: 2e5}, {Size: 8, Time: 1.9e6}}
	if !affordable(factorial[:2], 8) || affordable(factorial, 12) || !affordable(timed(10, 1e3).growth, 4096) {
		t.Error("a size is foreseen wrongly")
	}
}

func TestEachGoalGetsItsPurestAndItsCostliestCall(t *testing.T) {
	d := &derivation{Request: Request{Goals: make([]Goal, 2)}}
	add := func(label, kinds string, work int, reaches map[int]coverage) *call {
		d.calls = append(d.calls, &call{Label: label, Kinds: kinds, Work: work, reaches: reaches, part: &part{}})
		return d.calls[len(d.calls)-1]
	}
	add("misses the edited line", "a", 900, map[int]coverage{0: {0, 900}})
	add("costliest", "b", 5000, map[int]coverage{0: {1, 500}})
	add("purest", "c", 20, map[int]coverage{0: {1, 20}})
	add("the same kind", "c", 10, map[int]coverage{0: {1, 10}})
	add("a whole comparison", "d", 999, map[int]coverage{0: {1, 999}}).Comparison = true
	add("the package's own comparison", "e", 5, map[int]coverage{1: {1, 5}}).Comparison = true
	var got []string
	for _, c := range d.shortlist() {
		got = append(got, c.Label)
	}
	want := []string{"purest", "the package's own comparison", "costliest", "misses the edited line"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheLikeliestPartRunsFirstAndTheRestOnlyIfNeeded(t *testing.T) {
	goal := Goal{Edit: reach.Edit{Name: "parse", Location: report.Location{File: "src/floats.jl"}}}
	d := &derivation{Request: Request{Goals: []Goal{goal}}}
	waiting := []*part{
		{kind: kindDoctests, file: "src/floats.jl", text: "parse(1)"},
		{kind: kindTests, file: "test/other.jl", text: "reparse(1)"},
		{kind: kindTests, file: "test/ints.jl", text: "parse(1)"},
		{kind: kindTests, file: "test/test_floats.jl", text: "parse(1.0)"},
	}
	if p := d.next(&waiting); p.file != "test/test_floats.jl" {
		t.Errorf("%s is first", p.file)
	}
	if p := d.next(&waiting); p.file != "test/ints.jl" {
		t.Errorf("%s is second", p.file)
	}
	d.calls = []*call{{reaches: map[int]coverage{0: {1, 1}}}}
	if p := d.next(&waiting); p != nil {
		t.Errorf("%s runs when the goal is reached", p.file)
	}
}

func TestDoctestsAreReadAsDocumenterReadsThem(t *testing.T) {
	source := strings.ReplaceAll(`"""
    '''jldoctest shared; setup = :(using Random)
    julia> x = f("a\\n",
               2)
    3

    '''
'''julia
julia> never()
'''
'''jldoctest
g()
# output
1
'''
'''jldoctest shared
julia> x
'''
"""`, "'", "`")
	want := []string{"2", "2", "(using Random)", "2", "3", "x = f(\"a\\n\",\n    2)", "11", "12", "g()", "2", "17", "x"}
	if diff := cmp.Diff(want, doctests(source, true)); diff != "" {
		t.Error(diff)
	}
}
