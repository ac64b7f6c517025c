package main

import (
	"crypto/sha256"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// bundleFiles is a run of two features on two releases and the working tree, with its digests.
func bundleFiles(diagnostics string) map[string]string {
	var runs []string
	var observations strings.Builder
	for i, target := range [][2]string{{"dev@1.10.0", "dev"}, {"1.10.0", "release"}, {"1.9.0", "release"}} {
		for _, feature := range []string{"parse", "sites"} {
			runs = append(runs, fmt.Sprintf(`{"package":"Demo","package_id":"Demo","feature":%q,"version":%q,"target_kind":%q,"comparison_key":"k"}`, feature, target[0], target[1]))
		}
		const line = `{"case_id":"demo/Demo/%s","target_id":%q,"metric":%q,"measurement_definition":%[3]q,"unit":%q,"value":%v,"attributes":{%s}}` + "\n"
		for _, seconds := range []float64{1e-6, 2e-6, 90e-6} {
			fmt.Fprintf(&observations, line, "parse", target[0], "julia.wall.time", "s", seconds*float64(3-i), "")
		}
		for _, site := range []string{"f (a.jl:1)", "g (a.jl:2)"} {
			fmt.Fprintf(&observations, line, "sites", target[0], "julia.alloc.bytes", "By", 32, fmt.Sprintf(`"stack":["main (a.jl:9)",%q]`, site))
		}
	}
	files := map[string]string{
		"manifest.json": `{"schema_version":"perfchecker-run-bundle/1","suite":"demo","state":"complete","started_at":"2026-01-31T08:00:00.123",
			"finished_at":"2026-01-31T08:01:00.123","plan":{"runs":[` + strings.Join(runs, ",") + `]}}`,
		"measurement-definitions.json": `[{"id":"julia.wall.time","metric":"julia.wall.time","unit":"s"},{"id":"julia.alloc.bytes","metric":"julia.alloc.bytes","unit":"By"}]`,
		"observations.jsonl":           observations.String(), "diagnostics.jsonl": diagnostics, "artifacts.json": "[]\n",
	}
	var digests []string
	for name, text := range files {
		digests = append(digests, fmt.Sprintf(`{"path":%q,"bytes":%d,"sha256":"%x"}`, name, len(text), sha256.Sum256([]byte(text))))
	}
	files["integrity.json"] = `{"schema_version":"perfchecker-bundle-integrity/1","algorithm":"sha256","files":[` + strings.Join(digests, ",") + `]}`
	return files
}

func TestReportOpensABundle(t *testing.T) {
	reports, out := t.TempDir(), t.TempDir()
	testkit.WriteFiles(t, reports, map[string]string{"suite-result.json": `{"schema_version":"perfchecker-suite-result/1"}`})
	testkit.WriteFiles(t, filepath.Join(reports, "bundles", "run-1"), bundleFiles(""))
	if got := ask(t.Context(), "report", reports, "--out", out); got.code != 0 || !strings.Contains(got.stdout, "one process for each target") {
		t.Fatalf("got %+v", got)
	}
	r := savedRun(t, out)
	worst := r.Comparisons[0]
	if r.Verdict != report.VerdictInconclusive || worst.Baseline != "1.10.0" || math.Abs(*worst.Ratio-1.5) > 1e-9 || math.Abs(*worst.BaselineValue-4000) > 1e-6 {
		t.Errorf("the verdict is %s, and the worst row %+v", r.Verdict, worst)
	}
	if total := r.Workloads[1].Rounds[0].Readings["1.9.0"][report.MetricBytes]; total[0] != 64 || len(r.Profiles) != 3 || len(r.Profiles[0].Frames) != 3 || r.Run.Seconds != 60 {
		t.Errorf("the sites add up to %v, in the profiles %+v", total, r.Profiles)
	}
}

func TestReportChecksABundle(t *testing.T) {
	wrong := `{"case_id":"demo/Demo/parse","target_id":"dev@1.10.0","rule_id":"feature.correctness_failed","severity":"error","message":"not equal"}`
	for want, c := range map[string]struct {
		diagnostics, file, old, with string
		code                         int
	}{
		"not equal": {diagnostics: wrong, code: 1},
		"observations.jsonl does not match its digest": {"", "observations.jsonl", `"value":32`, `"value":16`, 2},
		"no digest for artifacts.json":                 {"", "integrity.json", "artifacts.json", "../other.json", 2},
		"diagnostics.jsonl: record 2":                  {diagnostics: wrong + "\n{", code: 2},
	} {
		dir, files := t.TempDir(), bundleFiles(c.diagnostics)
		if c.file != "" {
			files[c.file] = strings.Replace(files[c.file], c.old, c.with, 1)
		}
		testkit.WriteFiles(t, dir, files)
		if got := ask(t.Context(), "report", dir); got.code != c.code || !strings.Contains(got.stdout+got.stderr, want) {
			t.Errorf("want %s, got %+v", want, got)
		}
	}
}
