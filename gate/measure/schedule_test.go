package measure

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

const usual = 200 * time.Microsecond

func TestAnUnchangedPackageTakesOneRound(t *testing.T) {
	r := (&machine{cost: sides(usual, usual), workloads: 8, startup: time.Second}).run(t)
	if wantVerdict(t, r, report.VerdictPass); r.Run.Workers != 2*policy.FullRound {
		t.Errorf("it took %d workers", r.Run.Workers)
	}
}

func TestAGrossSlowdownNeverPassesForWantOfTime(t *testing.T) {
	verdicts := map[report.Verdict]bool{}
	for _, budget := range []time.Duration{5 * time.Minute, 7 * time.Minute, 10 * time.Minute, 30 * time.Minute} {
		r := (&machine{cost: sides(20*time.Second, 40*time.Second), startup: time.Second, budget: budget}).run(t)
		if verdicts[r.Verdict] = true; r.ExitCode() != report.ExitRejected {
			t.Errorf("in %v it is %s after %d workers", budget, r.Verdict, r.Comparisons[0].Workers)
		}
	}
	if !verdicts[report.VerdictSuspected] || !verdicts[report.VerdictRegressed] {
		t.Errorf("the verdicts are %v", verdicts)
	}
}

func TestSuspectsAreConfirmedBeforeTheRestIsScreened(t *testing.T) {
	r := (&machine{workloads: 500, startup: time.Second, budget: 35 * time.Second, cost: func(c call) time.Duration {
		if c.id == "450" && c.candidate() {
			return 10 * time.Millisecond
		}
		return time.Millisecond
	}}).run(t)
	if counts := r.Counts(); row(t, r, "450").Status != report.StatusRegressed || counts.Settled == counts.Gated ||
		counts.Settled < 10 {
		t.Errorf("it is %s, with %d of %d settled", row(t, r, "450").Status, counts.Settled, counts.Gated)
	}
}

// noise is a factor between 1 and 2 that its text decides.
func noise(text ...any) float64 {
	digest := sha256.Sum256(fmt.Append(nil, text...))
	return 1 + float64(binary.BigEndian.Uint16(digest[:]))/(1<<16)
}

func TestNoiseGetsHalfTheBudget(t *testing.T) {
	m := &machine{startup: 20 * time.Second, budget: 30 * time.Minute, cost: func(c call) time.Duration {
		return time.Duration(float64(time.Millisecond) * math.Pow(noise(c.speed), 0.6))
	}}
	if r := m.run(t); r.ExitCode() == report.ExitRejected || m.took > m.budget*6/10 {
		t.Errorf("it is %s after %v", r.Verdict, m.took)
	}
}

func TestManyTargetsFitInMemory(t *testing.T) {
	var baselines []string
	for i := range 30 {
		baselines = append(baselines, fmt.Sprint("v", i))
	}
	m := &machine{cost: sides(time.Millisecond, time.Millisecond), startup: time.Second, budget: time.Hour}
	if wantVerdict(t, m.run(t, baselines...), report.VerdictPass); m.mostLive > 24 {
		t.Errorf("%d workers were alive at once", m.mostLive)
	}
}

func TestARareCostCounts(t *testing.T) {
	r := (&machine{cost: func(c call) time.Duration {
		if c.candidate() && c.number%1000 == 0 {
			return 20 * time.Millisecond
		}
		return 10 * time.Microsecond
	}}).run(t)
	if wantVerdict(t, r, report.VerdictRegressed); math.Abs(*r.Comparisons[0].Ratio/3-1) > 0.15 {
		t.Errorf("three times the cost reads %v", *r.Comparisons[0].Ratio)
	}
}

func TestABuildIsOneDraw(t *testing.T) {
	for i := range 20 {
		r := (&machine{cost: func(c call) time.Duration {
			return time.Duration(float64(time.Millisecond) * math.Pow(noise(i, c.build), 2))
		}}).run(t)
		if c := r.Comparisons[0]; c.Status.Slower() || c.Status == report.StatusImproved {
			t.Errorf("builds that differ at random are %s, after %+v", c.Status, r.Workloads[0].Rounds)
		}
	}
}

func TestNoConvictionWithoutOtherBuilds(t *testing.T) {
	slower := sides(usual, usual*12/10)
	for want, m := range map[string]*machine{
		"source":   {cost: slower, build: 10 * time.Second},
		"compiled": {cost: slower, build: 10 * time.Second, refusesSource: true},
		"none":     {cost: slower, build: 20 * time.Minute, refusesSource: true},
	} {
		r := m.run(t)
		rebuilt := slices.ContainsFunc(r.Workloads[0].Rounds, func(round report.Round) bool { return round.Rebuilt })
		convicted, fromSource := r.Verdict == report.VerdictRegressed, slices.Contains(r.Run.Aids, report.AidSource)
		if convicted != (want != "none") || rebuilt != convicted || fromSource != (want == "source") {
			t.Errorf("with builds from %s it is %s, with %q: %s", want, r.Verdict, r.Run.Aids, r.Comparisons[0].Reason)
		}
	}
}

func TestASeedIsOneDraw(t *testing.T) {
	drawing := func(stream func(call) bool, factor float64) *report.Report {
		return (&machine{cost: func(c call) time.Duration {
			cost := float64(time.Millisecond) * noise(c.seed, stream(c))
			if c.candidate() {
				cost *= factor
			}
			return time.Duration(cost)
		}}).run(t)
	}
	if c := drawing(call.candidate, 1).Comparisons[0]; c.Status.Slower() || c.Status == report.StatusImproved {
		t.Errorf("other random numbers are %s at %v", c.Status, *c.Ratio)
	}
	// Where both sides draw alike, the pairs show a change that is far smaller than the differences between seeds.
	wantVerdict(t, drawing(func(call) bool { return true }, 1.1), report.VerdictRegressed)
}

func TestAnItemIsNotClearedByWhatAnotherPaid(t *testing.T) {
	r := (&machine{task: item, workloads: 3, startup: time.Second, cost: func(c call) time.Duration {
		if c.id == "0" || c.id == "1" && c.candidate() && c.calls["0"] == 0 {
			return 5 * time.Second
		}
		return time.Second
	}}).run(t)
	for id, want := range map[string]report.Status{"0": "unchanged", "1": "regressed", "2": "unchanged"} {
		if got := row(t, r, id).Status; got != want {
			t.Errorf("item %s is %s, want %s", id, got, want)
		}
	}
}

func TestAnAuthorsSamplesBoundAWorker(t *testing.T) {
	wantVerdict(t, (&machine{task: suite.Task{MaxSamples: 100}, cost: func(c call) time.Duration {
		if c.number > 100 {
			return throws
		}
		return time.Microsecond
	}}).run(t), report.VerdictPass)
}

func TestAnAuthorsSamplesStopBatchingOnlyForAFinitePool(t *testing.T) {
	for pool, want := range map[int]bool{100: false, 20_000: false, 1 << 40: true} {
		batched := false
		m := &machine{task: suite.Task{MaxSamples: 100}}
		m.cost = func(c call) time.Duration {
			if c.number > pool {
				return throws
			}
			// The scout's first evaluations are never batched, and a round's are.
			if c.number == 1 && c.turn.Evals > 1 {
				m.mu.Lock()
				defer m.mu.Unlock()
				batched = true
			}
			return 20 * time.Nanosecond
		}
		wantVerdict(t, m.run(t), report.VerdictPass)
		if batched != want {
			t.Errorf("with a pool of %d, batched is %t", pool, batched)
		}
	}
}

func TestNotes(t *testing.T) {
	for note, m := range map[string]*machine{
		"no longer than an empty call": {cost: sides(2, 2), budget: 5 * time.Millisecond},
		"get slower as it runs": {cost: func(c call) time.Duration {
			return time.Duration(c.number) * time.Microsecond
		}},
	} {
		r := m.run(t)
		if notes := strings.Join(r.Workloads[0].Notes, "\n"); !strings.Contains(notes, note) {
			t.Errorf("the notes lack %q: %q", note, notes)
		}
	}
}

func TestAStretchIsThePlainMeanWithItsLastCollection(t *testing.T) {
	steady := worker.Timing{Time: 100, Wall: 1000, Bytes: 8, Allocated: 160}
	for name, c := range map[string]struct {
		odd  worker.Timing
		last worker.Collection
		want float64
	}{
		"a rare slow call": {worker.Timing{Time: 500, Wall: 5000, Bytes: 8, Allocated: 160},
			worker.Collection{}, 200},
		"another process": {worker.Timing{Time: 500, Wall: 5000, Timed: 5000, Waited: 4000},
			worker.Collection{}, 100},
		"compiling a rare branch":      {worker.Timing{Time: 500, Wall: 5000, Compiled: true}, worker.Collection{}, 100},
		"finalizers":                   {steady, worker.Collection{Time: 400, Finalizing: 400}, 110},
		"garbage, half of it set-up's": {steady, worker.Collection{Time: 400}, 105},
	} {
		s := stretch{turns: []worker.Timing{steady, c.odd, steady, steady}, calls: 10, last: c.last}
		if got := s.reading()[report.MetricTime]; got != c.want {
			t.Errorf("%s reads %v, want %v", name, got, c.want)
		}
	}
}

// every is a workload whose candidate adds a cost to every nth call.
func every(n int, each, extra time.Duration) func(call) time.Duration {
	return func(c call) time.Duration {
		if c.candidate() && c.number%n == 0 {
			return each + extra
		}
		return each
	}
}

func TestARareCostCountsWhenItFillsAStretchByItself(t *testing.T) {
	for _, n := range []int{50, 100, 150} {
		wantVerdict(t, (&machine{cost: every(n, time.Millisecond, 200*time.Millisecond)}).run(t), report.VerdictRegressed)
	}
	wantVerdict(t, (&machine{cost: every(3, 300*time.Millisecond, 2*time.Second)}).run(t), report.VerdictRegressed)
}

func TestAGrossRareCostIsSuspectedWithoutOtherBuilds(t *testing.T) {
	m := &machine{cost: every(1000, 10*time.Microsecond, 20*time.Millisecond), build: time.Hour, refusesSource: true}
	wantVerdict(t, m.run(t), report.VerdictSuspected)
}

func TestAPackageThatPrecompilesSlowlyIsStillConvicted(t *testing.T) {
	m := &machine{cost: sides(usual, usual*14/10), startup: time.Second, build: 20 * time.Minute}
	wantVerdict(t, m.run(t), report.VerdictRegressed)
}

func TestWhatTheScoutsDidNotReachIsMeasuredLater(t *testing.T) {
	r := (&machine{workloads: 12, scouted: 3, startup: time.Second, cost: func(c call) time.Duration {
		if c.id == "11" && c.candidate() {
			return 3 * usual
		}
		return usual
	}}).run(t)
	if wantVerdict(t, r, report.VerdictRegressed); r.Counts().Settled != 12 {
		t.Errorf("%d of 12 are settled", r.Counts().Settled)
	}
}
