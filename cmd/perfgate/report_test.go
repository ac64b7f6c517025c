package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// Every release must open the files in frozenDir, so they are never regenerated.
// In each, longest_word of testdata/demo regressed. every-field.json also fills each field of the first release.
const (
	frozenDir = "../../testdata/reports/"
	frozenRun = frozenDir + "constructed.json"
)

func savedBytes(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestReportOpensTheFrozenRuns(t *testing.T) {
	t.Setenv("PATH", "")
	paths, _ := filepath.Glob(frozenDir + "*.json")
	if len(paths) == 0 {
		t.Fatal("no frozen runs")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { openFrozen(t, path) })
	}
}

func openFrozen(t *testing.T, path string) {
	testkit.ValidateReport(t, savedBytes(t, path))
	out := filepath.Join(t.TempDir(), "rendered é")
	first := ask(t.Context(), "report", path, "--out", out)
	if first.code != 1 || !strings.Contains(first.stdout, "longest_word") {
		t.Fatalf("got %+v", first)
	}
	for _, name := range []string{"report.md", "report.html", "junit.xml"} {
		if !strings.Contains(string(savedBytes(t, filepath.Join(out, name))), "longest_word") {
			t.Errorf("%s does not name the regression", name)
		}
	}
	written := savedBytes(t, filepath.Join(out, "report.json"))
	testkit.ValidateReport(t, written)
	var before, after any
	if err := errors.Join(json.Unmarshal(savedBytes(t, path), &before), json.Unmarshal(written, &after)); err != nil {
		t.Fatal(err)
	}
	wantKept(t, "", before, after)
	if again := ask(t.Context(), "report", out); again != first {
		t.Errorf("the folder gave %+v, and the file %+v", again, first)
	}
}

// wantKept checks that every JSON value of before is in after, which may have more members.
func wantKept(t *testing.T, at string, before, after any) {
	t.Helper()
	members, _ := after.(map[string]any)
	items, _ := after.([]any)
	switch before := before.(type) {
	case map[string]any:
		for key := range before {
			wantKept(t, at+"."+key, before[key], members[key])
		}
	case []any:
		if len(items) != len(before) {
			t.Fatalf("%s had %d items, and has %d", at, len(before), len(items))
		}
		for i := range before {
			wantKept(t, at+"[]", before[i], items[i])
		}
	default:
		if before != after {
			t.Errorf("%s was %v, and is %v", at, before, after)
		}
	}
}

func savedRun(t *testing.T, dir string) *report.Report {
	t.Helper()
	data := savedBytes(t, filepath.Join(dir, "report.json"))
	testkit.ValidateReport(t, data)
	r, err := report.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestReportJudgesAgain(t *testing.T) {
	for _, c := range []struct {
		flags   string
		verdict report.Verdict
		code    int
	}{
		{"--limit time=50%", report.VerdictRegressed, 1},
		{"--report-only longest_word", report.VerdictPass, 0},
	} {
		out := t.TempDir()
		got := ask(t.Context(), append([]string{"report", frozenRun, "--out", out}, strings.Fields(c.flags)...)...)
		r := savedRun(t, out)
		if got.code != c.code || r.Verdict != c.verdict {
			t.Errorf("%s: got %s and %+v, want %s", c.flags, r.Verdict, got, c.verdict)
		}
	}
}

func TestReportLeavesEarlierOutputAloneOnBadInput(t *testing.T) {
	dir, out, frozen := t.TempDir(), t.TempDir(), string(savedBytes(t, frozenRun))
	testkit.WriteFiles(t, dir, map[string]string{"windows.json": "\ufeff" + strings.ReplaceAll(frozen, "\n", "\r\n")})
	if got := ask(t.Context(), "report", filepath.Join(dir, "windows.json"), "--out", out); got.code != 1 {
		t.Fatalf("got %+v", got)
	}
	before := string(savedBytes(t, filepath.Join(out, "report.json")))
	for text, want := range map[string]string{
		frozen[:len(frozen)/2]: "line 1: not JSON",
		"[]":                   "not a saved run in JSON",
		strings.Replace(frozen, `"time":[`, `"time":[`+strings.Repeat("1,", 1000), 1): "more workers a side than",

		`{"schema_version": "perfgate-report/2"}`:                   "this perfgate reads",
		`{"schema_version": "perfgate-report/1"}`:                   "verdict",
		`{"schema_version": "perfgate-report/1", "comparisons": 1}`: "not a perfgate report",
	} {
		testkit.WriteFiles(t, dir, map[string]string{"report.json": text})
		if got := ask(t.Context(), "report", dir, "--out", out); got.code != 2 || !strings.Contains(got.stderr, want) {
			t.Errorf("%.60s: got %+v, want %q", text, got, want)
		}
	}
	if got := ask(t.Context(), "report", t.TempDir(), "--out", out); got.code != 2 || !strings.Contains(got.stderr, "holds no report.json") {
		t.Errorf("an empty folder gave %+v", got)
	}
	if string(savedBytes(t, filepath.Join(out, "report.json"))) != before {
		t.Error("the earlier report changed")
	}
}

func TestReportLoosensALimit(t *testing.T) {
	out := t.TempDir()
	ask(t.Context(), "report", frozenRun, "--out", out, "--limit", "time=2000%")
	r := savedRun(t, out)
	i := slices.IndexFunc(r.Comparisons, func(c report.Comparison) bool {
		return c.Workload == "longest_word" && c.Metric == report.MetricTime
	})
	if i < 0 || r.Comparisons[i].Status != report.StatusUnchanged || r.Comparisons[i].Limit != 20 {
		t.Errorf("got %+v", r.Comparisons)
	}
}

func TestReportAddsACeiling(t *testing.T) {
	got := ask(t.Context(), "report", frozenRun, "--report-only", "longest_word", "--ceiling", "count_words:allocations=0", "--strict", "--limit", "vowles:time=1%")
	if got.code != 1 || !strings.Contains(got.stdout, `"vowles" matches no workload`) || !strings.Contains(got.stdout, report.CeilingLabel) {
		t.Errorf("got %+v", got)
	}
}

func TestReportIsStrictOnlyWhenAsked(t *testing.T) {
	dir := t.TempDir()
	unsettled := strings.Replace(string(savedBytes(t, frozenRun)), `"verdict":"regressed"`, `"verdict":"inconclusive"`, 1)
	testkit.WriteFiles(t, dir, map[string]string{"report.json": unsettled})
	if lenient, strict := ask(t.Context(), "report", dir), ask(t.Context(), "report", dir, "--strict"); lenient.code != 0 || strict.code != 1 {
		t.Errorf("exit status %d, and %d with --strict", lenient.code, strict.code)
	}
}

func TestStrictSeesWhatIsUnsettledBesideAnAcceptedRegression(t *testing.T) {
	r := frozenReport(t)
	r.Policy.Accepted = []report.Acceptance{{Reason: "known"}}
	r.Workloads = append(r.Workloads, report.Workload{ID: "late", Name: "late", Kind: report.KindScenario})
	policy.Judge(r)
	dir := savedIn(t, r)
	if lenient, strict := ask(t.Context(), "report", dir), ask(t.Context(), "report", dir, "--strict"); lenient.code != 0 || strict.code != 1 {
		t.Errorf("got %+v, and with --strict %+v", lenient, strict)
	}
}
