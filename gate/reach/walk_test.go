package reach

import (
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// graphOf is a graph of methods, each on a line of its own.
func graphOf(tree *Tree, methods ...*node) *Graph {
	g := &Graph{tree: tree, methods: methods, named: map[string][]*node{}}
	for i, n := range methods {
		n.Name, n.at = nameOf(n.Key), &report.Location{File: n.File, Line: i + 1}
		n.identities = []string{n.Name}
		n.unit, n.inExtension = tree.unitOf(n.File)
		g.named[n.Key], g.named[n.Name] = append(g.named[n.Key], n), append(g.named[n.Name], n)
		if n.Foreign {
			g.foreign = append(g.foreign, n)
		}
	}
	g.loading = g.loadingReach()
	return g
}

func TestASiblingsMethodMayHaveRunWhileThePackagePrecompiled(t *testing.T) {
	const own, sibling = "src/Demo.jl", "src/Sib/src/Sib.jl"
	projects := map[string]digest{"Project.toml": {}, "src/Sib/Project.toml": {}}
	g := graphOf(&Tree{digests: projects, outlines: map[string]*outline{own: {Definitions: []definition{
		{Kind: KindConstant, Uses: []string{"direct", "build", "Block"}},
		{Kind: KindMethod, Macros: []string{"@unroll"}},
	}}}},
		&node{Key: "build Demo", File: own, loaded: true, Mentions: []string{"indirect Sib", "skipped Demo"}},
		&node{Key: "skipped Demo", File: own},
		&node{Key: "direct Sib", File: sibling}, &node{Key: "indirect Sib", File: sibling},
		&node{Key: "@unroll Sib", File: sibling, Mentions: []string{"helper Sib"}},
		&node{Key: "helper Sib", File: sibling}, &node{Key: "unused Sib", File: sibling},
		&node{Key: "length Base", File: sibling, Foreign: true, Needs: []string{"Block Sib"}},
	)
	for _, n := range g.methods {
		if ran := has(g.loading.Methods, n.Name); ran == (n.Name == "skipped" || n.Name == "unused") {
			t.Errorf("%s may have run: %t", n.Name, ran)
		}
	}
}

func TestWhichForeignMethodsAWorkloadMeasures(t *testing.T) {
	needs := []string{"Foo Demo"}
	g := graphOf(&Tree{},
		&node{Key: "work Demo", live: true, Mentions: []string{"sort Base", "Foo Demo"}},
		&node{Key: "hash Base", Foreign: true, Needs: needs, live: true},
		&node{Key: "copy Base", Foreign: true, Needs: needs, live: true},
		&node{Key: "isless Base", Foreign: true, Needs: needs, live: true, loaded: true},
	)
	g.roots = map[string]*roots{"w": {Timed: []string{"work Demo"}, Others: []string{"copy Base"}}}
	for _, n := range g.methods {
		var got report.EditedMethod
		g.Reach("w").Cover(&got, Edit{Kind: KindMethod, Name: n.Name, Location: *n.at, EndLine: n.at.Line}, "w")
		if (got.Workloads != nil) != (n.Name == "work" || n.Name == "hash") || got.Possible != (n.Name == "isless") {
			t.Errorf("%s: got %+v", n.Name, got)
		}
	}
}
