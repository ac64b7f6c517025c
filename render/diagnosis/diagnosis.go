package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

const notCompared = "not_compared: a diagnosis has no baseline, so it says nothing about a change"

// Of lays out a diagnosis and the advice that follows from it.
func Of(d *saved.Diagnosis, advice []report.Recommendation) *View {
	v := &View{}
	v.overview("Diagnosis", d)
	v.records(d.Records)
	v.advice(advice)
	return v
}

// OfImport is [Of] for a file, with what identifies it and its text.
func OfImport(imported *saved.Import, advice []report.Recommendation) *View {
	v := &View{}
	s := v.overview("Imported diagnosis", &imported.Diagnosis)
	s.Facts(code("File", imported.Path), code("SHA-256", imported.SHA256))
	s.Text("The SHA-256 is that of the file's bytes. It identifies the report and does not authenticate it. " +
		"Nothing was run or measured again.")
	v.records(imported.Records)
	v.advice(advice)
	v.Chapter("Loaded text").Verbatim("json", imported.Text)
	return v
}

func fact(name, value string) render.Fact { return render.Fact{Name: name, Value: value} }

func code(name, value string) render.Fact { return render.Fact{Name: name, Value: value, Code: true} }

func (v *View) overview(title string, d *saved.Diagnosis) *render.Chapter {
	s, p := v.Chapter(title), cmp.Or(d.Provenance, &saved.Provenance{})
	revision := *cmp.Or(p.Revision, new(""))
	if revision != "" && p.Dirty != nil && *p.Dirty {
		revision += ", with edits"
	}
	s.Facts(fact("Records", tally(d.Records)), fact("Performance", notCompared), code("Source path", p.Path),
		fact("Scope", p.CaptureScope), code("Revision", revision), code("Branch", *cmp.Or(p.Branch, new(""))))
	return s
}

// tally counts records by status, and their findings.
func tally(records []saved.Record) string {
	var statuses, parts []string
	counts, findings := map[string]int{}, 0
	for _, r := range records {
		if counts[r.Status]++; counts[r.Status] == 1 {
			statuses = append(statuses, r.Status)
		}
		findings += len(r.Findings)
	}
	for _, status := range statuses {
		parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
	}
	return cmp.Or(strings.Join(parts, ", "), "none") + "; " + counted(findings, "finding")
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// records gives each workload a section. Analyzers that are merely absent share one at the end.
func (v *View) records(records []saved.Record) {
	sections, seen := map[[2]string]*workloadChapter{}, map[[2]string]bool{}
	var absent [][]string
	for i := range records {
		r := &records[i]
		v.Package = cmp.Or(v.Package, r.Package)
		if r.Status != saved.StatusComplete && !r.Failed() {
			if key := [2]string{r.Tool, r.Message}; !seen[key] {
				seen[key], absent = true, append(absent, key[:])
			}
			continue
		}
		key := [2]string{r.Workload(), r.WorkloadID}
		if sections[key] == nil {
			sections[key] = &workloadChapter{Chapter: v.Chapter(r.Workload())}
		}
		sections[key].record(r)
	}
	if absent != nil {
		v.Chapter("Unavailable").Table([]string{"Analyzer", "Reason"}, absent)
	}
}

type workloadChapter struct {
	*render.Chapter
	// origin is what its last record said of its source and its Julia.
	origin [2]string
}

// ruleInWords turns "inference.untyped_global" into "untyped global".
func ruleInWords(rule string) string {
	return strings.ReplaceAll(rule[strings.LastIndex(rule, ".")+1:], "_", " ")
}

func (s *workloadChapter) record(r *saved.Record) {
	julia, _ := r.Runtime["version"].(string)
	if origin := [2]string{r.Source, julia}; origin != s.origin {
		s.origin = origin
		s.Facts(code("Source", r.Source), fact("Julia", julia))
	}
	s.Heading(strings.TrimSpace(r.Tool+" "+r.ToolVersion) + ": " + r.Status)
	s.Text(r.Message)
	if !slices.ContainsFunc(r.Findings, func(f saved.Finding) bool { return f.Message == r.Summary }) {
		s.Text(r.Summary)
	}
	var findings [][]string
	for _, f := range r.Findings {
		findings = append(findings, []string{f.Location.String(), ruleInWords(f.Rule), f.Message})
	}
	s.Table([]string{"Place", "Finding", "Message"}, findings)
	if len(findings) == 0 && r.Status == saved.StatusComplete && r.Measurements == nil {
		s.Text("No findings.")
	}
	s.measurements(r.Measurements)
	var checks []string
	for _, check := range [][2]string{{"correctness", string(r.Correctness)}, {"quality", string(r.Quality)}} {
		if check[1] != "" && check[1] != string(report.OutcomeNotChecked) {
			checks = append(checks, check[0]+" "+check[1])
		}
	}
	s.Facts(fact("Checks", strings.Join(checks, ", ")), fact("Scope", cmp.Or(r.MeasurementScope, r.AnalysisScope)),
		fact("Limitations", strings.Join(r.Limitations, " ")))
}

// OfAdvice lays out recommendations alone.
func OfAdvice(advice []report.Recommendation) *View {
	v := &View{}
	v.advice(advice)
	return v
}

func (v *View) advice(advice []report.Recommendation) {
	s := v.Chapter("Advice")
	s.Conclusion = true
	if len(advice) == 0 {
		s.Text("No rule fires on this evidence.")
		return
	}
	s.Text(fmt.Sprintf("%s from fixed rules. None predicts a gain.", counted(len(advice), "recommendation")))
	for _, a := range advice {
		s.Heading(a.Workload + ": " + a.Observation)
		s.Facts(code("Place", saved.Place(*cmp.Or(a.Location, &report.Location{})).String()), code("Evidence", a.Detail),
			fact("Try", a.Experiment), fact("Check", a.Verification), fact("Limits", strings.Join(a.Limits, " ")),
			code("Rule", a.Rule), code("Id", a.ID))
	}
}
