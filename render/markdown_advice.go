package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// maxCulprits bounds the functions named for one regression in a summary.
const maxCulprits = 3

// explanations follows the order of the regressions.
func explanations(d *digest.Digest) []*report.Explanation {
	var all []*report.Explanation
	for _, c := range slices.Concat(d.Regressed, d.Accepted) {
		if e := d.Explanation(c); e != nil {
			all = append(all, e)
		}
	}
	return distinct(all)
}

func culprits(e *report.Explanation) []report.Culprit {
	return e.Culprits[:min(len(e.Culprits), maxCulprits)]
}

func explanationSection(d *digest.Digest) *section {
	all := explanations(d)
	return titled("Where the time went", &section{noun: "explanation", keep: keepExplanation, count: len(all), item: func(i int) string {
		e := all[i]
		var b strings.Builder
		b.WriteString("- " + Code(d.Name(e.WorkloadID)))
		if e.Metric == report.MetricBytes {
			b.WriteString(", memory")
		}
		if d.ManyPairs {
			b.WriteString(", against " + Code(brief(e.Baseline)))
		}
		separator := "\n  - "
		if len(e.Culprits) == 1 {
			separator = ": "
		}
		for _, c := range culprits(e) {
			b.WriteString(separator + Code(c.Function))
			if c.File != "" {
				b.WriteString(" at " + sourceLink(d, e.Candidate, c.Location))
			}
			if c.Touched {
				b.WriteString(" (**edited by this change**)")
			}
			b.WriteString(": " + culpritCost(e, c))
		}
		return b.String() + "\n"
	}})
}

// adviceSection is folded away when it would push the rest off the screen.
func adviceSection(d *digest.Digest) *section {
	if len(d.Advice) > 3 {
		return folded("What to try ("+number(len(d.Advice))+")", adviceList(d))
	}
	return titled("What to try", adviceList(d))
}

func adviceList(d *digest.Digest) *section {
	candidate := ""
	if len(d.Targets) > 0 {
		candidate = d.Targets[len(d.Targets)-1].Label
	}
	return &section{noun: "recommendation", keep: keepAdvice, count: len(d.Advice), item: func(i int) string {
		a := d.Advice[i]
		text := "- " + Code(a.Workload)
		if a.Location != nil {
			text += " at " + sourceLink(d, candidate, *a.Location)
		}
		text += ": " + prose(a.Observation)
		if a.Detail != "" {
			text += " " + Code(a.Detail)
		}
		text += "\n  - **Try:** " + prose(a.Experiment) + "\n  - **Check:** " + prose(a.Verification) + "\n"
		if len(a.Limits) > 0 {
			text += "  - **Limits:** " + prose(strings.Join(a.Limits, " ")) + "\n"
		}
		return text
	}}
}

// narration is an advisor's text as paragraphs, or the reason there is none.
func narration(d *digest.Digest, v voice) (paragraphs []string, excuse string) {
	n := d.Narrative
	if n == nil || n.Status == "not_needed" {
		return nil, ""
	}
	for _, card := range n.Cards {
		subject := card.EvidenceID
		if i := slices.IndexFunc(d.Advice, func(a report.Recommendation) bool { return a.ID == card.EvidenceID }); i >= 0 {
			subject = d.Advice[i].Workload
		}
		paragraphs = append(paragraphs, v.name(subject)+": "+v.text(card.Explanation))
	}
	for line := range strings.Lines(n.Text) {
		if line = v.text(line); strings.TrimSpace(line) != "" {
			paragraphs = append(paragraphs, line)
		}
	}
	if len(paragraphs) == 0 {
		return nil, "The advisor added nothing, so the advice is from fixed rules alone: " + v.text(cmp.Or(n.Reason, n.Status))
	}
	if n.Truncated {
		paragraphs = append(paragraphs, "(The advisor was not shown every recommendation.)")
	}
	return paragraphs, ""
}

func narrativeCaution(n *report.Narrative, v voice) string {
	writer := "a model"
	if n.Model != "" {
		writer = "the model " + v.name(n.Model)
	}
	return "Unverified text written by " + writer + ". It has no part in any verdict."
}

// narrativeSection sets the advisor's text apart, by [folded] or [titled].
func narrativeSection(d *digest.Digest, apart func(string, *section) *section) *section {
	paragraphs, excuse := narration(d, markdownVoice)
	if excuse != "" {
		return paragraph("advisor's note", keepPlot, excuse+"\n")
	}
	if len(paragraphs) == 0 {
		return &section{}
	}
	return apart("Advisor's commentary (unverified)", &section{
		noun: "advisor's paragraph", keep: keepPlot, head: narrativeCaution(d.Narrative, markdownVoice) + "\n", count: len(paragraphs),
		item: func(i int) string { return "\n> " + paragraphs[i] + "\n" },
	})
}
