package render

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// Describe says in one plain line what a comparison found.
func Describe(c *report.Comparison) string { return inert(describe(c, plainVoice)) }

func describe(c digest.Row, v voice) string {
	line := v.strong(claim(c, v))
	if change(c) != "" && c.Baseline != report.CeilingLabel {
		if !digest.FromZero(c) {
			line += ": " + v.text(beforeAndAfter(c))
		}
		facts := []string{"against " + v.name(brief(c.Baseline))}
		if bounds := interval(c); bounds != "" && bounds != "exact" {
			facts = append(facts, "95% interval "+bounds)
		}
		line += ", " + strings.Join(append(facts, limitInWords(c)), ", ")
	}
	return line + tagged("; ", v.text(remark(c)))
}

func limitInWords(c digest.Row) string {
	if !c.Gated {
		return limit(c)
	}
	return "limit " + limit(c)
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
	case c.Status == report.StatusUntouched:
		return name + " is untouched by the change"
	case moved == "":
		return name + " was not compared"
	}
	now := v.text(optionalValue(c.CandidateValue, c.Unit))
	subject := name + " " + v.text(metricName(c.Metric))
	if c.Metric == report.MetricFirstCallTime {
		// The workload's name says so already.
		subject = name
	}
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
	switch c.Status {
	case report.StatusInconclusive:
		verb = " may be "
	case report.StatusSuspected:
		verb = " seems to be "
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
	case c.Status == report.StatusSuspected:
		return "suspected: " + cmp.Or(c.Reason, "time ran out before it could be confirmed")
	case c.Status == report.StatusInconclusive && !c.Gated:
		return "not confirmed"
	case c.Status == report.StatusInconclusive:
		return "inconclusive: " + cmp.Or(c.Reason, "more evidence is needed")
	}
	return c.Reason
}

// commonRemark is the remark that every row has, unless they differ.
func commonRemark(rows []digest.Row) (common string, differ bool) {
	if len(rows) == 0 {
		return "", false
	}
	common = remark(rows[0])
	if slices.ContainsFunc(rows, func(c digest.Row) bool { return remark(c) != common }) {
		return "", true
	}
	return common, false
}

func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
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
		return v.name(brief(f.Candidate)) + " could not be loaded"
	}
	clause := v.name(f.Rows[0].Workload) + " " + causeWords(f.Cause)
	if d.ManyPairs {
		clause += " on " + v.name(brief(f.Candidate))
	}
	return clause
}

// workloadNames lists the first few workloads of the rows, and counts the rest.
func workloadNames(rows []digest.Row, v voice) string {
	const most = 5
	var names []string
	for _, c := range rows[:min(len(rows), most)] {
		names = append(names, v.name(c.Workload))
	}
	if len(rows) > most {
		return strings.Join(names, ", ") + " and " + number(len(rows)-most) + " more"
	}
	return strings.Join(names, ", ")
}
