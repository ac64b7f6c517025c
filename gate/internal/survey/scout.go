package survey

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/reach"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// scout is a site's first worker. It lists the suite, tries every workload and
// saves the code that it compiled for the others. It gives no evidence, since it
// does not run that saved code.
type scout struct {
	plan  *Plan
	suite *prepare.Suite
	host  *measure.Host
	// leads is true on the leading candidate.
	leads bool
	// choose says, once it has its listing, which task is to stand for which workload.
	choose func(context.Context) (map[string]*suite.Task, error)
	// listed is closed once the listing is known, or will not be.
	listed   chan struct{}
	announce func()

	listing suite.Listing
	// tasks indexes the listing, and is nil until there is one.
	tasks map[string]*suite.Task
	// successors gives, by the ID of a new workload, that of the task here which it replaces.
	successors map[string]string
	// problem is why the site can run nothing, and partial is true when some of the suite's files do not load.
	problem     *report.Problem
	partial     bool
	lacking     suite.Lacking
	imageFailed bool

	session *suite.Session
	// tracing is nil for a scout that traces nothing, and graph while its session has none.
	tracing *tracing
	graph   *reach.Graph
	// waiting is true when its session has tried the workloads, and is kept until the other scouts have.
	waiting bool
}

func (p *Plan) newScout(s *prepare.Suite, site worker.Site, group string) *scout {
	sc := &scout{plan: p, suite: s, host: measure.NewHost(site, group), listed: make(chan struct{})}
	sc.announce = sync.OnceFunc(func() { close(sc.listed) })
	sc.reset()
	return sc
}

func (sc *scout) reset() {
	sc.host = measure.NewHost(sc.host.Site, sc.host.Suite)
	sc.problem, sc.partial = sc.host.Site.Target.Problem, false
}

// task is the one that stands for a workload here, or nil.
func (sc *scout) task(id string) *suite.Task { return sc.tasks[cmp.Or(sc.successors[id], id)] }

func (sc *scout) run(ctx context.Context) (err error) {
	defer sc.announce()
	editsRead := func() {}
	if sc.leads && sc.tracing != nil {
		editsRead = sync.OnceFunc(func() { close(sc.tracing.read) })
		defer editsRead()
	}
	if sc.problem != nil {
		return nil
	}
	started := time.Now()
	if err := sc.open(ctx); err != nil {
		return err
	}
	defer func() {
		if !sc.waiting {
			sc.session.Close()
		}
	}()
	sc.problem, err = report.AsProblem(sc.load(ctx, started), report.StepSuite)
	if err == nil && (sc.problem != nil || sc.partial) && sc.session.Alive() {
		err = sc.findLacking(ctx)
	}
	if err != nil || sc.problem != nil || !sc.plan.tries() || !sc.plan.prepared.Lineup.Compares(sc.host.Label(), false) {
		return err
	}
	if sc.leads && sc.tracing != nil {
		sc.plan.tolerate(ctx, sc.tracing.readEdits(ctx, sc))
	}
	editsRead()
	return sc.findPaces(ctx)
}

// release ends the scout's part in tracing. If it runs again, it traces nothing.
func (sc *scout) release() {
	if sc.waiting {
		sc.session.Close()
	}
	sc.tracing, sc.waiting = nil, false
}

// open starts a worker in place of any before it.
func (sc *scout) open(ctx context.Context) error {
	session, err := suite.Open(ctx, sc.plan.meter.Timed(ctx, sc.host), sc.plan.prepared.Seed)
	if err != nil {
		return err
	}
	if err := session.Track(ctx); err != nil {
		session.Close()
		return fmt.Errorf("a worker could not start: %s", err.Error())
	}
	if sc.session != nil {
		sc.session.Close()
	}
	sc.session, sc.graph = session, nil
	return nil
}

// load lists the suite, and loads the tasks that are chosen.
func (sc *scout) load(ctx context.Context, started time.Time) error {
	dir := sc.host.Site.Env.Dir
	if sc.suite.Static {
		dir = sc.suite.Dir
	}
	listing, err := sc.suite.List(ctx, sc.session, dir)
	if err != nil {
		return err
	}
	sc.listing, sc.tasks = listing, map[string]*suite.Task{}
	for i := range listing.Tasks {
		sc.tasks[listing.Tasks[i].ID] = sc.plan.completed(&listing.Tasks[i])
	}
	if sc.leads {
		sc.suite.Included = listing.Included
	}
	sc.announce()
	// Waiting for another scout is no part of loading.
	waiting := time.Now()
	chosen, err := sc.choose(ctx)
	if err != nil {
		return err
	}
	started = started.Add(time.Since(waiting))
	for _, id := range slices.Sorted(maps.Keys(chosen)) {
		if chosen[id].Problem != nil {
			continue
		}
		sc.host.Tasks[id] = chosen[id]
		problem, err := report.AsProblem(sc.session.Declare(ctx, chosen[id]), report.StepSuite)
		if err != nil {
			return err
		}
		if problem != nil && !sc.session.Alive() {
			return problem
		}
		sc.partial = sc.partial || problem != nil && problem.Cause.Broken()
	}
	loaded, err := sc.session.Load(ctx)
	if err == nil {
		sc.plan.meter.Loaded(sc.host, loaded, time.Since(started))
	}
	return err
}

// completed holds a task to the sample counts that are saved for its kind, and to the checks on shortcuts.
func (p *Plan) completed(task *suite.Task) *suite.Task {
	task.Guarded = task.Standalone == nil
	switch saved := p.prepared.Settings.Saved; task.Kind {
	case report.KindScenario:
		task.Samples = saved.ScenarioSamples
	case report.KindTestItem:
		task.MinWorkers = saved.ItemSamples
	default:
	}
	return task
}

// findLacking asks what a suite that did not load went without, and says where to list that.
func (sc *scout) findLacking(ctx context.Context) (err error) {
	if sc.lacking, err = sc.session.Lacking(ctx); err != nil {
		return err
	}
	names, err := sc.session.MissingImports(ctx)
	sc.lacking.Add(sc.host.Site.Env.Dir, sc.suite.Format, names)
	if sc.problem != nil && len(names) > 0 && len(sc.suite.Dirs) > 0 {
		project := path.Join(cmp.Or(sc.suite.Project, sc.suite.Dirs[0]), "Project.toml")
		sc.problem.Message += fmt.Sprintf("\nThe suite's environment lacks %s; add that to %s.", strings.Join(names, ", "),
			project)
	}
	return err
}

// findPaces tries the tasks that repeat, for as long as the plan allows, and builds the image.
func (sc *scout) findPaces(ctx context.Context) error {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(sc.host.Tasks)), func(id string) bool {
		return !sc.host.Tasks[id].Repeats()
	})
	if len(ids) == 0 {
		return nil
	}
	first := sc.session
	sc.startGraph(ctx, ids)
	ids = sc.touchedFirst(ids)
	if err := sc.try(ctx, ids); err != nil {
		return err
	}
	if sc.session != first || !first.Alive() {
		// What the first worker compiled died with it.
		if err := sc.open(ctx); err != nil {
			return err
		}
		ids = slices.DeleteFunc(ids, func(id string) bool { return sc.host.Evals(id) == 0 })
		sc.startGraph(ctx, ids)
		if err := sc.try(ctx, ids); err != nil {
			return err
		}
	}
	sc.trace(ctx, func(g *reach.Graph) error { return g.Finish(ctx) })
	if sc.waiting = sc.tracing != nil && sc.tracing.compares; sc.waiting {
		return nil
	}
	return sc.saveImage(ctx, nil)
}

// saveImage saves the code that the scout compiled, except for the workloads that are spared.
func (sc *scout) saveImage(ctx context.Context, spared []string) error {
	unpaced := func(id string) bool { return sc.host.Evals(id) == 0 }
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(sc.host.Tasks)), unpaced)
	if sc.plan.onlyTraces || len(spared) > 0 && len(spared) == len(ids) {
		return nil
	}
	var err error
	if sc.graph != nil && len(spared) > 0 {
		known := make([]string, len(spared))
		for i, id := range spared {
			known[i] = cmp.Or(sc.successors[id], id)
		}
		err = sc.graph.LeaveOut(ctx, known)
	}
	var loaded worker.Loaded
	if err == nil {
		loaded, err = sc.session.Load(ctx)
	}
	if err == nil {
		sc.host.Holds(loaded)
		sc.host.Site.Image, err = sc.session.BuildImage(ctx)
	}
	if err == nil {
		sc.plan.prepared.WatchImage(sc.host.Site)
		return nil
	}
	sc.host.Site.Image, sc.imageFailed = "", true
	if ctx.Err() == nil {
		sc.plan.prepared.Note("The compiled workloads could not be saved, so every worker compiled them again, " +
			"which only takes longer: " + err.Error())
	}
	return context.Cause(ctx)
}

// try goes on in another worker whenever one dies. The first workload is tried however late it is.
func (sc *scout) try(ctx context.Context, ids []string) error {
	for i, id := range ids {
		if i > 0 && time.Now().After(sc.plan.scoutUntil) {
			break
		}
		if !sc.session.Alive() {
			if err := sc.open(ctx); err != nil {
				return err
			}
		}
		if err := sc.plan.meter.Scout(ctx, sc.host, sc.session, id, sc.plan.prepared.Seed); err != nil {
			return err
		}
		sc.trace(ctx, func(g *reach.Graph) error { return g.Ran(ctx, sc.host.Tasks[id].ID) })
	}
	return nil
}

// checkPackage finds out whether a suite that does not load is at fault, or the package itself.
func (sc *scout) checkPackage(ctx context.Context) error {
	if !sc.partial && (sc.problem == nil || sc.problem.Step != report.StepSuite ||
		sc.problem.Cause == report.CauseTimeout &&
			!sc.plan.prepared.Edits(sc.host.Label(), sc.suite.Format)) {
		return nil
	}
	site := sc.plan.meter.Timed(ctx, sc.host)
	site.Image = ""
	problem, err := sc.plan.prepared.InSession(ctx, site, report.StepPackage, func(session *suite.Session) error {
		_, err := session.Load(ctx)
		return err
	})
	sc.problem = cmp.Or(problem, sc.problem)
	return err
}
