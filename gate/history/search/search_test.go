package search_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/history/search"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// world is a simulated history, in which each workload's time changes by a factor at some commits.
type world struct {
	last, workloads int
	factors         map[place]float64
	// broken commits do not build, and a workload does not run before it is born.
	broken map[int]bool
	born   map[int]int
	// silent spans give no answer.
	silent map[search.Span]bool
	// noise is the standard deviation of a rough comparison.
	noise    float64
	relevant map[string][]int
	doubtful []int
	random   *rand.Rand

	// runs counts the calls, targets the commits in them, and readings the comparisons of one workload.
	runs, targets, readings int
	// stopAt is the run that is interrupted.
	stopAt int
}

type place struct{ workload, commit int }

func newWorld(last, workloads int, factors map[place]float64) *world {
	return &world{last: last, workloads: workloads, factors: factors, random: rand.New(rand.NewPCG(1, 2))}
}

func (w *world) read(workload int, span search.Span, firm bool) history.Change {
	ratio, noise := 1.0, w.noise
	for at, factor := range w.factors {
		if at.workload == workload && span.From < at.commit && at.commit <= span.To {
			ratio *= factor
		}
	}
	if firm {
		noise /= 3
	}
	ratio *= math.Exp(noise * w.random.NormFloat64())
	c := history.Change{Series: seriesOf(workload), Ratio: &ratio, Limit: 0.05, Status: report.StatusUnchanged}
	switch {
	case math.Abs(math.Log(ratio)) <= math.Log(1.05):
	case !firm:
		c.Status = report.StatusInconclusive
	case ratio > 1:
		c.Status = report.StatusRegressed
	default:
		c.Status = report.StatusImproved
	}
	return c
}

func seriesOf(workload int) history.Series {
	return history.Series{
		Workload: strconv.Itoa(workload), WorkloadID: strconv.Itoa(workload), Metric: report.MetricTime}
}

func (w *world) Compare(_ context.Context, questions []search.Question, firm bool) (search.Answer, error) {
	if w.runs++; w.runs == w.stopAt || w.runs > 500 {
		return search.Answer{}, context.Canceled
	}
	answer, commits := search.Answer{}, map[int]bool{}
	answer.Relevant, answer.Doubtful = w.relevant, w.doubtful
	for _, q := range questions {
		commits[q.From], commits[q.To] = true, true
		for workload := range w.workloads {
			id := strconv.Itoa(workload)
			if q.Workloads != nil && !slices.Contains(q.Workloads, id) {
				continue
			}
			reading, failures := search.Reading{Span: q.Span, Workload: id}, len(answer.Failures)
			for _, commit := range []int{q.From, q.To} {
				if w.broken[commit] {
					answer.Failures = append(answer.Failures, search.Failure{Commit: commit, Reason: "syntax"})
				} else if commit < w.born[workload] {
					answer.Failures = append(answer.Failures,
						search.Failure{Commit: commit, Workload: id, Reason: "new"})
				}
			}
			if len(answer.Failures) == failures {
				reading.Changes = []history.Change{w.read(workload, q.Span, firm)}
			}
			if w.readings++; reading.Changes != nil && !w.silent[q.Span] {
				answer.Readings = append(answer.Readings, reading)
			}
		}
	}
	w.targets += len(commits)
	return answer, nil
}

func (w *world) commits() []history.Commit {
	commits := make([]history.Commit, w.last+1)
	for i := range commits {
		commits[i].Hash = strconv.Itoa(i)
	}
	return commits
}

func (w *world) search(t *testing.T, s *search.Search) *history.History {
	t.Helper()
	if err := s.Run(t.Context(), w, func() {}); err != nil {
		t.Fatal(err)
	}
	return s.Result(w.commits())
}

func wantSteps(t *testing.T, steps []history.Step, want ...string) {
	t.Helper()
	var got []string
	for _, step := range steps {
		got = append(got, fmt.Sprintf("%s at %s..%s", step.Workload, step.Since, step.Hash))
	}
	slices.Sort(got)
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// planted has five steps in 24 workloads, and each commit edits one workload.
func planted(last int, seed uint64, hinted bool) (w *world, want []string) {
	w = newWorld(last, 24, map[place]float64{})
	w.random, w.noise = rand.New(rand.NewPCG(seed, 0)), 0.01
	edits := map[int]int{}
	for _, workload := range w.random.Perm(24)[:5] {
		commit := 1 + w.random.IntN(last)
		if _, taken := edits[commit]; !taken {
			edits[commit] = workload
			w.factors[place{workload, commit}] = []float64{1.1, 0.9, 1.3, 15}[w.random.IntN(4)]
			want = append(want, fmt.Sprintf("%d at %d..%d", workload, commit-1, commit))
		}
	}
	if hinted {
		w.relevant = map[string][]int{}
		for commit := 1; commit <= last; commit++ {
			workload, slows := edits[commit]
			if !slows {
				workload = w.random.IntN(24)
			}
			w.relevant[strconv.Itoa(workload)] = append(w.relevant[strconv.Itoa(workload)], commit)
		}
	}
	return w, want
}

func TestEveryStepIsFoundWithFewCommits(t *testing.T) {
	for _, c := range []struct {
		last        int
		hinted      bool
		mostTargets int
	}{{100, false, 65}, {100, true, 35}, {1000, false, 105}, {1000, true, 60}} {
		const seeds = 20
		var runs, targets, readings int
		for seed := range uint64(seeds) {
			w, want := planted(c.last, seed, c.hinted)
			h := w.search(t, search.New(c.last))
			wantSteps(t, h.Steps, want...)
			wantSteps(t, h.Creep)
			runs, targets, readings = runs+w.runs, targets+w.targets, readings+w.readings
		}
		t.Logf("%+v: %d runs, %d targets, %d comparisons", c, runs/seeds, targets/seeds, readings/seeds)
		if targets/seeds > c.mostTargets {
			t.Errorf("%+v takes %d targets", c, targets/seeds)
		}
	}
}

func TestAnUndoneSlowdownIsFound(t *testing.T) {
	long := newWorld(100, 2, map[place]float64{{0, 30}: 1.3, {0, 47}: 1 / 1.3})
	h := long.search(t, search.New(100))
	wantSteps(t, h.Steps, "0 at 29..30", "0 at 46..47")
	if total := *h.Totals[0].Ratio; math.Abs(total-1) > 1e-9 {
		t.Errorf("the total is %v", total)
	}

	brief := func() *world { return newWorld(1000, 2, map[place]float64{{0, 301}: 2, {0, 303}: 0.5}) }
	blind := search.New(1000)
	wantSteps(t, brief().search(t, blind).Steps)
	if unseen := blind.Unseen(); unseen < 2 || unseen > 125 {
		t.Errorf("a slowdown may have lasted %d commits unseen", unseen)
	}
	reverted := search.New(1000)
	reverted.Undone = []search.Span{{From: 301, To: 303}}
	wantSteps(t, brief().search(t, reverted).Steps, "0 at 300..301", "0 at 302..303")
	hinted, s := brief(), search.New(1000)
	hinted.relevant = map[string][]int{"0": {17, 301, 303, 800}, "1": {}}
	wantSteps(t, hinted.search(t, s).Steps, "0 at 300..301", "0 at 302..303")
	if s.Unseen() != 0 {
		t.Errorf("a slowdown may have lasted %d commits unseen", s.Unseen())
	}
}

func TestWrongHintsOnlyCostTime(t *testing.T) {
	for _, relevant := range [][]int{{}, {10}, {10, 90}, {41}, {43, 44}} {
		w := newWorld(100, 1, map[place]float64{{0, 42}: 1.2, {0, 43}: 1.2})
		w.relevant = map[string][]int{"0": relevant}
		wantSteps(t, w.search(t, search.New(100)).Steps, "0 at 41..42", "0 at 42..43")
	}
}

func TestALargeStepHidesNoOther(t *testing.T) {
	w := newWorld(100, 1, map[place]float64{{0, 30}: 1.1, {0, 50}: 15})
	w.relevant = map[string][]int{"0": {50}}
	wantSteps(t, w.search(t, search.New(100)).Steps, "0 at 29..30", "0 at 49..50")
}

func TestCreepIsNoStep(t *testing.T) {
	w := newWorld(40, 2, map[place]float64{{1, 30}: 2})
	for commit := 3; commit < 27; commit += 3 {
		w.factors[place{0, commit}], w.factors[place{1, commit}] = 1.023, 1.023
	}
	h := w.search(t, search.New(40))
	wantSteps(t, h.Steps, "1 at 29..30")
	wantSteps(t, h.Creep, "0 at 0..40", "1 at 0..29")
	last := h.Totals[1].Points[len(h.Totals[1].Points)-1]
	if math.Abs(*h.Totals[1].Ratio-1.2) > 0.01 || math.Abs(last.Ratio-1.2) > 0.01 || last.At != 40 {
		t.Errorf("the total is %v, and ends at %+v", *h.Totals[1].Ratio, last)
	}
}

func TestWhatDoesNotRunIsSkipped(t *testing.T) {
	w := newWorld(100, 4, map[place]float64{{0, 5}: 2, {1, 55}: 2, {2, 61}: 2, {3, 84}: 2})
	w.broken, w.born = map[int]bool{0: true}, map[int]int{3: 80}
	for commit := 40; commit < 60; commit++ {
		w.broken[commit] = true
	}
	w.broken[1] = true
	h := w.search(t, search.New(100))
	wantSteps(t, h.Steps, "0 at 4..5", "1 at 39..60", "2 at 60..61", "3 at 83..84")
	if h.Commits[0].Skipped != "syntax" || h.Commits[59].Skipped != "syntax" || len(h.Totals) != 4 {
		t.Errorf("%d totals, and the commits %+v and %+v", len(h.Totals), h.Commits[0], h.Commits[59])
	}
}

func TestADoubtfulCommitIsNoSample(t *testing.T) {
	w, s := newWorld(100, 1, nil), search.New(100)
	w.broken, w.doubtful, s.Undone = map[int]bool{50: true}, []int{50}, []search.Span{{From: 50, To: 51}}
	if w.search(t, s); w.runs != 2 {
		t.Errorf("it takes %d runs", w.runs)
	}
}

func TestWhatCannotBeComparedIsToldAndIsNoCreep(t *testing.T) {
	w := newWorld(2, 1, map[place]float64{{0, 1}: 2})
	w.silent = map[search.Span]bool{{From: 0, To: 1}: true}
	h := w.search(t, search.New(2))
	if wantSteps(t, slices.Concat(h.Steps, h.Creep)); len(h.Notes) != 1 {
		t.Errorf("the notes are %q", h.Notes)
	}
	w.broken = map[int]bool{0: true, 1: true}
	if err := search.New(2).Run(t.Context(), w, func() {}); err == nil || !strings.Contains(err.Error(), "syntax") {
		t.Errorf("a line with one commit that builds gives %v", err)
	}
}

func TestNoiseMakesNoStep(t *testing.T) {
	w := newWorld(200, 50, nil)
	w.noise = 0.03
	h := w.search(t, search.New(200))
	wantSteps(t, slices.Concat(h.Steps, h.Creep))
}

func TestAnInterruptedSearchGoesOn(t *testing.T) {
	whole, want := planted(100, 1, true)
	whole.search(t, search.New(100))
	for stop := 1; stop <= whole.runs; stop++ {
		w, _ := planted(100, 1, true)
		w.stopAt = stop
		first, second := search.New(100), &search.Search{}
		if err := first.Run(t.Context(), w, func() {}); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		first.Result(w.commits())
		saved, err := json.Marshal(first)
		if err = errors.Join(err, json.Unmarshal(saved, second)); err != nil {
			t.Fatal(err)
		}
		wantSteps(t, w.search(t, second).Steps, want...)
		if w.readings != whole.readings {
			t.Errorf("stopped at run %d, it takes %d comparisons and not %d", stop, w.readings, whole.readings)
		}
	}
}

func TestAnySearchEndsAndNamesOnlyTrueSteps(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		w := newWorld(1+random.IntN(60), 3, map[place]float64{})
		w.broken, w.born = map[int]bool{}, map[int]int{2: random.IntN(w.last + 1)}
		w.relevant = map[string][]int{"1": {1 + random.IntN(w.last)}}
		for range random.IntN(6) {
			w.factors[place{random.IntN(3), 1 + random.IntN(w.last)}] = 2
			w.broken[random.IntN(w.last)] = true
		}
		w.broken[w.last-1] = false
		for _, step := range w.search(t, search.New(w.last)).Steps {
			from, _ := strconv.Atoi(step.Since)
			for commit := from + 1; commit < from+step.Span; commit++ {
				if !w.broken[commit] {
					t.Fatalf("%+v passes over %d, which builds", step, commit)
				}
			}
		}
	}
}

func TestBisectEndsAtTheFirstSlowCommit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 1000 {
		last := 1 + random.IntN(200)
		culprit, share := 1+random.IntN(last), float64(random.IntN(3))/4
		w := newWorld(last, 1, map[place]float64{{0, culprit}: 2})
		w.broken = map[int]bool{}
		for commit := 1; commit < last; commit++ {
			w.broken[commit] = random.Float64() < share
		}
		want := search.Span{From: culprit - 1, To: culprit}
		for w.broken[want.From] {
			want.From--
		}
		for w.broken[want.To] {
			want.To++
		}
		relevant, most := []int(nil), bits.Len(uint(last))
		switch i % 3 {
		case 1:
			relevant, most = []int{culprit}, 2
		case 2:
			relevant, most = []int{1 + random.IntN(last)}, most+2
		}
		got, err := search.New(last).Bisect(t.Context(), w, seriesOf(0), relevant, func(search.Trial) {})
		if err != nil || got != want || share == 0 && w.runs > most {
			t.Fatalf("of %d commits, %d tries end at %v, want %v: %v", last, w.runs, got, want, err)
		}
	}
}
