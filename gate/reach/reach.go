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
	// Functions names those with a method that it or its set-up may run, inline or infer.
	Functions []string `json:"functions,omitempty"`
	// Loading names those that may have run while the package and the suite were loading.
	Loading []string `json:"loading,omitempty"`
	// Names are all that this code mentions. A new method of one of them may alter dispatch.
	Names []string `json:"names,omitempty"`
	// Measured holds the first lines of the methods that Julia compiled for its timed part.
	Measured []report.Location `json:"measured,omitempty"`
}

// Touched says why the edits may alter what the workload runs, and is empty if they cannot.
// It must be asked of the workload's reach on both sides.
func (r *Reach) Touched(edits []Edit) string {
	var doubt string
	for _, e := range edits {
		switch {
		case e.Kind == KindMethod && has(r.Functions, e.Name):
			return "it reaches " + e.String()
		case doubt != "":
		case e.Wide:
			doubt = "any workload may depend on " + e.String()
		case e.Kind == KindMethod && has(r.Loading, e.Name):
			doubt = "loading may run " + e.String()
		case slices.ContainsFunc(e.Names, func(name string) bool { return has(r.Names, name) }):
			doubt = "it may depend on " + e.String()
		}
	}
	if doubt == "" && len(edits) > 0 {
		return r.Unknown
	}
	return doubt
}

// Measures reports whether the workload's timed part reaches the method that an edit wrote.
// It must be asked of the reach on the later side.
func (r *Reach) Measures(e Edit) bool {
	return slices.ContainsFunc(r.Measured, func(at report.Location) bool {
		return at.File == e.File && e.Line <= at.Line && at.Line <= e.EndLine
	})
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
}

// String names the edit within a sentence.
func (e Edit) String() string {
	switch {
	case e.Kind == KindFile:
		return fmt.Sprintf("the %s file %s", e.Action, e.File)
	case e.Kind == KindVersion:
		return "the version in " + e.File
	case e.Name == "":
		return fmt.Sprintf("the %s statement at %s:%d", e.Action, e.File, e.Line)
	default:
		return fmt.Sprintf("the %s %s %s at %s:%d", e.Action, e.Kind, e.Name, e.File, e.Line)
	}
}
