package reach

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// node is one of the user's methods or types, or a global, as the worker describes it.
//
// A key is a name, a space and a module. A mention is a key, or a bare name for that in any module.
type node struct {
	// Key is that of the global, or of the type or function. A function's methods share it.
	Key      string
	Mentions []string
	// Supertypes are the keys of the user's abstract types above a type.
	Supertypes []string

	// The rest is for methods.
	Name, File string
	Line       int
	// Foreign marks a method of a function that is not the user's, which any code may therefore call.
	Foreign bool
	// Needs are the keys of the user's types in its signature. Nothing can call it without each of them.
	Needs []string

	// live is true once Julia has run, inferred or inlined it, and loaded if it had by the end of loading.
	live, loaded bool
	// at is nil outside the checkout.
	at *report.Location
	// unit is the package or extension with which it is precompiled, and is empty outside the checkout's packages.
	unit        string
	inExtension bool
	// identities are those of the definitions that it stands in, or else its names.
	identities []string
}

func (n *node) isMethod() bool { return n.Name != "" }

func nameOf(key string) string {
	name, _, _ := strings.Cut(key, " ")
	return name
}

// roots are where a workload enters the graph.
type roots struct {
	Timed, Others []string
	// inferred are the methods that Julia inferred while it ran.
	inferred []*node
}

// Graph is the code that one worker has loaded, and where its workloads enter it.
type Graph struct {
	worker Worker
	env    worker.Env
	tree   *Tree

	methods []*node
	// named finds the nodes that a mention stands for.
	named   map[string][]*node
	foreign []*node
	roots   map[string]*roots

	// loading is what may have run while the suite loaded.
	loading Reach
	// common are the methods that every workload is taken to reach.
	common []*node
	// incomplete is true when Julia inferred a method that the graph lacks.
	incomplete bool
}

// NewGraph reads the code of a worker that has loaded its suite, tracks what it
// compiles and has run no workload. tree is its checkout, and ids name its workloads.
func NewGraph(ctx context.Context, w Worker, env worker.Env, tree *Tree, ids []string) (*Graph, error) {
	g := &Graph{worker: w, env: env, tree: tree, named: map[string][]*node{}, roots: map[string]*roots{}}
	for _, id := range ids {
		if err := g.addRoots(ctx, id, false); err != nil {
			return nil, err
		}
	}
	if err := g.update(ctx); err != nil {
		return nil, err
	}
	for _, n := range g.methods {
		if n.loaded = n.live; n.Name == "__init__" {
			// It may hand any function that it mentions to code that calls it later.
			g.common = append(g.common, n)
		}
	}
	g.loading = g.loadingReach()
	return g, nil
}

// Ran must follow the runs of each workload, before another one runs.
func (g *Graph) Ran(ctx context.Context, id string) error { return g.addRoots(ctx, id, true) }

func (g *Graph) addRoots(ctx context.Context, id string, ran bool) error {
	var more roots
	if err := g.worker.Call(ctx, callTime, worker.Request{"roots", id, strconv.FormatBool(ran)}, &more); err != nil {
		return err
	}
	if known := g.roots[id]; known != nil {
		more.Timed, more.Others = append(more.Timed, known.Timed...), append(more.Others, known.Others...)
	}
	g.roots[id] = &more
	return nil
}

// Finish follows the last workload.
func (g *Graph) Finish(ctx context.Context) error {
	if err := g.update(ctx); err != nil {
		return err
	}
	var reply struct{ Inferred map[string][]int }
	if err := g.worker.Call(ctx, callTime, worker.Request{"inferred"}, &reply); err != nil {
		return err
	}
	var surprises []*node
	for id, numbers := range reply.Inferred {
		r := g.roots[id]
		if r == nil {
			continue
		}
		expected := g.follow(r)
		for _, number := range numbers {
			if number < 0 || number >= len(g.methods) {
				g.incomplete = true
				continue
			}
			method := g.methods[number]
			// A way that the graph does not show is open to the other workloads too, which find the code compiled.
			if r.inferred = append(r.inferred, method); !expected.nodes[method] {
				surprises = append(surprises, method)
			}
		}
	}
	g.common = append(g.common, surprises...)
	return nil
}

// LeaveOut keeps what was compiled for some workloads out of the worker's image. It follows [Graph.Finish].
func (g *Graph) LeaveOut(ctx context.Context, ids []string) error {
	return g.worker.Call(ctx, callTime, append(worker.Request{"leave-out"}, ids...), nil)
}

// update adds the nodes that are new, and learns which methods are live.
func (g *Graph) update(ctx context.Context) error {
	var reply struct {
		Methods, Values []*node
		Live            []int
	}
	if err := g.worker.Call(ctx, callTime, worker.Request{"graph"}, &reply); err != nil {
		return err
	}
	for _, n := range slices.Concat(reply.Methods, reply.Values) {
		g.named[n.Key] = append(g.named[n.Key], n)
		g.named[nameOf(n.Key)] = append(g.named[nameOf(n.Key)], n)
	}
	for _, n := range reply.Methods {
		if n.at = g.env.Locate(n.File, n.Line); n.at != nil {
			n.identities = g.tree.methodsAt(*n.at)
			n.unit, n.inExtension = g.tree.unitOf(n.at.File)
		}
		if n.identities == nil {
			n.identities = []string{n.Name, nameOf(n.Key)}
		}
		if g.methods = append(g.methods, n); n.Foreign {
			g.foreign = append(g.foreign, n)
		}
	}
	for _, number := range reply.Live {
		if number < 0 || number >= len(g.methods) {
			return errors.New("the worker named a method that it had not described")
		}
		g.methods[number].live = true
	}
	return nil
}

// methodsAt identifies the methods that are written at a line.
func (t *Tree) methodsAt(at report.Location) (identities []string) {
	if parsed := t.outlines[at.File]; parsed != nil {
		for i := range parsed.Definitions {
			if d := &parsed.Definitions[i]; d.Kind == KindMethod && d.Line <= at.Line && at.Line <= d.EndLine {
				identities = append(identities, d.identity(at.File))
			}
		}
	}
	return identities
}
