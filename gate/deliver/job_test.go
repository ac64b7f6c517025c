package deliver_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/sethvargo/go-githubactions"

	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// annotations returns each workflow command, less its message.
func annotations(r *report.Report) (commands []string, log string) {
	var text strings.Builder
	deliver.Annotate(githubactions.New(githubactions.WithWriter(&text)), r)
	for line := range strings.Lines(text.String()) {
		command, _, _ := strings.Cut(strings.TrimPrefix(line, "::"), "::")
		commands = append(commands, command)
	}
	return commands, text.String()
}

func TestAnnotationsMarkTheWorkloadAndTheChangedLine(t *testing.T) {
	r := slowReport(1)
	r.Comparisons = append(r.Comparisons, r.Comparisons[0])
	r.Comparisons[0].Metric, r.Comparisons[0].Unit = report.MetricBytes, report.UnitBytes
	r.Explanations = []report.Explanation{{
		WorkloadID: "w", Baseline: "old", Candidate: "new", Metric: report.MetricTime,
		Culprits: []report.Culprit{{
			Function: "scan\n::add-mask::x", Location: report.Location{File: "src/c.jl", Line: 9}, After: 80, Share: 0.8,
			Edits: []report.Edit{{Location: report.Location{File: "src/a,b.jl", Line: 14}}},
		}},
	}}
	commands, log := annotations(r)
	if diff := cmp.Diff([]string{
		"error file=perf/cases.jl,line=3,title=perfgate",
		"warning file=src/a%2Cb.jl,line=14,title=perfgate%3A the likely cause",
	}, commands); diff != "" {
		t.Error(diff)
	}
	for _, part := range []string{"more memory", "slower", "80%25 of the added time"} {
		if !strings.Contains(log, part) {
			t.Errorf("no %q in %s", part, log)
		}
	}
}

func TestAnnotationsFollowTheVerdict(t *testing.T) {
	accepted := slowReport(1)
	accepted.Verdict, accepted.Comparisons[0].Accepted = report.VerdictAccepted, "it rounds correctly"
	for r, want := range map[*report.Report][]string{
		accepted:                              {"notice file=perf/cases.jl,line=3,title=perfgate%3A accepted"},
		{Verdict: report.VerdictError}:        {"error title=perfgate"},
		{Verdict: report.VerdictInconclusive}: {"warning title=perfgate"},
		{Verdict: report.VerdictPass}:         nil,
	} {
		if got, _ := annotations(r); !cmp.Equal(want, got) {
			t.Errorf("%s: got %q", r.Verdict, got)
		}
	}
}

func TestLedgersCoverZeroBaselinesAndCompound(t *testing.T) {
	r := slowReport(1)
	r.Comparisons = append(r.Comparisons, report.Comparison{
		WorkloadID: "w", Metric: report.MetricBytes, BaselineValue: new(0.0), CandidateValue: new(100.0), Status: report.StatusRegressed, Gated: true,
	})
	ledger := *deliver.NewLedger("head", r)
	if diff := cmp.Diff([]report.Acceptance{
		{WorkloadID: "w", Metric: report.MetricTime, UpTo: new(2.25*2.25 - 1), Reason: "why"},
		{WorkloadID: "w", Metric: report.MetricBytes, UpToValue: new(240.0), Reason: "why"},
	}, deliver.Acceptances([]deliver.Ledger{ledger, ledger}, r, "why")); diff != "" {
		t.Error(diff)
	}
}
