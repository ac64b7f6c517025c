package diagnose

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// The bounds on what a culprit quotes of the change.
const (
	maxEdits     = 3
	maxEditLines = 6
)

// editedFiles lists the package's source files that are not the same on both sides. A profile
// does not lead to them all, since a constant or a type is in no frame.
func editedFiles(baseline, candidate *Profiler) []string {
	was, is := baseline.session.Site.Env, candidate.session.Site.Env
	var names []string
	_ = filepath.WalkDir(filepath.Join(is.Dir, "src"), func(path string, entry fs.DirEntry, err error) error {
		at := is.Locate(path, 0)
		if err != nil || at == nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".jl" {
			return nil
		}
		before, _ := os.ReadFile(filepath.Join(was.Root, filepath.FromSlash(at.File)))
		after, _ := os.ReadFile(path)
		if !bytes.Equal(before, after) {
			names = append(names, at.File)
		}
		return nil
	})
	return names
}

// A hunk is a run of lines that differ, by their places on each side.
type hunk struct {
	removed, added []report.Location
	// next is the candidate's line nearest to it.
	next report.Location
}

// editsBehind quotes the edits that can explain the cost of some functions, of which a line is
// the hottest: those to the constants, globals and fields that they use, and then their own. If
// there is none, it quotes the edits to the functions that they call.
func (c *change) editsBehind(ran []report.Frame, hottest report.Location, functions ...string) []report.Edit {
	var own []hunk
	for _, name := range slices.Compact(functions) {
		own = append(own, c.compare(name).hunks...)
	}
	// An edit to another method of the same name is no cause, unless that ran too.
	used := map[*method]bool{c.after.byLine[hottest]: true}
	for _, frame := range ran {
		used[c.after.byLine[frame.Location]] = true
	}
	own = slices.DeleteFunc(own, func(h hunk) bool {
		isUsed := func(at report.Location) bool { return used[c.after.byLine[at]] }
		return !isUsed(h.next) && !slices.ContainsFunc(h.added, isUsed)
	})
	slices.SortStableFunc(own, func(a, b hunk) int { return cmp.Compare(a.distance(hottest), b.distance(hottest)) })
	callees := slices.DeleteFunc(c.after.namedIn(functions), func(n string) bool { return c.after.methods[n] == nil })
	var hunks []hunk
	for _, name := range c.after.namedIn(slices.Concat(functions, callees)) {
		hunks = append(hunks, c.redeclared(name)...)
	}
	hunks = append(hunks, own...)
	if hunks == nil {
		for _, name := range callees {
			hunks = append(hunks, c.compare(name).hunks...)
		}
	}
	var edits []report.Edit
	for _, h := range hunks[:min(len(hunks), maxEdits)] {
		edits = append(edits, c.quote(h, hottest))
	}
	if len(hunks) > maxEdits {
		edits[maxEdits-1].Added = append(edits[maxEdits-1].Added, report.MoreLines)
	}
	return edits
}

func (h hunk) distance(to report.Location) int {
	switch {
	case slices.Contains(h.added, to):
		return 0
	case h.next.File != to.File:
		return 1 << 30
	}
	return max(h.next.Line-to.Line, to.Line-h.next.Line)
}

// mention matches a name, with the dot that makes it a field.
var mention = regexp.MustCompile(`\.?[\pL_][\pL\pN_!]*`)

// namedIn lists the names that occur in some functions.
func (s *source) namedIn(functions []string) []string {
	names := map[string]bool{}
	for _, function := range functions {
		for _, name := range mention.FindAllString(joined(s.methods[function]).text(), -1) {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// redeclared is the difference in the lines that declare a name, if there is one.
func (c *change) redeclared(name string) []hunk {
	h := hunk{removed: slices.Clone(c.before.declared[name])}
	for _, place := range c.after.declared[name] {
		i := slices.IndexFunc(h.removed, func(old report.Location) bool {
			return strings.TrimSpace(c.before.written[old]) == strings.TrimSpace(c.after.written[place])
		})
		if i < 0 {
			h.added = append(h.added, place)
		} else {
			h.removed = slices.Delete(h.removed, i, i+1)
		}
	}
	if h.added == nil {
		return nil
	}
	h.next = h.added[0]
	return []hunk{h}
}

// quote gives a hunk's lines without their common indentation. A long one is cut around the hottest line.
func (c *change) quote(h hunk, hottest report.Location) report.Edit {
	edit := report.Edit{Location: h.next}
	skipped := max(0, slices.Index(h.added, hottest)+1-maxEditLines)
	if skipped > 0 {
		edit.Location = h.added[skipped]
	}
	indent := 1 << 30
	lines := func(side *source, places []report.Location) (text []string) {
		for _, place := range places[:min(len(places), maxEditLines)] {
			line := strings.ReplaceAll(strings.TrimRight(side.written[place], " \t\r"), "\t", "    ")
			indent = min(indent, len(line)-len(strings.TrimLeft(line, " ")))
			text = append(text, line)
		}
		return text
	}
	edit.Removed, edit.Added = lines(c.before, h.removed), lines(c.after, h.added[skipped:])
	for _, text := range [][]string{edit.Removed, edit.Added} {
		for i := range text {
			text[i] = text[i][indent:]
		}
	}
	if len(h.removed) > maxEditLines {
		edit.Removed = append(edit.Removed, report.MoreLines)
	}
	if len(h.added) > maxEditLines {
		edit.Added = append(edit.Added, report.MoreLines)
	}
	return edit
}
