// Package sample makes up evidence for the tests of the views. Its reports are
// not yet judged.
package sample

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// The commits of [Pair].
const (
	Base = "1111111aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	Head = "2222222bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"
)

// Cost is what one evaluation takes on one target.
type Cost struct{ Time, Bytes float64 }

// Pair is a run of "main" against "pr", with no workloads yet.
func Pair() *report.Report {
	return &report.Report{
		Package: "Parsers",
		Run: report.Run{
			Version: "0.1.0", Started: time.Date(2026, 3, 4, 5, 6, 0, 0, time.UTC), Seconds: 41.5, Workers: 20, Seed: 7, Threads: 1,
			Phases: []report.Phase{{Name: "preparing", Seconds: 9}, {Name: "measuring", Seconds: 32.5}},
			OS:     "linux", Arch: "amd64", CPU: "Test CPU", Cores: 4, SourceURL: "https://example.com/acme/Parsers.jl",
		},
		Targets: []report.Target{
			{Label: "main", Kind: report.TargetCommit, Commit: Base, Version: "1.2.0", Julia: "1.10.4"},
			{Label: "pr", Kind: report.TargetCommit, Commit: Head, Version: "1.2.0", Julia: "1.10.4"},
		},
		Pairings: []report.Pairing{{Baselines: []string{"main"}, Candidate: "pr", Gated: true}},
	}
}

// Add appends a workload with a cost for each target, measured in three rounds
// on a machine whose speed drifts. Noise is relative.
func Add(r *report.Report, name string, noise float64, costs ...Cost) *report.Workload {
	random := rand.New(rand.NewPCG(1, uint64(len(r.Workloads))))
	w := report.Workload{
		ID: "id:" + name, Name: name, Kind: report.KindBenchmark,
		Location: &report.Location{File: "benchmark/benchmarks.jl", Line: 10 + len(r.Workloads)},
	}
	for _, drift := range []float64{1, 1.1, 0.95} {
		round := report.Round{Readings: map[string]report.Readings{}}
		for i, cost := range costs {
			readings := report.Readings{}
			for range 5 {
				for metric, value := range map[report.Metric]float64{
					report.MetricTime:        cost.Time * drift * (1 + noise*(2*random.Float64()-1)),
					report.MetricGCTime:      cost.Bytes * drift / 40,
					report.MetricBytes:       cost.Bytes,
					report.MetricAllocations: cost.Bytes / 32,
				} {
					readings[metric] = append(readings[metric], value)
				}
			}
			round.Readings[r.Targets[i].Label] = readings
		}
		w.Rounds = append(w.Rounds, round)
	}
	r.Workloads = append(r.Workloads, w)
	return &r.Workloads[len(r.Workloads)-1]
}

// PullRequest has a workload of every status, with profiles and advice.
func PullRequest() *report.Report {
	r := Pair()
	r.Run.Flags = []string{"--limit", "load_time=20%"}
	Add(r, "write/ints", 0.01, Cost{840, 64}, Cost{843, 64}).Tags = []string{"output"}
	Add(r, "parse/dates", 0.01, Cost{2.1e6, 4096}, Cost{2.4e6, 4096})
	Add(r, "parse/floats", 0.01, Cost{12400, 0}, Cost{31000, 3200})
	Add(r, "parse/ints", 0.01, Cost{52, 0}, Cost{52.2, 0})
	Add(r, "write/floats", 0.01, Cost{9.1e4, 2 << 20}, Cost{4.4e4, 1 << 20})
	noisy := Add(r, "read/file", 0.4, Cost{3.3e8, 8192}, Cost{3.5e8, 8192})
	noisy.Kind, noisy.Package, noisy.Notes = report.KindScenario, "Readers", []string{"it reads a file"}
	Add(r, "parse/bools", 0.01, Cost{18, 0}, Cost{18, 0}).Problems = map[string]report.Problem{"main": {Cause: report.CauseAbsent}}
	r.Dependencies = []report.Dependency{{Name: "Dates", Versions: map[string]string{"main": "1.10.0", "pr": "1.11.0"}}}
	r.Notes = []string{"This change edits the benchmark suite."}
	digitsAt := report.Location{File: "src/floats.jl", Line: 48}
	r.Explanations = []report.Explanation{{
		WorkloadID: "id:parse/floats", Baseline: "main", Candidate: "pr", Metric: report.MetricTime,
		Culprits: []report.Culprit{
			{
				Function: "scan_digits", Location: digitsAt, Before: 5000, After: 21000, Share: 0.86, Touched: true,
				Activity: report.ActivityDispatch, Edits: []report.Edit{{
					Location: report.Location{File: "src/floats.jl", Line: 46},
					Removed:  []string{"digits = Int[]"}, Added: []string{"digits = []"},
				}},
			},
			{Function: "scale", Location: report.Location{File: "src/floats.jl", Line: 90}, Before: 4000, After: 6600, Share: 0.14},
		},
	}}
	r.Advice = []report.Recommendation{{
		ID: "a1", Rule: "new-dispatch", Workload: "parse/floats", Location: &digitsAt,
		Observation: "A call is now resolved at run time.", Detail: "scan_digits(::Any)",
		Experiment: "Give the value a concrete type.", Verification: "Run the gate again.", Limits: []string{"Sampling can miss short calls."},
	}}
	r.Narrative = &report.Narrative{Status: "complete", Model: "tiny", Cards: []report.Card{{EvidenceID: "a1", Explanation: "The type of the accumulator changes in the loop."}}}
	r.Profiles = profiles("id:parse/floats")
	return r
}

func profiles(workload string) []report.Profile {
	frames := func(moved int) []report.Frame {
		own := func(name string, line int) report.Frame {
			return report.Frame{Function: name, Location: report.Location{File: "src/floats.jl", Line: line + moved}, Own: true}
		}
		return []report.Frame{
			own("parse_floats", 10), own("scan_digits", 45), own("scale", 87),
			{Function: "iterate", Location: report.Location{File: "array.jl", Line: 945}},
			{Function: "jl_apply_generic", Location: report.Location{File: "gf.c", Line: 3077}, Activity: report.ActivityDispatch},
		}
	}
	stack := func(value float64, frames ...int) report.Stack {
		return report.Stack{Frames: frames, Value: value, Count: value / 32}
	}
	return []report.Profile{
		{WorkloadID: workload, Target: "main", Kind: report.ProfileCPU, Samples: 900, Frames: frames(0), Stacks: []report.Stack{
			stack(5000, 0, 1), stack(4000, 0, 2), stack(3400, 0, 3),
		}},
		{WorkloadID: workload, Target: "pr", Kind: report.ProfileCPU, Samples: 950, Frames: frames(3), Stacks: []report.Stack{
			stack(6000, 0, 1), stack(15000, 0, 1, 4), stack(6600, 0, 2), stack(2400, 0, 3),
		}},
		{WorkloadID: workload, Target: "pr", Kind: report.ProfileAllocations, Samples: 100, Frames: frames(3), Stacks: []report.Stack{
			stack(2400, 0, 1, 4), stack(800, 0, 2),
		}},
	}
}

// Release compares a head with each of its past releases. Every seventh
// workload slows by 3% a release, and the oldest release lacks every fifth.
func Release(workloads, targets int) *report.Report {
	r := Pair()
	r.Targets, r.Pairings = nil, nil
	for i := range targets - 1 {
		version := fmt.Sprintf("1.%d.0", i)
		r.Targets = append(r.Targets, report.Target{Label: "v" + version, Kind: report.TargetRelease, Version: version, Julia: "1.10.4"})
		r.Pairings = append(r.Pairings, report.Pairing{Baselines: []string{"v" + version}, Candidate: "HEAD", Gated: true})
	}
	r.Targets = append(r.Targets, report.Target{Label: "HEAD", Kind: report.TargetCommit, Commit: Head, Julia: "1.10.4"})
	for i := range workloads {
		costs := make([]Cost, targets)
		for t := range costs {
			costs[t] = Cost{float64(1000 + 731*i), float64(64 * (i % 50))}
			if i%7 == 1 {
				costs[t].Time *= 1 + 0.03*float64(t)
			}
		}
		w := Add(r, fmt.Sprintf("group %d/case %d", i/20, i), 0.01, costs...)
		if i%5 == 4 {
			w.Problems = map[string]report.Problem{"v1.0.0": {Cause: report.CauseAbsent}}
			for _, round := range w.Rounds {
				delete(round.Readings, "v1.0.0")
			}
		}
	}
	return r
}

// LargeProfile has that many distinct stacks, 10 to 40 frames deep.
func LargeProfile(workload, target string, stacks int) report.Profile {
	random := rand.New(rand.NewPCG(2, uint64(len(target))))
	p := report.Profile{WorkloadID: workload, Target: target, Kind: report.ProfileCPU, Samples: stacks}
	for i := range 2000 {
		p.Frames = append(p.Frames, report.Frame{
			Function: fmt.Sprintf("step_%d", i), Location: report.Location{File: fmt.Sprintf("src/part%d.jl", i%30), Line: i}, Own: i%3 == 0,
		})
	}
	for range stacks {
		frames := []int{0}
		for range 9 + random.IntN(31) {
			frames = append(frames, (3*frames[len(frames)-1]+1+int(random.ExpFloat64()))%len(p.Frames))
		}
		p.Stacks = append(p.Stacks, report.Stack{Frames: frames, Value: float64(1 + random.IntN(100))})
	}
	return p
}
