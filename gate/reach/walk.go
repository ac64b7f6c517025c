package reach

// A workload reaches whatever its code mentions, at any remove, whether or not that ran: a branch that the
// scout did not take counts too. Code that finds other code by reflection reaches all of it.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
)

var (
	// reflective functions find code by other means than a mention. The worker's ANYTHING, in graph.jl, is eval.
	reflective = []string{
		"eval", "@eval", "include", "include_string", "evalfile", "names", "methods", "subtypes", "deserialize",
	}
	// accessors are reflective in a statement. In a method the worker knows how they are
	// used, and has them as ACCESSORS in graph.jl.
	accessors = []string{"getfield", "getproperty", "getglobal"}
	// escaping functions start or use other processes, whose code no worker sees.
	escaping = []string{
		"Cmd", "@cmd", "cmd_gen", "julia_cmd", "addprocs", "pmap", "remotecall", "remotecall_fetch", "remotecall_wait",
		"remote_do", "spawnat", "@spawnat", "@distributed", "@everywhere",
	}
)

// aGroup is the mention of a group of benchmarks, from which a workload could run any of them.
// It is A_GROUP in graph.jl.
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

// names reports whether the walk has met a key.
func (w *walk) names(key string) bool { return w.mentions[key] || w.mentions[nameOf(key)] }

// allows reports whether the walk has met a type or one above it. Code that is compiled
// for an abstract type depends on the methods of all its subtypes, even those that it never gets.
func (w *walk) allows(key string) bool {
	return w.names(key) || slices.ContainsFunc(w.graph.named[key], func(n *node) bool {
		return slices.ContainsFunc(n.Supertypes, w.names)
	})
}

// close adds the foreign methods whose types are all met.
func (w *walk) close(met func(key string) bool) {
	unmet := func(key string) bool { return !met(key) }
	for count := -1; count != len(w.nodes); {
		count = len(w.nodes)
		for _, n := range w.graph.foreign {
			if !w.nodes[n] && !slices.ContainsFunc(n.Needs, unmet) {
				w.enter(n)
			}
		}
	}
}

// widen adds the foreign methods and, if the walk reflects, every method that it admits.
func (w *walk) widen() {
	if w.close(w.allows); w.reflects {
		w.enter(w.graph.methods...)
	}
}

// follow finds all that a workload and its set-up reach.
func (g *Graph) follow(r *roots) *walk {
	w := g.newWalk(anyMethod)
	w.mention(r.Timed...)
	w.mention(r.Others...)
	w.enter(g.common...)
	w.close(w.allows)
	w.reflects = w.reflects || w.mentions[aGroup]
	w.widen()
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
	setUp := g.newWalk(anyMethod)
	setUp.mention(roots.Others...)
	// Other packages' code may call a foreign method that the timed part does not name. Julia's having compiled it
	// is a sign of that, unless the set-up names it. If it was compiled before any workload ran, there is no telling.
	r.Measured = g.timed(roots, all, func(n *node) bool { return !setUp.names(n.Key) && !n.loaded })
	r.Possible = g.timed(roots, all, func(n *node) bool { return !setUp.names(n.Key) })
	return &r
}

// timed lists the live methods of a workload's timed part. unnamed picks among the foreign ones that it does not name.
func (g *Graph) timed(roots *roots, all *walk, unnamed func(*node) bool) (places []report.Location) {
	w := g.newWalk(nil)
	w.admits = func(n *node) bool { return n.live && (!n.Foreign || w.names(n.Key) || unnamed(n)) }
	w.mention(roots.Timed...)
	if w.close(all.names); w.reflects {
		w.enter(roots.inferred...)
	}
	for n := range w.nodes {
		if n.at != nil {
			places = append(places, *n.at)
		}
	}
	slices.SortFunc(places, func(a, b report.Location) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return slices.Compact(places)
}
