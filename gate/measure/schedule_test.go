package measure

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// scheduled is a run, on two processors, of a candidate "t0" against further targets.
func scheduled(targets, workloads int, each pace, startup time.Duration) *scheduler {
	r, group := &report.Report{}, &Group{}
	for i := range workloads {
		r.Workloads = append(r.Workloads, report.Workload{ID: fmt.Sprint(i)})
	}
	for i := range targets {
		target := report.Target{Label: fmt.Sprint("t", i)}
		post := &Post{Site: worker.Site{Target: target}, Tasks: map[string]*suite.Task{}, paces: map[string]pace{}, startup: startup, memory: 1, room: 1000}
		for _, w := range r.Workloads {
			post.Tasks[w.ID], post.paces[w.ID] = &suite.Task{Workload: w}, each
		}
		r.Targets, group.Posts = append(r.Targets, target), append(group.Posts, post)
		if i > 0 {
			r.Pairings = append(r.Pairings, report.Pairing{Baselines: []string{target.Label}, Candidate: "t0", Gated: true})
		}
	}
	bench := NewBench(1, 1, time.Hour)
	bench.slots = 2
	return &scheduler{Bench: bench, report: r, workloads: r.WorkloadsByID(), groups: []*Group{group}}
}

func (s *scheduler) nextIn(left time.Duration) *roundPlan {
	return s.next(policy.Judge(s.report), left)
}

// observe adds a round in which the candidate took that many times as long.
func (s *scheduler) observe(id string, workers int, ratio float64) {
	var round report.Round
	for range workers {
		add(&round, "t0", map[report.Metric]float64{report.MetricTime: 100 * ratio, report.MetricBytes: 0, report.MetricAllocations: 0})
		add(&round, "t1", map[report.Metric]float64{report.MetricTime: 100, report.MetricBytes: 0, report.MetricAllocations: 0})
	}
	s.workloads[id].Rounds = append(s.workloads[id].Rounds, round)
}

var quick = pace{evals: 100, time: 100, wall: 1e4}

func TestAShortBudgetStillScreensEverything(t *testing.T) {
	s := scheduled(2, 300, quick, 30*time.Second)
	if r := s.nextIn(2 * time.Minute); len(r.jobs) != 300 || r.size != 1 {
		t.Errorf("%d workers a side take %d workloads", r.size, len(r.jobs))
	}
	if r := s.nextIn(time.Hour); len(r.jobs) != 300 || r.size != policy.FullRound {
		t.Errorf("with time to spare, %d workers a side take %d workloads", r.size, len(r.jobs))
	}
}

func TestWorkersThatMostlyWaitStartTogether(t *testing.T) {
	s := scheduled(2, 300, quick, 30*time.Second)
	s.groups[0].Posts[0].overlap, s.groups[0].Posts[1].overlap = 9, 4
	if r := s.nextIn(3 * time.Minute); r.size != policy.FullRound || s.newCrew(r).overlap() != 5 {
		t.Errorf("%d workers a side start %d to a processor", r.size, s.newCrew(r).overlap())
	}
}

func TestWhatTimeIsLeftGoesToTheWorstSuspect(t *testing.T) {
	s := scheduled(2, 3, pace{evals: 1, time: 20e9, wall: 20e9, ready: true}, time.Second)
	for id, ratio := range map[string]float64{"0": 1, "1": 3, "2": 1.5} {
		s.observe(id, 1, ratio)
	}
	if r := s.nextIn(150 * time.Second); len(r.jobs) != 1 || r.jobs[0].id != "1" {
		t.Errorf("the round has %d jobs, the first being %s", len(r.jobs), r.jobs[0].id)
	}
	if r := s.nextIn(10 * time.Second); r != nil {
		t.Errorf("a round of %v was planned in 10 s", s.cost(r))
	}
}

func TestNoiseOrAChangeNearTheLimitGetsHalfTheBudget(t *testing.T) {
	for _, c := range []struct {
		ratio, noise float64
		continues    bool
	}{{1, 0.07, false}, {1.055, 0.017, false}, {1.12, 0.07, true}} {
		ratio, continues := c.ratio, c.continues
		s := scheduled(2, 1, quick, time.Second)
		for range 3 {
			s.observe("0", policy.FullRound, ratio)
		}
		for _, round := range s.workloads["0"].Rounds {
			for _, readings := range round.Readings {
				for i := range readings[report.MetricTime] {
					readings[report.MetricTime][i] *= 1 + c.noise*float64(i)
				}
			}
		}
		if s.nextIn(31*time.Minute) == nil {
			t.Errorf("a noisy ratio of %v was given up in the first half", ratio)
		}
		if got := s.nextIn(29*time.Minute) != nil; got != continues {
			t.Errorf("a noisy ratio of %v continues in the second half: %v", ratio, got)
		}
	}
}

func TestManyTargetsFitInMemory(t *testing.T) {
	s := scheduled(51, 2, quick, time.Second)
	s.groups[0].Posts[7].room = 12
	r := s.nextIn(time.Hour)
	if live := r.size * len(r.posts); live > 12 || len(r.posts) < 2 || r.posts[1].Target.Label != "t0" {
		t.Errorf("%d workers each of %d targets", r.size, len(r.posts))
	}
}

func TestOnlyASmallChangeIsConfirmedOnOtherBuilds(t *testing.T) {
	for ratio, want := range map[float64]bool{0.93: true, 1.04: true, 1.08: true, 2: false} {
		s := scheduled(2, 1, quick, time.Second)
		s.observe("0", policy.FullRound, ratio)
		if r := s.nextIn(time.Hour); r == nil || r.recompile != want {
			t.Errorf("after a ratio of %v comes %+v", ratio, r)
		}
	}
}

func TestWorkThatWasOptimisedAwayIsNoted(t *testing.T) {
	s := scheduled(2, 1, quick, time.Second)
	s.groups[0].Posts[1].paces["0"] = pace{evals: 2000, time: 1.5, wall: 3000}
	s.nextIn(time.Hour)
	if notes := s.workloads["0"].Notes; len(notes) != 1 || !strings.Contains(notes[0], "On t1 it takes no longer than an empty call") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestAReadingShedsInterruptionsAndKeepsRealCosts(t *testing.T) {
	for name, c := range map[string]struct {
		last     worker.Timing
		from, to float64
	}{
		"a brief disturbance": {worker.Timing{Time: 130, Wall: 130}, 100, 100},
		"another process":     {worker.Timing{Time: 5000, Wall: 5000, Timed: 5000, Waited: 4900}, 100, 100},
		"a rare slow call":    {worker.Timing{Time: 700, Wall: 700}, 180, 200},
		"a growing heap":      {worker.Timing{Time: 700, Wall: 700, Bytes: 8, Faults: 9}, 100, 100},
		"a rare large block":  {worker.Timing{Time: 700, Wall: 700, Bytes: 800, Faults: 9}, 180, 200},
		"a long collection":   {worker.Timing{Time: 700, GCTime: 600, Wall: 700}, 180, 200},
	} {
		turns := []worker.Timing{c.last}
		for range 5 {
			turns = append(turns, worker.Timing{Time: 100, Wall: 100, Bytes: 8})
		}
		if got := (routine{}).reading(turns, false)[report.MetricTime]; got < c.from || got > c.to {
			t.Errorf("%s reads %v", name, got)
		}
	}
}

func TestTurnsThatAreFarTooShortGrow(t *testing.T) {
	r := routine{samples: 1, turns: 2}
	first := map[*member][]worker.Timing{{seat: 0}: {{Wall: 3e3}}, {seat: 1}: {{Wall: 4e3}}}
	if !r.lengthen(first) || r.samples != 8 || r.turns != shortTurns {
		t.Errorf("got %+v", r)
	}
	if first[&member{}] = []worker.Timing{{Wall: 5e6}}; r.lengthen(first) {
		t.Error("they grew though one worker's was long")
	}
}

func TestTurnsHoldWholeCyclesOnlyWhenCollectionChangesTheRatio(t *testing.T) {
	for shares, whole := range map[[2]float64]bool{{0.05, 0.07}: false, {0.05, 0.09}: true, {0.5, 0.51}: false, {0.5, 0.52}: true} {
		var paces []pace
		for _, share := range shares {
			paces = append(paces, pace{evals: 1, wall: 1e6, allocates: true, gcShare: share, cycle: 1e6})
		}
		if r := agree(paces, false, false); r.whole != whole {
			t.Errorf("shares of %v give %+v", shares, r)
		}
	}
}
