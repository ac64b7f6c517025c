package derive

// The package's lines, numbered as the recorder counts them, and the goals to which they belong.

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/reach"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Goal is a definition that some call is to run.
type Goal struct {
	reach.Edit
	// Before is the text of its file on the baseline, which shows the lines that were edited. It may be empty.
	Before string
	// Optional marks one that has not changed.
	Optional bool
}

// Covers reports whether a call could measure an edit, which takes code in the package's source.
func Covers(env worker.Env, e reach.Edit) bool {
	inSource := func(folder string) bool {
		return strings.HasPrefix(e.File, env.Locate(filepath.Join(env.Dir, folder), 0).File+"/")
	}
	code := []reach.Kind{reach.KindMethod, reach.KindConstant, reach.KindType, reach.KindMacro, reach.KindStatement}
	return slices.Contains(code, e.Kind) && e.Action != reach.Moved && (inSource("src") || inSource("ext"))
}

// Everything has an optional goal for each method of a tree, and each statement that may define some.
func Everything(env worker.Env, tree *reach.Tree) (goals []Goal) {
	for _, e := range reach.Compare(&reach.Tree{}, tree) {
		if Covers(env, e) && (e.Kind == reach.KindMethod || e.Kind == reach.KindStatement) {
			goals = append(goals, Goal{Edit: e, Optional: true})
		}
	}
	return goals
}

// How much it counts that a call runs a line. Each is one digit.
const (
	optionalLine = 1
	goalLine     = 3
	editedLine   = 9
)

type sourceFile struct {
	path  string
	lines []string
	// first is the number of its first line among all.
	first int
}

type sources struct {
	files []sourceFile
	// weights has a digit for each line, and goals the indexes of those to which the line belongs.
	weights []byte
	goals   map[int][]int
	// edited marks the goals that have an edited line.
	edited map[int]bool
}

// filesIn lists the files with that extension in some of a package's folders.
func filesIn(dir, extension string, folders ...string) (found []string) {
	for _, folder := range folders {
		_ = fs.WalkDir(os.DirFS(dir), folder, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && path.Ext(name) == extension {
				found = append(found, name)
			}
			return nil
		})
	}
	return found
}

// textOf is empty for a file that cannot be read, which then only gives no calls.
func textOf(dir, name string) string {
	text, _ := files.ReadText(filepath.Join(dir, name), files.MaxSettingsBytes)
	return string(text)
}

func readSources(env worker.Env, goals []Goal) *sources {
	s := &sources{goals: map[int][]int{}, edited: map[int]bool{}}
	for _, name := range filesIn(env.Dir, ".jl", "src", "ext") {
		file := sourceFile{filepath.Join(env.Dir, name), strings.Split(textOf(env.Dir, name), "\n"), len(s.weights)}
		s.files = append(s.files, file)
		s.weights = append(s.weights, bytes.Repeat([]byte{'0'}, len(file.lines))...)
		for i, goal := range goals {
			s.mark(file, env.Locate(file.path, 0).File, i, goal)
		}
	}
	return s
}

// mark gives a goal its lines in a file, which is named from the Git root. A constant,
// a type, a macro or a method that is gone has those that mention it.
func (s *sources) mark(file sourceFile, name string, index int, goal Goal) {
	want := func(line int, weight byte) {
		at := file.first + line
		s.weights[at], s.goals[at] = max(s.weights[at], '0'+weight), append(s.goals[at], index)
	}
	if goal.File == name && goal.Action != reach.Removed {
		for line := goal.Line - 1; line < min(goal.EndLine, len(file.lines)); line++ {
			switch {
			case goal.Optional:
				want(line, optionalLine)
			case strings.Contains(goal.Before, strings.TrimSpace(file.lines[line])):
				want(line, goalLine)
			default:
				want(line, editedLine)
				s.edited[index] = true
			}
		}
	}
	if goal.Name != "" && !goal.Optional && (goal.Kind != reach.KindMethod || goal.Action == reach.Removed) {
		mention := mentionOf(goal.Name)
		for line, text := range file.lines {
			if mention.MatchString(text) {
				want(line, goalLine)
			}
		}
	}
}

func mentionOf(name string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\pL\pN_])` + regexp.QuoteMeta(name) + `($|[^\pL\pN_!])`)
}

// coverage is how much of a goal a call ran.
type coverage struct {
	// edited counts the edited lines that it ran, and work all its runs of the goal's lines.
	edited, work int
}

func (s *sources) coverageOf(c *call) map[int]coverage {
	reaches := map[int]coverage{}
	for i := 0; i+1 < len(c.Lines); i += 2 {
		for _, goal := range s.goals[c.Lines[i]] {
			known := reaches[goal]
			known.work += c.Lines[i+1]
			if s.weights[c.Lines[i]] == '0'+editedLine {
				known.edited++
			}
			reaches[goal] = known
		}
	}
	return reaches
}
