package diagnose

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// topLevel stands for the code that is in no function.
const topLevel = "top-level code"

// inSuite keeps a suite's function apart from one of the same name in the package.
const inSuite = "\x00suite"

var inPackage = regexp.MustCompile(`(^|/)(src|ext)/`)

// method is one outermost definition, with its closures.
type method struct {
	name string
	// lines are those that hold code, and places where they stand.
	lines  []string
	places []report.Location
}

func (m *method) text() string { return strings.Join(m.lines, "\n") }

// source is the functions in some of one side's files.
type source struct {
	// methods are keyed by name, since a function stays the same one wherever it moves.
	methods map[string][]*method
	byLine  map[report.Location]*method
	// declared holds the lines outside functions that declare each name. A field's name starts with a dot.
	declared map[string][]report.Location
	// written holds every line as it stands in its file.
	written map[report.Location]string
}

// start is where a statement begins. Only a function has a name.
type start struct {
	line int
	name string
}

// UnmarshalJSON reads an entry of the outline verb.
func (s *start) UnmarshalJSON(data []byte) error { return decodeTuple(data, &s.line, &s.name) }

// readSource has Julia find the functions in those of the files that the side has.
func (p *Profiler) readSource(ctx context.Context, names map[string]bool) (*source, error) {
	s := newSource()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		path := filepath.Join(p.session.Site.Env.Root, filepath.FromSlash(name))
		text, err := files.ReadText(path, files.MaxSettingsBytes)
		if err != nil {
			continue
		}
		if p.outlines[name] == nil {
			var outline struct{ Starts []start }
			if err := p.call(ctx, worker.Request{"outline", path}, &outline); err != nil {
				return nil, err
			}
			p.outlines[name] = outline.Starts
		}
		s.add(name, string(text), p.outlines[name])
	}
	return s, nil
}

func newSource() *source {
	return &source{
		map[string][]*method{}, map[report.Location]*method{}, map[string][]report.Location{}, map[report.Location]string{},
	}
}

var (
	declaresGlobal = regexp.MustCompile(
		`^\s*(?:(?:const|global)\s+)?([\pL\pN_]+)\s*(?:::[^=]+)?=[^=]|\bstruct\s+([\pL\pN_]+)`)
	declaresField = regexp.MustCompile(`^\s*(?:const\s+)?([\pL\pN_]+)\s*(?:::|#|$)`)
)

func (s *source) declare(line string, place report.Location) {
	if found := declaresGlobal.FindStringSubmatch(line); found != nil {
		s.declared[found[1]+found[2]] = append(s.declared[found[1]+found[2]], place)
	}
	if found := declaresField.FindStringSubmatch(line); found != nil {
		s.declared["."+found[1]] = append(s.declared["."+found[1]], place)
	}
}

func (s *source) add(file, text string, starts []start) {
	names := map[int]string{}
	for _, st := range starts {
		if names[st.line] == "" {
			names[st.line] = st.name
		}
	}
	var current *method
	inDocstring := false
	for i, line := range strings.Split(text, "\n") {
		if name, starts := names[i+1]; starts {
			if current = nil; name != "" {
				if !inPackage.MatchString(file) {
					name += inSuite
				}
				current = &method{name: name}
				s.methods[name] = append(s.methods[name], current)
			}
		}
		place := report.Location{File: file, Line: i + 1}
		s.written[place] = line
		if current == nil {
			inDocstring = inDocstring != (strings.Count(line, `"""`)%2 == 1)
			if !inDocstring {
				s.declare(line, place)
			}
			continue
		}
		s.byLine[place] = current
		// A bare `end` may close the module, and says nothing that the other lines do not.
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && strings.TrimSpace(strings.SplitN(line, "#", 2)[0]) != "end" {
			current.lines, current.places = append(current.lines, line), append(current.places, place)
		}
	}
}

// closureOf finds the function in the name of its closure, from Julia 1.12 on.
var closureOf = regexp.MustCompile(`^#(.+)##\d+$`)

// function names the user's definition that holds a frame; it is empty when there is none, or Julia has lost it.
func (s *source) function(frame report.Frame) string {
	// A generator's body has no file.
	if frame.File == "none" {
		if found := closureOf.FindStringSubmatch(frame.Function); found != nil && s.methods[found[1]] != nil {
			return found[1]
		}
	}
	switch m := s.byLine[frame.Location]; {
	case !frame.Own:
	case m != nil:
		return m.name
	case frame.Line > 0:
		return topLevel
	case s.methods[frame.Function] != nil:
		return frame.Function
	}
	return ""
}

// has reports whether the side has a method with just that text.
func (s *source) has(m *method) bool {
	return slices.ContainsFunc(s.methods[m.name], func(other *method) bool { return slices.Equal(other.lines, m.lines) })
}

// change is the source on both sides.
type change struct {
	before, after *source
	differences   map[string]*difference
}

func newChange(before, after *source) *change {
	return &change{before, after, map[string]*difference{}}
}

// edits reports whether a function is on both sides, and not the same.
func (c *change) edits(name string) bool {
	before, after := c.before.methods[name], c.after.methods[name]
	return before != nil && after != nil && (len(before) != len(after) || slices.ContainsFunc(after, func(m *method) bool { return !c.before.has(m) }))
}

// keeps reports whether a function is on both sides.
func (c *change) keeps(name string) bool {
	return name == topLevel || c.before.methods[name] != nil && c.after.methods[name] != nil
}

// touches reports whether a line of the candidate is in a method that the change wrote.
func (c *change) touches(place report.Location) bool {
	m := c.after.byLine[place]
	return m != nil && !c.before.has(m)
}

// head is the candidate's first line of a function, in an edited method if it
// has one. It stands in for the lines that Julia loses when it optimises.
func (c *change) head(name string) (place report.Location) {
	for _, m := range c.after.methods[name] {
		if len(m.places) > 0 && (place.Line == 0 || !c.touches(place) && !c.before.has(m)) {
			place = m.places[0]
		}
	}
	return place
}

// moved is where a line of the baseline stands on the candidate. A line that
// was replaced goes to its replacement, and one that was deleted nowhere.
func (c *change) moved(place report.Location) report.Location {
	m := c.before.byLine[place]
	if m == nil {
		return place
	}
	return c.compare(m.name).moves[place]
}

// difference is how the lines of a function changed.
type difference struct {
	moves map[report.Location]report.Location
	hunks []hunk
}

func (c *change) compare(function string) *difference {
	if c.differences[function] == nil {
		c.differences[function] = c.matchLines(joined(c.before.methods[function]), joined(c.after.methods[function]))
	}
	return c.differences[function]
}

func joined(methods []*method) *method {
	var all method
	for _, m := range methods {
		all.lines, all.places = append(all.lines, m.lines...), append(all.places, m.places...)
	}
	return &all
}

func (c *change) matchLines(before, after *method) *difference {
	differ, d := diffmatchpatch.New(), &difference{moves: map[report.Location]report.Location{}}
	a, b, _ := differ.DiffLinesToRunes(before.text()+"\n", after.text()+"\n")
	from, to := before.places, after.places
	// between holds the unchanged lines since the last hunk.
	var h, between hunk
	endHunk := func(near report.Location) {
		if len(h.removed)+len(h.added) == 0 {
			return
		}
		for i := range min(len(h.removed), len(h.added)) {
			d.moves[h.removed[i]] = h.added[i]
		}
		// A single line joins two hunks, so that a line which moved past it is quoted in one piece.
		last := len(d.hunks) - 1
		if last >= 0 && len(between.added) == 1 && c.after.byLine[d.hunks[last].next] == c.after.byLine[between.added[0]] {
			h.removed = slices.Concat(d.hunks[last].removed, between.removed, h.removed)
			h.added = slices.Concat(d.hunks[last].added, between.added, h.added)
			d.hunks = d.hunks[:last]
		}
		h.next = append(h.added, near)[0]
		d.hunks, h, between = append(d.hunks, h), hunk{}, hunk{}
	}
	for _, part := range differ.DiffMainRunes(a, b, false) {
		for range part.Text {
			switch {
			case part.Type == diffmatchpatch.DiffDelete && len(from) > 0:
				h.removed, from = append(h.removed, from[0]), from[1:]
			case part.Type == diffmatchpatch.DiffInsert && len(to) > 0:
				h.added, to = append(h.added, to[0]), to[1:]
			case part.Type == diffmatchpatch.DiffEqual && len(from) > 0 && len(to) > 0:
				endHunk(to[0])
				between.removed, between.added = append(between.removed, from[0]), append(between.added, to[0])
				d.moves[from[0]], from, to = to[0], from[1:], to[1:]
			}
		}
	}
	if len(after.places) > 0 {
		endHunk(after.places[len(after.places)-1])
	}
	return d
}
