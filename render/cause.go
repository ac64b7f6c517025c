package render

import (
	"math"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// The bounds on one entry of a summary.
const (
	maxCulprits = 3
	maxFindings = 10
)

// findingText is a finding's leading row in full, and the values of its others.
func findingText(f digest.Finding, v voice) string {
	var others []string
	for _, c := range f.Rows[1:] {
		others = append(others, v.text(metricName(c.Metric)+" "+beforeAndAfter(c)))
	}
	text := describe(f.Rows[0], v) + tagged("; also ", strings.Join(others, ", "))
	if f.OtherBaselines > 0 {
		text += "; also past its limit against " + counted(f.OtherBaselines, "other baseline")
	}
	return text
}

// detailTexts are the lines below a finding: the call that it measures, if it is derived, and its culprits.
func detailTexts(d *digest.Digest, f digest.Finding, v voice, place func(report.Location) string) (texts []string) {
	if call := callText(d, f.Rows[0], v, place); call != "" {
		texts = append(texts, call)
	}
	return append(texts, culpritTexts(f, v, place)...)
}

// culpritTexts says what part of a finding each of its first culprits accounts for.
func culpritTexts(f digest.Finding, v voice, place func(report.Location) string) (texts []string) {
	e := f.Explanation
	if e == nil {
		return nil
	}
	what, increase := "time", math.Inf(1)
	if e.Metric == report.MetricBytes {
		what = "memory"
	}
	for _, row := range f.Rows {
		if row.Metric == e.Metric && row.BaselineValue != nil && row.CandidateValue != nil {
			increase = *row.CandidateValue - *row.BaselineValue
		}
	}
	for _, c := range e.Culprits[:min(len(e.Culprits), maxCulprits)] {
		text := percent(math.Round(100*c.Share)/100) + " of the added " + what + " is in " + v.name(c.Function)
		if c.File != "" {
			text += " at " + place(c.Location)
		}
		// A function that also took over work from others rose by more than the whole, and its figures would mislead.
		if c.After-c.Before <= 1.1*increase {
			text += " (" + Value(c.Before, e.Metric.Unit()) + " → " + Value(c.After, e.Metric.Unit()) + ")"
		}
		texts = append(texts, text+tagged(", mostly in ", activityNames[c.Activity]))
	}
	return texts
}

var activityNames = map[report.Activity]string{
	report.ActivityGC:       "allocation and garbage collection",
	report.ActivityCompile:  "compilation",
	report.ActivityDispatch: "run-time dispatch",

	report.ActivityRecompile:      "compiling code again, which a new method or dependency has invalidated",
	report.ActivityNotPrecompiled: "compiling code that the baseline had precompiled",
}

// diffLines quotes an edit as a diff does.
func diffLines(edit report.Edit) (lines []string) {
	const most, width = 8, 200
	for i, side := range [][]string{edit.Removed, edit.Added} {
		for _, line := range side[:min(len(side), most)] {
			lines = append(lines, []string{"- ", "+ "}[i]+clip(line, width))
		}
	}
	return lines
}

// adviceText is a recommendation's observation with its evidence, and what to try.
func adviceText(a report.Recommendation, v voice) string {
	text := v.text(a.Observation)
	if a.Detail != "" {
		text = v.text(strings.TrimSuffix(a.Observation, ".")) + " (" + v.name(a.Detail) + ")."
	}
	return text + " " + v.text(a.Experiment)
}

// causeSection has an entry for each cause: its workloads, the edits behind it, and any advice.
func causeSection(d *digest.Digest, noun string, keep int, rows []digest.Row) *section {
	causes := d.Causes(rows)
	return &section{noun: noun, keep: keep, count: len(causes), item: func(i int) string {
		cause := causes[i]
		place := func(at report.Location) string { return sourceLink(d, cause.Findings[0].Rows[0].Candidate, at) }
		text := "##### " + number(i+1) + ". Cause not found: " + prose(cause.Unexplained) + "\n\n"
		if cause.Culprit != nil {
			text = "##### " + number(i+1) + ". In " + Code(cause.Culprit.Function) + "\n\n"
		}
		for _, f := range cause.Findings[:min(len(cause.Findings), maxFindings)] {
			text += "- " + findingText(f, markdownVoice) + ".\n"
			for _, detail := range detailTexts(d, f, markdownVoice, place) {
				text += "  - " + detail + ".\n"
			}
		}
		if more := len(cause.Findings) - maxFindings; more > 0 {
			text += "- And " + counted(more, "more workload") + ", in the table below.\n"
		}
		for _, edit := range cause.Edits {
			text += "\nEdited at " + place(edit.Location) + ":\n\n" + Fence("diff", diffLines(edit)...)
		}
		for _, a := range cause.Advice {
			text += "\n" + adviceText(a, markdownVoice) + "\n"
		}
		return text + "\n"
	}}
}

// causes is [causeSection] on a terminal, where each finding is a line that an editor can follow.
func (s *screen) causes(d *digest.Digest, level string, rows []digest.Row) {
	place := func(at report.Location) string { return plain(digest.Place(at)) }
	for _, cause := range d.Causes(rows) {
		s.line("")
		for _, f := range cause.Findings {
			s.finding(d.Blame(f), level, findingText(f, plainVoice))
			for _, detail := range detailTexts(d, f, plainVoice, place) {
				s.line("    " + detail)
			}
		}
		if cause.Culprit == nil {
			s.line("    Cause not found: " + plainVoice.text(cause.Unexplained))
		}
		for _, edit := range cause.Edits {
			s.line("    Edited at " + place(edit.Location) + ":")
			for _, line := range diffLines(edit) {
				s.line("    │ " + line)
			}
		}
		for _, a := range cause.Advice {
			s.line("    " + s.paint(styleBold, adviceText(a, plainVoice)))
		}
	}
}

// Mark is a message about a line of source, if it has one.
type Mark struct {
	At   *report.Location
	Text string
}

// CauseMarks point at the edited line behind each cause, or else at the costliest line of an edited function.
func CauseMarks(r *report.Report) (marks []Mark) {
	d := digest.Of(r)
	for _, cause := range append(d.Causes(d.Regressed), d.Causes(d.Accepted)...) {
		if cause.Culprit == nil || cause.Edits == nil && !cause.Culprit.Touched {
			continue
		}
		f := cause.Findings[0]
		lines := []string{claim(f.Rows[0], plainVoice) + ": " + culpritTexts(f, plainVoice, digest.Place)[0] + "."}
		for _, a := range cause.Advice {
			lines = append(lines, adviceText(a, plainVoice))
		}
		marks = append(marks, Mark{d.Blame(f), strings.Join(lines, "\n")})
	}
	return marks
}
