package policy

import (
	"flag"
	"fmt"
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

// simulate plays rounds as a run does, for as long as the real rule asks for them.
func simulate(random *rand.Rand, noise func(*rand.Rand) float64, ratios []float64) *report.Report {
	r := twoTargets()
	index := map[string]int{}
	for i := range ratios {
		id := fmt.Sprint(i)
		index[id] = i
		r.Workloads = append(r.Workloads, report.Workload{ID: id, Name: id, Metrics: []report.Metric{report.MetricTime}})
	}
	for needs := Judge(r); len(needs) > 0; needs = Judge(r) {
		drift := math.Exp(0.3 * random.NormFloat64())
		for _, need := range needs {
			i := index[need.WorkloadID]
			var base, candidate []float64
			for range need.Size {
				base = append(base, drift*math.Exp(noise(random)))
				candidate = append(candidate, ratios[i]*drift*math.Exp(noise(random)))
			}
			r.Workloads[i].Rounds = append(r.Workloads[i].Rounds, round(report.MetricTime, base, candidate))
		}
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

// Every workload is given the largest bias between builds that the promise allows.
func TestAtMostOneRunInAThousandCriesWolf(t *testing.T) {
	for name, noise := range machines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(2, 2))
			for _, size := range []struct{ workloads, runs int }{{1, 2000}, {24, 100}, {2000, 1}} {
				alarms, runs := 0.0, *scale*size.runs
				for range runs {
					if simulate(random, noise, repeated(1+DefaultLimit/2, size.workloads)).Verdict == report.VerdictRegressed {
						alarms++
					}
				}
				t.Logf("%d workloads: %v false alarms in %d runs", size.workloads, alarms, runs)
				// So many would be rare at the promised rate.
				if alarms > 0 && (distuv.Binomial{N: float64(runs), P: 0.001}).Survival(alarms-1) < 0.01 {
					t.Errorf("%d workloads: %v false alarms in %d runs", size.workloads, alarms, runs)
				}
			}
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
	if c.Status != report.StatusInconclusive || c.Workers > 2*hearing {
		t.Errorf("%s after %d workers", c.Status, c.Workers)
	}
	mustContain(t, c.Reason, "workers differ by about")
}
