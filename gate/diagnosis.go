package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/diagnose"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// DefaultSamples is the number of operations that an analyzer reads counters around.
const DefaultSamples = 5

// Diagnose runs analyzers on the candidate's workloads: those named, or all.
// After an interruption it returns what it has, with the rest marked cancelled.
func Diagnose(ctx context.Context, settings *config.Settings, tools []string, samples int, progress func(report.Progress)) (*saved.Diagnosis, error) {
	rec := newRecord(settings, progress)
	defer rec.close()
	jobs, err := listJobs(ctx, rec, tools, samples)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	finished := 0
	rec.phase("analysing")
	records := diagnose.RunAll(ctx, jobs, max(worker.Cores()/rec.report.Run.Threads, 1), rec.report.Run.Seed, func() {
		mu.Lock()
		defer mu.Unlock()
		finished++
		rec.progress(report.Progress{Phase: "analysing", Settled: finished, Total: len(jobs)})
	})
	target := rec.lineup.Lead().Target
	provenance := &saved.Provenance{CaptureScope: string(target.Kind), Path: settings.Repo, Captured: true, Dirty: &target.Dirty}
	if target.Commit != "" {
		provenance.Revision = &target.Commit
	}
	return &saved.Diagnosis{Head: saved.NewHead(saved.DiagnosisSchema), Records: records, Provenance: provenance}, nil
}

// Investigate runs analyzers on the candidate's workloads, one at a time, within the inquiry's budgets.
func Investigate(ctx context.Context, settings *config.Settings, inquiry diagnose.Inquiry, progress func(report.Progress)) (*saved.Investigation, error) {
	rec := newRecord(settings, progress)
	defer rec.close()
	return diagnose.Investigate(ctx, inquiry, func(ctx context.Context) ([]diagnose.Experiment, error) {
		jobs, err := listJobs(ctx, rec, inquiry.Tools, DefaultSamples)
		rec.phase("experimenting")
		return diagnose.Menu(jobs, rec.report.Run.Seed), err
	})
}

// resolveOne finds the one revision that is looked into.
func resolveOne(ctx context.Context, w *prepare.Workspace) (*lineup.Lineup, error) {
	l, err := lineup.Candidates(ctx, w.Store, w.Settings)
	if err == nil && len(l.Targets) > 1 {
		err = fmt.Errorf("one revision can be looked into at a time, not %s and %s; name it with --candidate",
			l.Targets[0].Label, l.Targets[1].Label)
	}
	return l, err
}

// listJobs prepares the candidate, and crosses the analyzers with its selected workloads.
func listJobs(ctx context.Context, rec *record, tools []string, samples int) ([]diagnose.Job, error) {
	analyzers, err := diagnose.Choose(tools)
	if err != nil {
		return nil, err
	}
	plan, err := list(ctx, rec, resolveOne)
	if err != nil {
		return nil, err
	}
	label := rec.lineup.Lead().Label
	var subjects []diagnose.Subject
	for _, w := range plan.Workloads {
		if w.Kind == report.KindLatency {
			continue
		}
		site, task := plan.Suite(w.ID).Sites[0], suite.Task{Workload: w}
		if host := measure.Find(plan.Hosts, label, w.ID); host != nil {
			task = *host.Tasks[w.ID]
		}
		if problem, ok := w.Problems[label]; ok {
			task.Problem = &problem
		}
		site.Log = strings.TrimSuffix(site.Log, report.LogSuffix) + "-analyzers" + report.LogSuffix
		subjects = append(subjects, diagnose.Subject{Site: site, Task: &task})
	}
	if subjects == nil {
		return nil, errors.New("the selection leaves no workload to analyse; `perfgate plan` lists them")
	}
	return diagnose.Jobs(analyzers, subjects, len(tools) == 0, samples), nil
}
