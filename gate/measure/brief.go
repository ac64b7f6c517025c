package measure

// Brief turns give a precise ratio cheaply, by leaving out collections, page faults
// and rare costs. The policy counts them only where a sustained stretch agrees.

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

const maxTurns = 64

// briefTurns is the turn that workers take at a job, and the fewest times that they do.
func (j *job) briefTurns() (turn worker.Turn, fewest int) {
	turn = worker.Turn{Evals: j.evals, Samples: fit(briefTurn, j.wall), Collect: j.allocates}
	if j.wall < briefTurn/2 {
		turn.Unmeasured = 1
	}
	switch {
	case j.wall < 3*briefTurn:
		fewest = 6
	case j.wall < 10*briefTurn:
		fewest = 4
	default:
		fewest = 2
	}
	taken := fewest * policy.FullRound
	turn.Samples = max(turn.Samples, (j.task.Samples+taken-1)/taken)
	return turn, fewest
}

// playBrief has all the workers take brief turns, on one core, at one job after another.
func (r *round) playBrief(ctx context.Context, jobs []*job) error {
	if len(jobs) == 0 {
		return nil
	}
	// Extra turns are worth up to the cost of the further round that they may save.
	spare := min(r.startup, Remaining(ctx)/10)
	for _, m := range r.alive(nil) {
		kept, err := m.KeepMemory(ctx)
		if _, err := report.AsProblem(err, report.StepRun); err != nil {
			return err
		}
		r.noteAid(report.AidKeptMemory, kept)
		m.Rest()
	}
	core := r.random.IntN(r.cores)
	for i, j := range jobs {
		members := r.alive(j)
		r.pin(j, members, core)
		used, err := r.takeBriefTurns(ctx, j, members, min(spare, 2*spare/time.Duration(len(jobs)-i)))
		if err != nil {
			return err
		}
		spare -= used
		r.tick()
	}
	return nil
}

// takeBriefTurns returns how much of the spare time it used.
func (r *round) takeBriefTurns(
	ctx context.Context, j *job, members []*member, spare time.Duration,
) (time.Duration, error) {
	turn, fewest := j.briefTurns()
	turns := map[*member][]worker.Timing{}
	// Julia gives memory back when the heap has grown, so the first turn may meet fresh pages, and does not count.
	if j.allocates {
		if err := r.takeTurn(ctx, j, members, 1, turn, turns); err != nil {
			return 0, err
		}
		clear(turns)
	}
	var used time.Duration
	for i := 0; !r.failed(j) && (i < fewest || i < maxTurns && used < spare && !precise(turns, j.precision)); i++ {
		started := time.Now()
		if err := r.takeTurn(ctx, j, members, 1, turn, turns); err != nil {
			return used, err
		}
		if i >= fewest {
			used += time.Since(started)
		}
	}
	readings := map[*member]reading{}
	for m, taken := range turns {
		readings[m] = briefReading(taken)
	}
	r.keep(j, report.Round{Brief: true}, readings)
	return used, nil
}

// reading is one worker's value for each metric.
type reading = map[report.Metric]float64

func working(t worker.Timing) float64 { return t.Own(t.Time - t.GCTime) }

func bytesOf(t worker.Timing) float64 { return t.Bytes }

func allocationsOf(t worker.Timing) float64 { return t.Allocations }

func column(turns []worker.Timing, of func(worker.Timing) float64) []float64 {
	values := make([]float64, len(turns))
	for i, turn := range turns {
		values[i] = of(turn)
	}
	return values
}

// without leaves out the turns that are odd, unless most are: then that is the workload's way.
func without(turns []worker.Timing, odd func(worker.Timing) bool) []worker.Timing {
	kept := slices.DeleteFunc(slices.Clone(turns), odd)
	if 2*len(kept) < len(turns) {
		return turns
	}
	return kept
}

// briefReading is the mean of the turns that met no fresh pages, less their highest and lowest fifth.
func briefReading(turns []worker.Timing) reading {
	// A fault takes a microsecond or more, so one in this many nanoseconds shows.
	const rare = 100e3
	times := column(without(turns, func(t worker.Timing) bool { return float64(t.Faults)*rare > t.Running() }), working)
	slices.Sort(times)
	cut := (len(times) + 1) / 5
	return reading{
		report.MetricTime:        shorten(stats.Mean(times[cut : len(times)-cut])),
		report.MetricBytes:       math.Floor(stats.Median(column(turns, bytesOf))),
		report.MetricAllocations: math.Floor(stats.Median(column(turns, allocationsOf))),
	}
}

// shorten drops the digits that would only lengthen the report.
func shorten(nanoseconds float64) float64 { return math.Round(nanoseconds*1e4) / 1e4 }

// precise reports whether more turns would add little: the relative error of a
// worker's value is within precision, or small beside the differences between
// workers. It takes no account of a worker's target, so stopping on it favours none.
func precise(turns map[*member][]worker.Timing, precision float64) bool {
	var table [][]float64
	var levels []float64
	for _, taken := range turns {
		row := column(taken, func(t worker.Timing) float64 { return math.Log(max(working(t), 1e-3)) })
		table, levels = append(table, row), append(levels, stats.Median(row))
	}
	if len(table) < 2 {
		return true
	}
	// What all workers met in the same turn cancels between the targets.
	var deviations []float64
	for i := range table[0] {
		together := make([]float64, len(table))
		for j, row := range table {
			together[j] = row[i] - levels[j]
		}
		common := stats.Median(together)
		for _, value := range together {
			deviations = append(deviations, math.Abs(value-common))
		}
	}
	// Four fifths of normal deviations are within 1.28 standard ones.
	slices.Sort(deviations)
	standardError := deviations[len(deviations)*4/5] / 1.28 / math.Sqrt(float64(len(table[0])))
	return standardError <= max(precision, stats.Spread(levels)/7)
}
