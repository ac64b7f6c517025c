package gate

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

// roster is the workloads that a suite's scouts should try, known once the
// leading candidate has listed its own.
type roster struct {
	known chan struct{}
	once  sync.Once
	ids   map[string]bool
	// try is false when the workloads are only listed. Otherwise trying ends at the limit.
	try   bool
	limit time.Time
}

func (r *roster) publish(ids map[string]bool) {
	r.once.Do(func() {
		r.ids = ids
		close(r.known)
	})
}

// Survey loads every suite on every target and puts the workloads in the
// report. With try, it also runs each once or more, to be ready to measure.
func (l *Lab) Survey(ctx context.Context, try bool) error {
	l.phase("scouting")
	// Trying every workload must leave time to measure some.
	limit := time.Now().Add(l.budget() * 2 / 5)
	for _, ps := range l.suites {
		err := l.surveySuite(ctx, ps, try, limit)
		if err != nil && outOfBudget(ctx) {
			ps.abandon()
		} else if err != nil {
			return err
		}
	}
	if err := l.checkTargets(); err != nil {
		return err
	}
	l.listDependencies()
	removed, err := l.removedTasks(ctx)
	if err != nil && !outOfBudget(ctx) {
		return err
	}
	if err := l.tabulate(removed); err != nil {
		return err
	}
	previewed := try && ctx.Err() == nil
	if previewed {
		if err := l.checkLimits(); err != nil {
			return err
		}
	}
	for i := range l.Report.Workloads {
		w := &l.Report.Workloads[i]
		if !previewed || w.Problems[l.lead().label()].Cause == report.CauseUnavailable {
			l.presumeMetrics(w)
		}
	}
	return nil
}

// outOfBudget reports whether the budget has ended the context, whatever error that caused.
func outOfBudget(ctx context.Context) bool { return errors.Is(context.Cause(ctx), measure.ErrBudget) }

// insist holds a task to the sample counts that are saved for its kind.
func (l *Lab) insist(task *suite.Task) {
	switch saved := l.Settings.Saved; task.Kind {
	case report.KindScenario:
		task.Samples = saved.ScenarioSamples
	case report.KindTestItem:
		task.MinWorkers = saved.ItemSamples
	default:
	}
}

// abandon records that the budget ended before the suite was loaded everywhere.
func (ps *preparedSuite) abandon() {
	for _, st := range ps.stands {
		if st.problem == nil && st.listing.Tasks == nil {
			st.problem = &report.Problem{Cause: report.CauseUnavailable, Message: "the budget ran out while the suite was loading; raise --budget"}
		}
		st.scout = nil
	}
}

func (l *Lab) surveySuite(ctx context.Context, ps *preparedSuite, try bool, limit time.Time) error {
	var r *roster
	for {
		r = &roster{known: make(chan struct{}), try: try, limit: limit}
		if ps.stands[0].problem != nil {
			r.publish(nil)
		}
		if err := l.eachStand(ctx, ps.stands, func(ctx context.Context, st *stand) error { return l.scout(ctx, ps, st, r) }); err != nil {
			return err
		}
		if !l.supply(ps) {
			break
		}
		if err := l.furnish(ctx, ps); err != nil {
			return err
		}
		if err := l.build(ctx, ps.stands); err != nil {
			return err
		}
	}
	r, err := l.scoutAgain(ctx, ps, r)
	if err != nil {
		return err
	}
	if err := l.fallBack(ctx, ps, r); err != nil {
		return err
	}
	if try {
		if err := l.preview(ctx, ps); err != nil {
			return err
		}
	}
	var scouts []*measure.Scout
	for _, st := range ps.stands {
		if st.problem == nil {
			scouts = append(scouts, st.scout)
		}
	}
	group, err := l.bench.Muster(ctx, scouts)
	l.Groups = append(l.Groups, group)
	return err
}

// scoutAgain gives each stand whose suite did not load a second worker, with the
// machine to itself, since scouts may have clashed over a file or a port. It
// returns the roster that is then in force.
func (l *Lab) scoutAgain(ctx context.Context, ps *preparedSuite, r *roster) (*roster, error) {
	// Without the leading candidate's list, the others had nothing to try.
	unlisted := ps.stands[0].problem != nil
	if unlisted {
		r = &roster{known: make(chan struct{}), try: r.try, limit: r.limit}
	}
	for _, st := range ps.stands {
		if !st.unready && (unlisted || st.problem != nil) {
			*st = stand{side: st.side, site: st.site, versions: st.versions}
			if err := l.scout(ctx, ps, st, r); err != nil {
				return nil, err
			}
		}
		if ps.stands[0].problem != nil {
			break
		}
	}
	return r, nil
}

// supply adds to the suite's needs what its script asked Pkg for, if the
// script failed without that, and reports whether there was anything new.
func (l *Lab) supply(ps *preparedSuite) bool {
	lead := ps.stands[0]
	before := len(ps.Supply) + len(ps.develop)
	for _, name := range lead.lacking.Names {
		if !slices.Contains(ps.Supply, name) {
			ps.Supply = append(ps.Supply, name)
		}
	}
	env := lead.site.Env
	for _, folder := range lead.lacking.Paths {
		if at := env.Locate(folder, 0); at != nil && filepath.Clean(folder) != env.Dir && !slices.Contains(ps.develop, at.File) {
			ps.develop = append(ps.develop, at.File)
		}
	}
	return len(ps.Supply)+len(ps.develop) > before
}

// scout lists and tries the suite at one stand.
func (l *Lab) scout(ctx context.Context, ps *preparedSuite, st *stand, r *roster) error {
	if st == ps.stands[0] {
		defer r.publish(nil)
	}
	scout, err := l.bench.Scout(ctx, st.site, l.Report.Run.Seed)
	if err != nil {
		return err
	}
	defer scout.Close()
	st.scout = scout
	if st.problem, err = measure.AsProblem(l.explore(ctx, ps, st, r)); err != nil || st.problem == nil && !st.partial {
		return err
	}
	if scout.Session != nil && scout.Alive() {
		if st.lacking, err = scout.Lacking(ctx); err != nil {
			return err
		}
	}
	// The fault may be the package's, and not the suite's.
	problem, err := l.inSession(ctx, st.site, func(session *suite.Session) error { _, err := session.Load(ctx); return err })
	st.problem, st.unready = cmp.Or(problem, st.problem), problem != nil
	return err
}

func (l *Lab) explore(ctx context.Context, ps *preparedSuite, st *stand, r *roster) (err error) {
	format, dir := cmp.Or(st.own, &ps.Format), st.site.Env.Dir
	if format.Static && st.own == nil {
		dir = l.lead().checkout.Dir
	}
	if st.listing, err = format.List(ctx, st.scout.Session, dir); err != nil {
		return err
	}
	if st == ps.stands[0] {
		r.publish(l.share(st.listing.Tasks))
	}
	select {
	case <-r.known:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	var tasks []*suite.Task
	for i := range st.listing.Tasks {
		if task := &st.listing.Tasks[i]; r.ids[task.ID] && task.Problem == nil {
			l.insist(task)
			tasks = append(tasks, task)
			st.scout.Post.Tasks[task.ID] = task
		}
	}
	for _, task := range tasks {
		problem, err := measure.AsProblem(st.scout.Declare(ctx, task))
		if err != nil {
			return err
		}
		if problem != nil && !st.scout.Alive() {
			return problem
		}
		st.partial = st.partial || problem != nil && problem.Cause.Broken()
	}
	if !r.try || l.idle(st.side) {
		return nil
	}
	err = l.bench.Survey(ctx, st.scout, tasks, r.limit)
	if image := st.scout.Post.Image; image != "" {
		l.prepared.add(inCode, st.side.label(), image, "compiled")
	}
	return err
}
