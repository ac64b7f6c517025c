// Package reach says what a change did, what a workload can run, and whether the two meet.
//
// A [Parser] reads checkouts into trees, and [Compare] lists the edits between two of them. A [Graph]
// follows the code that a worker has loaded, and gives each workload's [Reach]. Every doubt counts as
// touched.
package reach

import (
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Reach is the code on which one workload depends on one target. Its lists are sorted.
type Reach struct {
	// Unknown says why any edit at all may matter to it.
	Unknown string `json:"unknown,omitempty"`
	// Methods are those that it or its set-up may run, inline or infer. One whose definition
	// is not known goes by its function's name, and so stands for all of that function's.
	Methods []string `json:"methods,omitempty"`
	// Names are all that this code mentions. A new method of one of them may alter dispatch.
	Names []string `json:"names,omitempty"`
	// Loading and LoadingNames are the same for the code that may have run while the package and the suite loaded.
	Loading      []string `json:"loading,omitempty"`
	LoadingNames []string `json:"loading_names,omitempty"`
	// Measured holds the first lines of the methods that Julia compiled for its timed part.
	Measured []report.Location `json:"measured,omitempty"`
	// Possible also holds the precompiled methods that its timed part may run through other packages' code.
	Possible []report.Location `json:"possible,omitempty"`
}

// Touched says why the edits may alter what the workload runs, and is empty if they cannot.
// It must be asked of the workload's reach on both sides.
func (r *Reach) Touched(edits []Edit) string {
	var doubt string
	for _, e := range edits {
		switch {
		case r.runs(e):
			return "it reaches " + e.String()
		case doubt != "":
		case e.Wide:
			doubt = "any workload may depend on " + e.String()
		case e.isAmong(r.Loading):
			doubt = "loading may run " + e.String()
		case slices.ContainsFunc(e.Names, r.mentions):
			doubt = "it may depend on " + e.String()
		}
	}
	if doubt == "" && len(edits) > 0 {
		return r.Unknown
	}
	return doubt
}

// Runs reports whether the workload itself reaches one of the edited methods.
func (r *Reach) Runs(edits []Edit) bool { return slices.ContainsFunc(edits, r.runs) }

func (r *Reach) runs(e Edit) bool { return e.isAmong(r.Methods) }

func (r *Reach) mentions(name string) bool { return has(r.Names, name) || has(r.LoadingNames, name) }

// Measures reports whether the workload's timed part reaches the method that an edit wrote.
// It must be asked of the reach on the later side.
func (r *Reach) Measures(e Edit) bool { return slices.ContainsFunc(r.Measured, e.holds) }

// Cover adds what the reach of one workload, on the later side, says of the method that an edit wrote.
func (r *Reach) Cover(method *report.EditedMethod, e Edit, id string) {
	if r.Measures(e) {
		method.Workloads = append(method.Workloads, id)
	} else if slices.ContainsFunc(r.Possible, e.holds) {
		method.Possible = true
	}
	method.Loading = method.Loading || e.isAmong(r.Loading) || e.Kind != KindMethod && has(r.Loading, e.function)
}

func (e Edit) holds(at report.Location) bool {
	return at.File == e.File && e.Line <= at.Line && at.Line <= e.EndLine
}

func has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

// Kind is the sort of thing that was edited.
type Kind string

// The kinds of edit.
const (
	KindMethod     Kind = "method"
	KindConstant   Kind = "constant"
	KindType       Kind = "type"
	KindMacro      Kind = "macro"
	KindImport     Kind = "import"
	KindExport     Kind = "export"
	KindPrecompile Kind = "precompile"
	// KindStatement is any other code at the top level.
	KindStatement Kind = "statement"
	// KindFile is one that is not a package's source, such as data or preferences.
	KindFile Kind = "file"
	// KindVersion is the package's own version number.
	KindVersion Kind = "version"
	// KindEnvironment is Julia, a dependency or a preference.
	KindEnvironment Kind = "environment"
)

// Action is what a change did to a definition or a file.
type Action string

// The actions. A method with another signature is one that was removed and one that was added.
const (
	Added   Action = "added"
	Edited  Action = "edited"
	Removed Action = "removed"
	// Moved is the same definition in another file, or on the other side of a statement.
	Moved Action = "moved"
)

// Edit is one difference between two trees. Comments, docstrings and layout make none.
type Edit struct {
	Kind   Kind
	Action Action
	// Name is that of the function, constant, type or macro, without its module.
	Name string
	// Location is in the later tree, unless the thing was removed. A file has no lines.
	report.Location
	EndLine int
	// Wide is true when it may matter to any workload, whatever that reaches.
	Wide bool
	// Names are those whose meaning it may alter.
	Names []string

	// identity is that of a method's definition.
	identity string
	// function names that of the method, or of the first one inside a type or a statement. scope is where that stands.
	function, scope string
}

func (e Edit) isAmong(methods []string) bool {
	return e.Kind == KindMethod && (has(methods, e.identity) || has(methods, e.Name))
}

// String names the edit within a sentence.
func (e Edit) String() string {
	switch {
	case e.Kind == KindFile:
		return fmt.Sprintf("the %s file %s", e.Action, e.File)
	case e.Kind == KindVersion:
		return "the package's version"
	case e.Kind == KindEnvironment:
		return "the difference in " + e.Name
	case e.Name == "":
		return fmt.Sprintf("the %s statement at %s:%d", e.Action, e.File, e.Line)
	default:
		return fmt.Sprintf("the %s %s %s at %s:%d", e.Action, e.Kind, e.Name, e.File, e.Line)
	}
}

// EditedFunctions groups the methods that were edited or added. methods says how each of the edits is covered.
func EditedFunctions(edits []Edit, methods []report.EditedMethod) []report.EditedFunction {
	functions, places := []report.EditedFunction{}, map[[2]string]int{}
	for i, e := range edits {
		if e.function == "" || e.Action != Edited && e.Action != Added {
			continue
		}
		key := [2]string{e.scope, e.function}
		if _, known := places[key]; !known {
			places[key], functions = len(functions), append(functions, report.EditedFunction{Name: e.function})
		}
		f, method := &functions[places[key]], methods[i]
		method.Location = e.Location
		f.Methods = append(f.Methods, method)
	}
	for i := range functions {
		// Until the run is judged, every workload is expected to be measured.
		functions[i].Assess(func(string) bool { return true }, true)
	}
	return functions
}
