package diagnose

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

const (
	// fewestSamples is what a profile needs to say how its cost is shared out.
	fewestSamples = 30
	// sureness is the standard errors by which a gain must stand out.
	sureness = 3
	// leastShare is the part of a regression that is worth naming.
	leastShare  = 0.1
	maxCulprits = 5
)

// account is what one function is charged on one side.
type account struct {
	value, squares float64
	// lines are keyed by their place on the candidate.
	lines      map[report.Location]float64
	activities map[report.Activity]float64
	// gcSquares is the part of squares that is garbage collection.
	gcSquares float64
	// added holds the part that was spent in each function which only this side has.
	added map[string]*account
}

func newAccount() *account {
	return &account{lines: map[report.Location]float64{}, activities: map[report.Activity]float64{}, added: map[string]*account{}}
}

func open(accounts map[string]*account, name string) *account {
	if accounts[name] == nil {
		accounts[name] = newAccount()
	}
	return accounts[name]
}

func (a *account) charge(value, squares float64, line report.Location, activity report.Activity) {
	a.value += value
	a.squares += squares
	a.lines[line] += value
	a.activities[activity] += value
	if activity == report.ActivityGC {
		a.gcSquares += squares
	}
}

// ledger is a profile charged to functions.
type ledger struct {
	*Recording
	accounts map[string]*account
	// cost and allSquares are those of the whole profile.
	cost, allSquares float64
}

// chargeAll charges each stack to the innermost function on it that the change
// edited: a loop made longer costs time in its callees. Where there is none, it
// goes to the user's innermost function. Functions that only one side has are
// passed over, so that renaming or extracting one moves no cost.
func (c *change) chargeAll(r *Recording, cost float64, side *source, move func(report.Location) report.Location) *ledger {
	l := &ledger{Recording: r, accounts: map[string]*account{}, cost: cost}
	edited := map[string]bool{}
	for name := range side.methods {
		edited[name] = c.edits(name)
	}
	for i, stack := range r.Stacks {
		payer, added := report.Frame{Function: topLevel}, report.Frame{}
		for _, index := range stack.Frames {
			frame := r.Frames[index]
			if frame.Function = side.function(frame); frame.Function == "" {
				continue
			}
			switch name := frame.Function; {
			case !c.keeps(name):
				if added.Function == "" || added.Function == name {
					added = frame
				}
			case edited[name] || !edited[payer.Function] && added.Function == "":
				payer, added = frame, report.Frame{}
			}
		}
		activity, a := r.Frames[stack.Frames[len(stack.Frames)-1]].Activity, open(l.accounts, payer.Function)
		a.charge(stack.Value, r.squares[i], move(payer.Location), activity)
		l.allSquares += r.squares[i]
		if added.Function != "" {
			open(a.added, added.Function).charge(stack.Value, r.squares[i], added.Location, activity)
		}
	}
	return l
}

// variance is that of an account's value, which is a sampled share of a known cost.
func (l *ledger) variance(a *account) float64 {
	if l.exact || l.cost == 0 {
		return 0
	}
	share, one := a.value/l.cost, l.cost/float64(l.Samples+1)
	return a.squares*(1-share)*(1-share) + (l.allSquares-a.squares)*share*share + one*one
}

// blame finds the functions that gained more than chance would give, the
// largest gain first. Each side has a profile, and a cost that was measured.
func (c *change) blame(baseline, candidate *Recording, was, is float64) []report.Culprit {
	before := c.chargeAll(baseline, was, c.before, c.moved)
	after := c.chargeAll(candidate, is, c.after, func(place report.Location) report.Location { return place })
	whole := after.cost - before.cost
	if whole <= 0 || after.Samples < fewestSamples && !after.exact {
		return nil
	}
	var found []report.Culprit
	for name, now := range after.accounts {
		then := cmp.Or(before.accounts[name], newAccount())
		variance := before.variance(then) + after.variance(now)
		if before.Samples < fewestSamples && !before.exact {
			// The baseline was too quick to sample, and all of it may have been spent here.
			then, variance = newAccount(), after.variance(now)
			then.value = before.cost
		}
		gain := now.value - then.value
		if gain < leastShare*whole || gain < sureness*math.Sqrt(variance) {
			continue
		}
		share, caller := min(gain/whole, 1), name
		// A new function that costs about what its caller gained is the better name for it.
		if added, part := largest(now.added); part != nil && part.value > gain/2 && part.value < gain*1.5 {
			name, then, now, share = added, newAccount(), part, min(part.value/whole, share)
		}
		line := mostGained(then.lines, now.lines)
		if line.Line == 0 {
			line = c.head(name)
		}
		found = append(found, report.Culprit{
			Function: strings.TrimSuffix(name, inSuite), Location: line, Before: then.value, After: now.value, Share: share,
			Touched: c.touches(line), Activity: mainActivity(then, now),
			Edits: c.editsBehind(candidate.Frames, line, caller, name),
		})
	}
	slices.SortFunc(found, func(a, b report.Culprit) int {
		return cmp.Or(cmp.Compare(b.After-b.Before, a.After-a.Before), cmp.Compare(a.Function, b.Function))
	})
	return found[:min(len(found), maxCulprits)]
}

func largest(accounts map[string]*account) (name string, most *account) {
	for _, other := range slices.Sorted(maps.Keys(accounts)) {
		if most == nil || accounts[other].value > most.value {
			name, most = other, accounts[other]
		}
	}
	return name, most
}

// mostGained is the line whose value rose most. One with a number is preferred.
func mostGained(before, after map[report.Location]float64) (line report.Location) {
	var gain float64
	for _, other := range slices.SortedFunc(maps.Keys(after), func(a, b report.Location) int {
		return cmp.Or(cmp.Compare(b.Line, a.Line), cmp.Compare(a.File, b.File))
	}) {
		if rise := after[other] - before[other]; line.Line == 0 || other.Line > 0 && rise > gain {
			line, gain = other, rise
		}
	}
	return line
}

// mainActivity is the runtime's work, if that is most of the gain.
func mainActivity(before, after *account) report.Activity {
	share := func(activity report.Activity) float64 {
		return (after.activities[activity] - before.activities[activity]) / (after.value - before.value)
	}
	gc, dispatch := share(report.ActivityGC), share(report.ActivityDispatch)
	// Collections are few and long, so one more or less may look like most of a small gain.
	byChance := math.Sqrt(before.gcSquares+after.gcSquares) / (after.value - before.value)
	switch {
	case share(report.ActivityCompile) > 0.5:
		return report.ActivityCompile
	// A dispatched call boxes its values, so it brings garbage with it,
	// and the unboxing is sampled as the callee's own work.
	case dispatch > 0.15 && dispatch+gc > 0.4:
		return report.ActivityDispatch
	case gc > max(0.5, sureness*byChance):
		return report.ActivityGC
	}
	return ""
}
