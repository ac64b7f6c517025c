package environment

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets/internal/project"
)

// knownLibraries remembers each Julia's standard libraries.
var knownLibraries sync.Map

// standardLibraries returns the project files of Julia's own packages, by UUID.
func standardLibraries(ctx context.Context, julia worker.Julia) (map[string]*project.File, error) {
	if known, ok := knownLibraries.Load(identity(julia)); ok {
		return known.(map[string]*project.File), nil
	}
	dir := filepath.Join(julia.Home(), "share", "julia", "stdlib", fmt.Sprintf("v1.%d", julia.Minor()))
	items, err := os.ReadDir(dir)
	if err != nil {
		// A wrapper lives apart from the Julia that it starts.
		var out []byte
		if out, err = julia.Script(ctx, worker.Script{Source: "print(Sys.STDLIB)"}); err == nil {
			dir = string(out)
			items, err = os.ReadDir(dir)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot find the standard library of %s: %w", julia.Exe, err)
	}
	libraries := map[string]*project.File{}
	for _, item := range items {
		if file, _ := project.Read(filepath.Join(dir, item.Name())); file.IsPackage() {
			libraries[file.UUID] = file
		}
	}
	knownLibraries.Store(identity(julia), libraries)
	return libraries, nil
}

func identity(julia worker.Julia) string { return julia.Version + " " + julia.Exe }

// resolveAlone makes the manifest of a plan that needs nothing from Pkg.
func (p *plan) resolveAlone() {
	p.resolved = project.NewManifest(p.side.Julia.Version)
	added := map[string]bool{}
	var add func(deps map[string]string)
	add = func(deps map[string]string) {
		for name, uuid := range deps {
			file := p.local[uuid]
			if file == nil {
				file = p.libraries[uuid]
			}
			if file != nil && !added[uuid] {
				added[uuid] = true
				p.resolved.Packages[name] = append(p.resolved.Packages[name], file.Entry())
				add(file.StrongDeps())
			}
		}
	}
	add(p.Deps)
}
