package environment

import (
	"maps"
	"slices"

	"github.com/perfgate-jl/perfgate/targets/internal/project"
)

// locate finds a place for every dependency of the environment and, in turn, of
// each package that turns out to be in a folder.
func (p *plan) locate() error {
	seen, visited := map[string]bool{}, map[string]bool{}
	wanted := map[string]string{}
	for before := -1; before < len(seen); {
		before = len(seen)
		for _, uuid := range slices.Sorted(maps.Keys(p.local)) {
			if pkg := p.local[uuid]; !visited[uuid] {
				visited[uuid] = true
				p.places.learn(pkg)
				if err := p.addBuildDeps(pkg); err != nil {
					return err
				}
				maps.Copy(wanted, pkg.StrongDeps())
			}
		}
		maps.Copy(wanted, p.Deps)
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			if !seen[name] {
				seen[name] = true
				p.locateOne(name, wanted[name])
			}
		}
	}
	return p.describeLocal()
}

func (p *plan) locateOne(name, uuid string) {
	if p.local[uuid] != nil || p.libraries[uuid] != nil && p.Pinned[name] == "" {
		return
	}
	if !p.isFixed(name) {
		folder, source := p.places.find(name, uuid)
		if folder != nil {
			p.develop(folder)
			return
		}
		if source.URL != "" || source.Rev != "" {
			p.Repositories = append(p.Repositories, Pin{Name: name, UUID: uuid, URL: source.URL, Rev: source.Rev, Subdir: source.Subdir})
		}
	}
	p.foreign = true
}

// isFixed reports whether a package's version or repository is already chosen.
func (p *plan) isFixed(name string) bool {
	return p.Pinned[name] != "" || slices.ContainsFunc(p.Repositories, func(pin Pin) bool { return pin.Name == name })
}

// reclaim develops the packages that Pkg took from a registry although they
// have a folder, as happens to a sibling that is reached only through a
// registered package. It reports whether the plan must be resolved again.
func (p *plan) reclaim() bool {
	if p.resolved == nil {
		return false
	}
	before := len(p.local)
	for name, entries := range registered(p.resolved) {
		if folder, _ := p.places.find(name, entries[0].UUID); folder != nil && !p.isFixed(name) {
			p.develop(folder)
		}
	}
	return len(p.local) > before
}

// addBuildDeps lets a package's build script import what Pkg.build would let it.
func (p *plan) addBuildDeps(pkg *project.File) error {
	if p.side.Tree.buildScript(pkg) == "" {
		return nil
	}
	file, err := targetProject(pkg, "deps", "build")
	if err != nil {
		return err
	}
	p.places.learn(file)
	maps.Copy(p.Deps, pkg.StrongDeps())
	maps.Copy(p.Deps, file.StrongDeps())
	return nil
}
