package gate_test

import (
	"bytes"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// spin is work whose time is proportional to n.
const spin = `@noinline function spin(n)
    s = UInt64(1)
    for _ in 1:n
        s = (s ⊻ (s >> 7)) * 0x5851f42d4c957f2d
    end
    return s
end
`

// history commits the package Demo with each set of files in turn, the later over the earlier.
// The key "body" stands for the module's code.
func history(t *testing.T, commits ...map[string]string) *testkit.Repo {
	t.Helper()
	repo := testkit.NewRepo(t)
	for i, commit := range commits {
		files := maps.Clone(commit)
		if body, ok := files["body"]; ok {
			delete(files, "body")
			repo.Write(testkit.Package("Demo", spin+body))
		}
		repo.Write(files)
		repo.Commit(fmt.Sprint("commit ", i))
	}
	return repo
}

// catalog declares a scenario for each factory in perf/cases.jl.
func catalog(names ...string) string {
	text := "schema_version = \"perfchecker-scenario-catalog/1\"\n"
	for _, name := range names {
		text += fmt.Sprintf("[[scenarios]]\nid = %q\nsource = \"cases.jl\"\nfactory = %[1]q\n", name)
	}
	return text
}

// calls defines a factory for each of Demo's functions of no arguments.
func calls(names ...string) string {
	text := "using Demo\n"
	for _, name := range names {
		text += fmt.Sprintf("%s(_) = (prepare = () -> nothing, operation = _ -> Demo.%[1]s(), verify = (_, y) -> y !== :wrong)\n", name)
	}
	return text
}

// settingsFor allows 100%, so that no load on the machine can change a verdict.
// It has every workload measured, also those that the change does not touch.
func settingsFor(t *testing.T, repo *testkit.Repo) *config.Settings {
	t.Helper()
	s := config.Default()
	s.Repo, s.Out, s.Julia, s.CacheDir = repo.Dir, t.TempDir(), testkit.Julia(t), testkit.CacheDir(t)
	s.Explain, s.Seed, s.Full = false, 1, true
	s.Derive = config.DeriveOff
	s.Rules = []report.Rule{{Limits: map[report.Metric]float64{report.MetricTime: 1}}}
	return s
}

// valid checks a report against the schema.
func valid(t *testing.T, r *report.Report) *report.Report {
	t.Helper()
	var saved bytes.Buffer
	if err := r.Encode(&saved); err != nil {
		t.Fatal(err)
	}
	testkit.ValidateReport(t, saved.Bytes())
	return r
}

// judged runs the gate and checks its verdict.
func judged(t *testing.T, s *config.Settings, want report.Verdict) *report.Report {
	t.Helper()
	r := valid(t, gate.Run(t.Context(), s, nil))
	if r.Verdict != want {
		t.Fatalf("the verdict is %s, want %s: %s\n%s", r.Verdict, want, r.Reason, listRows(r))
	}
	if strings.Contains(strings.Join(r.Notes, "\n"), "could not be saved") {
		t.Errorf("the image was not built: %q", r.Notes)
	}
	return r
}

func listRows(r *report.Report) string {
	var text strings.Builder
	for _, c := range r.Comparisons {
		fmt.Fprintf(&text, "%s %s: %s %s\n", c.Workload, c.Metric, c.Status, c.Reason)
	}
	return text.String()
}

func rowOf(t *testing.T, r *report.Report, workload string, metric report.Metric) report.Comparison {
	t.Helper()
	for _, c := range r.Comparisons {
		if c.Workload == workload && c.Metric == metric {
			return c
		}
	}
	t.Fatalf("no %s row for %s in\n%s", metric, workload, listRows(r))
	return report.Comparison{}
}

// wantTimes checks every time row. A status may be followed by a part of the reason, after a colon.
func wantTimes(t *testing.T, r *report.Report, want map[string]string) {
	t.Helper()
	for _, c := range r.Comparisons {
		if _, ok := want[c.Workload]; !ok && c.Metric == report.MetricTime {
			t.Errorf("there is a row for %s: %s", c.Workload, c.Status)
		}
	}
	for workload, expected := range want {
		status, reason, _ := strings.Cut(expected, ": ")
		if c := rowOf(t, r, workload, report.MetricTime); string(c.Status) != status || !strings.Contains(c.Reason, reason) {
			t.Errorf("%s is %s (%s), want %s", workload, c.Status, c.Reason, expected)
		}
	}
}

func wantText(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q does not contain %q", text, part)
	}
}
