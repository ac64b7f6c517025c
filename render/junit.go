package render

import (
	"encoding/xml"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

type junitTally struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTally
	Time   float64       `xml:"time,attr"`
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTally
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (t *junitTally) count(c junitCase) {
	t.Tests++
	switch {
	case c.Failure != nil:
		t.Failures++
	case c.Error != nil:
		t.Errors++
	case c.Skipped != nil:
		t.Skipped++
	}
}

// JUnit is the report as JUnit XML: a suite for each pair of targets, and a
// case for each workload. It has a failure or an error exactly when the command
// does not exit 0, and what was not settled is skipped, never passed.
func JUnit(r *report.Report) []byte {
	d := digest.Of(r)
	all := junitSuites{junitTally: junitTally{Name: "perfgate"}, Time: r.Run.Seconds}
	suites := map[string]*junitSuite{}
	add := func(name string, c junitCase) {
		if suites[name] == nil {
			suites[name] = &junitSuite{junitTally: junitTally{Name: name}}
			all.Suites = append(all.Suites, suites[name])
		}
		c.Class = plain(r.Package) + ": " + name
		suites[name].Cases = append(suites[name].Cases, c)
		suites[name].count(c)
		all.count(c)
	}
	sameCase := func(c digest.Row) [3]string { return [3]string{c.WorkloadID, c.Baseline, c.Candidate} }
	for _, rows := range digest.Group(d.Ordered(), sameCase) {
		add(plain(rows[0].Candidate+" against "+rows[0].Baseline), junitCaseOf(d, rows))
	}
	unexplained := r.ExitCode() != report.ExitOK && all.Failures+all.Errors == 0
	if unexplained || r.Verdict == report.VerdictError || r.Verdict == report.VerdictCancelled {
		add("run", junitCase{Name: "verdict", Error: &junitOutcome{Headline(r), strings.Join(excerpt(r.Reason), "\n")}})
	} else if all.Tests == 0 {
		add("run", junitCase{Name: "verdict", Skipped: &junitOutcome{Message: Headline(r)}})
	}
	// Strings and numbers always encode.
	text, _ := xml.MarshalIndent(all, "", "  ")
	return []byte(xml.Header + string(text) + "\n")
}

func junitCaseOf(d *digest.Digest, rows []digest.Row) junitCase {
	weight := func(c digest.Row) int {
		switch {
		case c.Rejects():
			return 200 + c.Status.Severity()
		case c.Gated && c.Accepted == "":
			return 100 + c.Status.Severity()
		case c.Gated:
			return 100
		}
		return c.Status.Severity()
	}
	worst := rows[0]
	for _, c := range rows {
		if weight(c) > weight(worst) || weight(c) == weight(worst) && digest.CompareMetrics(c.Metric, worst.Metric) < 0 {
			worst = c
		}
	}
	result, at := junitCase{Name: plain(worst.Workload)}, d.Blame(d.Findings([]digest.Row{worst})[0])
	outcome := &junitOutcome{Message: Describe(worst)}
	unsettled := worst.Status == report.StatusInconclusive || worst.Status == report.StatusUnavailable
	switch {
	case worst.Rejects() && worst.Status == report.StatusFailed:
		problem := d.Problem(worst)
		result.Error, outcome.Text, at = outcome, strings.Join(excerpt(problem.Message), "\n"), problem.Location
	case worst.Rejects(), worst.Gated && unsettled && d.Policy.Strict:
		result.Failure, outcome.Text = outcome, Reproduce(d.Report, *worst)
	case !worst.Gated || unsettled || change(worst) == "":
		result.Skipped = outcome
	default:
		result.Output = outcome.Message
	}
	if at != nil {
		result.File, result.Line = plain(at.File), at.Line
	}
	return result
}
