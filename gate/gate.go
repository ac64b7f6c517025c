// Package gate is the pipeline. Each stage is a package that makes one value from the one before:
//
//	settings → lineup → prepared suites → plan → evidence → report
package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/internal/survey"
	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// Run compares the candidates with the baselines. It always returns a report,
// which holds what was measured even if the run failed or was cancelled. Of
// the report folder it writes only the logs. progress may be nil.
func Run(ctx context.Context, settings *config.Settings, progress func(report.Progress)) *report.Report {
	return run(ctx, settings, progress, resolveChange).report
}

// resolver makes the lineup of a run. It returns as much as it has, even with an error.
type resolver func(context.Context, *prepare.Workspace) (*lineup.Lineup, error)

// resolve finds the targets that the settings ask for.
func resolve(ctx context.Context, w *prepare.Workspace) (*lineup.Lineup, error) {
	l, err := lineup.Candidates(ctx, w.Store, w.Settings)
	var declaration lineup.Declaration
	if err == nil && lineup.NeedsDeclaration(w.Settings) {
		declaration, err = w.Declaration(ctx, l.Lead())
	}
	if err != nil {
		return l, err
	}
	return l, l.Complete(ctx, declaration)
}

// resolveChange also ends the run if only ignored paths have changed.
func resolveChange(ctx context.Context, w *prepare.Workspace) (*lineup.Lineup, error) {
	l, err := resolve(ctx, w)
	if err != nil {
		return l, err
	}
	return l, l.SkipIgnored(ctx)
}

// getReady takes a run as far as precompiled packages.
func getReady(ctx context.Context, rec *record, resolve resolver) (prepared *prepare.Prepared, err error) {
	if err := rec.open(ctx); err != nil {
		return nil, err
	}
	if rec.lineup, err = resolve(ctx, rec.workspace); err != nil {
		return nil, err
	}
	if rec.prepared, err = rec.workspace.Prepare(ctx, rec.lineup); err != nil {
		return nil, err
	}
	rec.phase("precompiling")
	return rec.prepared, rec.prepared.Build(ctx)
}

// gather takes a run from its settings to its evidence, and explains what that shows.
func gather(ctx context.Context, rec *record, resolve resolver) error {
	prepared, err := getReady(ctx, rec, resolve)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, budget(prepared), measure.ErrBudget)
	defer cancel()
	rec.phase("scouting")
	rec.meter = measure.NewMeter(measure.Julia{}, prepared.Seed, budget(prepared))
	plan, err := survey.Scout(ctx, prepared, rec.meter)
	if err != nil {
		return err
	}
	evidence := rec.follow(plan)
	rec.phase("measuring")
	for number := 1; ; number++ {
		round := rec.meter.Next(ctx, plan.Hosts, evidence)
		if round == nil {
			break
		}
		rec.startRound(fmt.Sprint("round ", number), round)
		if err := round.Play(ctx); err != nil {
			return err
		}
		if err := plan.UseOwnVersions(ctx, evidence.Workloads); err != nil && !measure.OutOfBudget(ctx) {
			return err
		}
		rec.save()
	}
	policy.Judge(evidence)
	recordStacks(ctx, rec, plan.Hosts)
	explain(ctx, rec, plan.Hosts)
	checkQuality(ctx, rec)
	return nil
}

// budget is the time for all that follows preparation.
func budget(prepared *prepare.Prepared) time.Duration {
	if given := prepared.Settings.Budget; given > 0 {
		return given
	}
	return 5 * time.Minute * time.Duration(max(len(prepared.Lineup.Targets), 2))
}

// run gathers and judges the evidence, and does so once more if prepared files were altered meanwhile.
func run(ctx context.Context, settings *config.Settings, progress func(report.Progress), resolve resolver) *record {
	attempt := func(rec *record, earlier []prepare.Alteration) []prepare.Alteration {
		defer rec.close()
		err := orWithTodaysSuite(ctx, rec, resolve, func(resolve resolver) error { return gather(ctx, rec, resolve) })
		damage := rec.damage(ctx, err, earlier)
		if len(damage) > 0 {
			r := rec.report
			r.Workloads, r.Profiles, r.Explanations, r.Advice = nil, nil, nil, nil
			err = fmt.Errorf("%v was altered while it was in use, also after a fresh start; "+
				"nothing else may write to %s during a run", damage[0], settings.CacheDir)
		}
		rec.conclude(ctx, err)
		return damage
	}
	rec := newRecord(settings, progress)
	if damage := attempt(rec, nil); len(damage) > 0 {
		started := rec.report.Run.Started
		rec = newRecord(settings, progress)
		rec.report.Run.Started = started
		rec.report.Note(fmt.Sprintf("The run was made again from fresh files, since %v was altered while it was in use.",
			damage[0]))
		attempt(rec, damage)
	}
	return rec
}

// list takes a run as far as its plan, and runs no workload.
func list(ctx context.Context, rec *record, resolve resolver) (*survey.Plan, error) {
	return surveyWith(ctx, rec, resolve, func(ctx context.Context, prepared *prepare.Prepared) (*survey.Plan, error) {
		return survey.List(ctx, prepared, measure.NewMeter(measure.Julia{}, prepared.Seed, 0))
	})
}

// trace is [list], and also runs each workload briefly to learn what it reaches.
func trace(ctx context.Context, rec *record, resolve resolver) (*survey.Plan, error) {
	return surveyWith(ctx, rec, resolve, func(ctx context.Context, prepared *prepare.Prepared) (*survey.Plan, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, budget(prepared), measure.ErrBudget)
		defer cancel()
		return survey.Trace(ctx, prepared, measure.NewMeter(measure.Julia{}, prepared.Seed, budget(prepared)))
	})
}

func surveyWith(
	ctx context.Context, rec *record, resolve resolver, do func(context.Context, *prepare.Prepared) (*survey.Plan, error),
) (*survey.Plan, error) {
	var plan *survey.Plan
	err := orWithTodaysSuite(ctx, rec, resolve, func(resolve resolver) error {
		prepared, err := getReady(ctx, rec, resolve)
		if err == nil {
			rec.phase("scouting")
			plan, err = do(ctx, prepared)
		}
		return err
	})
	if err == nil {
		rec.follow(plan)
	}
	if rec.failing(err) && rec.workspace != nil {
		if corrupt := rec.workspace.DropCorruptCode(); corrupt != nil {
			return nil, fmt.Errorf("%v was corrupt and has been removed; try again", corrupt[0])
		}
	}
	return plan, err
}

// Plan lists what [Run] would do. It loads the suites and runs no workload.
func Plan(ctx context.Context, settings *config.Settings, progress func(report.Progress)) (*report.Plan, error) {
	return describePlan(ctx, newRecord(settings, progress), list)
}

// PlanWithReach is [Plan], and also runs each workload briefly to say whether the change touches it.
func PlanWithReach(
	ctx context.Context, settings *config.Settings, progress func(report.Progress),
) (*report.Plan, error) {
	return describePlan(ctx, newRecord(settings, progress), trace)
}

func describePlan(
	ctx context.Context, rec *record, find func(context.Context, *record, resolver) (*survey.Plan, error),
) (*report.Plan, error) {
	defer rec.close()
	_, err := find(ctx, rec, resolveChange)
	r := rec.update()
	if reason, ok := errors.AsType[lineup.NothingToCompare](err); ok {
		r.Note("Nothing would be measured: " + string(reason))
	} else if err != nil {
		return nil, err
	}
	plan := &report.Plan{
		Package: r.Package, Targets: r.Targets, Pairings: r.Pairings, Policy: r.Policy, Workloads: r.Workloads,
		Gates: map[string]map[report.Metric]float64{}, Ceilings: map[string]map[report.Metric]float64{},
		Settings: rec.settings.Sources(), Notes: r.Notes, Change: r.Change,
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

// Cancel marks a report as that of a run which was interrupted.
func Cancel(r *report.Report) {
	r.Verdict, r.Reason, r.NothingSettled = report.VerdictCancelled, "the run was interrupted", false
}
