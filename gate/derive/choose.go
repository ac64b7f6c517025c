package derive

// Which calls are tried, at which size each is judged, and which are measured.

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// The bounds on the calls, of which fewer go on at each step.
const (
	listedForGoal, mostListed = 8, 160
	triedForGoal, mostTried   = 4, 48
	keptForGoal, mostKept     = 2, 12
)

// ranked lists the calls that serve a goal best, one for each kind of argument. A slowdown shows
// most in the call that is most the goal's own, and in the costliest, so those take turns.
func (d *derivation) ranked(goal int) []*call {
	calls := slices.DeleteFunc(slices.Clone(d.calls), func(c *call) bool { return c.Unsaved || c.reaches[goal].work == 0 })
	if slices.ContainsFunc(calls, func(c *call) bool { return !c.Comparison }) {
		calls = slices.DeleteFunc(calls, func(c *call) bool { return c.Comparison })
	}
	share := func(c *call) int { return 10 * c.reaches[goal].work / c.Work }
	costlier := func(a, b *call) int {
		return cmp.Or(a.reaches[goal].edited-b.reaches[goal].edited, a.reaches[goal].work-b.reaches[goal].work)
	}
	purer := func(a, b *call) int {
		return cmp.Or(min(a.reaches[goal].edited, 1)-min(b.reaches[goal].edited, 1), share(a)-share(b), costlier(a, b))
	}
	var best []*call
	better, next := purer, costlier
	for len(calls) > 0 && len(best) < listedForGoal {
		pick := slices.MaxFunc(calls, better)
		better, next = next, better
		best = append(best, pick)
		calls = slices.DeleteFunc(calls, func(c *call) bool { return c.Kinds == pick.Kinds })
	}
	return best
}

// shortlist has the best call of each goal, then the second best, and so on.
func (d *derivation) shortlist() []*call {
	turns := make([][]*call, listedForGoal)
	listed := map[*call]bool{}
	ranks := make([][]*call, len(d.Goals))
	for goal := range d.Goals {
		ranks[goal] = d.ranked(goal)
	}
	for turn := range turns {
		for goal, calls := range ranks {
			if turn < len(calls) && !listed[calls[turn]] {
				c := calls[turn]
				c.goal, listed[c], turns[turn] = goal, true, append(turns[turn], c)
			}
		}
		turns[turn] = d.widestFirst(turns[turn])
	}
	calls := slices.Concat(turns...)
	if d.Named != nil {
		rest := slices.DeleteFunc(slices.Clone(d.calls), func(c *call) bool { return listed[c] || c.Unsaved })
		calls = append(calls, rest...)
	}
	return calls[:min(len(calls), mostListed)]
}

// widestFirst orders calls so that each adds the most goals to those before it.
func (d *derivation) widestFirst(calls []*call) (ordered []*call) {
	covered := map[int]bool{}
	adds := func(c *call) (n int) {
		for goal := range c.reaches {
			switch {
			case covered[goal]:
			case d.Goals[goal].Optional:
				n++
			default:
				n += len(d.Goals)
			}
		}
		return n
	}
	for calls = slices.Clone(calls); len(calls) > 0 && len(ordered) < mostListed; {
		pick := slices.MaxFunc(calls, func(a, b *call) int { return adds(a) - adds(b) })
		ordered, calls = append(ordered, pick), slices.DeleteFunc(calls, func(c *call) bool { return c == pick })
		for goal := range pick.reaches {
			covered[goal] = true
		}
	}
	return ordered
}

// settle leaves out the sides on which a call does something else, chooses its size, and reports whether it
// can still be compared. baseline is the index of the side that it is judged against, or negative.
func (c *call) settle(baseline int) bool {
	lead := &c.sides[0]
	var ran []*side
	var why omission
	for i := range c.sides {
		s := &c.sides[i]
		// What only another side cannot run, or what the test judges otherwise there, was changed on purpose.
		if s.omitted == notReplayable || s.omitted == "" && s.holds != nil && lead.holds != nil && *s.holds != *lead.holds {
			s.omitted = differs
		}
		if s.omitted == "" {
			ran = append(ran, s)
		} else if why != hasEffects {
			why = s.omitted
		}
	}
	if why == hasEffects || len(ran) == 1 && len(c.sides) > 1 {
		lead.omitted = why
		return false
	}
	for _, s := range ran {
		s.growth = slices.Concat(s.growth[:1], slices.DeleteFunc(slices.Clone(s.growth[1:]), func(p report.Point) bool {
			return slices.ContainsFunc(ran, func(other *side) bool {
				return !other.ran(p.Size) || other.answers[p.Size] != lead.answers[p.Size]
			})
		}))
	}
	if slices.ContainsFunc(ran, (*side).grows) && !c.onlyAddsFixedCost(baseline) {
		c.size = lead.largest().Size
	}
	return true
}

func (s *side) largest() report.Point { return s.growth[len(s.growth)-1] }

// grows is false where the length of the inputs hardly matters, so that the test's own are as good.
func (s *side) grows() bool { return s.largest().Time > 3*s.growth[0].Time }

// onlyAddsFixedCost reports whether the call is plainly slower on the test's inputs, by a cost that
// larger ones would hide, and has gained nothing on those.
func (c *call) onlyAddsFixedCost(baseline int) bool {
	const plainly, nanoseconds, gain = 1.5, 100, 0.8
	if baseline < 0 || c.sides[baseline].omitted != "" {
		return false
	}
	before, after := &c.sides[baseline], &c.sides[0]
	small, large := after.growth[0].Time/before.growth[0].Time, after.largest().Time/before.largest().Time
	added := after.growth[0].Time - before.growth[0].Time
	return small > plainly && added > nanoseconds && gain < large && large < min(small, 2)
}

// suspicion is how much slower the trial found the leading candidate, at the size that is measured.
func (c *call) suspicion(baseline int) float64 {
	// A few nanoseconds are no regression, whatever share they are.
	const floor = 10
	if baseline < 0 || c.sides[baseline].omitted != "" {
		return 1
	}
	before, after := &c.sides[baseline], &c.sides[0]
	if c.size == 0 {
		return (after.growth[0].Time + floor) / (before.growth[0].Time + floor)
	}
	return (after.largest().Time + floor) / (before.largest().Time + floor)
}

// keep chooses the calls to measure. Trials give no evidence, but they do show where to look:
// each goal gets its most suspect call before any gets a second, which must be suspect too.
func (d *derivation) keep(calls []*call, baseline int) []*call {
	if d.Named != nil {
		return calls
	}
	const noise, plain, compiling = 1.25, 2, 6e9
	calls = slices.SortedStableFunc(slices.Values(calls), func(a, b *call) int {
		return cmp.Compare(max(b.suspicion(baseline), noise), max(a.suspicion(baseline), noise))
	})
	most := mostKept
	if slices.ContainsFunc(d.Goals, func(g Goal) bool { return g.Optional }) {
		most *= 3
	}
	// Confirming a slowdown takes many workers, which each compile every call. With one in sight, a few calls will do.
	room := math.Inf(1)
	if len(calls) > 0 && calls[0].suspicion(baseline) > plain {
		room = compiling
	}
	kept, served := map[*call]bool{}, map[int]int{}
	for turn := range keptForGoal {
		for _, c := range calls {
			wanted := !kept[c] && served[c.goal] <= turn && (turn == 0 || c.suspicion(baseline) > noise)
			if wanted && len(kept) < most && room > 0 {
				kept[c] = true
				room -= c.sides[0].firstCall
				served[c.goal]++
			}
		}
	}
	return slices.SortedFunc(maps.Keys(kept), func(a, b *call) int { return cmp.Compare(a.name(), b.name()) })
}
