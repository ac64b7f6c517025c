package reach

// A workload reaches whatever its code mentions, at any remove, whether or not that ran: a branch that the
// scout did not take counts too. Only code that is found by reflection must be live to count.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

var (
	// reflective functions find code by other means than a mention.
	reflective = []string{
		"eval", "@eval", "include", "include_string", "evalfile", "names", "methods", "subtypes", "deserialize",
	}
	// accessors are reflective in a statement. In a method the worker knows how they are used.
	accessors = []string{"getfield", "getproperty", "getglobal"}
	// escaping functions start or use other processes, whose code no worker sees.
	escaping = []string{
		"Cmd", "@cmd", "cmd_gen", "julia_cmd", "addprocs", "pmap", "remotecall", "remotecall_fetch", "remotecall_wait",
		"remote_do", "spawnat", "@spawnat", "@distributed", "@everywhere",
	}
)

// aGroup is the mention of a group of benchmarks, from which a workload could run any of them.
const aGroup = "BenchmarkGroup BenchmarkTools"

// walk is the part of a graph that some roots lead to.
type walk struct {
	graph *Graph
	// admits says which methods may be entered.
	admits   func(*node) bool
	nodes    map[*node]bool
	mentions map[string]bool
	// reflects and escapes are true once it has met such a function.
	reflects, escapes bool
}

func (g *Graph) newWalk(admits func(*node) bool) *walk {
	return &walk{graph: g, admits: admits, nodes: map[*node]bool{}, mentions: map[string]bool{}}
}

func anyMethod(*node) bool { return true }

func isLive(n *node) bool { return n.live }

func isLoaded(n *node) bool { return n.loaded }

func (w *walk) mention(mentions ...string) {
	for _, mention := range mentions {
		if w.mentions[mention] {
			continue
		}
		w.mentions[mention] = true
		// A bare name is a symbol, or the name of a field.
		if name := nameOf(mention); name != mention {
			w.reflects = w.reflects || slices.Contains(reflective, name)
			w.escapes = w.escapes || slices.Contains(escaping, name)
		}
		for _, n := range w.graph.named[mention] {
			if !n.Foreign {
				w.enter(n)
			}
		}
	}
}

func (w *walk) enter(nodes ...*node) {
	for _, n := range nodes {
		if !w.nodes[n] && (!n.isMethod() || w.admits(n)) {
			w.nodes[n] = true
			w.mention(n.Mentions...)
		}
	}
}

// close adds the foreign methods whose types have all been met by a walk, which may be this one.
func (w *walk) close(types *walk) {
	unmet := func(key string) bool { return !types.mentions[key] && !types.mentions[nameOf(key)] }
	for count := -1; count != len(w.nodes); {
		count = len(w.nodes)
		for _, n := range w.graph.foreign {
			if !w.nodes[n] && !slices.ContainsFunc(n.Needs, unmet) {
				w.enter(n)
			}
		}
	}
}

// widen makes a walk that reflects reach every method that qualifies.
func (w *walk) widen(qualifies func(*node) bool) {
	if w.close(w); !w.reflects {
		return
	}
	for _, n := range w.graph.methods {
		if qualifies(n) {
			w.enter(n)
		}
	}
	w.close(w)
}

// follow finds all that a workload and its set-up reach.
func (g *Graph) follow(r *roots) *walk {
	w := g.newWalk(anyMethod)
	w.mention(r.Timed...)
	w.mention(r.Others...)
	w.enter(g.common...)
	w.close(w)
	w.reflects = w.reflects || w.mentions[aGroup]
	w.widen(isLive)
	return w
}

func sorted(names map[string]bool) []string { return slices.Sorted(maps.Keys(names)) }

func (w *walk) reach() Reach {
	methods, names := map[string]bool{}, map[string]bool{}
	for n := range w.nodes {
		for _, name := range n.identities {
			methods[name] = true
		}
	}
	for mention := range w.mentions {
		names[nameOf(mention)] = true
	}
	r := Reach{Methods: sorted(methods), Names: sorted(names)}
	if w.escapes {
		r.Unknown = "it may start another process"
	}
	return r
}

// loadingReach holds every method that was live once the suite had loaded, since any
// of them may have filled a global or made an input, less those that were only precompiled.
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
	named := func(name string) bool { return ran.mentions[name] && name != "include" }
	ran.reflects = ran.reflects || slices.ContainsFunc(slices.Concat(reflective, accessors), named)
	ran.escapes = ran.escapes || slices.ContainsFunc(escaping, named)
	for _, n := range g.methods {
		// The methods that Julia gives every module to include its files lead only to the statements above.
		if n.loaded && !compiled.nodes[n] && n.Name != "include" || strings.HasPrefix(n.Name, "@") {
			ran.enter(n)
		}
	}
	ran.widen(isLoaded)
	return ran.reach()
}

// Reach is that of a workload. Until it has run and [Graph.Finish] has followed, it is only a first guess.
func (g *Graph) Reach(id string) *Reach {
	roots := g.roots[id]
	if roots == nil {
		return &Reach{Unknown: "it was not traced"}
	}
	all := g.follow(roots)
	r := all.reach()
	r.Loading, r.LoadingNames = g.loading.Methods, g.loading.Names
	switch {
	case g.incomplete:
		r.Unknown = "Julia compiled a method that could not be traced"
	case g.loading.Unknown != "":
		r.Unknown = "loading may start another process"
	}
	timed := g.newWalk(nil)
	// A foreign method that was compiled before any workload ran counts only where it is called by name.
	timed.admits = func(n *node) bool {
		return n.live && (!n.Foreign || !n.loaded || timed.mentions[n.Key] || timed.mentions[nameOf(n.Key)])
	}
	timed.mention(roots.Timed...)
	if timed.close(all); timed.reflects {
		timed.enter(roots.inferred...)
	}
	for n := range timed.nodes {
		if n.at != nil {
			r.Measured = append(r.Measured, *n.at)
		}
	}
	slices.SortFunc(r.Measured, func(a, b report.Location) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	r.Measured = slices.Compact(r.Measured)
	return &r
}
