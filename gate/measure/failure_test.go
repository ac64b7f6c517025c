package measure

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

var item = suite.Task{Workload: report.Workload{Kind: report.KindTestItem}, Cold: true, Evals: 1}

func TestAHangFailsWhicheverClockEndsIt(t *testing.T) {
	// Scouts make fewer than 100 calls, so a late hang first comes in a round.
	late := func(c call) time.Duration {
		if c.candidate() && c.number > 100 {
			return hangs
		}
		return time.Millisecond
	}
	for _, budget := range []time.Duration{5 * time.Second, 40 * time.Second, 7 * time.Minute, time.Hour} {
		for name, m := range map[string]*machine{
			"at once": {cost: sides(time.Millisecond, hangs)}, "late": {cost: late},
			"in an item": {cost: sides(100*time.Millisecond, hangs), task: item},
		} {
			m.budget, m.startup = budget, 100*time.Millisecond
			if r := m.run(t); r.Verdict != report.VerdictFailed {
				t.Errorf("a hang %s, in %v, is %s: %s", name, budget, r.Verdict, r.Comparisons[0].Reason)
			}
		}
	}
}

func TestWorkThatIsTooSlowOnBothSidesIsNobodysFailure(t *testing.T) {
	for budget, remedy := range map[time.Duration]string{time.Hour: "--timeout", time.Minute: "--budget"} {
		r := (&machine{cost: sides(3*time.Minute, 3*time.Minute), budget: budget}).run(t)
		if wantVerdict(t, r, report.VerdictError); !strings.Contains(r.Reason, remedy) {
			t.Errorf("the reason does not name %s: %s", remedy, r.Reason)
		}
	}
	// Nor is it a hang to be a little over the time that the baseline is a little under.
	wantVerdict(t, (&machine{cost: sides(115*time.Second, 125*time.Second), budget: time.Hour}).run(t),
		report.VerdictError)
}

func TestARetryHasTheRandomNumbersThatFailed(t *testing.T) {
	// Every other worker has bad input, and one turn in four meets it.
	r := (&machine{cost: func(c call) time.Duration {
		if c.candidate() && c.seed != 1 && c.seed%2 == 0 && c.turn.Seed%4 == 3 {
			return throws
		}
		return time.Millisecond
	}, workloads: 3}).run(t)
	wantVerdict(t, r, report.VerdictFailed)
	for _, w := range r.Workloads {
		if problem := w.Problems["new"]; problem.Retry != "" || len(w.Notes) > 0 {
			t.Errorf("it was taken for flaky: %+v, %q", problem, w.Notes)
		}
	}
}

func TestOneFailureIsOnlyNoted(t *testing.T) {
	var struck atomic.Bool
	r := (&machine{cost: func(c call) time.Duration {
		if c.candidate() && c.seed != 1 && struck.CompareAndSwap(false, true) {
			return throws
		}
		return time.Millisecond
	}}).run(t)
	wantVerdict(t, r, report.VerdictPass)
	if notes := strings.Join(r.Workloads[0].Notes, "\n"); !strings.Contains(notes,
		"failed in one worker and not in the next") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestAnItemThatIsRedOnBothSidesIsUnavailable(t *testing.T) {
	r := (&machine{task: item, workloads: 2, cost: func(c call) time.Duration {
		if c.id == "0" {
			return throws
		}
		return time.Second
	}}).run(t)
	if wantVerdict(t, r, report.VerdictInconclusive); row(t, r, "0").Status != report.StatusUnavailable {
		t.Errorf("got %+v", row(t, r, "0"))
	}
}

func TestAClashOnBothSidesAtOnceFailsNothing(t *testing.T) {
	var clashes atomic.Int32
	r := (&machine{task: item, cost: func(call) time.Duration {
		if clashes.Add(1) <= 2 {
			return throws
		}
		return time.Second
	}}).run(t)
	wantVerdict(t, r, report.VerdictPass)
}

func TestALongWorkloadWhoseWorkersAllDiedEndsTheRound(t *testing.T) {
	r := (&machine{workloads: 2, cost: func(c call) time.Duration {
		switch {
		case c.id == "1":
			return time.Second
		case c.number > 50:
			return hangs
		}
		return time.Millisecond
	}, budget: time.Hour}).run(t)
	if got := row(t, r, "1").Status; got != report.StatusUnchanged {
		t.Errorf("the long workload is %s", got)
	}
}
