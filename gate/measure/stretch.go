package measure

// A sustained stretch is a plain loop, cut into turns so that the targets meet the
// same noise. It has the default allocator, and nothing is collected between turns.

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

const (
	// fullStretch is its length on the slowest target, and shortestStretch what a tight budget may cut that to.
	fullStretch     = 200 * time.Millisecond
	shortestStretch = 20 * time.Millisecond
	// enoughCalls ends that of a workload which allocates nothing sooner.
	enoughCalls = 20_000
	// stretchTurn is the nanoseconds that the fastest target needs for refilling the caches to matter little.
	stretchTurn = 8e6
	// fewestTurns keeps a much slower target from having the core for long.
	fewestTurns = 8
	// usualCycle is about the bytes that Julia allocates between two collections.
	usualCycle = 64 << 20
)

// stretch is one worker's loop.
type stretch struct {
	turns []worker.Timing
	// calls is the number of evaluations in a turn.
	calls int
	// last is the collection of the garbage that was left, beyond what one with nothing to do takes.
	last worker.Collection
}

// playStretches gives each core some of the seats, whose workers take turns on it.
func (r *round) playStretches(ctx context.Context, jobs []*job) error {
	var mu sync.Mutex
	done := map[*job]map[*member]stretch{}
	play := func(ctx context.Context, j *job, members []*member, core, limit int) error {
		r.pin(j, members, core)
		stretches, err := r.takeStretches(ctx, j, members, limit)
		mu.Lock()
		defer mu.Unlock()
		if done[j] == nil {
			done[j] = map[*member]stretch{}
		}
		for m, s := range stretches {
			done[j][m] = s
		}
		return err
	}
	long := func(j *job) bool { return j.wall >= longTime }
	lanes, lanesCtx := errgroup.WithContext(ctx)
	for lane := range r.lanes {
		lanes.Go(func() error {
			for _, j := range jobs {
				members := slices.DeleteFunc(r.stretching(j), func(m *member) bool { return m.seat%r.lanes != lane })
				if long(j) {
					continue
				}
				if err := play(lanesCtx, j, members, lane, 1); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := lanes.Wait()
	// An evaluation this long gains nothing from sharing a core, so its workers run side by side.
	for _, j := range jobs {
		if long(j) && err == nil {
			err = play(ctx, j, r.stretching(j), worker.AnyCore, r.abreast(j))
		}
	}
	for _, j := range jobs {
		r.keepStretches(j, done[j])
	}
	return err
}

// stretching lists the live workers that take a stretch of the job.
func (r *round) stretching(j *job) []*member {
	return slices.DeleteFunc(r.alive(j), func(m *member) bool { return !j.sustained && m.seat != j.seat })
}

// takeStretches has the members make the same number of calls. It returns the stretches that are whole.
func (r *round) takeStretches(ctx context.Context, j *job, members []*member, limit int) (map[*member]stretch, error) {
	if len(members) == 0 {
		return nil, nil
	}
	samples := min(fit(stretchTurn, j.quickest), fit(float64(r.stretch)/fewestTurns, j.wall))
	turn, most, underway := worker.Turn{Evals: j.evals, Samples: samples}, math.MaxInt, false
	var err error
	if j.task.MaxSamples > 0 {
		// One sample has gone to warming up.
		most = max(j.task.MaxSamples-1, 1)
		turn.Samples = min(turn.Samples, max(most/fewestTurns, 1))
	} else if j.wall < longestBrief {
		underway, err = r.leadIn(ctx, j, members, turn)
	}
	turns, taken := map[*member][]worker.Timing{}, 0
	for err == nil && !r.failed(j) && taken+turn.Samples <= most && !r.longEnough(j, turns, taken) {
		turn.Collect = taken == 0 && !underway
		turn.Shift = turn.Collect && j.allocates
		err = r.takeTurn(ctx, j, members, limit, turn, turns)
		taken += turn.Samples
	}
	stretches := map[*member]stretch{}
	// One long evaluation is a whole stretch, even if the budget has ended before the other workers'.
	if r.failed(j) || err != nil && j.wall < longTime {
		return nil, err
	}
	for m, timings := range turns {
		s := stretch{turns: timings, calls: turn.Samples * m.evals(j)}
		if err == nil && slices.Max(column(timings, bytesOf)) > 0 {
			s.last, err = r.collectLast(ctx, j, m)
		}
		if err == nil || j.wall >= longTime {
			stretches[m] = s
		}
	}
	return stretches, err
}

// leadIn starts each seat at another point of whatever cycle the workload has. If all who allocate
// do so quickly, it runs each until it has collected by itself, and reports that the loops are underway.
// The cycle after a forced collection meets fresh pages, which later ones may not.
func (r *round) leadIn(ctx context.Context, j *job, members []*member, turn worker.Turn) (underway bool, err error) {
	var allocating []*member
	underway = true
	for _, m := range members {
		first := worker.Turn{Evals: j.evals, Samples: 1 + int(m.seed)%turn.Samples, Shift: j.allocates}
		timing, err := r.takeOne(ctx, j, m, first)
		if err != nil {
			return false, err
		}
		if timing.Bytes > 0 {
			allocating = append(allocating, m)
			underway = underway && timing.Allocated*float64(r.stretch) > usualCycle*timing.Running()
		}
	}
	for _, m := range allocating {
		var timing worker.Timing
		for spent := 0.0; underway && timing.Collections == 0; spent += timing.Running() {
			if timing, err = r.takeOne(ctx, j, m, turn); err != nil {
				return false, err
			}
			underway = !r.failed(j) && duration(spent) < 2*r.stretch
		}
	}
	return underway && allocating != nil, nil
}

func (r *round) longEnough(j *job, turns map[*member][]worker.Timing, samples int) bool {
	var longest time.Duration
	allocates := false
	for _, timings := range turns {
		// One slow call must not end the stretch before the other workers have met theirs.
		usual := stats.Median(column(timings, worker.Timing.Running))
		longest = max(longest, duration(usual*float64(len(timings))))
		allocates = allocates || slices.Max(column(timings, bytesOf)) > 0
	}
	manyCalls := !allocates && samples*j.evals >= enoughCalls && longest >= shortestStretch
	return (longest >= r.stretch || manyCalls) && samples >= r.fewestSamples(j) && samples*r.size >= j.task.Samples
}

// fewestSamples gives a slow workload a few calls in a stretch, since not every call need cost the same.
func (r *round) fewestSamples(j *job) int { return min(fit(5*float64(r.stretch), j.wall), 4) }

func sum(values []float64) float64 { return stats.Mean(values) * float64(len(values)) }

func (r *round) collectLast(ctx context.Context, j *job, m *member) (worker.Collection, error) {
	defer m.Rest()
	timeout := r.allowance(ctx, running(j.id), m.host.Site.Timeout)
	last, err := m.Collect(ctx, timeout, false)
	if err != nil {
		return last, r.fail(j, m, err, report.StepRun)
	}
	empty, err := m.Collect(ctx, timeout, false)
	last.Time, last.Finalizing = max(last.Time-empty.Time, 0), max(last.Finalizing-empty.Finalizing, 0)
	return last, r.fail(j, m, err, report.StepRun)
}

func (r *round) keepStretches(j *job, stretches map[*member]stretch) {
	readings, calls := map[*member]reading{}, math.MaxInt
	slowing := map[*Host]bool{}
	for m, s := range stretches {
		readings[m], calls = s.reading(), min(calls, s.calls*len(s.turns))
		steady, seen := slowing[m.host]
		slowing[m.host] = s.slowsDown() && (steady || !seen)
	}
	for _, host := range j.hosts {
		if slowing[host] {
			j.workload.Note("On " + host.Label() + " its calls get slower as it runs, so its time depends on their number.")
		}
	}
	r.keep(j, report.Round{Calls: calls}, readings)
}

// reading is the plain mean. Only a turn in which a rare branch was compiled is left out, since a
// program pays that once.
func (s stretch) reading() reading {
	turns := without(s.turns, func(t worker.Timing) bool { return t.Compiled })
	calls := float64(s.calls * len(s.turns))
	// Garbage that the set-up made is not the workload's.
	allocated := sum(column(s.turns, func(t worker.Timing) float64 { return t.Allocated }))
	share := min(stats.Mean(column(s.turns, bytesOf))*calls/max(allocated, 1), 1)
	pause := share * max(s.last.Time-s.last.Finalizing, 0) / calls
	time := stats.Mean(column(turns, func(t worker.Timing) float64 { return t.Own(t.Time) }))
	collecting := stats.Mean(column(turns, func(t worker.Timing) float64 { return t.Own(t.GCTime) }))
	return reading{
		report.MetricTime:        shorten(time + pause + s.last.Finalizing/calls),
		report.MetricGCTime:      shorten(collecting + pause),
		report.MetricBytes:       math.Floor(stats.Mean(column(turns, bytesOf))),
		report.MetricAllocations: math.Floor(stats.Mean(column(turns, allocationsOf))),
	}
}

// slowsDown reports whether each quarter of the stretch was slower than the one before, and the last by far.
func (s stretch) slowsDown() bool {
	quarter := len(s.turns) / 4
	if quarter < 2 {
		return false
	}
	var medians []float64
	for part := range slices.Chunk(s.turns[:4*quarter], quarter) {
		medians = append(medians, stats.Median(column(part, working)))
	}
	return slices.IsSorted(medians) && medians[3] > 2*medians[0]
}
