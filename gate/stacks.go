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
)

// recording is the profile of one workload on one target, or why there is none.
type recording struct {
	workload *report.Workload
	profile  report.Profile
	err      error
}

// recordStacks profiles, on every target, the workloads whose declaration asks for it. It never alters a verdict.
func (l *Lab) recordStacks(ctx context.Context) {
	var posts []*measure.Post
	var recordings [][]recording
	for _, group := range l.Groups {
		for _, post := range group.Posts {
			if wanted := l.wantedStacks(post); wanted != nil {
				posts, recordings = append(posts, post), append(recordings, wanted)
			}
		}
	}
	if posts == nil {
		return
	}
	l.phase("profiling")
	var workers errgroup.Group
	workers.SetLimit(l.bench.Slots())
	for i, post := range posts {
		workers.Go(func() error { l.record(ctx, post, recordings[i]); return nil })
	}
	_ = workers.Wait()
	for i, post := range posts {
		for _, r := range recordings[i] {
			if r.err != nil {
				r.workload.Note(fmt.Sprintf("No stacks were recorded on %s: %v.", post.Target.Label, r.err))
			} else if len(r.profile.Stacks) > 0 {
				l.Report.Profiles = append(l.Report.Profiles, r.profile)
			}
		}
	}
}

func (l *Lab) wantedStacks(post *measure.Post) []recording {
	var wanted []recording
	for i := range l.Report.Workloads {
		w, label := &l.Report.Workloads[i], post.Target.Label
		ran := slices.ContainsFunc(w.Rounds, func(r report.Round) bool { return r.Readings[label] != nil })
		if task := post.Tasks[w.ID]; task != nil && task.Stacks != "" && ran {
			wanted = append(wanted, recording{workload: w})
		}
	}
	return wanted
}

func (l *Lab) record(ctx context.Context, post *measure.Post, recordings []recording) {
	var session *suite.Session
	for i := range recordings {
		r := &recordings[i]
		if session == nil || !session.Alive() {
			if session, r.err = suite.Open(ctx, post.Site, l.Report.Run.Seed); r.err != nil {
				continue
			}
			defer session.Close()
		}
		task := post.Tasks[r.workload.ID]
		r.profile, r.err = diagnose.Profile(ctx, session, task, task.Stacks, task.StacksFor)
	}
}
