package gate_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestDamageIsNeverEvidence(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	// Each line runs before the provider reads src/db. Only the candidate has the file "new".
	const baseline, candidate, once = "test ! -e new && ", "test -e new && ", `mkdir "$1" 2>/dev/null && `
	for name, c := range map[string]struct {
		line, queries string
		verdict       report.Verdict
		text          string
	}{
		"a file of the baseline":      {baseline + once + "rm src/db", "20", report.VerdictRegressed, "src/db in the checkout of HEAD"},
		"a file of the candidate":     {candidate + once + "echo db.queries lower 99 > src/db", "10", report.VerdictPass, "made again"},
		"the candidate's environment": {candidate + once + `rm "$JULIA_PROJECT/Manifest.toml"`, "10", report.VerdictPass, "Manifest.toml in the environment"},
		"damage that returns":         {baseline + ": > src/Demo.jl && exit 1", "20", report.VerdictError, "also after a fresh start"},
		"one side's own writes":       {candidate + "date > new", "20", report.VerdictRegressed, "made again"},
		"the suite's own writes":      {"touch src/db", "20", report.VerdictRegressed, ""},
		"a baseline short of memory":  {baseline + "kill -9 $$", "20", report.VerdictError, "cannot run it"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := history(t,
				map[string]string{"body": "", "src/db": "db.queries lower 10\n", "perf/provider.sh": c.line + "\n" + providerScript},
				map[string]string{"src/db": "db.queries lower " + c.queries + "\n", "new": ""})
			s := withProviders(t, repo, []string{"db.queries=5%"}, "db")
			s.Baseline = []string{"HEAD~1"}
			s.Providers[0].Command = append(s.Providers[0].Command, filepath.Join(t.TempDir(), "struck"))
			r := judged(t, s, c.verdict)
			said := r.Reason + strings.Join(r.Notes, "\n")
			wantText(t, said, c.text)
			if c.text == "" && strings.Contains(said, "made again") {
				t.Error(said)
			}
			if c.verdict == report.VerdictError && !r.NothingSettled && len(r.Comparisons) > 0 {
				t.Errorf("it still has rows:\n%s", listRows(r))
			}
		})
	}
}

func TestACompilerKilledOnceFailsNothing(t *testing.T) {
	t.Parallel()
	struck := filepath.Join(t.TempDir(), "struck")
	repo := history(t,
		map[string]string{"body": "", "src/db": "db.queries lower 10\n", "perf/provider.sh": providerScript},
		map[string]string{"body": `isfile(raw"` + struck + `") || (touch(raw"` + struck + `"); ccall(:raise, Cint, (Cint,), 9))`})
	judged(t, withProviders(t, repo, []string{"db.queries=5%"}, "db"), report.VerdictPass)
	if !files.Exists(struck) {
		t.Error("nothing was killed")
	}
}

func TestCancellingAfterTheLastRoundIsStillCancelled(t *testing.T) {
	t.Parallel()
	repo := history(t,
		map[string]string{"body": "", "src/db": "db.queries lower 10\n", "perf/provider.sh": providerScript},
		map[string]string{"src/db": "db.queries lower 20\n"})
	s := withProviders(t, repo, []string{"db.queries=5%"}, "db")
	s.Explain = true
	s.Rules = append(s.Rules, report.Rule{Selector: report.Selector{Workload: "bd"}, ReportOnly: true})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := valid(t, gate.Run(ctx, s, func(p report.Progress) {
		if p.Phase == "explaining" {
			cancel()
		}
	}))
	if r.Verdict != report.VerdictCancelled || rowOf(t, r, "db", "db.queries").Status != report.StatusRegressed {
		t.Errorf("the verdict is %s, with\n%s", r.Verdict, listRows(r))
	}
	wantText(t, strings.Join(r.Notes, "\n"), `The rule for "bd" selects no workload`)
}
