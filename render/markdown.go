package render

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// CommentOptions fits a report to the place where it is posted.
type CommentOptions struct {
	// MaxBytes bounds the text; zero means no bound.
	MaxBytes int
	// ImageURL gives the address of one of the report's [Plots], or "" for one
	// that is not hosted. Without any image, the chart is drawn with Mermaid.
	ImageURL func(Plot) string
	// NoChart leaves out both the images and the Mermaid chart.
	NoChart bool
	// ArtifactURL and RunURL are linked when they are set.
	ArtifactURL, RunURL string
	// Trends are from the kept history. Those of the workloads that moved are shown.
	Trends []history.Trend
}

// Markdown is the whole report, as report.md.
func Markdown(r *report.Report) []byte { return []byte(Comment(r, CommentOptions{})) }

// Comment is the report in GitHub's Markdown, for a pull request or a job
// summary. When it must be cut it says so, and regressions are cut last.
func Comment(r *report.Report, options CommentOptions) string {
	d := digest.Of(r)
	answer, grounds := headline(d, markdownVoice)
	first := strings.TrimSpace(verdictMark(r.Verdict)+" **"+answer+"** "+grounds) + "\n"
	// What is unsettled is in the open only when it is the reason for the verdict.
	unsettled, undecided := comparisonTable(d, "unsettled comparison", keepUnsettled, d.Unsettled), &section{}
	if d.Verdict == report.VerdictInconclusive || d.Verdict == report.VerdictError {
		unsettled, undecided = undecided, unsettled
	}
	sections := []*section{
		reasonSection(d),
		failureSection(d),
		essential(titled("What got slower", causeSection(d, "cause", keepRegression, d.Regressed))),
		foldedRows("Regressions, metric by metric", comparisonTable(d, "regression", keepRegression, d.Regressed)),
		titled("Accepted regressions", causeSection(d, "accepted cause", keepAccepted, d.Accepted)),
		foldedRows("Accepted, metric by metric", comparisonTable(d, "accepted regression", keepAccepted, d.Accepted)),
		obstacleSection(d),
		titled("Not settled", undecided),
		unmeasuredSection(d),
		trendSection(d, options.Trends),
		reproduceSection(d),
		noteSection(d),
		plotSection(d, options),
		narrativeSection(d, folded),
		foldedRows("Not settled", unsettled),
		seriesSection(d),
	}
	sections = append(sections, detailSections(d)...)
	return assemble(first, sections, footer(d, options), cmp.Or(max(options.MaxBytes, 0), math.MaxInt))
}

func verdictMark(v report.Verdict) string {
	return cmp.Or(map[report.Verdict]string{
		report.VerdictPass:        "✅",
		report.VerdictRegressed:   "❌",
		report.VerdictSuspected:   "❌",
		report.VerdictFailed:      "❌",
		report.VerdictAccepted:    "🟠",
		report.VerdictNotCompared: "⚪",
	}[v], "⚠️")
}

func titled(title string, s *section) *section {
	s.head = "#### " + title + "\n\n" + s.head
	return s
}

func foldedRows(summary string, s *section) *section {
	return folded(summary+" ("+counted(s.count, "row")+")", s)
}

func essential(s *section) *section {
	s.essential = 1
	return s
}

// reasonSection holds a reason that the first line has no room for.
func reasonSection(d *digest.Digest) *section {
	text := ""
	if lines := excerpt(d.Reason); len(lines) > 1 {
		text = Fence("text", lines...)
	}
	return paragraph("error message", keepFailure, text)
}

func failureSection(d *digest.Digest) *section {
	return essential(&section{noun: "failure", keep: keepFailure, head: "#### Failures\n", count: len(d.Failures), item: func(i int) string {
		f := d.Failures[i]
		clause := failureClaim(d, f, markdownVoice)
		if len(f.Rows) > 1 {
			clause += ", which fails " + counted(len(f.Rows), "workload")
		}
		return "\n" + problemBlock(d, clause, f.Candidate, f.Problem)
	}})
}

// obstacleSection gives each reason for which gated workloads could not be measured.
func obstacleSection(d *digest.Digest) *section {
	all := d.Obstacles()
	return titled("Could not be measured", &section{
		noun: "unavailable workload", keep: keepAccepted, count: len(all),
		item: func(i int) string {
			return workloadNames(all[i], markdownVoice) + ":\n\n" + Fence("text", excerpt(all[i][0].Reason)...)
		},
	})
}

func problemBlock(d *digest.Digest, clause, target string, p report.Problem) string {
	text := "**" + clause + ".**"
	if p.Location != nil {
		text += " At " + sourceLink(d, target, *p.Location) + "."
	}
	if p.Log != "" {
		text += " Log: " + Code(p.Log) + "."
	}
	return text + "\n\n" + Fence("text", excerpt(p.Message)...)
}

func sourceLink(d *digest.Digest, target string, at report.Location) string {
	return link(Code(digest.Place(at)), d.Link(target, at))
}

func reproduceSection(d *digest.Digest) *section {
	title, command := nextStep(d)
	if command == "" {
		return &section{}
	}
	return essential(titled(title, paragraph("command", keepFailure, Fence("sh", command))))
}

func noteSection(d *digest.Digest) *section {
	return titled("Notes", &section{noun: "note", keep: keepNote, count: len(d.Notes), item: func(i int) string {
		return "- " + prose(d.Notes[i]) + "\n"
	}})
}

// plotSection shows the hosted plots, or else a chart that needs no hosting.
func plotSection(d *digest.Digest, options CommentOptions) *section {
	if options.NoChart {
		return &section{}
	}
	var pictures []string
	if imageURL := options.ImageURL; imageURL != nil {
		plots := Plots(d.Report)
		for i := 0; i < len(plots); i += 2 {
			light, dark := digest.WebURL(imageURL(plots[i])), digest.WebURL(imageURL(plots[i+1]))
			if light != "" {
				pictures = append(pictures, fmt.Sprintf(
					"<picture><source media=\"(prefers-color-scheme: dark)\" srcset=\"%s\"><img alt=\"%s\" src=\"%s\"></picture>\n",
					html.EscapeString(cmp.Or(dark, light)), plots[i].Title, html.EscapeString(light)))
			}
		}
	}
	s := paragraph("chart", keepPlot, strings.Join(pictures, "\n"))
	if len(pictures) == 0 {
		s = paragraph("chart", keepPlot, growthChart(d)+mermaidChart(d))
	}
	if len(d.Regressed)+len(d.Accepted) == 0 {
		return folded("Chart", s)
	}
	return s
}

func footer(d *digest.Digest, options CommentOptions) string {
	var parts []string
	if len(d.Comparisons) > 0 && !d.ManyPairs {
		c := &d.Comparisons[0]
		parts = append(parts, targetName(d, c.Candidate, markdownVoice)+" against "+targetName(d, c.Baseline, markdownVoice))
	}
	if digest.WebURL(options.ArtifactURL) != "" {
		parts = append(parts, link("Full report", options.ArtifactURL))
	}
	if digest.WebURL(options.RunURL) != "" {
		parts = append(parts, link("Run", options.RunURL))
	}
	parts = append(parts, strings.TrimSpace("perfgate "+Escape(clip(d.Run.Version, 40))))
	return "\n<sub>" + strings.Join(parts, " · ") + "</sub>\n"
}

// targetName is a label, with its commit when the label does not show it.
func targetName(d *digest.Digest, label string, v voice) string {
	t := d.Target(label)
	commit := digest.Commit(t)
	switch {
	case commit == "" || strings.HasPrefix(label, commit[:7]):
		return v.name(brief(label))
	case t.Dirty:
		return v.name(label) + " (" + commit[:7] + " with edits)"
	}
	return v.name(label) + " (" + commit[:7] + ")"
}
