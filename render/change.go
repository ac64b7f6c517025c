package render

// How much of the change was measured.

import (
	"cmp"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// measuredShare is a sentence, or empty when no function was edited.
func measuredShare(c *report.Change) string {
	if c == nil || len(c.Functions) == 0 {
		return ""
	}
	all := len(c.Functions)
	measured, verb := all-len(c.Unmeasured()), " were"
	if all == 1 || measured == 1 {
		verb = " was"
	}
	share := number(measured) + " of " + counted(all, "edited function") + verb
	if c.Untraced > 0 && measured < all {
		return share + " seen to be measured, with " + counted(c.Untraced, "workload") + " not traced."
	}
	if c.InDoubt() && measured < all {
		return share + " seen to be measured."
	}
	return share + " measured."
}

// missedAll reports whether functions were edited, and no workload reaches any.
func missedAll(c *report.Change) bool {
	return c != nil && !c.InDoubt() && len(c.Functions) > 0 && len(c.Unmeasured()) == len(c.Functions)
}

// unmeasured lists nothing for a run that ended early.
func unmeasured(r *report.Report) []report.EditedFunction {
	if r.Verdict == report.VerdictError || r.Verdict == report.VerdictCancelled {
		return nil
	}
	return r.Change.Unmeasured()
}

func unmeasuredTitle(c *report.Change) string {
	if c.InDoubt() {
		return "Edited, and not seen to be measured"
	}
	return "Edited and not measured"
}

func unmeasuredSection(d *digest.Digest) *section {
	all := unmeasured(d.Report)
	shown := min(len(all), maxListed)
	return titled(unmeasuredTitle(d.Change), &section{
		noun: "unmeasured function", keep: keepNote, count: shown,
		item: func(i int) string {
			line := "- " + Code(all[i].Name) + " at " + sourceLink(d, d.Change.Candidate, all[i].Location) + "\n"
			if i == shown-1 && len(all) > shown {
				line += "- and " + number(len(all)-shown) + " more, in `report.json`\n"
			}
			return line
		},
	})
}

func (s *screen) unmeasured(c *report.Change, all []report.EditedFunction) {
	if len(all) > 0 {
		s.heading(unmeasuredTitle(c))
	}
	for _, f := range all[:min(len(all), maxListed)] {
		s.line("  " + plain(digest.Place(f.Location)) + ": " + plainVoice.name(f.Name))
	}
	if len(all) > maxListed {
		s.line("  and " + number(len(all)-maxListed) + " more, in report.json")
	}
}

// UnmeasuredMarks are for the lines of the edited functions that no workload measured.
func UnmeasuredMarks(r *report.Report) (marks []Mark) {
	for _, f := range unmeasured(r) {
		text := "No workload measures this edit to "
		if r.Change.Untraced > 0 || f.Uncertain {
			text = "No workload was seen to measure this edit to "
		}
		marks = append(marks, Mark{At: &f.Location, Text: inert(text + plainVoice.name(f.Name) + ".")})
	}
	return marks
}

// reachCell says whether the change touches a workload, and is empty if that is not known.
func reachCell(w *report.Workload) string {
	if w.Reach == nil {
		return ""
	}
	reason := ""
	for _, touch := range w.Reach.Pairs {
		reason = cmp.Or(reason, touch.Reason)
	}
	return cmp.Or(tagged("touched: ", reason), string(report.StatusUntouched))
}

func untouchedTable(d *digest.Digest) *section {
	head := "Nothing that these run differs between the sides, so each was only timed briefly.\n\n" +
		tableHead("Workload", "Time, roughly:")
	rows := d.Untouched
	return &section{noun: "untouched row", keep: keepDetail, head: head, count: len(rows), item: func(i int) string {
		c := rows[i]
		name := Cell(c.Workload)
		if d.ManyPairs {
			name += "<br>" + pairCell(c)
		}
		return tableRow(name, valueCell(c.CandidateValue, c.Unit))
	}}
}
