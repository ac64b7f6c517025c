package environment

import (
	"context"
	_ "embed"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/BurntSushi/toml"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets/internal/project"
)

//go:embed build.jl
var buildScript string

// buildScript is the path of a package's deps/build.jl, or "". A package outside
// the checkout is the user's to build.
func (t *Tree) buildScript(pkg *project.File) string {
	path := filepath.Join(pkg.Dir, "deps", "build.jl")
	_, inside := t.relative(path)
	if _, err := os.Stat(path); err != nil || !inside {
		return ""
	}
	return path
}

// build runs the build scripts of the checkout's packages, dependencies first
// and once each.
func (p Preparer) build(ctx context.Context, plan *plan, env worker.Env) *report.Problem {
	tree := plan.side.Tree
	tree.building.Lock()
	defer tree.building.Unlock()
	if tree.built == nil {
		tree.built = map[string]bool{}
	}
	for _, pkg := range plan.buildOrder() {
		script := tree.buildScript(pkg)
		if script == "" || tree.built[script] {
			continue
		}
		if problem := p.runBuild(ctx, plan.side, env, script); problem != nil {
			return problem
		}
		tree.built[script] = true
	}
	return nil
}

func (p *plan) buildOrder() []*project.File {
	var order []*project.File
	seen := map[string]bool{}
	var add func(deps map[string]string)
	add = func(deps map[string]string) {
		for _, uuid := range slices.Sorted(maps.Values(deps)) {
			if pkg := p.local[uuid]; pkg != nil && !seen[uuid] {
				seen[uuid] = true
				add(pkg.StrongDeps())
				order = append(order, pkg)
			}
		}
	}
	add(p.Deps)
	return order
}

func (p Preparer) runBuild(ctx context.Context, side Side, env worker.Env, script string) *report.Problem {
	const separator = string(os.PathListSeparator)
	log, logName := p.log("build-" + side.Label)
	out, err := side.Julia.Script(ctx, worker.Script{
		Source: buildScript, Args: []string{script, env.Depot, env.Root}, Dir: filepath.Dir(script), Log: log, Network: true,
		Flags: []string{"--project=" + env.Project}, Vars: []string{"JULIA_LOAD_PATH=@" + separator + "@stdlib"},
	})
	if err == nil {
		return nil
	}
	failure := struct {
		Message, File string
		Line          int
	}{Message: err.Error(), File: script}
	// A script that exits or crashes leaves no account of itself.
	_ = toml.Unmarshal(out, &failure)
	return &report.Problem{
		Cause: report.CauseThrew, Log: logName, Location: side.Tree.location(failure.File, failure.Line),
		Message: side.Tree.shorten(script + " failed: " + firstLines(failure.Message)),
	}
}
