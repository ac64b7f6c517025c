package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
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
	s := v.overview("Imported diagnosis", &imported.Diagnosis, fact{"File", imported.Path, true}, fact{"SHA-256", imported.SHA256, true})
	s.text("The SHA-256 is that of the file's bytes. It identifies the report and does not authenticate it. Nothing was run or measured again.")
	v.records(imported.Records)
	v.advice(advice)
	v.section("Loaded text").add(block{Verbatim: imported.Text})
	return v
}

func (v *View) overview(title string, d *saved.Diagnosis, more ...fact) *section {
	s, p := v.section(title), cmp.Or(d.Provenance, &saved.Provenance{})
	revision := *cmp.Or(p.Revision, new(""))
	if revision != "" && p.Dirty != nil && *p.Dirty {
		revision += ", with edits"
	}
	s.facts(append([]fact{
		{"Records", tally(d.Records), false}, {"Performance", notCompared, false},
		{"Source path", p.Path, true}, {"Scope", p.CaptureScope, false}, {"Revision", revision, true}, {"Branch", *cmp.Or(p.Branch, new("")), true},
	}, more...)...)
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
	sections, seen := map[[2]string]*section{}, map[[2]string]bool{}
	var absent [][]string
	for i := range records {
		r := &records[i]
		if r.Status != saved.StatusComplete && !r.Failed() {
			if key := [2]string{r.Tool, r.Message}; !seen[key] {
				seen[key], absent = true, append(absent, key[:])
			}
			continue
		}
		key := [2]string{r.Workload(), r.WorkloadID}
		if sections[key] == nil {
			sections[key] = v.section(r.Workload())
		}
		sections[key].record(r)
	}
	if absent != nil {
		v.section("Unavailable").table([]string{"Analyzer", "Reason"}, absent)
	}
}

func (s *section) record(r *saved.Record) {
	julia, _ := r.Runtime["version"].(string)
	if origin := [2]string{r.Source, julia}; origin != s.origin {
		s.origin = origin
		s.facts(fact{"Source", r.Source, true}, fact{"Julia", julia, false})
	}
	s.add(block{Heading: strings.TrimSpace(r.Tool+" "+r.ToolVersion) + ": " + r.Status})
	s.text("%s", r.Message)
	if !slices.ContainsFunc(r.Findings, func(f saved.Finding) bool { return f.Message == r.Summary }) {
		s.text("%s", r.Summary)
	}
	var findings [][]string
	for _, f := range r.Findings {
		findings = append(findings, []string{f.Rule, f.Location.String(), f.Message})
	}
	s.table([]string{"Finding", "Place", "Message"}, findings)
	if len(findings) == 0 && r.Status == saved.StatusComplete && r.Measurements == nil {
		s.text("No findings.")
	}
	s.measurements(r.Measurements)
	var checks []string
	for _, check := range [][2]string{{"correctness", string(r.Correctness)}, {"quality", string(r.Quality)}} {
		if check[1] != "" && check[1] != string(report.OutcomeNotChecked) {
			checks = append(checks, check[0]+" "+check[1])
		}
	}
	s.facts(fact{"Checks", strings.Join(checks, ", "), false},
		fact{"Scope", cmp.Or(r.MeasurementScope, r.AnalysisScope), false}, fact{"Limitations", strings.Join(r.Limitations, " "), false})
}

// OfAdvice lays out recommendations alone.
func OfAdvice(advice []report.Recommendation) *View {
	v := &View{}
	v.advice(advice)
	return v
}

func (v *View) advice(advice []report.Recommendation) {
	s := v.section("Advice")
	if s.conclusion = true; len(advice) == 0 {
		s.text("No rule fires on this evidence.")
		return
	}
	s.text("%s from fixed rules. None predicts a gain.", counted(len(advice), "recommendation"))
	for _, a := range advice {
		s.add(block{Heading: fmt.Sprintf("%s: %s (%s)", a.Workload, a.Rule, a.ID)})
		s.text("%s", a.Observation)
		s.facts(fact{"Place", saved.Place(*cmp.Or(a.Location, &report.Location{})).String(), true}, fact{"Evidence", a.Detail, true},
			fact{"Try", a.Experiment, false}, fact{"Check", a.Verification, false}, fact{"Limits", strings.Join(a.Limits, " "), false})
	}
}
