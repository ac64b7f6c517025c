package environment

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/gitcmd"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/targets/internal/project"
)

// shownLines is enough for Pkg's account of a conflict between two packages.
const shownLines = 12

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

// log returns a log's path, and that path from the report folder.
func (p Preparer) log(name string) (path, relative string) {
	if p.Logs == "" {
		return "", ""
	}
	name = unsafeInName.ReplaceAllString(name, "-")
	name = name[:min(len(name), 100)] + report.LogSuffix
	return filepath.Join(p.Logs, name), "logs/" + name
}

func firstLines(text string) string {
	lines := strings.SplitN(strings.TrimSpace(gitcmd.Redact(text)), "\n", shownLines+1)
	if len(lines) > shownLines {
		lines[shownLines] = "…"
	}
	return strings.Join(lines, "\n")
}

// shorten spells the checkout's files as the user knows them.
func (t *Tree) shorten(text string) string {
	return strings.ReplaceAll(text, t.Root+string(filepath.Separator), "")
}

// problem describes a fault in a side's project files.
func (t *Tree) problem(err error) *report.Problem {
	problem := &report.Problem{Cause: report.CauseThrew, Message: t.shorten(err.Error())}
	if fault := (*project.Error)(nil); errors.As(err, &fault) {
		problem.Location = t.location(fault.File, fault.Line)
	}
	return problem
}

// location is nil for a file outside the checkout.
func (t *Tree) location(path string, line int) *report.Location {
	if name, inside := t.relative(path); inside {
		return &report.Location{File: name, Line: max(line, 1)}
	}
	return nil
}

var namedPackage = regexp.MustCompile("(?:package|Package|for) `?(\\w+) \\[[0-9a-f]{8}\\]")

// blame finds the line of a project file about the package that Pkg's error
// names: its bound if it has one, else its entry.
func (p *plan) blame(message string) *report.Location {
	named := namedPackage.FindStringSubmatch(message)
	if named == nil {
		return nil
	}
	entry := regexp.MustCompile(`(?m)^[ \t]*` + named[1] + `[ \t]*=`)
	for _, file := range p.projects {
		for _, name := range project.FileNames {
			text, _ := files.ReadText(filepath.Join(file.Dir, name), files.MaxSettingsBytes)
			if found := entry.FindAllIndex(text, -1); found != nil {
				return p.side.Tree.location(filepath.Join(file.Dir, name), 1+strings.Count(string(text[:found[len(found)-1][0]]), "\n"))
			}
		}
	}
	return nil
}
