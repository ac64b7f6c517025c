package reach

// What may have run while the packages precompiled and the suite loaded. It may have
// filled a global, expanded a macro or made an input, so any workload may depend on it.

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// unitFolder matches the start of a path in a package that names its source, or one of its extensions.
var unitFolder = regexp.MustCompile(`^(?:src/|ext/([^/.]+))`)

// unitOf names the package or extension with which a file is precompiled. It is empty for a script.
func (t *Tree) unitOf(file string) (unit string, isExtension bool) {
	for dir := file; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		_, isPackage := t.digests[path.Join(dir, "Project.toml")]
		_, hasLongName := t.digests[path.Join(dir, "JuliaProject.toml")]
		if !isPackage && !hasLongName {
			continue
		}
		inside := strings.TrimPrefix(file, dir+"/")
		if found := unitFolder.FindStringSubmatch(inside); found != nil {
			return strings.TrimSuffix(file, inside) + found[0], found[1] != ""
		}
	}
	return "", false
}

// loadingReach holds every method that was live once the suite had loaded, less
// those that were only precompiled, and those that another package may have run.
func (g *Graph) loadingReach() Reach {
	ran, compiled := g.newWalk(isLoaded), g.newWalk(isLoaded)
	for _, parsed := range g.tree.outlines {
		for _, d := range parsed.Definitions {
			switch d.Kind {
			case KindPrecompile:
				compiled.mention(d.Uses...)
			case KindExport, KindImport:
			default:
				ran.mention(d.Uses...)
			}
		}
	}
	ran.heedStatements()
	for _, n := range g.methods {
		// The methods that Julia gives every module to include its files lead only to the statements above.
		if n.loaded && !compiled.nodes[n] && n.Name != "include" || strings.HasPrefix(n.Name, "@") {
			ran.enter(n)
		}
	}
	ran.widen()
	var borrowed []*node
	for unit, uses := range g.usesByUnit() {
		for n := range g.precompiling(unit, uses, ran).nodes {
			borrowed = append(borrowed, n)
		}
	}
	for _, n := range borrowed {
		ran.nodes[n] = true
		ran.mention(n.Mentions...)
	}
	return ran.reach()
}

// heedStatements notes the reflective and escaping functions that statements mention, which they do by bare names.
func (w *walk) heedStatements() {
	named := func(name string) bool { return w.mentions[name] && name != "include" }
	w.reflects = w.reflects || slices.ContainsFunc(slices.Concat(reflective, accessors), named)
	w.escapes = w.escapes || slices.ContainsFunc(escaping, named)
}

// usesByUnit gives the names that each package and loaded extension may call or expand as it precompiles.
func (g *Graph) usesByUnit() map[string][]string {
	uses := map[string][]string{}
	for file, parsed := range g.tree.outlines {
		unit, isExtension := g.tree.unitOf(file)
		if unit == "" || isExtension && g.lacksExtension(unit) {
			continue
		}
		for _, d := range parsed.Definitions {
			uses[unit] = append(uses[unit], d.Macros...)
			if d.Kind != KindImport && d.runs() || d.callsInSignature() {
				uses[unit] = append(uses[unit], d.Uses...)
			}
		}
	}
	return uses
}

// lacksExtension reports whether a unit is an extension that is not loaded, and not a file that extensions share.
func (g *Graph) lacksExtension(unit string) bool {
	name := path.Base(unit)
	entry := g.tree.texts[unit+".jl"] + g.tree.texts[path.Join(unit, name+".jl")]
	return strings.Contains(entry, "module "+name) && g.named[name] == nil
}

// callsInSignature reports whether a method's signature has a call in it, as in f(::Val{width()}).
func (d *definition) callsInSignature() bool {
	return strings.Count(d.Signature, "(call ")-strings.Count(d.Signature, "(call typeof ") > 1
}

// precompiling finds what one unit may have run as it precompiled. Its image shows which of its own
// methods ran, but keeps no sure trace of another unit's, so any of those that it mentions may have.
func (g *Graph) precompiling(unit string, uses []string, ran *walk) *walk {
	_, inExtension := g.tree.unitOf(unit + ".jl")
	w := g.newWalk(func(n *node) bool {
		// A package is precompiled without its extensions.
		return n.loaded || n.unit != "" && n.unit != unit && (inExtension || !n.inExtension)
	})
	w.mention(uses...)
	w.heedStatements()
	for n := range ran.nodes {
		if n.unit == unit {
			w.enter(n)
		}
	}
	w.widen()
	return w
}
