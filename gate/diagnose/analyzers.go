package diagnose

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Analyzer is one way of looking into a workload.
type Analyzer struct {
	Name string
	// Purpose says what it finds.
	Purpose string
	// Package is the Julia package that it needs, if any, and minor the oldest Julia.
	Package string
	minor   int
	// whole is true when it is about the package, and no one workload.
	whole bool
	// cold is true when it runs the workload's first lifecycle itself.
	cold bool
	// static is true when it reads code, and measures nothing.
	static bool
	scope  string
	limits []string
	run    func(context.Context, *analysis) error
}

const signatureScope = "the operation on its state's type, and what that calls; for a test item, the package's functions that it compiled"

// Analyzers are in the order in which an investigation runs them.
var Analyzers = []*Analyzer{
	{
		Name: "inference", Purpose: "Find run-time dispatch, untyped globals, boxed captures and unstable return types",
		static: true, scope: signatureScope, run: inference,
		limits: []string{"Only the repository's own lines are reported. A finding may lie on a path that seldom runs."},
	},
	{
		Name: "allocations", Purpose: "Find the lines that allocate most", run: allocations,
		scope:  "Julia's allocation profiler; the timed operation only; for one evaluation",
		limits: []string{"Allocated bytes are traffic, not memory held. Sizes are estimates when not every allocation can be recorded."},
	},
	{
		Name: "latency", Purpose: "Time loading, the first lifecycle and a warm one", cold: true, run: latency,
		scope:  "fresh process; loading the source; whole lifecycles, with preparing and verifying",
		limits: []string{"Each figure is one observation. The first lifecycle includes compiling perfgate's timing loop."},
	},
	{
		Name: "timing", Purpose: "Measure the warm operation's time, bytes and allocations", run: timing,
		scope:  "the timed operation only, in a sustained loop; for one evaluation",
		limits: []string{"The figures are from one process and one revision, so they say nothing about a change."},
	},
	{
		Name: "memory", Purpose: "Find reachable memory that grows with each operation", run: memory,
		scope: "objects reachable from the state, the result and the package's globals; resident memory of the process",
		limits: []string{
			"Growth may be an intended result or cache, and does not prove a leak.",
			"Reachable bytes, allocated bytes and resident memory are different quantities. Memory of C libraries shows only in the last.",
		},
	},
	{
		Name: "gc", Purpose: "Measure the share of time in garbage collection", run: garbage,
		scope:  "the runtime's counters around single evaluations of the operation",
		limits: []string{"A collection may be set off by garbage that preparing made."},
	},
	{
		Name: "profile", Purpose: "Find the lines that take most time", run: hotLines,
		scope:  "Julia's sampling profiler; the timed operation only; for one evaluation",
		limits: []string{"A line's time includes that of the libraries which it calls."},
	},
	{
		Name: "locks", Purpose: "Count the times that a task waited for a lock", minor: 11, run: locks,
		scope:  "conflicts on Julia's ReentrantLock during the operation, with a benchmark's set-up",
		limits: []string{"Conflicts depend on the number of threads. Spin locks and those of C libraries are not counted."},
	},
	{
		Name: "jet", Purpose: "Find what the compiler could not optimise, with JET", Package: "JET",
		static: true, scope: signatureScope, run: byPackage("JET", "jet"),
		limits: []string{"A finding may lie in a library, or on a path that seldom runs."},
	},
	{
		Name: "alloccheck", Purpose: "Find where compiled code can allocate, with AllocCheck", Package: "AllocCheck",
		static: true, scope: signatureScope, run: byPackage("AllocCheck", "alloccheck"),
		limits: []string{"An allocation that is possible need not happen."},
	},
	{
		Name: "snoopcompile", Purpose: "Time type inference in the first lifecycle, with SnoopCompile", Package: "SnoopCompile",
		cold: true, run: snoop, scope: "inference during the first lifecycle, with preparing and verifying",
	},
	{
		Name: "aqua", Purpose: "Check the package's quality, with Aqua", Package: "Aqua", whole: true,
		static: true, run: aqua, scope: "the whole package; Aqua's default checks, except that for persistent tasks",
		limits: []string{"What each failed check lists is in the log."},
	},
}

// Choose returns the analyzers with those names, in that order, or all when there are none.
func Choose(names []string) ([]*Analyzer, error) {
	if len(names) == 0 {
		return Analyzers, nil
	}
	var chosen []*Analyzer
	for _, name := range names {
		i := slices.IndexFunc(Analyzers, func(a *Analyzer) bool { return strings.EqualFold(a.Name, strings.TrimSpace(name)) })
		if i < 0 {
			var known []string
			for _, a := range Analyzers {
				known = append(known, a.Name)
			}
			return nil, fmt.Errorf("there is no analyzer %q; choose from %s", name, strings.Join(known, ", "))
		}
		if !slices.Contains(chosen, Analyzers[i]) {
			chosen = append(chosen, Analyzers[i])
		}
	}
	return chosen, nil
}

// lacks says what keeps the analyzer from running on Julia 1.minor with those packages, or nothing.
func (a *Analyzer) lacks(minor int, packages map[string]string) string {
	has := func(name string) bool { _, ok := packages[name]; return ok }
	switch {
	case minor < a.minor:
		return fmt.Sprintf("it needs Julia 1.%d or later", a.minor)
	// SnoopCompile keeps its recording in a package of its own, which is enough.
	case a.Package != "" && !has(a.Package) && !has(a.Package+"Core"):
		return a.Package + " is not in the workers' environment"
	}
	return ""
}
