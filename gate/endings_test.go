package gate_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestRunsThatEndWithoutMeasuring(t *testing.T) {
	t.Parallel()
	good := map[string]string{"body": "f() = 1", "perf/scenarios.toml": catalog("f"), "perf/cases.jl": calls("f")}
	other, broken := map[string]string{"body": "f() = 2"}, map[string]string{"body": "f() = 1\nerror(\"planted at top level\")"}
	for name, c := range map[string]struct {
		commits []map[string]string
		edit    func(*config.Settings)
		verdict report.Verdict
		text    string
	}{
		"a first commit":     {[]map[string]string{good}, nil, report.VerdictNotCompared, "no earlier commit"},
		"only documentation": {[]map[string]string{good, {"docs/a.jl": "", "README.md": ""}}, nil, report.VerdictNotCompared, "only ignored paths"},
		"a new package":      {[]map[string]string{{"x": ""}, good}, nil, report.VerdictNotCompared, "does not have the package"},
		"no suite":           {[]map[string]string{other, broken}, nil, report.VerdictFailed, "planted at top level"},
		"no Julia":           {[]map[string]string{good, other}, func(s *config.Settings) { s.Julia = "no-such-julia" }, report.VerdictError, "cannot find Julia"},
		"an idle filter":     {[]map[string]string{good, other}, func(s *config.Settings) { s.Only = []string{"g*"} }, report.VerdictError, `"g*" matches no workload`},
		"a bad catalog": {
			[]map[string]string{good, {"perf/scenarios.toml": catalog("f", "f")}}, nil, report.VerdictError, `scenarios.toml:6: the scenario "f" is declared twice`,
		},
		"a broken candidate": {[]map[string]string{good, broken}, nil, report.VerdictFailed, "planted at top level"},
		"a broken baseline":  {[]map[string]string{good, broken, other}, nil, report.VerdictError, "planted at top level\nat src/Demo.jl:"},
		"a broken script":    {[]map[string]string{good, {"perf/cases.jl": `error("planted in the script")`}}, nil, report.VerdictFailed, "planted in the script"},
		"no budget": {
			[]map[string]string{good, {"body": "f() = 2", "perf/cases.jl": calls("f", "g")}}, func(s *config.Settings) {
				s.Budget = time.Millisecond
			}, report.VerdictError, "raise --budget",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := settingsFor(t, history(t, c.commits...))
			if c.edit != nil {
				c.edit(s)
			}
			r := judged(t, s, c.verdict)
			wantText(t, r.Reason+listRows(r), c.text)
		})
	}
}

func TestTheSameCommitIsNeverAPass(t *testing.T) {
	t.Parallel()
	s := settingsFor(t, history(t, map[string]string{"body": "f() = spin(2000)", "perf/scenarios.toml": catalog("f"), "perf/cases.jl": calls("f")}))
	s.Baseline, s.Candidate = []string{"HEAD"}, []string{"HEAD"}
	wantText(t, judged(t, s, report.VerdictNotCompared).Reason, "the same commit")
}

func TestCancellingRunsTheCleanupOrSaysThatItCouldNot(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	for name, c := range map[string]struct {
		wait, cleanup, note string
		grace               time.Duration
	}{
		"cleans up":       {"sleep(600)", "rm(FLAG)", "", time.Minute},
		"in a tight loop": {"while true; Base.donotdelete(1); end", "rm(FLAG)", "", time.Minute},
		"fails to":        {"sleep(600)", `error("stuck")`, "leaving 1 behind:\n:resource: stuck", time.Minute},
		"is too slow":     {"sleep(600)", "foreach(_ -> Libc.systemsleep(1), 1:600)", "was killed", 100 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			flag := filepath.Join(t.TempDir(), "running")
			s := settingsFor(t, history(t, map[string]string{"body": "const waits = false", "perf/scenarios.toml": catalog("f"), "perf/cases.jl": "using Demo\n" +
				`const FLAG = raw"` + flag + `"
f(_) = (prepare = () -> :resource, operation = _ -> Demo.waits && (touch(FLAG); ` + c.wait + `), verify = (_, _) -> true,
    cleanup = _ -> Demo.waits && ` + c.cleanup + ")"}, map[string]string{"body": "const waits = true"}))
			s.Grace = c.grace
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() {
				for _, err := os.Stat(flag); err != nil && ctx.Err() == nil; _, err = os.Stat(flag) {
					time.Sleep(50 * time.Millisecond)
				}
				time.Sleep(200 * time.Millisecond)
				cancel()
			}()
			r := valid(t, gate.Run(ctx, s, nil))
			if r.Verdict != report.VerdictCancelled || r.ExitCode() != report.ExitCancelled {
				t.Fatalf("the verdict is %s: %s", r.Verdict, r.Reason)
			}
			wantText(t, strings.Join(r.Notes, "\n"), c.note)
			if _, err := os.Stat(flag); (err != nil) != (c.note == "") {
				t.Errorf("looking for what the cleanup removes gave %v", err)
			}
		})
	}
}
