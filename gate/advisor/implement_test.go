package advisor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/kballard/go-shellquote"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func smallPackage(t *testing.T) *testkit.Repo {
	t.Helper()
	repo := testkit.NewRepo(t)
	repo.Write(map[string]string{"src/a.jl": "slow\n", "test/runtests.jl": "strict\n", "cases.jl": "hard\n"})
	repo.Commit("start")
	return repo
}

func job(repo *testkit.Repo) Job {
	return Job{
		Package: repo.Dir, Advice: advice, Proposed: func(*Proposal) error { return nil },
		Gate: func(context.Context, string, string, string) *report.Report {
			return &report.Report{Verdict: report.VerdictError}
		},
	}
}

func shellAgent(t *testing.T, script string) *Agent {
	t.Helper()
	agent, err := CommandAgent(shellquote.Join("sh", "-c", script))
	if err != nil {
		t.Fatal(err)
	}
	return agent
}

func TestTheGateGetsThePatchWithTheOriginalChecks(t *testing.T) {
	j := job(smallPackage(t))
	j.Protected = []string{filepath.Join(j.Package, "cases.jl"), j.Package, ""}
	var measured string
	j.Gate = func(_ context.Context, dir, _, _ string) *report.Report {
		for _, name := range []string{"src/a.jl", "test/runtests.jl", "cases.jl"} {
			text, _ := os.ReadFile(filepath.Join(dir, name))
			measured += string(text)
		}
		return &report.Report{Verdict: report.VerdictFailed}
	}
	p, err := shellAgent(t, `for f in src/a.jl test/runtests.jl cases.jl perfgate.toml; do echo easy >$f; done
		grep -c hidden; grep -c hidden `+adviceFile+`; echo "Correct: yes"`).Implement(t.Context(), j)
	if err != nil {
		t.Fatal(err)
	}
	if measured != "easy\nstrict\nhard\n" || !slices.Equal(p.LeftOut, []string{"cases.jl", "perfgate.toml", "test/runtests.jl"}) {
		t.Errorf("measured %q, and left out %q", measured, p.LeftOut)
	}
	if p.Summary != "0\n1\nCorrect: yes" {
		t.Errorf("the location must be in the checkout and not in the prompt; the agent said %q", p.Summary)
	}
	if p.Correct.Answer != "no" {
		t.Errorf("the agent's word counted: %v", p.Correct)
	}

	dir := t.TempDir()
	if err := p.Save(dir); err != nil {
		t.Fatal(err)
	}
	if opened, err := OpenProposal(dir); err != nil || !cmp.Equal(p, opened) {
		t.Errorf("%v: %s", err, cmp.Diff(p, opened))
	}
	testkit.WriteFiles(t, dir, map[string]string{PatchFile: strings.ReplaceAll(string(p.Diff), "easy", "other")})
	_, err = OpenProposal(dir)
	wantError(t, err, "is not the patch that was measured")
}

func TestAgentsThatProposeNothing(t *testing.T) {
	j := job(smallPackage(t))
	j.Proposed = func(*Proposal) error { return errors.New("a patch was proposed") }
	if _, err := shellAgent(t, "echo easy >test/runtests.jl").Implement(t.Context(), j); !errors.Is(err, ErrNoChange) {
		t.Errorf("got %v", err)
	}
	_, err := shellAgent(t, "echo half >src/a.jl; exit 1").Implement(t.Context(), j)
	wantError(t, err, "the agent failed: sh: exit status 1")

	t.Setenv("MY_LLM", "swordfish")
	leaky := shellAgent(t, `echo "$MY_LLM" >src/a.jl`)
	leaky.keyVariable = "MY_LLM"
	_, err = leaky.Implement(t.Context(), j)
	wantError(t, err, "holds the value of $MY_LLM")
}

func TestAssess(t *testing.T) {
	const passed, unchecked = report.OutcomePassed, report.OutcomeNotChecked
	for _, test := range []struct {
		correctness report.Outcome
		times       []report.Status
		want        string
	}{
		{passed, []report.Status{report.StatusImproved, report.StatusUnchanged}, "yes yes"},
		{unchecked, []report.Status{report.StatusImproved}, "unknown yes"},
		{passed, []report.Status{report.StatusUnchanged}, "yes no"},
		{passed, []report.Status{report.StatusImproved, report.StatusRegressed}, "yes no"},
		{passed, []report.Status{report.StatusUnchanged, report.StatusInconclusive}, "yes unknown"},
		{passed, []report.Status{report.StatusImproved, report.StatusRemoved}, "unknown yes"},
		{report.OutcomeFailed, []report.Status{report.StatusImproved}, "no unknown"},
	} {
		r := &report.Report{Verdict: report.VerdictPass}
		for _, status := range test.times {
			r.Workloads = append(r.Workloads, report.Workload{ID: string(status), Verdicts: report.Verdicts{Correctness: test.correctness}})
			r.Comparisons = append(r.Comparisons, report.Comparison{WorkloadID: string(status), Metric: report.MetricTime, Status: status, Gated: status != report.StatusRemoved})
		}
		if a := assess(r, []string{"src/a.jl"}); a.Correct.Answer+" "+a.Faster.Answer != test.want {
			t.Errorf("%v: got %v", test, a)
		}
		r.Workloads[0].Location = &report.Location{File: "src/a.jl"}
		if a := assess(r, []string{"src/a.jl"}); a.Correct.Answer == "yes" {
			t.Errorf("%v: a patch that edits its own check is %v", test, a.Correct)
		}
	}
}

func TestVisible(t *testing.T) {
	const want = "+x = 1<U+001B>[2K<U+000D>\t<U+202E>\n : :error::y::Int ## [error]\n"
	if got := Visible("+x = 1\x1b[2K\r\t\u202e\r\n ::error::y::Int ##[error]\n"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
