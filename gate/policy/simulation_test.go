package policy

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/perfgate-jl/perfgate/gate/report"
)

var scale = flag.Int("scale", 1, "multiply the number of simulated runs")

// A machine gives the logarithm of one worker's noise.
var machines = map[string]func(*rand.Rand) float64{
	"steady":      func(r *rand.Rand) float64 { return 0.01 * r.NormFloat64() },
	"heavy tails": func(r *rand.Rand) float64 { return 0.01 * math.Abs(r.NormFloat64()/r.NormFloat64()) },
	"fast or slow for life": func(r *rand.Rand) float64 {
		return 0.003*r.NormFloat64() + 0.1*float64(r.IntN(2))
	},
}

// world is what a simulated run meets. Only noise must be set.
type world struct {
	// noise is a worker's own, build that of all the workers on one build, and seed that of a pair.
	noise, build, seed func(*rand.Rand) float64
	// workers, if not 0, is the number a side after which time runs out.
	workers int
}

func draw(noise func(*rand.Rand) float64, random *rand.Rand) float64 {
	if noise == nil {
		return 0
	}
	return noise(random)
}

// simulate plays rounds as a run does, for as long as the real rule asks for them.
func simulate(random *rand.Rand, noise func(*rand.Rand) float64, ratios []float64) *report.Report {
	return world{noise: noise}.simulate(random, ratios)
}

func (w world) simulate(random *rand.Rand, ratios []float64) *report.Report {
	r := twoTargets()
	index, builds := map[string]int{}, make([][2]float64, len(ratios))
	for i := range ratios {
		id := fmt.Sprint(i)
		index[id], builds[i] = i, [2]float64{draw(w.build, random), draw(w.build, random)}
		r.Workloads = append(r.Workloads, report.Workload{ID: id, Guarded: true, Metrics: []report.Metric{report.MetricTime}})
	}
	play := func(need Need, size int, brief bool, drift float64) {
		i := index[need.WorkloadID]
		var values [2][]float64
		for range size {
			shared := drift + draw(w.seed, random)
			for side, ratio := range []float64{1, ratios[i]} {
				build := builds[i][side]
				if need.Rebuild {
					build = draw(w.build, random)
				}
				values[side] = append(values[side], ratio*math.Exp(shared+build+w.noise(random)))
			}
		}
		if size > 0 {
			played := round(report.MetricTime, values[0], values[1])
			played.Brief, played.Rebuilt, played.Paired = brief, need.Rebuild, true
			r.Workloads[i].Rounds = append(r.Workloads[i].Rounds, played)
		}
	}
	left := cmp.Or(w.workers, math.MaxInt)
	for needs := Judge(r); len(needs) > 0 && !r.Run.OutOfTime; needs = Judge(r) {
		drift, largest := 0.3*random.NormFloat64(), 0
		for _, need := range needs {
			play(need, min(need.Plain, left), false, drift)
			play(need, min(need.Quick, left), true, drift)
			largest = max(largest, need.Plain, need.Quick)
		}
		left -= largest
		r.Run.OutOfTime = left <= 0
	}
	return r
}

func repeated(ratio float64, n int) []float64 {
	ratios := make([]float64, n)
	for i := range ratios {
		ratios[i] = ratio
	}
	return ratios
}

// wantFewAlarms fails if so many runs exit 1 as would be rare at the promised rate.
func wantFewAlarms(t *testing.T, what string, runs int, run func() *report.Report) {
	t.Helper()
	alarms, runs := 0.0, *scale*runs
	for range runs {
		if run().ExitCode() == report.ExitRejected {
			alarms++
		}
	}
	t.Logf("%s: %v false alarms in %d runs", what, alarms, runs)
	if alarms > 0 && (distuv.Binomial{N: float64(runs), P: 0.001}).Survival(alarms-1) < 0.01 {
		t.Errorf("%s: %v false alarms in %d runs", what, alarms, runs)
	}
}

// Every workload is given the largest bias between the sides that the promise allows.
func TestAtMostOneRunInAThousandCriesWolf(t *testing.T) {
	for name, noise := range machines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(2, 2))
			for _, size := range []struct{ workloads, runs int }{{1, 1000}, {24, 50}, {2000, 1}} {
				wantFewAlarms(t, fmt.Sprint(size.workloads, " workloads"), size.runs, func() *report.Report {
					return simulate(random, noise, repeated(1+DefaultLimit/2, size.workloads))
				})
			}
		})
	}
}

func TestNorDoesOneThatRunsOutOfTime(t *testing.T) {
	noises := maps.Clone(machines)
	noises["very noisy"] = func(r *rand.Rand) float64 { return 0.15 * r.NormFloat64() }
	for name, noise := range noises {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(6, 6))
			for _, workers := range []int{FewestSuspected, FullRound} {
				wantFewAlarms(t, fmt.Sprint(workers, " workers"), 200, func() *report.Report {
					return world{noise: noise, workers: workers}.simulate(random, repeated(1+DefaultLimit/2, 24))
				})
			}
		})
	}
}

func TestNorDoesOneWhoseBuildsOrSeedsDiffer(t *testing.T) {
	wide := func(r *rand.Rand) float64 { return 0.4 * r.NormFloat64() }
	narrow := func(r *rand.Rand) float64 { return 0.04 * r.NormFloat64() }
	twoOrders := func(r *rand.Rand) float64 { return float64(r.IntN(2)) }
	for name, w := range map[string]world{
		"any order": {build: wide}, "two orders": {build: twoOrders}, "layout": {build: narrow}, "seeds": {seed: wide},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(7, 7))
			w.noise = machines["steady"]
			wantFewAlarms(t, name, 1000, func() *report.Report { return w.simulate(random, []float64{1}) })
		})
	}
}

func TestTwiceTheLimitIsRarelyUnchangedAndMostlyCaught(t *testing.T) {
	leastCaught := map[string]float64{"steady": 0.99, "heavy tails": 0.97, "fast or slow for life": 0.4}
	for name, noise := range machines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(3, 3))
			const runs, slowed = 100, 5
			statuses := map[report.Status]float64{}
			covered := 0
			for range runs {
				r := simulate(random, noise, append(repeated(1+2*DefaultLimit, slowed), repeated(1, 19)...))
				for _, c := range r.Comparisons {
					if len(c.WorkloadID) == 1 && c.WorkloadID < fmt.Sprint(slowed) {
						statuses[c.Status] += 1.0 / (runs * slowed)
						if c.Interval[0] <= 1.1 && 1.1 <= c.Interval[1] {
							covered++
						}
					}
				}
			}
			t.Logf("%v; %d of %d intervals hold the truth", statuses, covered, runs*slowed)
			if statuses[report.StatusUnchanged] > 0.01 || statuses[report.StatusRegressed] < leastCaught[name] || covered < runs*slowed*95/100 {
				t.Errorf("+10%% gave %v, and %d of %d intervals hold the truth", statuses, covered, runs*slowed)
			}
		})
	}
}

func TestAChangeNearTheLimitDoesNotEatTheBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for _, ratio := range []float64{1.04, 1.05, 1.06} {
		workers := 0
		const runs = 100
		for range runs {
			workers += simulate(random, machines["steady"], []float64{ratio}).Comparisons[0].Workers
		}
		if workers > 15*runs {
			t.Errorf("a ratio of %v took %d workers a side on average", ratio, workers/runs)
		}
	}
}

func TestAChaoticWorkloadIsGivenUpWithTheReason(t *testing.T) {
	chaos := func(r *rand.Rand) float64 { return 0.5 * r.NormFloat64() }
	c := simulate(rand.New(rand.NewPCG(5, 5)), chaos, []float64{1}).Comparisons[0]
	if c.Status != report.StatusInconclusive || c.Workers > 2*fairTrial {
		t.Errorf("%s after %d workers", c.Status, c.Workers)
	}
	mustContain(t, c.Reason, "runs of the same code differ by about")
}
