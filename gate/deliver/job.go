package deliver

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

const (
	// maxSummaryBytes is under the 1 MiB past which GitHub drops a step's summary.
	maxSummaryBytes = 1<<20 - 1<<10
	// maxAnnotations is what GitHub shows of each level for one step.
	maxAnnotations = 10
)

// Summarise adds a report to the job's summary. The function text renders it
// in at most so many bytes.
func Summarise(runner *githubactions.Action, text func(maxBytes int) string) {
	if runner.Getenv("GITHUB_STEP_SUMMARY") != "" {
		runner.AddStepSummary(text(maxSummaryBytes))
	}
}

// Verbatim keeps the runner from obeying any workflow command in what write prints.
func Verbatim(runner *githubactions.Action, write func()) {
	token := rand.Text()
	runner.IssueCommand(&githubactions.Command{Name: "stop-commands", Message: token})
	defer runner.IssueCommand(&githubactions.Command{Name: token})
	write()
}

// annotator leaves out what GitHub would not show, and a second mark of a level on one line.
type annotator struct {
	runner *githubactions.Action
	marked map[string][]string
}

func (a annotator) mark(level, subject, title string, at *report.Location, message string) {
	if len(a.marked[level]) == maxAnnotations || slices.Contains(a.marked[level], subject) {
		return
	}
	a.marked[level] = append(a.marked[level], subject)
	properties := githubactions.CommandProperties{"title": title}
	if at != nil && filepath.IsLocal(at.File) {
		properties["file"], properties["line"] = at.File, strconv.Itoa(max(at.Line, 1))
	}
	a.runner.IssueCommand(&githubactions.Command{Name: level, Message: message, Properties: properties})
}

// markWorkloads gives each workload one mark, with a line for each of its chosen rows.
func (a annotator) markWorkloads(level, title string, r *report.Report, chosen func(*report.Comparison) bool) {
	var order []string
	lines, workloads := map[string][]string{}, r.WorkloadsByID()
	for i := range r.Comparisons {
		c := &r.Comparisons[i]
		if !chosen(c) {
			continue
		}
		if lines[c.WorkloadID] == nil {
			order = append(order, c.WorkloadID)
		}
		lines[c.WorkloadID] = append(lines[c.WorkloadID], render.Describe(c))
	}
	for _, id := range order {
		var at *report.Location
		if w := workloads[id]; w != nil {
			at = w.Location
		}
		a.mark(level, id, title, at, strings.Join(lines[id], "\n"))
	}
}

// Annotate marks the source of each workload that regressed or failed, worst
// first, and the changed lines where a regression's cost arose.
func Annotate(runner *githubactions.Action, r *report.Report) {
	a := annotator{runner, map[string][]string{}}
	a.markWorkloads("error", "perfgate", r, (*report.Comparison).Rejects)
	a.markWorkloads("notice", "perfgate: accepted", r, func(c *report.Comparison) bool { return c.Gated && c.Accepted != "" })
	for _, m := range render.CauseMarks(r) {
		a.mark("warning", fmt.Sprint(m.At), "perfgate: the likely cause", m.At, m.Text)
	}
	for _, m := range render.UnmeasuredMarks(r) {
		a.mark("notice", fmt.Sprint(m.At), "perfgate: not measured", m.At, m.Text)
	}
	if len(a.marked["error"]) == 0 && r.ExitCode() != report.ExitOK {
		_, remedy, _ := strings.Cut(r.Reason, "\n")
		a.mark("error", "", "perfgate", nil, strings.TrimSpace(render.Headline(r)+"\n"+remedy))
	} else if r.Verdict == report.VerdictInconclusive {
		a.mark("warning", "", "perfgate", nil, render.Headline(r))
	}
}
