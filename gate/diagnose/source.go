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

func newSource() *source { return &source{map[string][]*method{}, map[report.Location]*method{}} }

func (s *source) add(file, text string, starts []start) {
	names := map[int]string{}
	for _, st := range starts {
		if names[st.line] == "" {
			names[st.line] = st.name
		}
	}
	var current *method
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
		if current == nil {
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
	moves         map[string]map[report.Location]report.Location
}

func newChange(before, after *source) *change {
	return &change{before, after, map[string]map[report.Location]report.Location{}}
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
	if c.moves[m.name] == nil {
		c.moves[m.name] = matchLines(joined(c.before.methods[m.name]), joined(c.after.methods[m.name]))
	}
	return c.moves[m.name][place]
}

func joined(methods []*method) *method {
	var all method
	for _, m := range methods {
		all.lines, all.places = append(all.lines, m.lines...), append(all.places, m.places...)
	}
	return &all
}

func matchLines(before, after *method) map[report.Location]report.Location {
	differ, moves := diffmatchpatch.New(), map[report.Location]report.Location{}
	a, b, _ := differ.DiffLinesToRunes(before.text()+"\n", after.text()+"\n")
	from, to := before.places, after.places
	var deleted []report.Location
	for _, part := range differ.DiffMainRunes(a, b, false) {
		for range part.Text {
			switch {
			case part.Type == diffmatchpatch.DiffDelete && len(from) > 0:
				deleted, from = append(deleted, from[0]), from[1:]
			case len(to) == 0:
			case part.Type == diffmatchpatch.DiffEqual && len(from) > 0:
				moves[from[0]], from, to, deleted = to[0], from[1:], to[1:], nil
			case len(deleted) > 0:
				moves[deleted[0]], deleted, to = to[0], deleted[1:], to[1:]
			default:
				to = to[1:]
			}
		}
	}
	return moves
}
