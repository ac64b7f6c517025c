package config_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func loadSaved(t *testing.T, files map[string]string, args ...string) (*config.Settings, error) {
	t.Helper()
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, files)
	s, err := fromFlags(append(args, "--repo", dir)...)
	if err != nil {
		t.Fatal(err)
	}
	return s, s.LoadFile()
}

func TestSavedConfiguration(t *testing.T) {
	const target = `{"package": "Demo", "label": "idea", "revision": "main", "source": "", "compatibility_version": ""}`
	files := map[string]string{
		config.FileName: "threads = 2",
		config.EditorFile: "\ufeff" + strings.ReplaceAll(`{
			// A comment, and an address that looks like one.
			"perfchecker.advisorEndpoint": "http://127.0.0.1/secret", /* more */
			"perfchecker.advisorConfig": "advisor.json", "perfchecker.reports": "out", "editor.tabSize": 4,
			"perfchecker.profile": "release", "perfchecker.factory": "mine", "perfchecker.scenarioThreads": 8,
			"perfchecker.analysisTimeout": 15E-1, "perfchecker.juliaExecutable": "/another/machine/julia",
			"perfchecker.testItemTags": ["perf",], "perfchecker.testItemSamples": 12,
			"perfchecker.uiConfiguration": "ui.json", "perfchecker.gitTargets": [`+target+`],
		} // the end`, "\n", "\r\n"),
		"ui.json": `{"schema_version": "perfchecker-ui-config/1", "profile": "ci", "selection": {"run_ids": ["a"], "sort": "name"}, "targets": [` + target + `]}`,
	}
	s, err := loadSaved(t, files, "--factory", "flagged")
	if err != nil {
		t.Fatal(err)
	}
	same(t, []any{"release", "flagged", 2, 1500 * time.Millisecond, "julia", "", true},
		[]any{s.Profile, s.Factory, s.Threads, s.Timeout, s.Julia, s.AdvisorConfig, s.Policy().Strict})
	same(t, []any{[]string{"a"}, 1, []string{"perf"}, 12}, []any{s.Saved.RunIDs, len(s.Saved.Targets), s.Saved.ItemTags, s.Saved.ItemSamples})
	var ignored []string
	for _, setting := range s.Sources() {
		if strings.HasPrefix(setting.Value, "ignored: ") {
			ignored = append(ignored, strings.TrimPrefix(setting.Name, "perfchecker."))
		}
		if strings.Contains(setting.Value, "secret") {
			t.Errorf("the plan shows %+v", setting)
		}
	}
	same(t, strings.Fields("advisorConfig advisorEndpoint factory juliaExecutable reports scenarioThreads profile selection.sort"), ignored)
	same(t, config.EditorFile, s.Source("profile"))

	if s, _ = loadSaved(t, files, "--only", "x", "--no-strict"); s.Saved.RunIDs != nil || s.Saved.ItemTags != nil || s.Policy().Strict {
		t.Errorf("flags do not outrank %+v", s.Saved)
	}
}

func TestUnsoundSavedConfiguration(t *testing.T) {
	const head = `{"schema_version": "perfchecker-ui-config/1", `
	for want, file := range map[string][2]string{
		".vscode/settings.json: line 2":             {config.EditorFile, "{\"perfchecker.profile\":\n}"},
		`perfchecker.profile: unknown value "fast"`: {config.EditorFile, `{"perfchecker.profile": "fast"}`},
		"testItemTags: it cannot be a JSON string":  {config.EditorFile, `{"perfchecker.testItemTags": "perf"}`},
		"it must be from 1 to":                      {config.EditorFile, `{"perfchecker.scenarioSamples": 0}`},
		"over the limit":                            {config.EditorFile, `{"perfchecker.x": ` + strings.Repeat("[", 1<<20)},
		"values are over the limit":                 {config.SavedFile, "[" + strings.Repeat("0,", 200_001)},
		"perfchecker-ui.json: schema_version":       {config.SavedFile, `{}`},
		"needs a label and a revision":              {config.SavedFile, head + `"targets": [{"label": "x"}]}`},
		`is "new", not a version`:                   {config.SavedFile, head + `"targets": [{"label": "x", "revision": "y", "compatibility_version": "new"}]}`},
		`its aggregation is "best"`:                 {config.SavedFile, head + `"comparisons": [{"id": "p", "feature": "f", "baselines": ["a"], "candidates": ["b"], "aggregation": "best"}]}`},
	} {
		_, err := loadSaved(t, map[string]string{file[0]: file[1]})
		wantError(t, err, want)
	}
	if _, err := loadSaved(t, map[string]string{config.EditorFile: "{ broken, and none of ours"}); err != nil {
		t.Error(err)
	}
}

func TestTheEditorsPathsAsWindowsSavesThem(t *testing.T) {
	s, err := loadSaved(t, map[string]string{
		config.EditorFile: `{"perfchecker.uiConfiguration": "${workspaceFolder}\\größe 1\\ui.json",
			"perfchecker.suite": "größe 1\\suite.jl", "perfchecker.scenarioProject": "${workspaceFolder}/größe 1"}`,
		"größe 1/ui.json":  `{"schema_version": "perfchecker-ui-config/1", "selection": {"run_ids": ["a"]}}`,
		"größe 1/suite.jl": "",
	})
	if err != nil {
		t.Fatal(err)
	}
	folder := filepath.Join(s.Repo, "größe 1")
	same(t, []string{"a", filepath.Join(folder, "suite.jl"), folder}, append(s.Saved.RunIDs, s.Suite, s.Saved.ScenarioProject))
}

func FuzzJSONFiles(f *testing.F) {
	f.Add(`{"perfchecker.analysisTimeout": 1.5, /* a */ "perfchecker.gitTargets": [{"label": "a", "revision": "b"},]}`)
	f.Add(`{"schema_version": "perfchecker-ui-config/1", "selection": {"run_ids": ["a"]}, "comparisons": [{"id": "p"}]}`)
	f.Add(`{"schema_version": "perfgate-selection/1", "workloads": ["a"], "baselines": ["v1"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "uiConfiguration") {
			return
		}
		for _, file := range [][2]string{{config.EditorFile}, {config.SavedFile}, {"chosen.json", "selection = 'chosen.json'"}} {
			s := config.Default()
			s.Repo = t.TempDir()
			testkit.WriteFiles(t, s.Repo, map[string]string{file[0]: text, config.FileName: file[1]})
			if err := s.LoadFile(); err != nil {
				wantError(t, err, file[0])
			} else if s.Threads < 1 || s.Timeout <= 0 {
				t.Errorf("%s gave %+v", file[0], s.Workers)
			}
		}
	})
}
