package page

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// overview is what the dashboard unpacks as it opens. dashboard/data.js describes it.
type overview struct {
	Source  string           `json:"source"`
	Chunk   int              `json:"chunk"`
	Commits []history.Commit `json:"commits"`
	Trends  []trend          `json:"trends"`
	Steps   []finding        `json:"steps"`
}

type trend struct {
	history.Series
	Words  render.ChangeWords `json:"words"`
	Status string             `json:"status"`
	Line   string             `json:"line"`
}

type finding struct {
	Trend  int                `json:"trend"`
	At     int                `json:"at"`
	Since  int                `json:"since"`
	Span   int                `json:"span"`
	Status string             `json:"status"`
	Creep  bool               `json:"creep"`
	Words  render.ChangeWords `json:"words"`
}

// Dashboard is a history as an interactive page.
func Dashboard(h *history.History) ([]byte, error) {
	blocks := []*block{{ID: "index"}}
	err := blocks[0].fill(overviewOf(h))
	for chunk := range slices.Chunk(h.Totals, evidenceChunk) {
		points := make([][][3]float64, len(chunk))
		for i := range chunk {
			for _, p := range chunk[i].Points {
				points[i] = append(points[i], [3]float64{float64(p.At), p.Ratio, p.Margin})
			}
		}
		blocks = append(blocks, &block{ID: fmt.Sprint("points-", len(blocks)-1)})
		if err == nil {
			err = blocks[len(blocks)-1].fill(points)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("history.html: %w", err)
	}
	var body strings.Builder
	if err := templates.ExecuteTemplate(&body, "dashboard.html", map[string]any{
		"History": h, "Headline": render.HistoryHeadline(h),
		"Badge": template.HTML(render.Badge(h)), "Blocks": blocks,
	}); err != nil {
		return nil, err
	}
	return interactive(h.Package+": history", body.String(), "startDashboard", "script/*.js", "dashboard/*.js")
}

func overviewOf(h *history.History) overview {
	o := overview{
		Source: digest.WebURL(h.SourceURL), Chunk: evidenceChunk, Commits: h.Commits,
		Trends: []trend{}, Steps: []finding{},
	}
	commits, trends := h.Index(), map[history.Series]int{}
	for i := range h.Totals {
		t := &h.Totals[i]
		status := "unchanged"
		if t.PastLimit() {
			status = direction(&t.Change)
		}
		trends[t.Series] = i
		o.Trends = append(o.Trends, trend{t.Series, render.WordsOf(&t.Change), status, render.Sparkline(t.Points)})
	}
	add := func(steps []history.Step, creep bool) {
		for _, step := range steps {
			status := direction(&step.Change)
			if !step.Confirmed() {
				status = "inconclusive"
			} else if step.Accepted {
				status = "accepted"
			}
			if i, known := trends[step.Series]; known {
				at, since := commits[step.Hash], commits[step.Since]
				o.Steps = append(o.Steps, finding{i, at, since, step.Span, status, creep, render.WordsOf(&step.Change)})
			}
		}
	}
	add(slices.Concat(h.Steps, h.Unconfirmed), false)
	add(h.Creep, true)
	slices.SortStableFunc(o.Steps, func(a, b finding) int { return b.At - a.At })
	return o
}

func direction(c *history.Change) string {
	if c.Harm() > 0 {
		return "regressed"
	}
	return "improved"
}
