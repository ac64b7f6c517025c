package report_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func load(t *testing.T, members string) (*report.Report, error) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{
		report.FileName: `{"schema_version": "perfgate-report/1", ` + members + "}",
	})
	return report.Load(dir)
}

func TestLoadOpensEveryVerdictAndEveryKeptReport(t *testing.T) {
	for _, verdict := range report.RunVerdicts {
		if r, err := load(t, `"verdict": "`+string(verdict)+`"`); err != nil || r.Verdict != verdict {
			t.Errorf("%s: %v", verdict, err)
		}
	}
	for _, name := range []string{"constructed.json", "demo.json", "every-field.json"} {
		if _, err := report.Load(filepath.Join(testkit.Root(t), "testdata", "reports", name)); err != nil {
			t.Error(err)
		}
	}
	if _, err := report.Load(t.TempDir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an empty folder gave %v", err)
	}
}

func TestLoadRefusesHollowEntries(t *testing.T) {
	for members, want := range map[string]string{
		`"verdict": "fine"`:                          `its verdict is "fine"`,
		`"verdict": "pass", "comparisons": [{}]`:     "a comparison with no status",
		`"verdict": "pass", "workloads": [{"x": 1}]`: "a workload with no id",
		`"verdict": "pass", "targets": [null]`:       "a target with no label",
	} {
		if _, err := load(t, members); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", members, err, want)
		}
	}
}

func TestLoadRefusesAFloodOfEmptyObjectsBeforeDecodingIt(t *testing.T) {
	flood := "[" + strings.Repeat("{ },", 998_999) + "{}]"
	for _, place := range []string{
		`"comparisons": *`, `"workloads": *`, `"advice": *`, `"policy": {"rules": *}`, `"profiles": [{"frames": *}]`,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := load(t, `"verdict": "pass", `+strings.Replace(place, "*", flood, 1))
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), "more empty objects") {
			t.Errorf("%s gave %v", place, err)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 100<<20 {
			t.Errorf("%s took %d MiB", place, used>>20)
		}
	}
}
