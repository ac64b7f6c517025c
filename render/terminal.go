package render

import (
	"cmp"
	"io"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// maxListed bounds each list on a terminal that does not fail the gate.
const maxListed = 20

// Terminal writes the report for a person at a command line. Each failure and
// regression starts "FILE:LINE: error: ", for an editor to pick up.
func Terminal(w io.Writer, r *report.Report, colour bool) {
	d, s := digest.Of(r), &screen{colour: colour}
	answer, grounds := headline(d, plainVoice)
	s.line(s.paint(verdictStyle(r.Verdict), answer) + " " + grounds)
	s.quote(excerpt(r.Reason)[1:])
	for _, f := range d.Failures {
		s.line("")
		s.problem("error", failureClaim(d, f, plainVoice), f.Problem)
	}
	for _, t := range brokenTargets(d) {
		s.line("")
		s.problem("warning", plainVoice.name(t.Label)+" is unavailable", *t.Problem)
	}
	s.causes(d, "error", d.Regressed)
	s.causes(d, "warning", d.Accepted)
	for _, rows := range d.Obstacles() {
		s.line("")
		s.problem("warning", workloadNames(rows, plainVoice)+" could not be measured",
			report.Problem{Message: rows[0].Reason})
	}
	s.unmeasured(r.Change, unmeasured(r))
	s.rows(d, "Not settled", styleYellow, d.Unsettled)
	s.rows(d, "Improved", styleGreen, d.Improved)
	s.rows(d, "Unchanged, within the limit", "", d.Unchanged)
	s.rows(d, "Not compared", "", d.Uncompared)
	// Load times that did not move, and each workload's further rows, would push the rest off the screen.
	ungated := slices.DeleteFunc(slices.Clone(d.Ungated), func(c digest.Row) bool {
		w := d.ByID[c.WorkloadID]
		return w != nil && w.Kind == report.KindLatency && !digest.Moved(c) && c.Status != report.StatusFailed
	})
	s.rows(d, "Not gated", "", digest.Leads(ungated, len(ungated)))
	s.narrative(d)
	s.notes(r.Notes)
	if title, command := nextStep(d); command != "" {
		s.heading(title)
		s.line("  " + command)
	}
	s.show(w)
}

func verdictStyle(v report.Verdict) string {
	switch v {
	case report.VerdictPass:
		return styleGreen
	case report.VerdictRegressed, report.VerdictSuspected, report.VerdictFailed, report.VerdictError:
		return styleRed
	default:
		return styleYellow
	}
}

// finding writes a line in the form that compilers use.
func (s *screen) finding(at *report.Location, level, message string) {
	place, style := "", styleYellow
	if at != nil && at.File != "" {
		place = plain(digest.Place(report.Location{File: at.File, Line: max(at.Line, 1)})) + ": "
	}
	if level == "error" {
		style = styleRed
	}
	s.line(place + s.paint(style, level+":") + " " + message)
}

// quote sets a message off with a bar, so that no line of it reads as a finding.
func (s *screen) quote(lines []string) {
	for _, line := range lines {
		s.line("  │ " + line)
	}
}

func (s *screen) problem(level, clause string, p report.Problem) {
	lines := excerpt(p.Message)
	s.finding(p.Location, level, clause+": "+lines[0])
	s.quote(lines[1:])
	if p.Log != "" {
		s.line("  log: " + plain(p.Log))
	}
}

func (s *screen) rows(d *digest.Digest, title, style string, rows []digest.Row) {
	if len(rows) == 0 {
		return
	}
	s.heading(title)
	var table [][]string
	// Remarks are long and often the same, so they follow the table as footnotes.
	var remarks []string
	for _, c := range rows[:min(len(rows), maxListed)] {
		footnote := ""
		if text := plainVoice.text(remark(c)); text != "" {
			remarks = distinct(append(remarks, text))
			footnote = "[" + number(slices.Index(remarks, text)+1) + "]"
		}
		cells := []string{
			clip(c.Workload, 48), clip(metricName(c.Metric), 24), beforeAndAfter(c), s.paint(style, cmp.Or(change(c), clip(string(c.Status), 16))),
			s.paint(styleFaint, interval(c)), bar(c), "", footnote,
		}
		if c.Gated {
			cells[len(cells)-2] = s.paint(styleFaint, limitInWords(c))
		}
		if d.ManyPairs {
			cells = slices.Insert(cells, 1, clip(brief(c.Baseline), 24)+" → "+clip(brief(c.Candidate), 24))
		}
		table = append(table, cells)
	}
	s.table(table)
	if len(rows) > maxListed {
		s.line("  and " + number(len(rows)-maxListed) + " more, in report.md")
	}
	for i, text := range remarks {
		s.line("  [" + number(i+1) + "] " + text)
	}
}

func (s *screen) narrative(d *digest.Digest) {
	switch paragraphs, excuse := narration(d, plainVoice); {
	case excuse != "":
		s.line("")
		s.line(excuse)
	case len(paragraphs) > 0:
		s.heading(narrativeCaution(d.Narrative, plainVoice))
		s.quote(paragraphs)
	}
}

func (s *screen) notes(notes []string) {
	if len(notes) > 0 {
		s.heading("Notes")
	}
	for _, note := range notes {
		s.line("  - " + plainVoice.text(note))
	}
}
