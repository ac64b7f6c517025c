package diagnose

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

const (
	// Each look at the time brings the samples to lookGrowth times as many,
	// until one function holds clearShare of the gain.
	firstLookTime    = 200 * time.Millisecond
	firstLookSamples = 150
	lookGrowth       = 4
	clearShare       = 0.75
	// samplingTime bounds all the looks, and allocationTime the recording of allocations.
	samplingTime   = 900 * time.Millisecond
	allocationTime = 100 * time.Millisecond
)

// Side is a regressed workload on one target.
type Side struct {
	Profiler *Profiler
	Task     *suite.Task
	// Evals is the number of evaluations in a sample.
	Evals int
	// Time and Bytes are what one evaluation was measured to cost.
	Time, Bytes float64
}

func (s Side) cost(metric report.Metric) float64 {
	if metric == report.MetricBytes {
		return s.Bytes
	}
	return s.Time
}

// Explain profiles a workload on both sides at once, for time or for bytes. It
// returns the baseline's profile and the candidate's, and the functions that
// gained, which are none when the samples do not show any.
func Explain(ctx context.Context, baseline, candidate Side, metric report.Metric) ([]report.Profile, []report.Culprit, error) {
	sides := [2]Side{baseline, candidate}
	var recordings [2]*Recording
	look := func(kind report.ProfileKind, effort Effort) ([]report.Profile, []report.Culprit, error) {
		if err := onBoth(func(i int) (err error) {
			effort := effort
			effort.Evals, effort.Cost, effort.Onto = sides[i].Evals, time.Duration(sides[i].Time), recordings[i]
			recordings[i], err = sides[i].Profiler.Record(ctx, sides[i].Task, kind, effort)
			return err
		}); err != nil {
			return nil, nil, err
		}
		return compare(ctx, sides, recordings, metric)
	}
	if metric == report.MetricBytes {
		return look(report.ProfileAllocations, Effort{Length: allocationTime})
	}
	enough := samplesFor(baseline.Time, candidate.Time)
	for samples, length := firstLookSamples, firstLookTime; ; samples *= lookGrowth {
		profiles, found, err := look(report.ProfileWall, Effort{Length: length, Samples: min(samples, enough)})
		if err != nil {
			return nil, nil, err
		}
		length = samplingTime - max(recordings[0].spent, recordings[1].spent)
		// A slow workload has given all its samples in one evaluation.
		if len(found) > 0 && found[0].Share >= clearShare || samples >= enough || length <= time.Duration(candidate.Time) || candidate.Task.Cold {
			return profiles, found, nil
		}
	}
}

// compare scales the recordings to the costs that were measured, and finds what gained.
func compare(ctx context.Context, sides [2]Side, recordings [2]*Recording, metric report.Metric) ([]report.Profile, []report.Culprit, error) {
	baseline, candidate := sides[0], sides[1]
	own, waited, trusted := map[string]bool{}, false, true
	for i, r := range recordings {
		for _, frame := range r.Frames {
			if frame.Own {
				own[frame.File] = true
			}
		}
		waited = waited || r.waits*100 > r.Samples
		// Allocations are sampled by number, which can miss the one that holds the bytes.
		trusted = trusted && (metric != report.MetricBytes || r.exact || r.total() >= sides[i].Bytes/2)
		r.scaleTo(sides[i].cost(metric))
	}
	var profiles []report.Profile
	for _, r := range recordings {
		profile := r.Profile
		if profile.Kind == report.ProfileWall && !waited {
			profile.Kind = report.ProfileCPU
		}
		profiles = append(profiles, profile)
	}
	if !trusted {
		return nil, nil, nil
	}

	code, err := readChange(ctx, sides, own)
	if err != nil {
		return nil, nil, err
	}
	found := code.blame(recordings[0], recordings[1], baseline.cost(metric), candidate.cost(metric))
	for i := range found {
		if at := candidate.Task.Location; found[i].File == "" && at != nil {
			found[i].Location = *at
		}
	}
	return profiles, found, nil
}

// readChange reads the named files and the edited ones on both sides.
func readChange(ctx context.Context, sides [2]Side, names map[string]bool) (*change, error) {
	for _, name := range editedFiles(sides[0].Profiler, sides[1].Profiler) {
		names[name] = true
	}
	var code [2]*source
	err := onBoth(func(i int) (err error) {
		code[i], err = sides[i].Profiler.readSource(ctx, names)
		return err
	})
	return newChange(code[0], code[1]), err
}

// samplesFor is enough samples for a gain of that size to stand out in a
// function that holds half of the time.
func samplesFor(before, after float64) int {
	gain := max(1-before/after, 0.01)
	return int(max(2*sureness*sureness/(gain*gain), 4*firstLookSamples))
}

func onBoth(do func(side int) error) error {
	var group errgroup.Group
	for side := range 2 {
		group.Go(func() error { return do(side) })
	}
	return group.Wait()
}
