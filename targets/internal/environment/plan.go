package environment

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/targets/internal/project"
)

// superseded is the tool whose suites perfgate loads with a stand-in of its own.
const superseded = "PerfChecker"

// suppliedCompat keeps Pkg from settling a conflict with a version too old to measure with.
var suppliedCompat = map[string]string{"BenchmarkTools": "1"}

// question is all that Pkg is told about one side. It names no checkout, so
// sides with the same project files ask the same question.
type question struct {
	// Deps maps the names that can be imported to UUIDs, empty where a registry must say.
	Deps map[string]string `toml:"deps"`
	// Compat has the suite's bounds, and Pinned those of the side's pins.
	Compat map[string]string `toml:"compat"`
	Pinned map[string]string `toml:"pinned"`
	// Repositories are the packages that come from a Git repository.
	Repositories []Pin `toml:"repositories"`
	// StandIns describe the packages that come from a folder, by name.
	StandIns map[string]standIn `toml:"stand_ins"`
	// Seed has the versions in the user's own manifest, by name.
	Seed        map[string][]project.Entry `toml:"seed"`
	Preferences map[string]any             `toml:"preferences"`
}

// plan is one side on its way to an environment.
type plan struct {
	question
	side      Side
	libraries map[string]*project.File
	own       *project.File
	// projects are the suite's and the package's, the most specific first.
	projects []*project.File
	places   *places
	// local holds the packages that come from a folder, by UUID.
	local map[string]*project.File
	// foreign is true when some package is neither local nor a standard library.
	foreign bool

	// One of these is set by resolving.
	resolved *project.Manifest
	problem  *report.Problem
	// differing is that of the answer.
	differing map[string]string
}

func makePlan(need Need, side Side, libraries map[string]*project.File) (*plan, error) {
	own, err := project.Read(side.Tree.Dir)
	if err != nil {
		return nil, err
	}
	if !own.IsPackage() {
		return nil, fmt.Errorf("%s has lost its project file", side.Tree.Dir)
	}
	p := &plan{
		question: question{Deps: map[string]string{}, Compat: map[string]string{}, Pinned: map[string]string{}},
		side:     side, libraries: libraries, own: own, local: map[string]*project.File{},
	}
	suites, err := p.suiteProjects(need)
	if err != nil {
		return nil, err
	}
	p.develop(own)
	maps.Copy(p.Deps, own.StrongDeps())
	for _, suite := range suites {
		p.addSuite(suite)
	}
	for _, dir := range need.Develop {
		if err := p.developFolder(dir); err != nil {
			return nil, err
		}
	}
	if err := p.addPins(); err != nil {
		return nil, err
	}
	if own.Name != superseded {
		delete(p.Deps, superseded)
	}
	supply := need.Supply
	if need.Test {
		supply = append([]string{"Test"}, supply...)
	}
	p.supply(supply)
	p.projects = slices.Concat(suites, []*project.File{own})
	p.places = newPlaces(side, p.projects, need)
	p.Seed = p.places.seed()
	if p.Preferences, err = p.places.preferences(); err != nil {
		return nil, err
	}
	return p, p.locate()
}

// suiteProjects reads the project files that the need names.
func (p *plan) suiteProjects(need Need) ([]*project.File, error) {
	var suites []*project.File
	if need.Project != "" {
		file, err := project.Read(p.side.Tree.place(p.own.Dir, need.Project))
		if err != nil {
			return nil, err
		}
		if file != nil {
			suites = append(suites, file)
		}
	}
	if need.Test {
		file, err := targetProject(p.own, "test", "test")
		if err != nil {
			return nil, err
		}
		suites = append(suites, file)
	}
	return suites, nil
}

// targetProject is the project file in a package's folder, or else one made
// from a list in its [targets].
func targetProject(pkg *project.File, folder, target string) (*project.File, error) {
	file, err := project.Read(filepath.Join(pkg.Dir, folder))
	if file != nil || err != nil {
		return file, err
	}
	file = &project.File{Dir: pkg.Dir, Deps: map[string]string{}, Compat: pkg.Compat, Sources: pkg.Sources}
	for _, name := range pkg.Targets[target] {
		if file.Deps[name] = pkg.Lookup(name); file.Deps[name] == "" {
			return nil, fmt.Errorf("%s lists %s in [targets] but not in [extras]", pkg.Name, name)
		}
	}
	return file, nil
}

func (p *plan) addSuite(suite *project.File) {
	for name, uuid := range suite.StrongDeps() {
		// The checkout's own identity wins over what the candidate's suite calls it.
		if name == p.own.Name {
			continue
		}
		p.Deps[name] = uuid
		if bound := suite.Compat[name]; bound != "" {
			p.Compat[name] = bound
		}
	}
	if suite.UUID != p.own.UUID && hasSource(suite) {
		p.develop(suite)
	}
}

func (p *plan) develop(pkg *project.File) {
	if p.local[pkg.UUID] == nil {
		p.local[pkg.UUID], p.Deps[pkg.Name] = pkg, pkg.UUID
	}
}

func (p *plan) developFolder(dir string) error {
	file, err := project.Read(p.side.Tree.place(p.side.Tree.Root, dir))
	// An old revision may lack the folder; its dependency is then the registry's.
	if file.IsPackage() {
		p.develop(file)
	}
	return err
}

var bareVersion = regexp.MustCompile(`^v?(\d+(\.\d+){0,2})$`)

func (p *plan) addPins() error {
	for _, pin := range p.side.Pins {
		switch {
		case pin.Path != "":
			if err := p.developFolder(pin.Path); err != nil {
				return err
			}
			continue
		case pin.Name == p.own.Name:
			return fmt.Errorf("%s is the measured package, so it cannot be pinned", pin.Name)
		case pin.URL != "" || pin.Rev != "":
			p.Repositories, p.foreign = append(p.Repositories, pin), true
		case pin.Name == "":
			return fmt.Errorf("a pin needs a name, a URL or a path, and one has only %+v", pin)
		case pin.Version != "":
			// For a pin, 1.2 is any 1.2.x; in [compat] it would allow 1.3.
			p.Pinned[pin.Name] = bareVersion.ReplaceAllString(pin.Version, "$1 - $1")
		}
		if pin.Name != "" && p.Deps[pin.Name] == "" {
			p.Deps[pin.Name] = pin.UUID
		}
	}
	return nil
}

func (p *plan) supply(names []string) {
	for _, name := range names {
		if _, listed := p.Deps[name]; listed {
			continue
		}
		p.Deps[name] = ""
		for uuid, library := range p.libraries {
			if library.Name == name {
				p.Deps[name] = uuid
			}
		}
		if bound := suppliedCompat[name]; bound != "" {
			p.Compat[name] = bound
		}
	}
}
