package diagnose

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// sourceOf takes every line that starts with "function" for the start of one.
func sourceOf(texts map[string]string) *source {
	s := newSource()
	for file, text := range texts {
		var starts []start
		for i, line := range strings.Split(text, "\n") {
			if name, ok := strings.CutPrefix(line, "function "); ok {
				starts = append(starts, start{i + 1, strings.TrimSpace(name)})
			}
		}
		s.add(file, text, starts)
	}
	return s
}

func at(file string, line int) report.Location { return report.Location{File: file, Line: line} }

func TestLinesAreMatchedAcrossMovesAndEdits(t *testing.T) {
	c := newChange(
		sourceOf(map[string]string{"src/a.jl": "function f\n one\n two\n three\n four\nend\nfunction g\n five\nend"}),
		sourceOf(map[string]string{"src/a.jl": "# new\nfunction f\n new\n one\n TWO\n three\nend", "src/b.jl": "function g\r\n    # why\r\n    five\r\nend # g"}))
	for from, to := range map[report.Location]report.Location{
		at("src/a.jl", 2): at("src/a.jl", 4), at("src/a.jl", 3): at("src/a.jl", 5), at("src/a.jl", 4): at("src/a.jl", 6), at("src/a.jl", 5): {}, at("src/a.jl", 8): at("src/b.jl", 3),
	} {
		if got := c.moved(from); got != to {
			t.Errorf("%v moved to %v, want %v", from, got, to)
		}
	}
	if !c.touches(at("src/a.jl", 4)) || c.touches(at("src/b.jl", 3)) || c.edits("g") || !c.edits("f") {
		t.Error("f is edited, and g only moved, indented and commented")
	}
}

// sampled draws samples of functions that cost so much. Each has the line 2 of a file of its own.
func sampled(random *rand.Rand, samples int, costs ...float64) (*Recording, float64) {
	r, total := newRecording("w", "t", report.ProfileCPU), 0.0
	for _, cost := range costs {
		total += cost
	}
	for range samples {
		i := 0
		for left := random.Float64() * total; left > costs[i]; i++ {
			left -= costs[i]
		}
		r.add([]report.Frame{{Own: true, Location: at(string(rune('a'+i)), 2)}}, 1, false)
	}
	r.scaleTo(total)
	return r, total
}

func blamed(random *rand.Rand, samples [2]int, before, after []float64) []report.Culprit {
	code := sourceOf(map[string]string{"a": "function a\n work", "b": "function b\n work", "c": "function c\n work"})
	then, was := sampled(random, samples[0], before...)
	now, is := sampled(random, samples[1], after...)
	return newChange(code, code).blame(then, now, was, is)
}

func TestChanceIsNotBlamed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for samples, leastRight := range map[int]int{20: 0, 100: 0, 5000: 285} {
		right, wrong := 0, 0
		for range 300 {
			found := blamed(random, [2]int{samples, samples}, []float64{50, 30, 20}, []float64{50, 30, 30})
			if slices.ContainsFunc(found, func(c report.Culprit) bool { return c.Function != "c" }) {
				wrong++
			} else if found != nil {
				right++
			}
		}
		if wrong > 5 || right < leastRight || samples < fewestSamples && right+wrong > 0 {
			t.Errorf("with %d samples: right %d and wrong %d times in 300", samples, right, wrong)
		}
	}
}

func TestABaselineTooQuickToSampleIsNotShownAsFree(t *testing.T) {
	found := blamed(rand.New(rand.NewPCG(1, 2)), [2]int{0, 50}, []float64{10}, []float64{400})
	if len(found) != 1 || found[0].Before != 10 || math.Abs(found[0].After-400) > 1e-6 {
		t.Errorf("got %+v", found)
	}
}

func TestOneLongCollectionIsOneObservation(t *testing.T) {
	code := sourceOf(map[string]string{"a": "function a\n work", "b": "function b\n work"})
	random := rand.New(rand.NewPCG(1, 2))
	then, _ := sampled(random, 200, 50, 50)
	now, _ := sampled(random, 200, 100, 100)
	for range 100 {
		now.add([]report.Frame{{Own: true, Location: at("a", 2)}, {Function: collectorName, Activity: report.ActivityGC}}, 1, true)
	}
	now.scaleTo(110)
	if found := newChange(code, code).blame(then, now, 100, 110); found != nil {
		t.Errorf("blamed %+v", found)
	}
}

func TestOneCollectionMoreIsNotTheCause(t *testing.T) {
	code := sourceOf(map[string]string{"a": "function a\n work"})
	for collections, want := range map[int]report.Activity{1: "", 60: report.ActivityGC} {
		random := rand.New(rand.NewPCG(1, 2))
		then, _ := sampled(random, 200, 200)
		now, _ := sampled(random, 200, 200)
		for i := range 60 {
			now.add([]report.Frame{{Own: true, Location: at("a", 2)}, {Function: collectorName, Activity: report.ActivityGC}}, 1, i >= collections)
		}
		if found := newChange(code, code).blame(then, now, 200, 260); len(found) != 1 || found[0].Activity != want {
			t.Errorf("with %d collections, got %+v", collections, found)
		}
	}
}

func TestTracesAreSplit(t *testing.T) {
	const interpreted = math.MaxUint64
	got := timeTraces([]uint64{30, 0, 0, 10, 1, 77, 5, 1, 0, 0 /**/, 1, 77, 6, 2, 0, 0 /**/, 40, 1})
	if len(got) != 2 || !slices.Equal(got[0].addresses, []uint64{10, 30}) || got[0].asleep || !got[1].asleep {
		t.Errorf("time: %+v", got)
	}
	got = allocationTraces([]uint64{64, 7, 30, interpreted, 1<<3 | 2, 7, 8, 9, 10 /**/, 16, 99, 1})
	if len(got) != 1 || got[0].size != 64 || !slices.Equal(got[0].addresses, []uint64{10, 30}) {
		t.Errorf("allocations: %+v", got)
	}
}

func TestEditsAreQuotedFromWhatRan(t *testing.T) {
	const text = "const N = «2¦9»\nfunction f\n  work(N)\n«  a\n  b¦  b\n  a»\nend\nfunction f\n  «cold¦colder»\nend"
	c := newChange(sourceOf(map[string]string{"src/a.jl": version(text, 0)}),
		sourceOf(map[string]string{"src/a.jl": version(text, 1)}))
	if diff := cmp.Diff([]report.Edit{
		{Location: at("src/a.jl", 1), Removed: []string{"const N = 2"}, Added: []string{"const N = 9"}},
		{Location: at("src/a.jl", 4), Removed: []string{"a", "b"}, Added: []string{"b", "a"}},
	}, c.editsBehind(nil, at("src/a.jl", 3), "f")); diff != "" {
		t.Error(diff)
	}
}
