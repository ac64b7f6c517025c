package diagnose

import (
	"context"
	"fmt"
	"time"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/stats"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

const (
	// timingTurn is how long each of a timing's figures is the mean over.
	timingTurn = 50 * time.Millisecond
	// shortestSample is the time under which a clock's own cost would show, so that evaluations are timed together.
	shortestSample = 5 * time.Microsecond
	mostEvals      = 1000
)

// timing measures the warm operation in a sustained loop.
func timing(ctx context.Context, a *analysis) error {
	var last worker.Timing
	task := a.job.Task
	turn := worker.Turn{Evals: max(task.Evals, 1), Samples: 1}
	take := func() (err error) {
		a.inWorkload = true
		last, err = a.session.Take(ctx, a.job.Site.Timeout, task.ID, turn)
		a.inWorkload = err != nil
		return a.repeated(err)
	}
	if !task.Cold {
		if err := take(); err != nil {
			return err
		}
		turn.Samples = max(int(float64(timingTurn)/max(last.Wall, 1)), 1)
		// Only an evaluation with a state of its own is sure to survive being repeated within a sample.
		if task.Evals == 0 && task.FreshState {
			turn.Evals = min(max(int(float64(shortestSample)/max(last.Time, 1)), 1), mostEvals)
			turn.Samples = max(turn.Samples/turn.Evals, 1)
		}
		if task.MaxSamples > 0 {
			turn.Samples = max(min(turn.Samples, (task.MaxSamples-2)/a.job.Samples), 1)
		}
	}
	var times []float64
	_, err := a.gather(func() (saved.Values, error) {
		err := take()
		times = append(times, last.Time)
		return saved.Values{
			"operation_seconds": last.Time / 1e9, "gc_seconds": last.GCTime / 1e9,
			"allocated_bytes": last.Bytes, "allocations": last.Allocations,
		}, err
	})
	if err != nil {
		return err
	}
	a.Summary = fmt.Sprintf("An evaluation takes %v, as the median of %d means over %d evaluations each.",
		time.Duration(stats.Median(times)), len(times), turn.Evals*turn.Samples)
	return nil
}
