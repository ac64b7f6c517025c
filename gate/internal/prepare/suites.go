package prepare

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// Prepared is the leading candidate's suites on every target of a lineup.
type Prepared struct {
	*Workspace
	Lineup  *lineup.Lineup
	Package string
	// Threads is the number that every worker has.
	Threads int
	Suites  []*Suite

	// ready are the targets that have the package, the leading candidate first.
	ready []*source
	own   map[ownKey]*ownSuite
}

// Suite is one format on several targets.
type Suite struct {
	suite.Format
	// Sites begin with the leading candidate's. One that is not ready has a problem in its Target.
	Sites []worker.Site
	// Dir is the package's folder in the checkout from which a static format is listed.
	Dir string

	// Included lists the files that the leading candidate's script included, once it has been listed.
	Included []string

	// develop lists the folders of packages that the suite's script develops.
	develop []string
	// versions has each site's dependencies.
	versions []map[string]string
}

// Prepare gives every target a checkout and, for each suite, an environment. [Prepared.Build] comes next.
func (w *Workspace) Prepare(ctx context.Context, l *lineup.Lineup) (*Prepared, error) {
	declaration, err := w.Declaration(ctx, l.Lead())
	if err != nil {
		return nil, err
	}
	p := &Prepared{Workspace: w, Lineup: l, Package: declaration.Package, Threads: w.Settings.Threads,
		own: map[ownKey]*ownSuite{}}
	if p.ready, err = w.checkOut(ctx, l); err != nil {
		return p, err
	}
	formats := w.donor.formats
	for _, note := range w.donor.unfit {
		w.Note(note)
	}
	for _, format := range formats {
		if format.Threads > p.Threads && w.Settings.Source("threads") == config.SourceDefault {
			p.Threads = min(format.Threads, config.MaxThreads)
		}
	}
	for i, format := range formats {
		// An environment is costly, and may fail, so none is made for a suite that is not wanted.
		wanted := !format.Static || i == len(formats)-1 && len(p.Suites) == 0
		if !wanted {
			if wanted, err = p.wanted(ctx, format); err != nil {
				return p, err
			}
		}
		if !wanted {
			continue
		}
		s := &Suite{Format: format, Dir: declaration.Dir}
		if err := p.makeSites(ctx, s, p.ready, nil); err != nil {
			return p, err
		}
		p.Suites = append(p.Suites, s)
	}
	return p, nil
}

// Alone prepares the package with no suite, for a run whose only one has turned out to be of no use.
func (p *Prepared) Alone(ctx context.Context) (*Suite, error) {
	s := &Suite{Format: suite.PackageAlone, Dir: p.donor.own.Dir}
	if err := p.makeSites(ctx, s, p.ready, nil); err != nil {
		return nil, err
	}
	p.Suites = append(p.Suites, s)
	return s, p.build(ctx, s)
}

// wanted reports whether a static format has anything that is selected.
func (p *Prepared) wanted(ctx context.Context, format suite.Format) (bool, error) {
	site, err := p.Bare(ctx, p.donor.Target)
	if err != nil {
		return false, err
	}
	listing, problem, err := p.list(ctx, format, site, site.Env.Dir)
	selected := func(task suite.Task) bool { return p.Lineup.Selects(&task.Workload) }
	// A suite that cannot be prepared is reported, and so selected again, under its entry's name.
	named := slices.Contains(p.Settings.Only, report.Literal(format.Entry))
	return problem != nil || named || slices.ContainsFunc(listing.Tasks, selected), err
}

// makeSites gives the sources environments for a suite. own, if not nil, is to have its own checkout.
func (p *Prepared) makeSites(ctx context.Context, s *Suite, sources []*source, own *source) error {
	sources = slices.DeleteFunc(slices.Clone(sources), func(t *source) bool { return t.Of != "" && t.Of != s.Package })
	sides := make([]targets.Side, len(sources))
	for i, source := range sources {
		sides[i] = targets.Side{
			Checkout: source.checkout, Julia: source.julia, Pins: p.pins(source, s.Format),
			ShownOnly: !p.Lineup.Compares(source.Label, true),
		}
		if source == own {
			sides[i].Checkout = own.own
		}
	}
	need := targets.Need{Name: s.Name, Project: s.Project, Test: s.Test, Supply: s.Supply, Develop: s.develop}
	environments, err := p.environments(ctx, need, sides)
	if err != nil {
		return err
	}
	s.Sites, s.versions = nil, nil
	for i, made := range environments {
		site := p.site(sources[i], s.Name, made.Env)
		if sources[i] != own {
			site.Inputs = sources[i].inputs
		}
		site.Threads, site.Target.Problem = p.Threads, made.Problem
		if made.Problem != nil {
			made.Problem.Step = report.StepEnvironment
		}
		s.Sites, s.versions = append(s.Sites, site), append(s.versions, made.Versions)
	}
	return nil
}

// environments makes one for each side, and watches their files.
func (w *Workspace) environments(
	ctx context.Context, need targets.Need, sides []targets.Side,
) ([]targets.Prepared, error) {
	// One that was made before is written again.
	w.watched.check(inEnvironment)
	environments, err := w.Store.Prepare(ctx, need, sides)
	for i, made := range environments {
		if made.Env.Project != "" {
			w.watched.add(inEnvironment, sides[i].Checkout.Label, made.Env.Project)
			w.depots[made.Env.Depot] = sides[i].Checkout.Label
		}
	}
	return environments, err
}

// pins are the dependencies that a target's declaration and a suite fix for it.
func (p *Prepared) pins(s *source, format suite.Format) []targets.Pin {
	declared := slices.Clone(s.Pins)
	if format.Pins != nil {
		for _, pin := range format.Pins(s.Release) {
			declared = append(declared, targets.Pin(pin))
		}
	}
	var pins []targets.Pin
	for _, pin := range declared {
		if pin.Path != "" && !filepath.IsAbs(pin.Path) {
			pin.Path = path.Join(p.Store.Subdir(), pin.Path)
		}
		// The target's own come first, and win.
		if pin.Name == "" || !slices.ContainsFunc(pins, func(known targets.Pin) bool { return known.Name == pin.Name }) {
			pins = append(pins, pin)
		}
	}
	return pins
}

// Supply prepares a suite again with what its script asked Pkg for, and reports whether any of that was new.
func (p *Prepared) Supply(ctx context.Context, s *Suite, lacking suite.Lacking) (bool, error) {
	before := len(s.Supply) + len(s.develop)
	for _, name := range lacking.Names {
		if !slices.Contains(s.Supply, name) {
			s.Supply = append(s.Supply, name)
		}
	}
	env := s.Sites[0].Env
	for _, folder := range lacking.Paths {
		at := env.Locate(folder, 0)
		if at != nil && filepath.Clean(folder) != env.Dir && !slices.Contains(s.develop, at.File) {
			s.develop = append(s.develop, at.File)
		}
	}
	if len(s.Supply)+len(s.develop) == before {
		return false, nil
	}
	if err := p.makeSites(ctx, s, p.ready, nil); err != nil {
		return false, err
	}
	return true, p.build(ctx, s)
}

// Dependencies lists those whose version is not the same on every target.
func (p *Prepared) Dependencies() []report.Dependency {
	differing := map[string]map[string]string{}
	for _, s := range p.Suites {
		ready, versions := 0, map[string]map[string]string{}
		for i, site := range s.Sites {
			if site.Target.Problem != nil {
				continue
			}
			ready++
			for name, version := range s.versions[i] {
				if versions[name] == nil {
					versions[name] = map[string]string{}
				}
				versions[name][site.Target.Label] = version
			}
		}
		for name, byTarget := range versions {
			distinct := slices.Compact(slices.Sorted(maps.Values(byTarget)))
			if name != p.Package && (len(distinct) > 1 || len(byTarget) < ready) {
				differing[name] = byTarget
			}
		}
	}
	var dependencies []report.Dependency
	for _, name := range slices.Sorted(maps.Keys(differing)) {
		dependencies = append(dependencies, report.Dependency{Name: name, Versions: differing[name]})
	}
	return dependencies
}
