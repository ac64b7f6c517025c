package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/diagnose"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

// DefaultSamples is the number of operations that an analyzer reads counters around.
const DefaultSamples = 5

// Diagnose runs analyzers on the candidate's workloads: those named, or all.
// After an interruption it returns what it has, with the rest marked cancelled.
func Diagnose(ctx context.Context, settings *config.Settings, tools []string, samples int, progress func(report.Progress)) (*saved.Diagnosis, error) {
	lab := NewLab(settings, progress)
	defer lab.Close()
	jobs, err := lab.jobs(ctx, tools, samples)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	finished := 0
	lab.phase("analysing")
	records := diagnose.RunAll(ctx, jobs, lab.bench.Slots(), lab.Report.Run.Seed, func() {
		mu.Lock()
		defer mu.Unlock()
		finished++
		lab.progress(report.Progress{Phase: "analysing", Settled: finished, Total: len(jobs)})
	})
	target := lab.lead().revision.Target
	provenance := &saved.Provenance{CaptureScope: string(target.Kind), Path: settings.Repo, Captured: true, Dirty: &target.Dirty}
	if target.Commit != "" {
		provenance.Revision = &target.Commit
	}
	return &saved.Diagnosis{Head: saved.NewHead(saved.DiagnosisSchema), Records: records, Provenance: provenance}, nil
}

// Investigate runs analyzers on the candidate's workloads, one at a time, within the inquiry's budgets.
func Investigate(ctx context.Context, settings *config.Settings, inquiry diagnose.Inquiry, progress func(report.Progress)) (*saved.Investigation, error) {
	lab := NewLab(settings, progress)
	defer lab.Close()
	return diagnose.Investigate(ctx, inquiry, func(ctx context.Context) ([]diagnose.Experiment, error) {
		jobs, err := lab.jobs(ctx, inquiry.Tools, DefaultSamples)
		lab.phase("experimenting")
		return diagnose.Menu(jobs, lab.Report.Run.Seed), err
	})
}

// resolveOne finds the one revision that is looked into.
func (l *Lab) resolveOne(ctx context.Context) error {
	labels, err := l.ResolveCandidates(ctx)
	if err == nil && len(labels) > 1 {
		err = fmt.Errorf("one revision can be looked into at a time, not %s; name it with --candidate", strings.Join(labels, " and "))
	}
	return err
}

// jobs prepares the candidate, and crosses the analyzers with its selected workloads.
func (l *Lab) jobs(ctx context.Context, tools []string, samples int) ([]diagnose.Job, error) {
	analyzers, err := diagnose.Choose(tools)
	if err != nil {
		return nil, err
	}
	if err := l.resolveOne(ctx); err != nil {
		return nil, err
	}
	if err := l.List(ctx); err != nil {
		return nil, err
	}
	var subjects []diagnose.Subject
	for _, w := range l.Report.Workloads {
		if w.Kind != report.KindLatency {
			subjects = append(subjects, l.subject(w))
		}
	}
	if subjects == nil {
		return nil, errors.New("the selection leaves no workload to analyse; `perfgate plan` lists them")
	}
	return diagnose.Jobs(analyzers, subjects, len(tools) == 0, samples), nil
}

// subject is a workload at its stand on the leading candidate.
func (l *Lab) subject(w report.Workload) diagnose.Subject {
	st, task := l.suites[0].stands[0], suite.Task{Workload: w}
	for _, ps := range l.suites {
		tasks := ps.stands[0].listing.Tasks
		if i := slices.IndexFunc(tasks, func(t suite.Task) bool { return t.ID == w.ID }); i >= 0 {
			st, task = ps.stands[0], tasks[i]
		}
	}
	if problem, ok := w.Problems[l.lead().label()]; ok {
		task.Problem = &problem
	}
	site := st.site
	site.Log = strings.TrimSuffix(site.Log, ".log") + "-analyzers.log"
	return diagnose.Subject{Site: site, Task: &task}
}
