package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// narration is an advisor's text as paragraphs, or the reason there is none.
func narration(d *digest.Digest, v voice) (paragraphs []string, excuse string) {
	n := d.Narrative
	if n == nil || n.Status == "not_needed" || len(d.Advice) == 0 && len(d.Report.Advice) > 0 {
		return nil, ""
	}
	for _, card := range n.Cards {
		if i := slices.IndexFunc(d.Advice, func(a report.Recommendation) bool { return a.ID == card.EvidenceID }); i >= 0 {
			paragraphs = append(paragraphs, v.name(d.Advice[i].Workload)+": "+v.text(card.Explanation))
		}
	}
	for line := range strings.Lines(n.Text) {
		if line = v.text(line); strings.TrimSpace(line) != "" {
			paragraphs = append(paragraphs, line)
		}
	}
	if len(paragraphs) == 0 && len(n.Cards) == 0 {
		return nil, "The advisor added nothing, so the advice is from fixed rules alone: " +
			v.text(cmp.Or(n.Reason, n.Status))
	}
	if n.Truncated && len(paragraphs) > 0 {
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
		noun: "advisor's paragraph", keep: keepPlot,
		head: narrativeCaution(d.Narrative, markdownVoice) + "\n", count: len(paragraphs),
		item: func(i int) string { return "\n> " + paragraphs[i] + "\n" },
	})
}
