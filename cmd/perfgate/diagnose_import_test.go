package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

const foreignDiagnosis = `{"schema_version": "perfchecker-diagnosis/1",
"source_provenance": {"capture_scope": "working_tree", "path": "/src/Pkg", "captured": true, "revision": null, "dirty": null},
"records": [
 {"tool": "latency", "scenario": "<script>x</script>\u001b[2J", "implementation": "b|c", "status": "complete", "measurement_scope": "fresh process",
  "limitations": ["One process."], "measurements": {"load_seconds": 2.5, "first_case_seconds": 0.25, "warm_case_seconds": 0.000125}},
 {"tool": "memory", "scenario": "heap", "implementation": "default", "status": "complete", "measurements": {"samples": [
  {"state_before_bytes": 1001, "state_after_bytes": 2002, "state_and_result_bytes": 3003, "process_after": {"rss_bytes": 104857600}}]}},
 {"tool": "jet", "scenario": "heap", "implementation": "default", "status": "timeout"}]}`

func textAt(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestImportShowsADiagnosisAndLeavesItAlone(t *testing.T) {
	t.Setenv("PATH", "")
	dir, text := t.TempDir(), "\ufeff"+strings.ReplaceAll(foreignDiagnosis, "\n", "\r\n")
	testkit.WriteFiles(t, dir, map[string]string{saved.DiagnosisFile: text})
	got := ask(t.Context(), "report", filepath.Join(dir, saved.DiagnosisFile), "--out", dir)
	page, markdown := textAt(t, dir, "diagnosis.html"), textAt(t, dir, "diagnosis.md")
	for _, want := range []string{
		fmt.Sprintf("%x", sha256.Sum256([]byte(text))), "does not authenticate", "/src/Pkg", "fresh process", "One process.",
		"2.50 s", "250 ms", "125 µs", "1,001 B", "2,002 B", "3,003 B", "100 MiB", "compared",
	} {
		for form, shown := range map[string]string{"terminal": got.stdout, "page": page, "Markdown": markdown} {
			if got.code != 0 || !strings.Contains(shown, want) {
				t.Errorf("exit %d, and the %s lacks %q", got.code, form, want)
			}
		}
	}
	prose, loaded, _ := strings.Cut(markdown, "```")
	if !strings.Contains(page, "&quot;warm_case_seconds&quot;: 0.000125") ||
		!strings.Contains(loaded, `"warm_case_seconds": 0.000125`) {
		t.Error("the loaded text is not shown")
	}
	if strings.Contains(page, "<script>x") || strings.Contains(prose, " <script>") || strings.Contains(got.stdout, "\x1b") {
		t.Error("a name did not stay text")
	}
	if textAt(t, dir, saved.DiagnosisFile) != text {
		t.Error("the file was modified")
	}

	for want, invalid := range map[string]string{
		"no records":                `{"schema_version": "perfchecker-diagnosis/1"}`,
		"record 3 needs":            strings.Replace(foreignDiagnosis, `"tool": "jet",`, "", 1),
		"cannot be a JSON number":   strings.Replace(foreignDiagnosis, `"timeout"`, "3", 1),
		"not UTF-8":                 strings.Replace(foreignDiagnosis, "heap", "h\xe9ap", 1),
		"over the limit of 32 MiB":  foreignDiagnosis + strings.Repeat(" ", saved.MaxBytes),
		"unexpected end of JSON in": foreignDiagnosis[:200],
	} {
		testkit.WriteFiles(t, dir, map[string]string{"invalid.json": invalid})
		wantAdvisor(t, ask(t.Context(), "report", filepath.Join(dir, "invalid.json"), "--out", dir), 2, want)
		if textAt(t, dir, "diagnosis.html") != page || textAt(t, dir, "diagnosis.md") != markdown {
			t.Errorf("%s: the earlier output was changed", want)
		}
	}
}

func TestAdviceIsSavedAndReplacesNoOtherFile(t *testing.T) {
	dir, out := t.TempDir(), t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{saved.DiagnosisFile: foreignDiagnosis, "advice.md": "My notes"})
	first := ask(t.Context(), "advise", dir, "--out", out)
	wantAdvisor(t, first, 0, "latency.first_case", "heap: An analyzer did not finish")
	if again := ask(t.Context(), "advise", out, "--out", out); again.code != 0 || again.stdout != first.stdout {
		t.Errorf("saved advice reads back as:\n%s%s", again.stdout, again.stderr)
	}
	wantAdvisor(t, ask(t.Context(), "advise", dir, "--out", dir), 2, "advice.md that perfgate did not write")
	if textAt(t, dir, "advice.md") != "My notes" {
		t.Error("the notes were replaced")
	}
	wantAdvisor(t, ask(t.Context(), "advise", t.TempDir()), 2, "holds no run")
}
