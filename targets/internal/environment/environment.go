// Package environment makes the Julia environments in which checkouts are
// measured.
//
// Go works out which packages come from a folder, so that [sources], workspaces
// and monorepos mean the same on every Julia. Pkg chooses the versions of the
// rest. It sees those folders only as stand-ins, so it cannot touch a checkout,
// and its answer serves every checkout with the same project files.
package environment

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/BurntSushi/toml"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets/internal/project"
)

// Need says what an environment must load besides the package and its direct
// dependencies.
type Need struct {
	// Name, such as "benchmark", names the log.
	Name string
	// Project is a folder whose project file lists more dependencies. It is
	// relative to the package or absolute, and need not exist.
	Project string
	// Test adds Test, and test/Project.toml or else the test target.
	Test bool
	// Supply names packages that are added unless a project file lists them.
	Supply []string
	// Develop lists more packages' folders, relative to the checkout's root or absolute.
	Develop []string
}

// Pin fixes one dependency, with the meaning of Pkg.PackageSpec's keywords.
type Pin struct {
	Name    string `toml:"name,omitempty"`
	UUID    string `toml:"uuid,omitempty"`
	Version string `toml:"version,omitempty"`
	URL     string `toml:"url,omitempty"`
	Rev     string `toml:"rev,omitempty"`
	Subdir  string `toml:"subdir,omitempty"`
	// Path is a package's folder, like an element of [Need.Develop].
	Path string `toml:"-"`
}

// Prepared is one side's environment, or why it has none.
type Prepared struct {
	Env worker.Env
	// Versions has the dependencies that come from a registry or a URL, by name.
	Versions map[string]string
	Problem  *report.Problem
}

// Tree is an exported checkout and its private folders.
type Tree struct {
	// Root is the export of the user's working tree Live, and Dir the package's folder in it.
	Root, Dir, Live string
	// Projects lists the folders with a project file, relative to Root.
	Projects []string
	// Depot receives compiled code, and Environments the environments.
	Depot, Environments string
	// Ignores reports whether Git ignores a file in Live.
	Ignores func(path string) bool

	building sync.Mutex
	built    map[string]bool
}

// Restore readies the private folders for a run. A depot that has changed since
// it was shelved is emptied: Julia throws on some corrupt compiled files, and
// the package would get the blame.
func (t *Tree) Restore() error {
	err := files.RemoveAll(t.Environments)
	// A run that was killed has left its link.
	_ = os.Remove(t.artifacts())
	if !cache.Intact(t.Depot) {
		err = errors.Join(err, files.RemoveAll(t.Depot))
	}
	return errors.Join(err, os.MkdirAll(t.Depot, 0o755))
}

// Shelve keeps the compiled code for a later run, and drops the workloads'
// scratch spaces. If that fails, the later run compiles again.
func (t *Tree) Shelve() {
	_ = os.Remove(t.artifacts())
	if files.RemoveAll(filepath.Join(t.Depot, "scratchspaces")) == nil {
		_ = cache.Seal(t.Depot)
	}
}

// Side is a checkout on one Julia.
type Side struct {
	Label string
	Tree  *Tree
	Julia worker.Julia
	Pins  []Pin
	// ShownOnly marks a side that is in no gated comparison.
	ShownOnly bool
}

// Preparer makes environments.
type Preparer struct {
	Cache *cache.Cache
	// Logs is the report's logs folder, or empty.
	Logs string
}

// Prepare returns a result for each side. Its error is a fault that is no side's.
func (p Preparer) Prepare(ctx context.Context, need Need, sides []Side) ([]Prepared, error) {
	prepared := make([]Prepared, len(sides))
	plans := make([]*plan, len(sides))
	var sound []*plan
	for i, side := range sides {
		libraries, err := standardLibraries(ctx, side.Julia)
		if err != nil {
			return nil, err
		}
		if plans[i], err = makePlan(need, side, libraries); err != nil {
			prepared[i].Problem = side.Tree.problem(err)
			continue
		}
		sound = append(sound, plans[i])
	}
	for again := true; again; {
		if err := p.resolve(ctx, need, sound); err != nil {
			return nil, err
		}
		again = false
		for _, plan := range sound {
			if plan.reclaim() {
				again, plan.resolved = true, nil
				if err := plan.locate(); err != nil {
					plan.problem = plan.side.Tree.problem(err)
				}
			}
		}
	}
	failures := make([]error, len(sides))
	var group sync.WaitGroup
	for i, plan := range plans {
		if plan != nil {
			group.Go(func() { prepared[i], failures[i] = p.finish(ctx, plan) })
		}
	}
	group.Wait()
	return prepared, errors.Join(errors.Join(failures...), ctx.Err())
}

// finish writes a resolved plan's environment and builds its packages.
func (p Preparer) finish(ctx context.Context, plan *plan) (Prepared, error) {
	if plan.problem != nil {
		return Prepared{Problem: plan.problem}, nil
	}
	tree := plan.side.Tree
	file, manifest, versions := plan.environment()
	if err := tree.takeCopies(manifest, plan.differing); err != nil {
		return Prepared{}, err
	}
	if plan.foreign {
		tree.shareArtifacts()
	}
	content := map[string]any{"Project.toml": file, "Manifest.toml": manifest}
	if len(plan.Preferences) > 0 {
		content["LocalPreferences.toml"] = plan.Preferences
	}
	text, err := toml.Marshal(content)
	dir := filepath.Join(tree.Environments, cache.Key(string(text))[:8])
	for name, value := range content {
		err = errors.Join(err, project.Write(filepath.Join(dir, name), value))
	}
	if err != nil {
		return Prepared{}, err
	}
	env := worker.Env{
		Julia: plan.side.Julia, Project: dir, Depot: tree.Depot,
		Root: tree.Root, Dir: tree.Dir, Package: plan.own.Name, UUID: plan.own.UUID,
	}
	return Prepared{Env: env, Versions: versions, Problem: p.build(ctx, plan, env)}, nil
}

// environment is the resolved manifest with the checkout's own folders in it,
// and a project file to go with it.
func (p *plan) environment() (*project.File, *project.Manifest, map[string]string) {
	file := &project.File{Deps: map[string]string{}, Extras: map[string]string{}}
	manifest, versions := project.NewManifest(p.side.Julia.Version), map[string]string{}
	for name, entries := range p.resolved.Packages {
		for _, entry := range entries {
			switch local := p.local[entry.UUID]; {
			case local != nil:
				entry = local.Entry()
				entry.Path = local.Dir
			case entry.Path != "":
				continue
			case entry.URL != "":
				versions[name] = entry.Version + "#" + entry.Tree[:min(7, len(entry.Tree))]
			case entry.Tree != "":
				versions[name] = entry.Version
			}
			manifest.Packages[name] = append(manifest.Packages[name], entry)
			if uuid, direct := p.Deps[name]; direct && (uuid == "" || uuid == entry.UUID) || entry.URL != "" {
				file.Deps[name] = entry.UUID
			} else if p.Preferences[name] != nil {
				// Julia reads preferences only for packages that the project file names.
				file.Extras[name] = entry.UUID
			}
		}
	}
	return file, manifest, versions
}
