package gate_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// An example in the manual is a block whose first line names its file.
var example = regexp.MustCompile("(?s)```\\w+\n# (\\S+)\n(.*?)```")

func TestTheManualsWorkloadsRun(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(testkit.Root(t), "docs", "workloads.md"))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		folders string
		want    map[string]string
	}{
		"scenario and item": {"perf test", map[string]string{"sort": "unchanged", "sorting": "unchanged"}},
		"benchmarks":        {"benchmark", map[string]string{"sort": "unchanged", "sum": "unchanged"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.folders == "benchmark" {
				testkit.NeedPackage(t, "BenchmarkTools")
			}
			files := map[string]string{"body": "const VERSION = 1"}
			for _, found := range example.FindAllStringSubmatch(string(page), -1) {
				if strings.Contains(c.folders, filepath.Dir(found[1])) {
					files[found[1]] = found[2]
				}
			}
			wantTimes(t, judged(t, settingsFor(t, history(t, files, map[string]string{"body": "const VERSION = 2"})), report.VerdictPass), c.want)
		})
	}
}

var link = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob(filepath.Join(testkit.Root(t), "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(testkit.Root(t), "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range link.FindAllStringSubmatch(string(text), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			heading := regexp.MustCompile(`(?mi)^#+ \W*` + strings.ReplaceAll(found[2], "-", `\W+`) + `\W*$`)
			content, _ := os.ReadFile(target)
			if _, err := os.Stat(target); err != nil || found[2] != "" && !heading.Match(content) {
				t.Errorf("%s: %s leads nowhere", filepath.Base(page), found[0])
			}
		}
	}
}
