package render

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// Describe says in one plain line what a comparison found.
func Describe(c *report.Comparison) string {
	line := claim(c, plainVoice)
	if change(c) != "" && c.Baseline != report.CeilingLabel {
		if !digest.FromZero(c) {
			line += ": " + beforeAndAfter(c)
		}
		facts := []string{"against " + plainVoice.name(c.Baseline)}
		if bounds := interval(c); bounds != "" && bounds != "exact" {
			facts = append(facts, "95% interval "+bounds)
		}
		if c.Gated {
			facts = append(facts, "limit "+limit(c))
		} else {
			facts = append(facts, limit(c))
		}
		line += ", " + strings.Join(facts, ", ")
	}
	if remark := remark(c); remark != "" {
		line += "; " + plainVoice.text(remark)
	}
	return inert(line)
}

func beforeAndAfter(c digest.Row) string {
	return optionalValue(c.BaselineValue, c.Unit) + " → " + optionalValue(c.CandidateValue, c.Unit)
}

// claim is a clause such as "parse is 31% slower".
func claim(c digest.Row, v voice) string {
	name, moved := v.name(c.Workload), change(c)
	switch {
	case c.Status == report.StatusFailed:
		return name + " failed"
	case c.Status == report.StatusAdded:
		return name + " is new"
	case c.Status == report.StatusRemoved:
		return name + " was removed"
	case moved == "":
		return name + " was not compared"
	}
	now := v.text(optionalValue(c.CandidateValue, c.Unit))
	subject := name + " " + v.text(metricName(c.Metric))
	switch {
	case c.Baseline == report.CeilingLabel:
		return subject + " is " + now + " against a ceiling of " + v.text(optionalValue(c.BaselineValue, c.Unit))
	case moved == "no change":
		return subject + " did not change"
	case digest.FromZero(c) && c.Metric == report.MetricBytes:
		return name + " now allocates " + now + ", up from nothing"
	case digest.FromZero(c):
		return subject + " went from zero to " + now
	case *c.Ratio <= 0:
		return subject + " went down to zero"
	}
	verb := " is "
	if c.Status == report.StatusInconclusive {
		verb = " may be "
	}
	switch c.Metric {
	case report.MetricTime:
		return name + verb + moved
	case report.MetricBytes:
		return name + verb + "allocating " + moved + " memory"
	case report.MetricAllocations:
		return name + verb + "making " + moved + " allocations"
	}
	return subject + verb + moved
}

func metricName(m report.Metric) string {
	switch {
	case m == report.MetricGCTime:
		return "GC time"
	case slices.Contains(report.Metrics, m):
		return strings.ReplaceAll(string(m), "_", " ")
	}
	return string(m)
}

// remark is what a row's numbers do not say.
func remark(c digest.Row) string {
	switch {
	case c.Accepted != "":
		return "accepted: " + c.Accepted
	case c.TradeOff:
		return "a trade-off: more memory for less time"
	case c.Status == report.StatusInconclusive && !c.Gated:
		return "not confirmed"
	case c.Status == report.StatusInconclusive:
		return "inconclusive: " + cmp.Or(c.Reason, "more evidence is needed")
	}
	return c.Reason
}

// causeWords completes "The workload ...".
func causeWords(cause report.Cause) string {
	return cmp.Or(map[report.Cause]string{
		report.CauseThrew:   "threw an error",
		report.CauseWrong:   "gave a wrong answer",
		report.CauseTimeout: "timed out",
		report.CauseCrashed: "crashed its worker",
	}[cause], "failed")
}

func failureClaim(d *digest.Digest, f digest.Failure, v voice) string {
	if t := d.Target(f.Candidate); t != nil && t.Problem != nil {
		return v.name(f.Candidate) + " could not be loaded"
	}
	clause := v.name(f.Rows[0].Workload) + " " + causeWords(f.Cause)
	if d.ManyPairs {
		clause += " on " + v.name(f.Candidate)
	}
	return clause
}

// culpritCost says what a function gained, and what kind of work that is.
func culpritCost(e *report.Explanation, c report.Culprit) string {
	unit := e.Metric.Unit()
	cost := Value(c.Before, unit) + " → " + Value(c.After, unit) + ", " + percent(math.Round(100*c.Share)/100) + " of the increase"
	if activity := map[report.Activity]string{
		report.ActivityGC:       "garbage collection",
		report.ActivityCompile:  "compilation",
		report.ActivityDispatch: "run-time dispatch",
	}[c.Activity]; activity != "" {
		cost += ", mostly " + activity
	}
	return cost
}

// Reproduce is the shell command that measures the rows' workloads again, on
// the same code and with the same settings. With no rows it repeats the run
// on every workload. It is to be run at the root of the repository.
func Reproduce(r *report.Report, rows ...report.Comparison) string {
	var baselines, candidates, only []string
	for i := range rows {
		baselines = append(baselines, digest.Baselines(r, &rows[i])...)
		candidates = append(candidates, rows[i].Candidate)
		only = append(only, digest.Only(rows[i].Workload))
	}
	if len(rows) == 0 {
		for _, p := range r.Pairings {
			baselines = append(baselines, p.Baselines...)
			if p.Gated {
				candidates = append(candidates, p.Candidate)
			}
		}
	}
	words := []string{digest.Command(r)}
	for _, label := range distinct(baselines) {
		words = append(words, digest.Option("baseline", digest.Revision(r, label)))
	}
	for _, label := range distinct(candidates) {
		words = append(words, digest.Option("candidate", digest.Revision(r, label)))
	}
	return strings.Join(append(words, distinct(only)...), " ")
}

// distinct drops repeats and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		defer func() { seen[item] = true }()
		return seen[item]
	})
}

// maxReproduced bounds the workloads in a command that is meant to be read.
const maxReproduced = 10

// nextStep is the command that repeats what most needs a second look, and a
// few words on it. Both are empty when nothing does.
func nextStep(d *digest.Digest) (title, command string) {
	var rows []digest.Row
	for _, f := range d.Failures {
		rows = append(rows, f.Rows[0])
	}
	if rows = append(rows, d.Regressed...); len(rows) == 0 {
		rows = d.Unsettled
	}
	leads := digest.Leads(rows, maxReproduced+1)
	if len(leads) == 0 {
		return "", ""
	}
	title = "Reproduce"
	if len(leads) > maxReproduced {
		title, leads = "Reproduce the first "+number(maxReproduced), leads[:maxReproduced]
	}
	picked := make([]report.Comparison, len(leads))
	for i, c := range leads {
		picked[i] = *c
	}
	return title, Reproduce(d.Report, picked...)
}
