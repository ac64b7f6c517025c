package main

import (
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/diagnose/advice"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/render/diagnosis"
)

const foreignInvestigation = `{"schema_version": "perfchecker-investigation/1", "status": "complete", "decisions": [],
"experiments": [{"id": "experiment-1", "tool": "jet", "scenario": "heap", "status": "complete"}], "records": [{"status": "invalid"}]}`

const profiledReport = `{"schema_version": "perfgate-report/1", "pairings": [{"candidate": "b"}], "workloads": [{"id": "w"}],
"comparisons": [{"workload_id": "w", "baseline": "a", "candidate": "b", "status": "regressed", "gated": true}, {"status": "failed"}],
"explanations": [{"workload_id": "w", "baseline": "a", "candidate": "b", "metric": "time", "culprits": [{"activity": "dispatch"}]}],
"profiles": [{"workload_id": "w", "target": "a", "kind": "cpu"}, {"workload_id": "w", "target": "a", "kind": "allocations"},
 {"workload_id": "w", "target": "b", "kind": "cpu", "frames": [{"own": true, "line": 1}, {"activity": "dispatch"}], "stacks": [{"frames": [0, 1], "value": 1}]},
 {"workload_id": "w", "target": "b", "kind": "allocations", "frames": [{"own": true, "line": 2}], "stacks": [{"frames": [0, 7], "value": 1e6}]}]}`

func TestAnInvestigationWithoutDecisionsShowsItsExperiments(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{saved.InvestigationFile: foreignInvestigation})
	wantAdvisor(t, ask(t.Context(), "report", dir), 0, "experiment-1")
}

func FuzzSavedEvidence(f *testing.F) {
	for _, seed := range []string{
		foreignDiagnosis, foreignInvestigation, advisedReport, profiledReport,
		`{"recommendations": [{"rule_id": "<script>", "location": null, "hypothesis": "\n::error::"}], "schema_version": "perfchecker-advice/1"}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		recommendations, err := advice.Decode(text)
		if err != nil {
			return
		}
		view := diagnosis.OfAdvice(recommendations)
		var investigation saved.Investigation
		if d, err := saved.DecodeDiagnosis(text); err == nil {
			view = diagnosis.Of(d, recommendations)
		} else if saved.Decode(text, saved.InvestigationSchema, &investigation) == nil {
			view = diagnosis.OfInvestigation(&investigation)
		}
		var shown strings.Builder
		view.Terminal(&shown)
		for line := range strings.Lines(shown.String() + string(view.Markdown())) {
			if strings.Contains(line, "\x1b") || strings.HasPrefix(strings.TrimSpace(line), "::") {
				t.Fatalf("a terminal or a runner would obey %q", line)
			}
		}
		if page, err := view.HTML(); err != nil || strings.Contains(string(page), "<script") {
			t.Fatalf("the page has a script, or failed: %v", err)
		}
	})
}
