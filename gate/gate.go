// Package gate is the pipeline: revisions become checkouts and environments,
// those give a plan, the plan gives evidence, and the evidence gives a report.
package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// Run compares the candidates with the baselines. It always returns a report,
// which holds what was measured even if the run failed or was cancelled. Of
// the report folder it writes only the logs. progress may be nil.
func Run(ctx context.Context, settings *config.Settings, progress func(report.Progress)) *report.Report {
	return conduct(ctx, settings, progress, (*Lab).run).Report
}

func (l *Lab) run(ctx context.Context) error {
	if err := l.Resolve(ctx); err != nil {
		return err
	}
	if err := l.skipIgnored(ctx); err != nil {
		return err
	}
	return l.measure(ctx)
}

func (l *Lab) measure(ctx context.Context) error {
	if err := l.Prepare(ctx); err != nil {
		return err
	}
	ctx, cancel := l.StartBudget(ctx)
	defer cancel()
	if err := l.Survey(ctx, true); err != nil {
		return err
	}
	l.phase("measuring")
	if err := l.bench.Run(ctx, l.Report, l.Groups); err != nil {
		return err
	}
	l.recordStacks(ctx)
	l.explain(ctx)
	return nil
}

// Plan lists what [Run] would do. It loads the suites and runs no workload.
func Plan(ctx context.Context, settings *config.Settings, progress func(report.Progress)) (*report.Plan, error) {
	lab := NewLab(settings, progress)
	defer lab.Close()
	err := lab.Resolve(ctx)
	if err == nil {
		err = lab.skipIgnored(ctx)
	}
	if err == nil {
		err = lab.List(ctx)
	}
	r := lab.Report
	if reason, ok := errors.AsType[nothingToCompare](err); ok {
		r.Notes = append(r.Notes, "Nothing would be measured: "+string(reason))
	} else if err != nil {
		return nil, err
	}
	plan := &report.Plan{
		Package: r.Package, Targets: r.Targets, Pairings: r.Pairings, Policy: r.Policy, Workloads: r.Workloads,
		Gates: map[string]map[report.Metric]float64{}, Ceilings: map[string]map[report.Metric]float64{},
		Settings: settings.Sources(), Notes: r.Notes,
	}
	for i := range r.Workloads {
		w := &r.Workloads[i]
		plan.Gates[w.ID] = policy.Gates(r.Policy, w)
		if ceilings := policy.Ceilings(r.Policy, w); len(ceilings) > 0 {
			plan.Ceilings[w.ID] = ceilings
		}
	}
	return plan, nil
}

// List prepares the resolved targets and finds their workloads, running none.
func (l *Lab) List(ctx context.Context) error {
	if err := l.Prepare(ctx); err != nil {
		return err
	}
	err := l.Survey(ctx, false)
	if l.failing() {
		if corrupt := l.dropCorruptCode(); corrupt != nil {
			return fmt.Errorf("%v was corrupt and has been removed; try again", corrupt[0])
		}
	}
	return err
}

// nothingToCompare ends a run early as not_compared, and is the reason.
type nothingToCompare string

func (reason nothingToCompare) Error() string { return string(reason) }

// conclude judges whatever the lab has gathered, given how its work ended.
func (l *Lab) conclude(ctx context.Context, err error) {
	r := l.Report
	l.phase("")
	r.Run.Seconds = time.Since(r.Run.Started).Seconds()
	reason, idle := errors.AsType[nothingToCompare](err)
	switch {
	case ctx.Err() != nil:
		Cancel(r)
	case idle:
		r.Reason = string(reason)
	case err != nil:
		r.Verdict, r.Reason = report.VerdictError, err.Error()
	}
	l.excuseStarved()
	if policy.Judge(r); r.Verdict == report.VerdictNotCompared && r.Reason == "" {
		r.Reason = l.whyNotCompared()
	}
}

// Cancel marks a report as that of a run which was interrupted.
func Cancel(r *report.Report) {
	r.Verdict, r.Reason = report.VerdictCancelled, "the run was interrupted"
}
