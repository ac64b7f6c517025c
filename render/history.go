package render

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// ChangeWords is a change as a page shows it.
type ChangeWords struct {
	// Size is such as "31% slower", and Values such as "1.00 ms → 1.31 ms". All but Size may be empty.
	Size, Interval, Values, Culprit string
}

// WordsOf puts a change into words.
func WordsOf(c *history.Change) ChangeWords {
	row := c.Comparison()
	words := ChangeWords{Size: cmp.Or(change(row), "up from zero"), Interval: interval(row)}
	if c.Before != nil && c.After != nil {
		words.Values = Value(*c.Before, c.Unit) + " → " + Value(*c.After, c.Unit)
	}
	if c.Culprit != nil {
		words.Culprit = c.Culprit.Function + tagged(" at ", digest.Place(c.Culprit.Location))
	}
	return words
}

// HistoryHeadline says in one sentence what a history holds.
func HistoryHeadline(h *history.History) string {
	worse := 0
	for _, step := range h.Steps {
		if step.Harm() > 0 {
			worse++
		}
	}
	line := "No step"
	if len(h.Steps) > 0 {
		line = fmt.Sprintf("%s, %s for the worse,", counted(len(h.Steps), "step"), number(worse))
	}
	line += " in " + counted(max(len(h.Commits)-1, 0), "commit")
	line += " and " + counted(workloadCount(h.Totals), "workload")
	if creeping := len(h.Creep); creeping > 0 {
		line += ", and creep in " + counted(creeping, "place")
	}
	if h.Unfinished != "" {
		return "Unfinished, since " + strings.TrimSuffix(excerpt(h.Unfinished)[0], ".") + ". " + line + " so far."
	}
	return line + "."
}

func workloadCount(totals []history.Total) int {
	ids := map[string]bool{}
	for i := range totals {
		ids[totals[i].WorkloadID] = true
	}
	return len(ids)
}

// commitName gives a commit's hash, subject, author and pull request.
func commitName(c history.Commit, hashLength int) string {
	name := plain(c.Hash)
	if digest.Commit(&report.Target{Commit: c.Hash}) != "" {
		name = name[:min(len(name), hashLength)]
	}
	pull := ""
	if c.Pull > 0 && !strings.Contains(c.Subject, fmt.Sprint("#", c.Pull)) {
		pull = fmt.Sprint("#", c.Pull)
	}
	if c.Release == c.Hash {
		c.Release = ""
	}
	about := joined(clip(c.Author, 60), pull, plain(c.Release))
	if about != "" {
		about = " (" + about + ")"
	}
	return name + tagged(" ", plainVoice.name(c.Subject)) + about
}

func changeLine(c *history.Change) string {
	words := WordsOf(c)
	line := plainVoice.name(c.Workload) + " " + plainVoice.name(metricName(c.Metric)) + ": " + words.Size
	if more := joined(words.Interval, words.Values); more != "" {
		line += " (" + more + ")"
	}
	return line + tagged(", in ", plainVoice.text(words.Culprit))
}

// HistoryTerminal writes what a search has found.
func HistoryTerminal(w io.Writer, h *history.History, colour bool) {
	s := &screen{colour: colour}
	defer s.show(w)
	s.line(s.paint(styleBold, HistoryHeadline(h)))
	s.steps("Steps", h.Steps, "or any of the %s before it that could not be told from it")
	s.steps("Creep, with no single step", h.Creep, "and the %s before it")
	s.steps("Too noisy to confirm", h.Unconfirmed, "or any of the %s before it that could not be told from it")
	moved := slices.DeleteFunc(slices.Clone(h.Totals), func(t history.Total) bool { return !t.PastLimit() })
	for i := range moved[:min(len(moved), maxLines)] {
		if i == 0 {
			s.heading("From the first commit to the last")
		}
		s.line("  " + changeLine(&moved[i].Change))
	}
	skipped := slices.DeleteFunc(slices.Clone(h.Commits), func(c history.Commit) bool { return c.Skipped == "" })
	for i, commit := range skipped[:min(len(skipped), maxLines)] {
		if i == 0 {
			s.heading("Skipped")
		}
		s.line("  " + commitName(commit, 12) + ": " + plainVoice.name(commit.Skipped))
	}
	if len(moved) > maxLines || len(skipped) > maxLines {
		s.line("  history.html has the rest.")
	}
	for _, note := range h.Notes {
		s.line("")
		s.line(plainVoice.text(note))
	}
}

// steps lists them under their commits. wide describes the other commits of a step that spans several.
func (s *screen) steps(title string, steps []history.Step, wide string) {
	for i, step := range steps {
		if i == 0 {
			s.heading(title)
		}
		if i == 0 || steps[i-1].Hash != step.Hash || steps[i-1].Since != step.Since {
			s.line("  " + commitName(step.Commit, 12))
			if step.Span > 1 {
				s.line("  " + fmt.Sprintf(wide, counted(step.Span-1, "commit")))
			}
		}
		style := styleGreen
		if step.Harm() > 0 {
			style = styleRed
		}
		s.line("    " + s.paint(style, changeLine(&step.Change)))
	}
}

// Badge says how the workloads' time has changed over a history: the geometric mean of their totals.
func Badge(h *history.History) []byte {
	sum, count, worse := 0.0, 0.0, false
	for i := range h.Totals {
		t := &h.Totals[i]
		if t.Metric == report.MetricTime && t.Ratio != nil {
			sum, count = sum+t.Log(), count+1
		}
		worse = worse || t.PastLimit() && t.Harm() > 0
	}
	message, fill := "no data", "#6e7781"
	if count > 0 {
		message, fill = signedPercent(math.Expm1(sum/count)), "#1a7f37"
	}
	if worse {
		fill = "#9a6700"
	}
	label := "time"
	if len(h.Commits) > 0 {
		label += " since " + clip(cmp.Or(h.Commits[0].Release, fmt.Sprintf("%.7s", h.Commits[0].Hash)), 24)
	}
	const letter, padding = 7, 12
	left, right := letter*len([]rune(label))+padding, letter*len([]rune(message))+padding
	return fmt.Appendf(nil,
		`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="%[4]s: %[5]s">`+
			`<rect width="%[1]d" height="20" rx="3" fill="#555"/>`+
			`<rect x="%[2]d" width="%[3]d" height="20" rx="3" fill="%[6]s"/>`+
			`<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">`+
			`<text x="%[7]d" y="14">%[4]s</text><text x="%[8]d" y="14">%[5]s</text></g></svg>`+"\n",
		left+right, left, right, html.EscapeString(label), message, fill, left/2, left+right/2)
}

// Sparkline draws points with block characters, leaving some out if there are many.
func Sparkline(points []history.Point) string {
	const most = 16
	var series []digest.Point
	for i := range min(len(points), most) {
		// The first and the last are always among those that are drawn.
		at := i * (len(points) - 1) / max(min(len(points), most)-1, 1)
		series = append(series, digest.Point{Known: true, Value: points[at].Ratio})
	}
	return sparkline(series)
}
