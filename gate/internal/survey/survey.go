// Package survey turns prepared suites into a plan: the workloads, and where and at what pace each one runs.
package survey

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/reach"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

// Plan is what a run measures.
type Plan struct {
	// Workloads hold no readings, though they may already hold problems.
	Workloads []report.Workload
	// Hosts say where each runs on each target.
	Hosts  []*measure.Host
	Policy report.Policy
	// Shard is nil for a whole run.
	Shard *report.Shard
	// Edits lead from the gating baseline to the leading candidate, and Change
	// says which of them the workloads measure. It is nil when they are not known.
	Edits  []reach.Edit
	Change *report.Change

	prepared *prepare.Prepared
	meter    *measure.Meter
	// scoutUntil is the time after which no further workload is tried. When it is zero, none is.
	scoutUntil time.Time
	// suites gives the one that declares a workload, by ID.
	suites map[string]*prepare.Suite
	// declaredBy gives the suite that a scout loaded on a host.
	declaredBy map[*measure.Host]*prepare.Suite
	// consulted marks the failures for which a target's own suite has been looked at.
	consulted map[failure]bool

	// reserve is the part of the budget that scouts leave to the rounds.
	reserve time.Duration
	// onlyTraces is true when nothing will be measured.
	onlyTraces bool
	// reaches and tracers give, by workload ID, what the change touches and the leading scout that traced it.
	reaches map[string]*report.Reach
	tracers map[string]*scout
	// measured says which workloads measure each of the Edits.
	measured []report.EditedMethod
	// selected counts the declared workloads that are, and selectionWaits is true when derived ones may be too.
	selected       int
	selectionWaits bool
}

// List loads every suite on every target, and runs no workload.
func List(ctx context.Context, prepared *prepare.Prepared, meter *measure.Meter) (*Plan, error) {
	return survey(ctx, prepared, meter, time.Time{}, false)
}

// Scout is [List], and also runs each workload until its pace is known. The context ends with the budget.
func Scout(ctx context.Context, prepared *prepare.Prepared, meter *measure.Meter) (*Plan, error) {
	// Trying every workload must leave time to measure some.
	return survey(ctx, prepared, meter, time.Now().Add(measure.Remaining(ctx)*2/5), false)
}

// Trace is [Scout] for a plan that is only to say what the change touches.
func Trace(ctx context.Context, prepared *prepare.Prepared, meter *measure.Meter) (*Plan, error) {
	return survey(ctx, prepared, meter, time.Now().Add(measure.Remaining(ctx)*4/5), true)
}

func survey(
	ctx context.Context, prepared *prepare.Prepared, meter *measure.Meter, until time.Time, onlyTraces bool,
) (*Plan, error) {
	p := &Plan{
		Policy: prepared.Settings.Policy(), prepared: prepared, meter: meter, scoutUntil: until,
		suites: map[string]*prepare.Suite{}, declaredBy: map[*measure.Host]*prepare.Suite{},
		consulted: map[failure]bool{}, onlyTraces: onlyTraces, reserve: measure.Remaining(ctx) / 2,
		reaches: map[string]*report.Reach{}, tracers: map[string]*scout{},
	}
	// When the budget ends, the plan still says what there was to measure.
	fatal := func(err error) bool { return err != nil && !measure.OutOfBudget(ctx) }
	var surveyed []scouts
	for pending := p.guessesLast(); len(pending) > 0; pending = pending[1:] {
		found, err := p.scoutSuite(ctx, pending[0])
		if fatal(err) {
			return nil, err
		}
		// With the budget spent, there is no time to measure the package alone in place of its only suite.
		noTimeToReplace := err != nil && len(prepared.Suites) == 1
		if noTimeToReplace || !p.dropBadGuess(found) {
			surveyed = append(surveyed, found)
		} else if len(prepared.Suites) == 0 {
			alone, err := prepared.Alone(ctx)
			if err != nil {
				return nil, err
			}
			pending = append(pending, alone)
		}
	}
	former, err := p.formerListings(ctx, surveyed)
	if fatal(err) {
		return nil, err
	}
	if err := p.tabulate(surveyed, former); err != nil {
		return nil, err
	}
	p.describeChange()
	if err := p.UseOwnVersions(ctx, p.Workloads); fatal(err) {
		return nil, err
	}
	if err := p.checkTargets(); err != nil {
		return nil, err
	}
	p.dropRottenWorkloads()
	if err := p.addDerived(ctx); fatal(err) {
		return nil, err
	}
	p.addFirstCalls()
	if err := p.addThreaded(ctx); fatal(err) {
		return nil, err
	}
	return p, p.checkLimits(p.tries() && ctx.Err() == nil)
}

// Suite is the one that declares a workload, or nil.
func (p *Plan) Suite(id string) *prepare.Suite { return p.suites[id] }

func (p *Plan) tries() bool { return !p.scoutUntil.IsZero() }

// scouts are those of one suite, the leading candidate's first.
type scouts []*scout

// scoutSuite loads a suite on every target, and returns a scout for each, even with an error.
func (p *Plan) scoutSuite(ctx context.Context, s *prepare.Suite) (all scouts, err error) {
	for again := true; again && err == nil; {
		p.boundGuess(ctx, s)
		all = p.newScouts(s)
		if err = p.traceTogether(ctx, all); err == nil {
			again, err = p.prepared.Supply(ctx, s, all[0].lacking)
		}
	}
	if err == nil {
		err = p.retryLoading(ctx, all)
	}
	if err == nil {
		err = p.preview(ctx, all)
	}
	for _, sc := range all {
		if sc.problem == nil && sc.tasks == nil {
			sc.problem = &report.Problem{
				Cause: report.CauseUnavailable, Step: report.StepSuite,
				Message: "the budget ran out while the suite was loading; raise --budget",
			}
		}
	}
	return all, cmp.Or(err, p.enlist(ctx, all))
}

// newScouts makes the others wait for the leading candidate's list, and run what it chooses.
func (p *Plan) newScouts(s *prepare.Suite) scouts {
	var all scouts
	for _, site := range s.Sites {
		all = append(all, p.newScout(s, site, s.Name))
	}
	lead := all[0]
	lead.leads = true
	lead.choose = func(context.Context) (map[string]*suite.Task, error) { return p.mine(lead.listing.Tasks), nil }
	for _, sc := range all[1:] {
		sc.choose = func(ctx context.Context) (map[string]*suite.Task, error) {
			select {
			case <-lead.listed:
			case <-ctx.Done():
				return nil, context.Cause(ctx)
			}
			if !s.Static && !p.prepared.Edits(sc.host.Label(), s.Format) {
				sc.successors = successors(sc.listing.Tasks, lead.listing.Tasks)
			}
			chosen := map[string]*suite.Task{}
			for id, leads := range p.mine(lead.listing.Tasks) {
				wanted := !p.tries() || p.prepared.Lineup.ComparesOn(sc.host.Label(), &leads.Workload)
				if task := sc.task(id); task != nil && wanted {
					chosen[id] = task
				}
			}
			return chosen, nil
		}
	}
	return all
}

// together runs scouts side by side.
func (p *Plan) together(ctx context.Context, all scouts) error { return all.each(ctx, (*scout).run) }

// traceTogether is [Plan.together], and finds what the change touches before the scouts end.
func (p *Plan) traceTogether(ctx context.Context, all scouts) error {
	// A derived workload has been seen to run what it was chosen for.
	if !p.tries() || all[0].suite.Kind == report.KindDerived {
		return p.together(ctx, all)
	}
	t := p.newTracing(all)
	for _, sc := range all {
		sc.tracing = t
		defer sc.release()
	}
	if err := p.together(ctx, all); err != nil {
		return err
	}
	spared, err := p.compareReach(ctx, t)
	if err != nil {
		return err
	}
	return all.each(ctx, func(sc *scout, ctx context.Context) error {
		if !sc.waiting {
			return nil
		}
		return sc.saveImage(ctx, spared)
	})
}

func (all scouts) each(ctx context.Context, do func(*scout, context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(runtime.GOMAXPROCS(0)/all[0].host.Site.Threads, 1))
	for _, sc := range all {
		group.Go(func() error { return do(sc, ctx) })
	}
	return group.Wait()
}

// retryLoading gives each target whose suite did not load a second worker, with
// the machine to itself, since scouts may have clashed over a file or a port.
func (p *Plan) retryLoading(ctx context.Context, all scouts) error {
	// Without the leading candidate's list, the others had nothing to try.
	unlisted := all[0].tasks == nil
	for _, sc := range all {
		first := sc.problem
		failed := first != nil && first.Step == report.StepSuite && first.Cause.Broken()
		if !failed && (first != nil || !unlisted || all[0].problem != nil) {
			continue
		}
		sc.reset()
		if err := sc.run(ctx); err != nil {
			if failed && measure.OutOfBudget(ctx) {
				first.Retry, sc.problem = report.RetryNotRun, first
			}
			return err
		}
	}
	for _, sc := range all[1:] {
		if err := sc.checkPackage(ctx); err != nil {
			return err
		}
	}
	return nil
}

// enlist adds the hosts of the scouts that loaded to the plan, and confirms the failures that they met.
func (p *Plan) enlist(ctx context.Context, all scouts) error {
	var hosts []*measure.Host
	for _, sc := range all {
		if sc.problem == nil {
			hosts, p.declaredBy[sc.host] = append(hosts, sc.host), sc.suite
		}
	}
	p.Hosts = append(p.Hosts, hosts...)
	// Code in an image runs a little differently, so all hosts of a suite have one or none does.
	for _, sc := range all {
		for _, host := range p.Hosts {
			if sc.imageFailed && host.Suite == sc.host.Suite {
				host.Site.Image = ""
			}
		}
	}
	return p.meter.Confirm(ctx, hosts)
}
