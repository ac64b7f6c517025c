package reach

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// placed is a definition in its file.
type placed struct {
	definition
	file string
	// after counts the statements before it that run code, which may see it or not.
	after int
	// paired is true once its counterpart in the other tree is found.
	paired bool
}

// Compare lists what differs between two trees, in the order of the files.
func Compare(before, after *Tree) []Edit {
	var edits []Edit
	var was, is []placed
	names := slices.Concat(slices.Collect(maps.Keys(before.digests)), slices.Collect(maps.Keys(after.digests)))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		old, existed := before.digests[name]
		now, exists := after.digests[name]
		file := Edit{Kind: KindFile, Action: Edited, Location: report.Location{File: name}, Wide: true}
		if old == now || (!existed || before.aside(name)) && (!exists || after.aside(name)) {
			continue
		}
		isSource := (!existed || before.isSource(name)) && (!exists || after.isSource(name))
		if isSource {
			was, is = append(was, before.definitions(name)...), append(is, after.definitions(name)...)
		}
		// A source file that comes or goes is an edit too: code may include a whole folder, or ask what is there.
		switch {
		case !existed:
			file.Action = Added
		case !exists:
			file.Action = Removed
		case isSource:
			continue
		case isProject(name) && withoutVersion(before.texts[name]) == withoutVersion(after.texts[name]):
			file.Kind, file.Names = KindVersion, versionNames
			file.Wide = after.anyDefinition(func(d *definition) bool { return strings.Contains(d.Text, "Project.toml") })
		}
		edits = append(edits, file)
	}
	edits = append(edits, newJudge(before, after).match(was, is)...)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return edits
}

var (
	versionLine = regexp.MustCompile(`(?m)^version\s*=.*$`)
	nameLine    = regexp.MustCompile(`(?m)^name\s*=\s*"(.*?)"`)
)

func withoutVersion(project string) string {
	head, tables, _ := strings.Cut("\n"+project, "\n[")
	return versionLine.ReplaceAllString(head, "") + tables
}

// isSource reports whether a file is a package's code, and so matters only for what it defines.
func (t *Tree) isSource(name string) bool {
	return sourceFolder.MatchString(name) && t.outlines[name] != nil && !t.outlines[name].Broken && !t.readsAsText(name)
}

// readsAsText reports whether any code names a source file, or lists its folder, other than to include it.
func (t *Tree) readsAsText(name string) bool {
	return t.anyDefinition(func(d *definition) bool {
		named := strings.Contains(d.Text, `"`+path.Base(name)+`"`) || strings.Contains(d.Text, "/"+path.Base(name)+`"`)
		listed := strings.Contains(d.Text, `src"`) && listsFolders.MatchString(d.Text)
		return (named || listed) && !slices.Contains(d.Uses, "include")
	})
}

func (t *Tree) anyDefinition(holds func(*definition) bool) bool {
	for _, parsed := range t.outlines {
		for i := range parsed.Definitions {
			if holds(&parsed.Definitions[i]) {
				return true
			}
		}
	}
	return false
}

// identity tells a method from the others, and outlasts an edit to its body.
func (d *definition) identity(file string) string { return file + " " + d.Signature }

// runs reports whether evaluating the definition may run the package's code.
func (d *definition) runs() bool {
	return d.Wrapped || d.Kind != KindMethod && d.Kind != KindExport && d.Kind != KindPrecompile
}

func (t *Tree) definitions(file string) (all []placed) {
	if t.outlines[file] == nil {
		return nil
	}
	statements := 0
	for _, d := range t.outlines[file].Definitions {
		all = append(all, placed{definition: d, file: file, after: statements})
		if d.runs() {
			statements++
		}
	}
	return all
}

// judge says how far an edit to a definition carries.
type judge struct {
	// imported holds the names in import statements, and macros those that the trees define.
	imported, macros map[string]bool
	// packages holds the names in the trees' projects.
	packages map[string]bool
}

func newJudge(trees ...*Tree) judge {
	j := judge{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, t := range trees {
		for file, text := range t.texts {
			if !isProject(file) {
				continue
			}
			if found := nameLine.FindStringSubmatch(text); found != nil {
				j.packages[found[1]] = true
			}
		}
		for _, parsed := range t.outlines {
			for _, d := range parsed.Definitions {
				if d.Kind == KindMacro {
					j.macros[d.Name] = true
				}
				for _, name := range d.Uses {
					j.imported[name] = j.imported[name] || d.Kind == KindImport
				}
			}
		}
	}
	return j
}

// plainFunction matches a name that is neither an operator's nor, by custom, a type's.
var plainFunction = regexp.MustCompile(`^[\p{Ll}_][\pL\pN\pM_!′]*$`)

// innerMethod matches the start of a method in a definition's text, and its name if that is written out.
var innerMethod = regexp.MustCompile(`\((?:function|=) (?:\(where |\(:: )*\(call (?:\(curly |\(\. \S+ :)?([^( ]*)`)

// function names what a definition gives a method to, and is empty if there is none.
func (d *definition) function() string {
	if d.Kind == KindMethod {
		return cmp.Or(d.Name, "(unnamed)")
	}
	if found := innerMethod.FindStringSubmatch(d.Text); found != nil && d.Kind != KindMacro {
		return cmp.Or(found[1], "(unnamed)")
	}
	return ""
}

// constructors is a type's text from its first inner method on.
func (d *definition) constructors() string {
	if at := innerMethod.FindStringIndex(d.Text); at != nil {
		return d.Text[at[0]:]
	}
	return ""
}

func (j judge) edit(p placed, action Action) Edit {
	e := Edit{
		Kind: p.Kind, Action: action, Name: p.Name, Location: report.Location{File: p.file, Line: p.Line},
		EndLine: p.EndLine, Wide: p.runs(), identity: p.identity(p.file), function: p.function(), scope: p.Scope,
	}
	// A package's module is written only in its main file, though the files that it includes stand in it too.
	if outermost, rest, _ := strings.Cut(p.Scope, " "); j.packages[outermost] {
		e.scope = rest
	}
	switch p.Kind {
	case KindExport, KindPrecompile:
		e.Names = slices.DeleteFunc(slices.Clone(p.Uses), func(name string) bool {
			// The types in a precompile statement mean what they did.
			return p.Kind == KindPrecompile && (!plainFunction.MatchString(name) || name == "typeof")
		})
	case KindMethod:
		// One of the package's own macros may do anything as it expands.
		e.Wide = e.Wide || p.Name == "" || slices.ContainsFunc(p.Macros, func(name string) bool { return j.macros[name] })
		if action != Edited {
			// Code that is not the package's may call a function that is not the package's.
			e.Wide = e.Wide || p.Qualified || j.imported[p.Name] || !plainFunction.MatchString(p.Name)
			e.Wide = e.Wide || p.Name == "__init__"
			e.Names = []string{p.Name}
		}
	default:
	}
	return e
}

// match pairs the definitions of the files that differ, the most alike first.
func (j judge) match(was, is []placed) (edits []Edit) {
	type key struct {
		kind              Kind
		file, scope, text string
		after             int
	}
	pair := func(keyOf func(placed) key, paired func(old, now placed)) {
		waiting := map[key][]int{}
		for i, p := range was {
			waiting[keyOf(p)] = append(waiting[keyOf(p)], i)
		}
		is = slices.DeleteFunc(is, func(now placed) bool {
			k := keyOf(now)
			if len(waiting[k]) == 0 {
				return false
			}
			old := &was[waiting[k][0]]
			paired(*old, now)
			waiting[k], old.paired = waiting[k][1:], true
			return true
		})
		was = slices.DeleteFunc(was, func(p placed) bool { return p.paired })
	}
	edits = j.reordered(was, is)
	pair(func(p placed) key { return key{p.Kind, p.file, p.Scope, p.Text, p.after} }, func(_, _ placed) {})
	pair(func(p placed) key { return key{kind: p.Kind, scope: p.Scope, text: p.Text} }, func(old, now placed) {
		if now.Kind != KindPrecompile && now.Kind != KindExport || old.file != now.file {
			edits = append(edits, j.edit(now, Moved))
		}
	})
	pair(func(p placed) key {
		return key{kind: p.Kind, file: p.file, scope: p.Scope, text: cmp.Or(p.Signature, p.Name, p.Text)}
	}, func(old, now placed) {
		e := j.edit(now, Edited)
		if old.after != now.after {
			e = j.edit(now, Moved)
		}
		e.Action, e.Wide = Edited, e.Wide || j.edit(old, Edited).Wide
		if now.Kind == KindType && old.constructors() == now.constructors() {
			e.function = ""
		}
		edits = append(edits, e)
	})
	for _, p := range is {
		edits = append(edits, j.edit(p, Added))
	}
	for _, p := range was {
		edits = append(edits, j.edit(p, Removed))
	}
	// A statement that comes or goes moves all that follows it, which is then not worth naming.
	if slices.ContainsFunc(edits, func(e Edit) bool { return e.Wide && e.Action != Moved }) {
		edits = slices.DeleteFunc(edits, func(e Edit) bool { return e.Action == Moved })
	}
	return edits
}

// reordered finds the functions whose methods are the same in another order, where a later one may replace an earlier.
func (j judge) reordered(was, is []placed) (edits []Edit) {
	byName := func(all []placed) map[string][]string {
		texts := map[string][]string{}
		for _, p := range all {
			if p.Kind == KindMethod {
				texts[p.Name] = append(texts[p.Name], p.Scope+p.Text)
			}
		}
		return texts
	}
	old, now := byName(was), byName(is)
	shared := func(texts, others []string) []string {
		return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !slices.Contains(others, text) })
	}
	for _, p := range is {
		if p.Kind == KindMethod && !slices.Equal(shared(old[p.Name], now[p.Name]), shared(now[p.Name], old[p.Name])) {
			edits = append(edits, j.edit(p, Moved))
		}
		delete(old, p.Name)
	}
	return edits
}
