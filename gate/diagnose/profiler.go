package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

const (
	// shortestDelay is about what Julia needs to take one sample.
	shortestDelay = 100 * time.Microsecond
	// slice is how long the sampler runs before its samples are counted.
	slice = 60 * time.Millisecond
	// mostSamples bounds the samples of one evaluation of a long workload.
	mostSamples = 3000
	// allocationCost is about the time that recording one allocation takes.
	allocationCost = 100 * time.Microsecond
	// blindRate is the share of allocations recorded when their number cannot be counted first.
	blindRate = 0.005
)

// Profile says where a task spends its time or its memory, sampling for about
// that length of time. Only the timed operation counts. A cold task is run
// once, so it needs a session in which it has not run.
func Profile(ctx context.Context, session *suite.Session, task *suite.Task, kind report.ProfileKind, length time.Duration) (report.Profile, error) {
	p, err := NewProfiler(ctx, session)
	if err != nil {
		return report.Profile{}, err
	}
	r, err := p.Record(ctx, task, kind, Effort{Length: length, Rate: task.StacksRate, Delay: task.StacksDelay})
	if err != nil {
		return report.Profile{}, err
	}
	return r.Profile, nil
}

// Profiler profiles the tasks of one session.
type Profiler struct {
	session *suite.Session
	// symbols are ordered outermost first.
	symbols map[uint64][]symbol
	// warm holds the cost of each task that has been run.
	warm map[string]turnCost
	// outlines holds where the statements of each file start.
	outlines map[string][]start
}

// NewProfiler adds Julia's sampler to a session.
func NewProfiler(ctx context.Context, session *suite.Session) (*Profiler, error) {
	return &Profiler{session, map[uint64][]symbol{}, map[string]turnCost{}, map[string][]start{}}, extend(ctx, session, "sampler.jl")
}

// Effort says how much to sample.
type Effort struct {
	// Length bounds the sampling, though one evaluation is always finished.
	Length time.Duration
	// Samples, if not 0, ends it sooner.
	Samples int
	// Evals is the number of evaluations in a sample; 0 leaves it to the task.
	Evals int
	// Cost is the time of one evaluation and Allocations their number, if those are known.
	Cost        time.Duration
	Allocations float64
	// Rate is the share of allocations to record, and Delay the time between samples; 0 suits them to Length.
	Rate  float64
	Delay time.Duration
	// Onto, if not nil, is an earlier recording of the time, which Samples includes and to which the new ones are added.
	Onto *Recording
}

// timeLimit bounds one sampled turn, so that a sampler which hangs does not hold up the report.
func (e Effort) timeLimit(timeout time.Duration) time.Duration {
	if e.Cost == 0 {
		return timeout + 2*e.Length
	}
	return 5*time.Second + 6*(e.Length+e.Cost)
}

// turnCost is the cost of a turn of one sample.
type turnCost struct {
	worker.Timing
	// Traffic counts its allocations, those of set-up included.
	Traffic float64
}

func (p *Profiler) call(ctx context.Context, request worker.Request, reply any) error {
	return p.session.Call(ctx, p.session.Site.Timeout, request, reply)
}

func turnOf(id string, evals, samples int) []string {
	return []string{id, strconv.Itoa(evals), strconv.Itoa(samples), "0", "1"}
}

// warmUp compiles a task and finds the cost of one sample.
func (p *Profiler) warmUp(ctx context.Context, task *suite.Task, effort Effort) (turnCost, error) {
	cost, known := p.warm[task.ID]
	if known || task.Cold {
		return cost, nil
	}
	runs := 3
	if effort.Cost > time.Second {
		runs = 1
	}
	for run := range runs {
		if run > 1 && cost.Wall > float64(slice)/10 {
			break
		}
		if err := p.call(ctx, append(worker.Request{"counted-turn"}, turnOf(task.ID, effort.Evals, 1)...), &cost); err != nil {
			return cost, err
		}
	}
	p.warm[task.ID] = cost
	_, err := p.session.Collect(ctx, p.session.Site.Timeout, false)
	return cost, err
}

// Record takes one profile. Its weights are for one evaluation.
func (p *Profiler) Record(ctx context.Context, task *suite.Task, kind report.ProfileKind, effort Effort) (*Recording, error) {
	if task.Standalone != nil {
		return nil, &report.Problem{Cause: report.CauseUnavailable, Message: "it runs in a process of its own, which cannot be profiled"}
	}
	if _, err := p.session.Ready(ctx, task); err != nil {
		return nil, err
	}
	effort.Evals = cmp.Or(task.Evals, effort.Evals, 1)
	cost, err := p.warmUp(ctx, task, effort)
	if err != nil {
		return nil, err
	}
	effort.Cost = max(effort.Cost, time.Duration(cost.Wall))
	r := cmp.Or(effort.Onto, newRecording(task.ID, p.session.Site.Target.Label, kind))
	switch kind {
	case report.ProfileAllocations:
		return r, p.recordAllocations(ctx, r, task, effort, cost)
	case report.ProfileCPU, report.ProfileWall:
		return r, p.recordTime(ctx, r, task, effort, cost)
	}
	return nil, fmt.Errorf("there is no profile of the kind %q", kind)
}

// fitting is how many samples of that cost take about that long.
func (c turnCost) fitting(length time.Duration) int {
	if c.Wall == 0 {
		return 1
	}
	return max(int(float64(length)/c.Running()), 1)
}

func (p *Profiler) recordTime(ctx context.Context, r *Recording, task *suite.Task, effort Effort, cost turnCost) error {
	delay := cmp.Or(effort.Delay, max(shortestDelay, cmp.Or(time.Duration(cost.Time), effort.Cost, effort.Length)/mostSamples))
	// next is how long to run for the samples that are still wanted, if one comes with each interval.
	next := func(interval time.Duration) time.Duration {
		if effort.Samples == 0 {
			return min(slice, effort.Length)
		}
		return min(slice, effort.Length, time.Duration(effort.Samples-r.Samples)*interval*11/10)
	}
	samples, evaluation := cost.fitting(next(delay)), cost.Time
	for end := r.spent + effort.Length; r.spent < end && (effort.Samples == 0 || r.Samples < effort.Samples); {
		timing, traces, err := p.sample(ctx, effort, "sample-time", delay.Nanoseconds(), turnOf(task.ID, effort.Evals, samples), timeTraces)
		if err != nil {
			return err
		}
		// Collections may follow one another with no sample between, and are still so many observations.
		period := len(traces)/max(timing.Collections, 1) + 1
		for i, t := range traces {
			frames, timed := p.timedFrames(t)
			if timed && t.asleep {
				r.waits++
			}
			if timed && len(frames) > 0 && (!t.asleep || r.Kind == report.ProfileWall) {
				r.add(frames, 1, frames[len(frames)-1].Function == collectorName && i%period > 0)
			}
		}
		if task.Cold {
			evaluation = timing.Time
			break
		}
		r.spent += time.Duration(timing.Running())
		samples = max(min(int(float64(samples)*float64(next(r.spent/time.Duration(max(r.Samples, 1))))/timing.Running()), 10*samples), 1)
	}
	if r.Kind == report.ProfileCPU {
		evaluation *= float64(r.Samples) / float64(max(r.Samples+r.waits, 1))
	}
	r.scaleTo(evaluation)
	return nil
}

func (p *Profiler) recordAllocations(ctx context.Context, r *Recording, task *suite.Task, effort Effort, cost turnCost) error {
	if !task.Cold && cost.Allocations == 0 {
		return nil
	}
	if err := extend(ctx, p.session, "allocations.jl"); err != nil {
		return err
	}
	rate, samples := blindRate, 1
	// Set-up's allocations cost as much to record as the operation's.
	if traffic := cmp.Or(cost.Traffic, effort.Allocations); traffic > 0 {
		rate = min(float64(effort.Length/allocationCost)/traffic, 1)
		samples = min(cost.fitting(effort.Length), max(int(100/traffic), 1))
	}
	if effort.Rate > 0 {
		rate = effort.Rate
		effort.Length = max(effort.Length, time.Duration(rate*cost.Traffic)*allocationCost)
	}
	_, traces, err := p.sample(ctx, effort, "sample-allocations", int64(math.Ceil(rate*1e9)), turnOf(task.ID, effort.Evals, samples), allocationTraces)
	if err != nil {
		return err
	}
	for _, t := range traces {
		if frames, timed := p.timedFrames(t); timed && len(frames) > 0 {
			r.add(frames, t.size, false)
		}
	}
	for i := range r.squares {
		// When every allocation is recorded, nothing is left to chance.
		r.squares[i] *= 1 - rate
	}
	r.exact = rate == 1
	r.scale(1 / (rate * float64(samples*effort.Evals)))
	return nil
}

// sample runs a turn under one of the profilers, and returns its traces resolved.
func (p *Profiler) sample(ctx context.Context, effort Effort, verb string, setting int64, turn []string, split func([]uint64) []trace) (worker.Timing, []trace, error) {
	var timing worker.Timing
	file, err := os.CreateTemp(p.session.Site.Scratch, "samples")
	if err != nil {
		return timing, nil, err
	}
	_ = file.Close()
	defer func() { _ = os.Remove(file.Name()) }()
	request := append(worker.Request{verb, file.Name(), strconv.FormatInt(setting, 10)}, turn...)
	if err := p.session.Call(ctx, effort.timeLimit(p.session.Site.Timeout), request, &timing); err != nil {
		return timing, nil, err
	}
	data, err := os.ReadFile(file.Name())
	if err != nil {
		return timing, nil, err
	}
	traces := split(wordsOf(data))
	return timing, traces, p.resolve(ctx, traces)
}
