package worker

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
)

const (
	messageLines = 6
	messageRunes = 800
)

var (
	// These only find a better message and place for a failure, and decide nothing.
	printedError = regexp.MustCompile(`(?s)ERROR: (?:LoadError: )*(.*?)\n(?:Stacktrace:|in expression starting at)`)
	printedLine  = regexp.MustCompile(`in expression starting at (.+):(\d+)`)
	fatalLine    = regexp.MustCompile(`(?m)^(?:\[\d+\] signal|ERROR:|fatal:).*`)
)

// problem is a [*report.Problem], unless perfgate or the machine is at fault.
func (w *Worker) problem(f failure) error {
	cause := report.Cause(f.Cause)
	if !slices.Contains(report.Causes, cause) {
		cause = report.CauseThrew
	}
	if f.Printed {
		printed := w.process.output.settled()
		if found := printedError.FindStringSubmatch(printed); found != nil {
			f.Message = found[1]
		}
		if found := printedLine.FindStringSubmatch(printed); found != nil {
			f.File = found[1]
			f.Line, _ = strconv.Atoi(found[2])
		}
	}
	problem := w.site.Problem(cause, f.Message)
	if f.Cause == causeInternal {
		return fmt.Errorf("perfgate's own code failed on Julia %s: %s", w.site.Env.Julia.Version, problem.Describe())
	}
	problem.Location = w.site.Env.Locate(f.File, f.Line)
	return w.site.unlessFull(problem)
}

func (w *Worker) crash() error {
	message := fmt.Sprintf("the worker ended (%v)", w.process.cmd.ProcessState)
	if found := fatalLine.FindAllString(w.process.output.last(), -1); found != nil && w.process.err != nil {
		message += ": " + found[len(found)-1]
	}
	return w.site.unlessFull(w.site.Problem(report.CauseCrashed, message))
}

func (s Site) timedOut(after time.Duration) error {
	problem := s.Problem(report.CauseTimeout, fmt.Sprintf("no answer within %v", after.Round(time.Millisecond)))
	problem.Seconds = after.Seconds()
	return s.unlessFull(problem)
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
