package gate

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/internal/survey"
	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// saveEvery bounds the evidence that is lost if the process is killed during a long round.
const saveEvery = 10 * time.Second

// record writes what the stages have made into a report, and tells the caller how the run is going.
type record struct {
	settings *config.Settings
	progress func(report.Progress)
	report   *report.Report

	// Each of these is nil until its stage has made it.
	workspace *prepare.Workspace
	lineup    *lineup.Lineup
	prepared  *prepare.Prepared
	meter     *measure.Meter
	plan      *survey.Plan

	phaseStart, saved time.Time
	// shown is the progress as it was last told.
	shown report.Progress
}

func newRecord(settings *config.Settings, progress func(report.Progress)) *record {
	if progress == nil {
		progress = func(report.Progress) {}
	}
	run := report.Run{
		Version: settings.Version, Started: time.Now(), Seed: settings.Seed, Threads: settings.Threads,
		Flags: settings.Flags(), OS: runtime.GOOS, Arch: runtime.GOARCH, CPU: cpuid.CPU.BrandName, Cores: runtime.NumCPU(),
	}
	if run.Seed == 0 {
		run.Seed = 1 + rand.Uint32N(1<<31)
	}
	if shard := settings.Shard; shard.Count > 0 {
		run.Shard = &report.Shard{Index: shard.Index, Count: shard.Count}
	}
	return &record{settings: settings, progress: progress, report: &report.Report{
		SchemaVersion: report.SchemaVersion, Run: run, Policy: settings.Policy(), Notes: slices.Clone(settings.Notes),
	}}
}

func (rec *record) open(ctx context.Context) (err error) {
	rec.phase("preparing")
	if rec.workspace, err = prepare.Open(ctx, rec.settings, rec.report.Run.Seed); err == nil {
		rec.report.Run.Subdir = rec.workspace.Store.Subdir()
	}
	return err
}

func (rec *record) close() {
	if rec.workspace != nil {
		rec.workspace.Close()
	}
}

// update brings the report up to date with the stages.
func (rec *record) update() *report.Report {
	r := rec.report
	r.Run.Seconds = time.Since(r.Run.Started).Seconds()
	var notes []string
	if rec.lineup != nil {
		r.Targets, r.Pairings, notes = rec.lineup.InOrder(), rec.lineup.Pairings, rec.lineup.Notes
	}
	if rec.prepared != nil {
		r.Package, r.Run.Threads, r.Dependencies = rec.prepared.Package, rec.prepared.Threads, rec.prepared.Dependencies()
	}
	if rec.workspace != nil {
		notes = slices.Concat(notes, rec.workspace.Notes())
	}
	for _, note := range notes {
		r.Note(note)
	}
	return r
}

// follow puts a plan in the report, which is then ready to take its evidence.
func (rec *record) follow(plan *survey.Plan) *report.Report {
	r := rec.update()
	rec.plan = plan
	r.Workloads, r.Policy, r.Run.Shard, r.Change = plan.Workloads, plan.Policy, plan.Shard, plan.Change
	return r
}

// phase ends the current stage and starts the one named, if any.
func (rec *record) phase(name string) {
	run := &rec.report.Run
	if !rec.phaseStart.IsZero() {
		run.Phases[len(run.Phases)-1].Seconds = time.Since(rec.phaseStart).Seconds()
	}
	rec.phaseStart = time.Time{}
	if name != "" {
		rec.phaseStart, rec.shown = time.Now(), report.Progress{Phase: name}
		run.Phases = append(run.Phases, report.Phase{Name: name})
		rec.progress(rec.shown)
	}
}

// startRound has the meter tell the progress, and save the evidence, for as long as the round lasts.
func (rec *record) startRound(name string, round *measure.Round) {
	total, end := rec.report.Counts().Gated, time.Now().Add(round.Estimate)
	// A workload that is opened again does not set the count back.
	settled := min(max(total-round.Open, rec.shown.Settled), total)
	rec.shown, rec.saved = report.Progress{Phase: name, Settled: settled, Total: total}, time.Now()
	rec.meter.Tick = func() {
		rec.shown.Remaining = max(time.Until(end), time.Second)
		rec.progress(rec.shown)
		if time.Since(rec.saved) > saveEvery {
			rec.save()
		}
	}
	rec.meter.Tick()
}

// save hands the caller the evidence so far, as the report of a run that was interrupted.
func (rec *record) save() {
	unfinished := *rec.update()
	Cancel(&unfinished)
	policy.Judge(&unfinished)
	progress := rec.shown
	progress.Evidence = &unfinished
	rec.progress(progress)
	rec.saved = time.Now()
}

// failing reports whether anything has gone wrong, given how the work ended.
func (rec *record) failing(err error) bool {
	if _, idle := errors.AsType[lineup.NothingToCompare](err); err != nil && !idle {
		return true
	}
	return slices.ContainsFunc(rec.report.Workloads, func(w report.Workload) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(w.Problems)), func(p report.Problem) bool {
			return p.Cause.Broken()
		})
	})
}

// damage lists the alterations that make the evidence worthless.
func (rec *record) damage(ctx context.Context, err error, earlier []prepare.Alteration) []prepare.Alteration {
	if rec.workspace == nil || ctx.Err() != nil {
		return nil
	}
	return rec.workspace.Damage(rec.failing(err), earlier)
}

// conclude judges whatever has been gathered, given how the work ended.
func (rec *record) conclude(ctx context.Context, err error) {
	rec.phase("")
	r := rec.update()
	reason, idle := errors.AsType[lineup.NothingToCompare](err)
	switch {
	case ctx.Err() != nil:
		Cancel(r)
	case idle:
		r.Reason = string(reason)
	case err != nil:
		r.Verdict, r.Reason, r.NothingSettled = report.VerdictError, err.Error(), false
	}
	policy.Judge(r)
}
