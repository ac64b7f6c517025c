package config_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func fromFlags(args ...string) (*config.Settings, error) {
	var flags struct {
		config.RunFlags
		config.Publishing
	}
	line, err := kong.Must(&flags).Parse(args)
	if err != nil {
		return nil, err
	}
	return config.FromFlags(line)
}

func fromInputs(inputs map[string]string) (*config.Settings, error) {
	return config.FromInputs(func(name string) string { return inputs[name] })
}

func load(t *testing.T, file string, args ...string) *config.Settings {
	t.Helper()
	s, err := fromFlags(args...)
	if err == nil {
		err = s.ApplyFile([]byte(file))
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(config.Settings{}), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v\nwant an error with %s", err, want)
	}
}

func TestDefaults(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("PERFGATE_CACHE_DIR", "cache")
	s := load(t, "")
	same(t, config.Common{Repo: dir, Julia: "julia", Out: filepath.Join(dir, "perfgate-report")}, s.Common)
	same(t, config.Workers{
		Timeout: 2 * time.Minute, Grace: 5 * time.Second, Threads: 1, CacheDir: filepath.Join(dir, "cache"), CacheSize: 2 << 30,
	}, s.Workers)
	same(t, config.Measuring{Explain: true}, s.Measuring)
	same(t, []string{"**/*.md", "docs/**"}, s.Ignore)
	same(t, report.Policy{}, s.Policy())
	if s.DryRun != nil || s.Flags() != nil {
		t.Errorf("dry-run is %v and the flags are %q; want neither", s.DryRun, s.Flags())
	}
}

func TestFlagInputAndKeyAgree(t *testing.T) {
	flags := load(t, "", "--baseline", "v1", "--baseline", "v2", "--only", "f(a, b)", "--only", "g", "--tags", "a, b",
		"--budget", "1m30s", "--seed", "7", "--no-explain", "--strict", "--aggregate", "mean", "--threads", "4", "--plots", "none")
	inputs, err := fromInputs(map[string]string{
		"baseline": "v1, v2", "only": "f(a, b)\r\n\r\n  g\r\n", "tags": "a,b", "budget": "90 s", "seed": " 7", "explain": "False",
		"strict": "true", "aggregate": "mean", "threads": "4", "plots": "none", "timeout": " ",
	})
	if err != nil {
		t.Fatal(err)
	}
	file := load(t, `baseline = ["v1", "v2"]
only = ["f(a, b)", "g"]
tags = ["a", "b"]
budget = "90s"
seed = 7
explain = false
strict = true
aggregate = "mean"
threads = 4
plots = "none"`)
	same(t, []string{"f(a, b)", "g"}, flags.Only)
	same(t, config.Measuring{Budget: 90 * time.Second, Seed: 7}, flags.Measuring)
	same(t, flags, inputs)
	same(t, flags, file)
}

func TestSettingsOfOneMachine(t *testing.T) {
	flags := load(t, "", "--shard", "2/3", "--cache-size", "1.5 GB", "--no-dry-run")
	inputs, err := fromInputs(map[string]string{"shard": "2 / 3", "cache-size": "1500MB", "dry-run": "false"})
	if err != nil {
		t.Fatal(err)
	}
	same(t, []any{config.Shard{Index: 2, Count: 3}, config.Bytes(1.5e9), new(false)}, []any{flags.Shard, flags.CacheSize, flags.DryRun})
	same(t, flags, inputs)
}

func TestAFlagOutranksTheFileEvenWithTheDefault(t *testing.T) {
	s := load(t, "threads = 4\nstrict = true\ngrace = '9s'\nbaseline = 'v1'", "--threads", "1", "--no-strict", "--baseline", "v2")
	same(t, []any{1, false, 9 * time.Second, []string{"v2"}}, []any{s.Threads, s.Strict, s.Grace, s.Baseline})
	for _, want := range []report.Setting{
		{Name: "threads", Value: "1", Source: "flag"},
		{Name: "grace", Value: "9s", Source: "perfgate.toml"},
		{Name: "timeout", Value: "2m", Source: "default"},
	} {
		if !slices.Contains(s.Sources(), want) {
			t.Errorf("%v is not in %v", want, s.Sources())
		}
	}
}

func TestFlagsRepeatTheRun(t *testing.T) {
	kept := []string{"--limit", "a b:time=7%", "--report-only=-x", "--no-strict", "--budget", "5m0s", "--precompile", "--threads", "2"}
	s := load(t, "grace = '9s'", slices.Concat(kept, []string{
		"--repo", "a", "--out", "b", "--baseline", "c", "--only", "d", "--shard", "1/2", "--advisor-config", "e", "--plots", "none",
	})...)
	same(t, kept, s.Flags())
	same(t, s.Policy(), load(t, "", s.Flags()...).Policy())
}

func TestPaths(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	testkit.WriteFiles(t, dir, map[string]string{
		"my pkg é/perfgate.toml": "baseline-julia = 'bin/old'\nproject = 'env'",
		"my pkg é/perf/suite.jl": "",
	})
	repo := filepath.Join(dir, "my pkg é")
	for _, suite := range []string{"perf/suite.jl", "my pkg é/perf/suite.jl"} {
		s, err := fromFlags("--repo", "my pkg é", "--julia", "bin/new", "--suite", suite)
		if err == nil {
			err = s.LoadFile()
		}
		if err != nil {
			t.Fatal(err)
		}
		same(t,
			[]string{filepath.Join(dir, "bin/new"), filepath.Join(repo, "bin/old"), filepath.Join(repo, "env"), filepath.Join(repo, "perf/suite.jl")},
			[]string{s.Julia, s.BaselineJulia, s.Project, s.Suite})
	}
}

func TestBadInputs(t *testing.T) {
	for _, c := range [][3]string{
		{"budget", "60", `input budget: "60" is not a duration`},
		{"budget", "-1s", "negative"},
		{"timeout", "0s", "more than 0s"},
		{"grace", "61s", "from 0s to 60s"},
		{"threads", "0", "from 1 to 1024"},
		{"seed", "4294967296", "whole number"},
		{"strict", "yes", "neither true nor false"},
		{"shard", "0/2", "counting from 1"},
		{"shard", "3/2", "not a shard"},
		{"profile", "relase", `the nearest is "release"`},
		{"cache-size", "2 gigs", "not a size"},
		{"ignore", "docs/[", "not a valid glob"},
		{"only", strings.Repeat("a\n", 10_001), "over the limit of 10000"},
		{"selection", "absent.json", "absent.json"},
	} {
		_, err := fromInputs(map[string]string{c[0]: c[1]})
		wantError(t, err, c[2])
	}
	_, err := fromFlags("--grace", "2m")
	wantError(t, err, "--grace: it must be")
}

func TestSelection(t *testing.T) {
	dir := t.TempDir()
	const head = `{"schema_version": "perfgate-selection/1", `
	testkit.WriteFiles(t, dir, map[string]string{
		"good.json":  "\ufeff" + head + "\r\n" + `"workloads": ["é", "b"], "baselines": ["v1"], "candidates": ["v2"]}`,
		"empty.json": head + `"workloads": []}`,
		"typo.json":  head + "\n" + `"workload": ["a"]}`,
		"latin.json": head + "\"workloads\": [\"\xe9\"]}",
		"other.json": `{"schema_version": "perfgate-report/1", "verdict": "pass"}`,
	})
	for _, s := range []*config.Settings{
		load(t, "baseline = 'file'", "--selection", filepath.Join(dir, "good.json"), "--candidate", "flag"),
		load(t, "baseline = 'file'\nselection = 'good.json'", "--repo", dir, "--candidate", "flag"),
	} {
		same(t, [][]string{{"é", "b"}, {"v1"}, {"flag"}}, [][]string{s.SelectedIDs, s.Baseline, s.Candidate})
		same(t, "good.json", s.Source("baseline"))
	}
	for name, want := range map[string]string{
		"empty": "selects no workloads",
		"typo":  `line 2: unknown key "workload"; the nearest is "workloads"`, "other": "schema_version is", "latin": "not UTF-8",
	} {
		_, err := fromFlags("--selection", filepath.Join(dir, name+".json"))
		wantError(t, err, want)
	}
}
