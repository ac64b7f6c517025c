package worker

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

const (
	messageLines = 6
	messageRunes = 800
)

var (
	// A package that fails to precompile does so in another process, which only prints its error.
	printedError = regexp.MustCompile(`(?s)ERROR: (?:LoadError: )*(.*?)\n(?:Stacktrace:|in expression starting at)`)
	printedLine  = regexp.MustCompile(`in expression starting at (.+):(\d+)`)
	fatalLine    = regexp.MustCompile(`(?m)^(?:\[\d+\] signal|ERROR:|fatal:).*`)
)

// problem is a [*report.Problem], unless the machine is at fault.
func (w *Worker) problem(cause report.Cause, message, file string, line int) error {
	if strings.Contains(message, "Failed to precompile") {
		printed := w.process.output.settled()
		if found := printedError.FindStringSubmatch(printed); found != nil {
			message = found[1]
		} else if !strings.Contains(printed, "ERROR: LoadError") {
			cause = report.CauseCrashed
		}
		if found := printedLine.FindStringSubmatch(printed); found != nil {
			file = found[1]
			line, _ = strconv.Atoi(found[2])
		}
	}
	if !slices.Contains(report.Causes, cause) {
		cause = report.CauseThrew
	}
	problem := w.site.Problem(cause, message)
	problem.Location = w.site.Env.Locate(file, line)
	return w.site.unlessFull(problem)
}

func (w *Worker) crash() error {
	message := fmt.Sprintf("the worker ended (%v)", w.process.cmd.ProcessState)
	if found := fatalLine.FindAllString(w.process.output.last(), -1); found != nil && w.process.err != nil {
		message += ": " + found[len(found)-1]
	}
	return w.problem(report.CauseCrashed, message, "", 0)
}

// summary is the first lines of an error, with paths as they are in the user's repository.
func (s Site) summary(message string) string {
	message, _, _ = strings.Cut(message, "Stacktrace:")
	message = strings.ReplaceAll(message, s.Env.Root+string(filepath.Separator), "")
	lines := strings.SplitN(strings.TrimSpace(message), "\n", messageLines+1)
	return fmt.Sprintf("%.*s", messageRunes, strings.TrimSpace(strings.Join(lines[:min(len(lines), messageLines)], "\n")))
}

// Locate turns a line in the checkout into one in the user's repository. It
// is nil for a file elsewhere.
func (e Env) Locate(file string, line int) *report.Location {
	relative, err := filepath.Rel(e.Root, file)
	if err != nil || !filepath.IsLocal(relative) {
		return nil
	}
	return &report.Location{File: filepath.ToSlash(relative), Line: line}
}
