package render

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// Headline is the verdict and its grounds, in one line of plain text.
func Headline(r *report.Report) string {
	answer, grounds := headline(digest.Of(r), plainVoice)
	return strings.TrimSpace(answer + " " + grounds)
}

// headline gives the sentence that answers the question, and those behind it.
func headline(d *digest.Digest, v voice) (answer, grounds string) {
	counts := d.Counts()
	var sentences []string
	if d.Verdict == report.VerdictFailed && len(d.Regressed) > 0 {
		sentences = append(sentences, "Also, "+against(d, d.Regressed[0], v)+".")
	}
	undecided := d.Verdict == report.VerdictInconclusive && len(d.Unsettled) > 0
	if undecided && digest.Harm(d.Unsettled[0]) > math.Log1p(d.Unsettled[0].Limit) {
		sentences = append(sentences, "Largest open change: "+against(d, d.Unsettled[0], v)+".")
	}
	if len(d.Improved) > 0 {
		sentences = append(sentences, "Largest improvement: "+against(d, d.Improved[0], v)+".")
	}
	if d.Verdict != report.VerdictError && d.Verdict != report.VerdictCancelled && measuredShare(d.Change) != "" {
		sentences = append(sentences, measuredShare(d.Change))
	}
	sentences = append(sentences, tally(counts), coverage(d, v))
	answer = strings.TrimRight(verdictSentence(d, counts, v), ".") + "."
	return answer, strings.TrimSpace(strings.Join(sentences, " "))
}

func verdictSentence(d *digest.Digest, counts report.Counts, v voice) string {
	reason := func(otherwise string) string {
		first, _, _ := strings.Cut(strings.TrimSpace(d.Reason), "\n")
		return v.text(cmp.Or(first, otherwise))
	}
	worst := func(rows []digest.Row) string {
		if len(rows) == 0 {
			return reason("a workload is past its limit")
		}
		return against(d, rows[0], v)
	}
	switch d.Verdict {
	case report.VerdictPass:
		if missedAll(d.Change) {
			return "Passed, but no workload ran any edited function"
		}
		return "Passed: no workload regressed"
	case report.VerdictRegressed:
		return "Regressed: " + worst(d.Regressed)
	case report.VerdictSuspected:
		return "Suspected regression: " + worst(d.Regressed) + ", and time ran out before that could be confirmed"
	case report.VerdictAccepted:
		return "Regression accepted: " + worst(d.Accepted)
	case report.VerdictFailed:
		if len(d.Failures) == 0 {
			return "Failed: " + reason("the candidate does not run")
		}
		return "Failed: " + failureClaim(d, d.Failures[0], v)
	case report.VerdictInconclusive:
		if open := counts.Gated - counts.Settled; open > 0 {
			return "Inconclusive: a slowdown is not ruled out for " + counted(open, "workload")
		}
		return "Inconclusive: " + reason("a slowdown is not ruled out")
	case report.VerdictNotCompared:
		return "Not compared: " + reason("there was nothing to compare")
	case report.VerdictCancelled:
		return "Cancelled: " + reason("the run was interrupted")
	default:
		return "Could not check: " + reason("the report has no verdict")
	}
}

// against is a row's claim, with its two sides when the run has other pairs.
func against(d *digest.Digest, c digest.Row, v voice) string {
	if !d.ManyPairs || c.Baseline == report.CeilingLabel {
		return claim(c, v)
	}
	return claim(c, v) + " (" + v.name(brief(c.Candidate)) + " against " + v.name(brief(c.Baseline)) + ")"
}

func tally(counts report.Counts) string {
	list := func(by map[report.Status]int) string {
		var parts []string
		for _, status := range []report.Status{
			report.StatusFailed, report.StatusRegressed, report.StatusSuspected, report.StatusImproved,
			report.StatusUnchanged, report.StatusUntouched, report.StatusInconclusive, report.StatusUnavailable,
			report.StatusAdded, report.StatusRemoved,
		} {
			if by[status] > 0 {
				parts = append(parts, number(by[status])+" "+string(status))
			}
		}
		return strings.Join(parts, ", ")
	}
	// The gated workloads must add up to the total that is stated.
	gated, others := maps.Clone(counts.ByStatus), map[report.Status]int{}
	gated[report.StatusAdded], gated[report.StatusRemoved] = 0, 0
	gated[report.StatusUnavailable] = counts.Gated - counts.Settled - gated[report.StatusInconclusive]
	for status, n := range counts.ByStatus {
		others[status] = n - gated[status]
	}
	switch {
	case counts.Gated > 0:
		return fmt.Sprintf("%s of %s settled: %s%s.", number(counts.Settled), counted(counts.Gated, "workload"), list(gated), tagged("; also ", list(others)))
	case list(others) != "":
		return "Workloads: " + list(others) + "."
	}
	return ""
}

// maxBaselines bounds the baselines that a headline names.
const maxBaselines = 12

// coverage says how much of the suite each of several baselines could run.
func coverage(d *digest.Digest, v voice) string {
	baselines, total := d.Coverage()
	if total == 0 || len(baselines) == 0 {
		return ""
	}
	if len(baselines) == 1 && d.Target(baselines[0].Label).Kind != report.TargetRelease {
		return ""
	}
	var parts []string
	for _, b := range baselines[max(0, len(baselines)-maxBaselines):] {
		parts = append(parts, v.name(clip(brief(b.Label), 40))+" ("+number(b.Ran)+" of "+number(total)+")")
	}
	if older := len(baselines) - maxBaselines; older > 0 {
		parts = append(parts, "and "+number(older)+" older not listed")
	}
	return "Workloads that each baseline could run: " + strings.Join(parts, ", ") + "."
}
