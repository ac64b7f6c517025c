package render

import (
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// Parts is a report's prose, for a view that draws its own tables. It is
// Markdown that holds no HTML.
type Parts struct {
	// Answer and Grounds are the two halves of the headline.
	Answer, Grounds string
	// Slower has a line for each workload that fails the gate by its speed or memory.
	Slower []Line
	// Findings are the failures, explanations, advice and notes.
	Findings string
	// Provenance says what was run, where and how.
	Provenance string
}

// Line sums up a finding, in plain text, by its leading row.
type Line struct {
	*report.Comparison
	Name, Change, Values, Place string
}

func slowerLines(d *digest.Digest) (lines []Line) {
	for _, f := range d.Findings(d.Regressed) {
		c, place := f.Rows[0], ""
		if at := d.Blame(f); f.Explanation != nil && at != nil {
			place = plainVoice.name(digest.Place(*at))
		}
		values := plainVoice.text(metricName(c.Metric) + " " + beforeAndAfter(c))
		if d.ManyPairs {
			values += ", against " + plainVoice.name(brief(c.Baseline))
		}
		lines = append(lines, Line{c, plainVoice.name(c.Workload), change(c), values, place})
	}
	return lines
}

// PartsOf writes the report's prose.
func PartsOf(r *report.Report) Parts {
	const most = 256 << 10
	d := digest.Of(r)
	answer, grounds := headline(d, markdownVoice)
	repeat := ""
	if len(r.Pairings) > 0 {
		repeat = Fence("sh", Reproduce(r))
	}
	return Parts{
		Answer:  answer,
		Grounds: grounds,
		Slower:  slowerLines(d),
		Findings: assemble("", []*section{
			reasonSection(d), failureSection(d),
			titled("What got slower", causeSection(d, "cause", keepRegression, d.Regressed)),
			titled("Accepted regressions", causeSection(d, "accepted cause", keepAccepted, d.Accepted)), obstacleSection(d),
			unmeasuredSection(d),
			titled("Targets that could not be prepared", brokenTargetSection(d)), noteSection(d), narrativeSection(d, titled),
		}, "", most),
		Provenance: assemble("", []*section{
			paragraph("run description", keepPlot, about(d)),
			titled("Dependencies that differ", dependencySection(d)),
			titled("Repeat the whole run", paragraph("command", keepPlot, repeat)),
		}, "", most),
	}
}

// Wording is a comparison in the words of the tables, as plain text. A field
// is empty when the evidence gives it no value.
type Wording struct{ Change, Interval, Limit, Remark string }

// WordingOf words a comparison.
func WordingOf(c *report.Comparison) Wording {
	return Wording{change(c), interval(c), limit(c), plainVoice.text(remark(c))}
}

// Pictures is SVG for report.html, in the colours of its style sheet.
type Pictures struct {
	// Axis and each Mark fill a box of any size. Together they are the plot of the changes.
	Axis string
	Mark func(*report.Comparison) string
	// Versions is a whole figure, or empty for a run of two targets.
	Versions string
	// Growth is another, or empty when no regression grows faster than it did.
	Growth string
}

// PicturesOf draws what [Plots] does, in parts.
func PicturesOf(d *digest.Digest) Pictures {
	axis := changesAxis(slices.Concat(d.Regressed, d.Accepted, d.Unsettled, d.Improved, d.Unchanged))
	p := Pictures{Axis: axis.labels(pageTheme, 0.17), Mark: func(c digest.Row) string { return axis.mark(pageTheme, c) }}
	for _, f := range growthFigure(d) {
		p.Growth = f.svg(pageTheme)
	}
	for _, f := range versionsFigure(d) {
		p.Versions = f.svg(pageTheme)
	}
	return p
}
