package gate

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/diagnose"
	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// recording is the profile of one workload on one target, or why there is none.
type recording struct {
	workload *report.Workload
	profile  report.Profile
	err      error
}

// recordStacks profiles, on every target, the workloads whose declaration asks for it. It never alters a verdict.
func recordStacks(ctx context.Context, rec *record, all []*measure.Host) {
	var hosts []*measure.Host
	var recordings [][]recording
	for _, host := range all {
		if wanted := wantedStacks(rec.report, host); wanted != nil {
			hosts, recordings = append(hosts, host), append(recordings, wanted)
		}
	}
	if hosts == nil {
		return
	}
	rec.phase("profiling")
	var workers errgroup.Group
	workers.SetLimit(worker.Cores())
	for i, host := range hosts {
		workers.Go(func() error { recordAll(ctx, host, rec.report.Run.Seed, recordings[i]); return nil })
	}
	_ = workers.Wait()
	for i, host := range hosts {
		for _, r := range recordings[i] {
			if r.err != nil {
				r.workload.Note(fmt.Sprintf("No stacks were recorded on %s: %v.", host.Label(), r.err))
			} else if len(r.profile.Stacks) > 0 {
				rec.report.Profiles = append(rec.report.Profiles, r.profile)
			}
		}
	}
}

func wantedStacks(r *report.Report, host *measure.Host) []recording {
	var wanted []recording
	for i := range r.Workloads {
		w, label := &r.Workloads[i], host.Label()
		ran := slices.ContainsFunc(w.Rounds, func(r report.Round) bool { return r.Readings[label] != nil })
		if task := host.Tasks[w.ID]; task != nil && task.Stacks != "" && task.ID == w.ID && ran {
			wanted = append(wanted, recording{workload: w})
		}
	}
	return wanted
}

func recordAll(ctx context.Context, host *measure.Host, seed uint32, recordings []recording) {
	var session *suite.Session
	for i := range recordings {
		r := &recordings[i]
		if session == nil || !session.Alive() {
			if session, r.err = suite.Open(ctx, host.Site, seed); r.err != nil {
				continue
			}
			defer session.Close()
		}
		task := host.Tasks[r.workload.ID]
		r.profile, r.err = diagnose.Profile(ctx, session, task, task.Stacks, task.StacksFor)
	}
}
