package advice

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Site is a line of the user's code, with the cost of it and of the libraries that it calls.
type Site struct {
	report.Location
	Function     string
	Value, Count float64
}

// innermostOwn is the position in a stack of the user's innermost line, or -1.
func innermostOwn(p *report.Profile, stack report.Stack) int {
	for i, index := range slices.Backward(stack.Frames) {
		if frame := frameAt(p, index); frame.Own && frame.Line > 0 {
			return i
		}
	}
	return -1
}

// frameAt is empty for an index that a damaged file has out of range.
func frameAt(p *report.Profile, index int) report.Frame {
	if index < 0 || index >= len(p.Frames) {
		return report.Frame{}
	}
	return p.Frames[index]
}

func activityOf(p *report.Profile, stack report.Stack) report.Activity {
	if len(stack.Frames) == 0 {
		return ""
	}
	return frameAt(p, stack.Frames[len(stack.Frames)-1]).Activity
}

// Sites adds up the stacks that keep admits, or all if it is nil, by the user's
// innermost line. The costliest is first.
func Sites(p *report.Profile, keep func(report.Stack) bool) []Site {
	byLine := map[report.Location]Site{}
	for _, stack := range p.Stacks {
		if i := innermostOwn(p, stack); i >= 0 && (keep == nil || keep(stack)) {
			frame := p.Frames[stack.Frames[i]]
			known := byLine[frame.Location]
			byLine[frame.Location] = Site{frame.Location, cmp.Or(known.Function, frame.Function), known.Value + stack.Value, known.Count + stack.Count}
		}
	}
	return slices.SortedFunc(maps.Values(byLine), func(a, b Site) int {
		return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}

// totals is the whole profile's value and count, and its value by activity.
func totals(p *report.Profile) (whole Site, activities map[report.Activity]float64) {
	activities = map[report.Activity]float64{}
	for _, stack := range p.Stacks {
		whole.Value, whole.Count = whole.Value+stack.Value, whole.Count+stack.Count
		activities[activityOf(p, stack)] += stack.Value
	}
	return whole, activities
}

// Below both of these for one evaluation, a site is what making any result takes.
const (
	notableBytes       = 64 << 10
	notableAllocations = 100
)

// DominantSites are the lines that hold a quarter or more of the bytes of a profile of allocations.
func DominantSites(p *report.Profile) []Site {
	whole, _ := totals(p)
	return slices.DeleteFunc(Sites(p, nil), func(s Site) bool {
		return s.Value < whole.Value/4 || s.Value < notableBytes && s.Count < notableAllocations
	})
}

// Allocating describes a site of a profile of allocations.
func (s Site) Allocating() string {
	return fmt.Sprintf("%s: an estimated %s in %.0f allocations for one evaluation",
		s.Function, humanize.IBytes(uint64(max(s.Value, 0))), s.Count)
}

// generated matches the numbers in the names of closures, which change with any edit.
var generated = regexp.MustCompile(`#\d*`)

// allocator names a stack by the user's innermost function and what that
// called, which stay the same when lines move.
func allocator(p *report.Profile, stack report.Stack) (name [2]string) {
	if i := innermostOwn(p, stack); i >= 0 {
		for j, index := range stack.Frames[i:min(i+2, len(stack.Frames))] {
			name[j] = generated.ReplaceAllString(frameAt(p, index).Function, "")
		}
	}
	return name
}

// newSite is the candidate's main site that the baseline lacks, if that accounts for what was gained.
func newSite(before, after *report.Profile) (Site, bool) {
	known := map[[2]string]bool{}
	for _, stack := range before.Stacks {
		known[allocator(before, stack)] = true
	}
	was, _ := totals(before)
	is, _ := totals(after)
	// A site that costs far more than the gain is an old one under a new name.
	accounts := func(part, gain float64) bool { return part >= gain/4 && part <= 2*gain && gain > 0 }
	for _, site := range Sites(after, func(stack report.Stack) bool { return !known[allocator(after, stack)] }) {
		if accounts(site.Value, is.Value-was.Value) || accounts(site.Count, is.Count-was.Count) {
			return site, true
		}
	}
	return Site{}, false
}
