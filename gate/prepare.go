package gate

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// preparedSuite is one format with a stand for each side, the leading one first.
type preparedSuite struct {
	suite.Format
	// develop lists the folders of packages that the suite's script develops.
	develop []string
	stands  []*stand
}

// stand is one side's environment for one format, and what was found there.
type stand struct {
	side     *side
	site     worker.Site
	versions map[string]string
	// own is the side's own suite, when it runs that and not the candidate's.
	own *suite.Format
	// problem is why it can run nothing, and unready is true when that is not the suite's fault.
	problem *report.Problem
	unready bool

	listing suite.Listing
	scout   *measure.Scout
	// partial is true when some of the suite's files cannot be loaded.
	partial bool
	lacking suite.Lacking
}

// Prepare gives every target a checkout and, for each suite, an environment
// in which the package is precompiled.
func (l *Lab) Prepare(ctx context.Context) error {
	if err := l.equip(ctx); err != nil {
		return err
	}
	if err := l.prepareSuites(ctx); err != nil {
		return err
	}
	l.phase("precompiling")
	for _, ps := range l.suites {
		if err := l.build(ctx, ps.stands); err != nil {
			return err
		}
	}
	return nil
}

// equip makes it possible to start workers for the targets known so far.
func (l *Lab) equip(ctx context.Context) (err error) {
	if l.scratch == nil {
		if l.home, err = worker.Install(l.Settings.CacheDir); err != nil {
			return err
		}
		l.runtime = l.home.Dir
		l.prepared.add(inRuntime, "perfgate", filepath.Join(l.runtime, "PerfgateWorker"))
		if l.scratch, err = worker.NewScratch(l.Settings.CacheDir); err != nil {
			return err
		}
	}
	return l.findJulias(ctx)
}

// chooseThreads gives the workers as many as a suite asks for, unless the settings say.
func (l *Lab) chooseThreads(formats []suite.Format) {
	run := &l.Report.Run
	for _, format := range formats {
		if format.Threads > run.Threads && l.Settings.Source("threads") == config.SourceDefault {
			run.Threads = min(format.Threads, config.MaxThreads)
		}
	}
}

func (l *Lab) prepareSuites(ctx context.Context) error {
	if err := l.openLead(ctx); err != nil {
		return err
	}
	formats := l.lead().formats
	l.chooseThreads(formats)
	l.bench = measure.NewBench(l.Report.Run.Seed, l.Report.Run.Threads, l.budget())
	l.bench.Progress = l.progress
	if err := l.checkOut(ctx); err != nil {
		return err
	}
	for _, format := range formats {
		// An environment is costly, and may fail, so none is made for a suite that is not wanted.
		if format.Static && (len(l.suites) > 0 || format.Name != formats[len(formats)-1].Name) {
			listing, problem, err := l.listOnly(ctx, format, l.bareSite(), l.lead().checkout.Dir)
			if err != nil {
				return err
			}
			// A suite that cannot be prepared is reported, and so selected again, under its entry's name.
			named := slices.ContainsFunc(l.Settings.Only, func(pattern string) bool { return pattern == report.Literal(format.Entry) })
			if problem == nil && !named && !slices.ContainsFunc(listing.Tasks, l.selects) {
				continue
			}
		}
		ps := &preparedSuite{Format: format}
		if err := l.furnish(ctx, ps); err != nil {
			return err
		}
		l.suites = append(l.suites, ps)
	}
	return nil
}

// furnish gives each side that has the package a stand for the suite.
func (l *Lab) furnish(ctx context.Context, ps *preparedSuite) (err error) {
	sides := slices.DeleteFunc(slices.Clone(l.sides), func(s *side) bool { return s.checkout == nil })
	wanted := make([]targets.Side, len(sides))
	for i, s := range sides {
		wanted[i] = targets.Side{Checkout: s.checkout, Julia: s.julia}
	}
	ps.stands, err = l.stands(ctx, ps, sides, wanted)
	return err
}

func (l *Lab) stands(ctx context.Context, ps *preparedSuite, sides []*side, wanted []targets.Side) ([]*stand, error) {
	for i, s := range sides {
		wanted[i].Pins = l.pins(s, ps.Format)
	}
	need := targets.Need{Name: ps.Name, Project: ps.Project, Test: ps.Test, Supply: ps.Supply, Develop: ps.develop}
	prepared, err := l.environments(ctx, need, wanted)
	if err != nil {
		return nil, err
	}
	stands := make([]*stand, len(sides))
	for i, p := range prepared {
		stands[i] = &stand{side: sides[i], site: l.site(sides[i], ps.Name, p.Env), versions: p.Versions, problem: p.Problem, unready: p.Problem != nil}
	}
	l.furnished = append(l.furnished, stands...)
	return stands, nil
}

// environments makes one for each side, and watches their files.
func (l *Lab) environments(ctx context.Context, need targets.Need, sides []targets.Side) ([]targets.Prepared, error) {
	// One that was made before is written again.
	l.prepared.check(inEnvironment)
	prepared, err := l.Store.Prepare(ctx, need, sides)
	for i, p := range prepared {
		if p.Env.Project != "" {
			l.prepared.add(inEnvironment, sides[i].Checkout.Label, p.Env.Project)
		}
	}
	return prepared, err
}

// pins are the dependencies that a target's declaration and a suite fix for it.
func (l *Lab) pins(s *side, format suite.Format) []targets.Pin {
	declared := s.pins
	if format.Pins != nil {
		declared = slices.Concat(declared, format.Pins(s.release))
	}
	var pins []targets.Pin
	for _, pin := range declared {
		if pin.Path != "" && !filepath.IsAbs(pin.Path) {
			pin.Path = path.Join(l.Store.Subdir(), pin.Path)
		}
		// The target's own come first, and win.
		if pin.Name == "" || !slices.ContainsFunc(pins, func(known targets.Pin) bool { return known.Name == pin.Name }) {
			pins = append(pins, targets.Pin(pin))
		}
	}
	return pins
}

var notInFileNames = regexp.MustCompile(`[^\w.-]+`)

func (l *Lab) site(s *side, format string, env worker.Env) worker.Site {
	log := fmt.Sprintf("%s-%d-%.40s.log", format, slices.Index(l.sides, s), notInFileNames.ReplaceAllString(s.label(), "_"))
	target := *l.Report.Target(s.label())
	target.Version = cmp.Or(s.version, target.Version)
	return worker.Site{
		Target: target, Timeout: l.Settings.Timeout,
		Env: env, Runtime: l.runtime, Scratch: l.scratch.Dir, Log: filepath.Join(l.logs(), log),
		Threads: l.Report.Run.Threads, Flags: strings.Fields(strings.Join(l.Settings.JuliaFlags, " ")), Grace: l.Settings.Grace, Cancelled: l.cancelled, Warn: l.note,
	}
}

// bareSite has no environment, which is enough to list a static format.
func (l *Lab) bareSite() worker.Site {
	lead := l.lead()
	c := lead.checkout
	return l.site(lead, "listing", worker.Env{
		Julia: lead.julia, Project: l.scratch.Dir, Depot: l.scratch.Dir, Root: c.Root, Dir: c.Dir, Package: c.Package, UUID: c.UUID,
	})
}

// inSession runs do in a fresh worker, and tells a problem of the user's code from an
// error. Anything may kill a process, so a crash counts only when a second worker has it too.
func (l *Lab) inSession(ctx context.Context, site worker.Site, do func(*suite.Session) error) (*report.Problem, error) {
	if err := l.compiling[site.Env.Julia.Exe](); err != nil {
		return nil, err
	}
	try := func() (*report.Problem, error) {
		session, err := suite.Open(ctx, site, l.Report.Run.Seed)
		if err != nil {
			return nil, err
		}
		defer session.Close()
		return measure.AsProblem(do(session))
	}
	if problem, err := try(); problem == nil || problem.Cause != report.CauseCrashed {
		return problem, err
	}
	return try()
}

func (l *Lab) listOnly(ctx context.Context, format suite.Format, site worker.Site, dir string) (listing suite.Listing, problem *report.Problem, err error) {
	problem, err = l.inSession(ctx, site, func(session *suite.Session) (err error) {
		listing, err = format.List(ctx, session, dir)
		return err
	})
	return listing, problem, err
}

// eachStand calls do for the stands that have no problem yet, as many at once as there are processors.
func (l *Lab) eachStand(ctx context.Context, stands []*stand, do func(context.Context, *stand) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(l.bench.Slots())
	for _, st := range stands {
		if st.problem == nil {
			group.Go(func() error { return do(ctx, st) })
		}
	}
	return group.Wait()
}

// build precompiles the package at every stand.
func (l *Lab) build(ctx context.Context, stands []*stand) error {
	return l.eachStand(ctx, stands, func(ctx context.Context, st *stand) (err error) {
		if err := st.site.DropForeignCode(); err != nil {
			return err
		}
		st.problem, err = l.inSession(ctx, st.site, func(session *suite.Session) error { return session.Build(ctx) })
		st.unready = st.problem != nil
		return err
	})
}
