package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

const looseSource = `factor = 2.0
function total(numbers)
    sum = 0.0
    for x in numbers
        sum += factor * x
    end
    return sum
end`

// looseRepo is a package that reads an untyped global at line 6 of its source.
func looseRepo(t *testing.T, more map[string]string) *testkit.Repo {
	t.Helper()
	repo := testkit.NewRepo(t)
	repo.Write(testkit.Package("Loose", looseSource))
	repo.Write(more)
	repo.Commit("Add a package")
	return repo
}

var looseScenarios = map[string]string{
	"perf/scenarios.toml": `schema_version = "perfchecker-scenario-catalog/1"
scenarios = [{id = "total", source = "cases.jl"}, {id = "hangs", source = "cases.jl", factory = "hanging"}]`,
	"perf/cases.jl": `import Loose
make_case(_) = (prepare = () -> ones(100), operation = Loose.total, verify = (_, total) -> total == 200)
hanging(_) = (prepare = () -> 1000, operation = sleep, verify = (_, _) -> true)`,
}

// lookInto runs a verb on a repository, wants an exit status and decodes what is printed.
func lookInto(t *testing.T, repo *testkit.Repo, code int, printed any, args ...string) {
	t.Helper()
	args = append(args, "--repo", repo.Dir, "--julia", testkit.Julia(t), "--out", filepath.Join(repo.Dir, "out"), "--json")
	if args[0] != "discover" {
		args = append(args, "--cache-dir", testkit.CacheDir(t))
	}
	got := ask(t.Context(), args...)
	if err := json.Unmarshal([]byte(got.stdout), printed); err != nil || got.code != code {
		t.Fatalf("%v: exit %d, want %d: %v\n%s%s", args, got.code, code, err, got.stdout, got.stderr)
	}
}

func outline(records []saved.Record) []string {
	var lines []string
	for _, r := range records {
		line := fmt.Sprint(r.Scenario, " ", r.Tool, " ", r.Status)
		if len(r.Findings) > 0 {
			line += fmt.Sprint(" ", r.Findings[0].Rule, " ", r.Findings[0].Location)
		}
		lines = append(lines, line)
	}
	return lines
}

func wantRecords(t *testing.T, records []saved.Record, want ...string) {
	t.Helper()
	if got := outline(records); !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s\n%+v", strings.Join(got, "\n"), strings.Join(want, "\n"), records)
	}
}

func TestDiagnoseAdviseAndInvestigate(t *testing.T) {
	t.Parallel()
	repo := looseRepo(t, looseScenarios)
	var d saved.Diagnosis
	lookInto(t, repo, 0, &d, "diagnose", "--only", "total", "--tools", "inference,jet")
	wantRecords(t, d.Records, "total inference complete inference.untyped_global src/Loose.jl:6", "total jet unavailable")
	if got := *d.Provenance.Revision; got != repo.Git("rev-parse", "HEAD") {
		t.Errorf("the revision is %s", got)
	}
	out := filepath.Join(repo.Dir, "out")
	wantAdvisor(t, ask(t.Context(), "advise", out), 0,
		"Loose: Advice", "total: The code reads a global", "src/Loose.jl:6", "evidence.analyzer")
	wantAdvisor(t, ask(t.Context(), "report", out), 0, "factor has no fixed type")

	model, bodies := modelAt(t, `{"experiment_id": "experiment-2"}`)
	var inv saved.Investigation
	lookInto(t, repo, 1, &inv, "investigate", "--tools", "latency", "--max-experiments", "1", "--timeout", "2s", "--grace", "1s",
		"--advisor-config", filepath.Join(model, "advisor.json"))
	wantRecords(t, inv.Records, "hangs latency timeout")
	if inv.Status != saved.StatusBudgetExhausted || len(inv.Unexecuted) != 1 || inv.Decisions[0].Source != saved.ByAdvisor {
		t.Errorf("got %+v", inv)
	}
	if body := <-bodies; strings.Contains(body, "hangs") || !strings.Contains(body, "experiment-2") {
		t.Errorf("the advisor was sent %s", body)
	}
}

func TestARunExplainsItsRegression(t *testing.T) {
	t.Parallel()
	repo := looseRepo(t, looseScenarios)
	repo.Write(testkit.Package("Loose", "const "+looseSource))
	repo.Commit("Make the global constant")
	repo.Write(testkit.Package("Loose", "# Lines move.\n"+looseSource))
	out := t.TempDir()
	got := ask(t.Context(), "run", "--repo", repo.Dir, "--julia", testkit.Julia(t), "--out", out, "--cache-dir", testkit.CacheDir(t), "--only", "total")
	wantAdvisor(t, got, 1, "src/Loose.jl:3: error: total", "total at src/Loose.jl:7")
	for _, want := range []string{"- const factor = 2.0\n+ factor = 2.0", "makes a global non-constant"} {
		if text := textAt(t, out, "report.md"); !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestDiagnoseBenchmarksAndTestItems(t *testing.T) {
	t.Parallel()
	testkit.NeedPackage(t, "BenchmarkTools")
	repo := looseRepo(t, map[string]string{
		"benchmark/benchmarks.jl": "using BenchmarkTools, Loose\nconst SUITE = BenchmarkGroup()\n" +
			"SUITE[\"leaf\"] = @benchmarkable Loose.total(v) setup = (v = zeros(10^6)[1:1000])",
		"test/items.jl": "@testitem \"item\" begin\n @test Loose.total(ones(1000)) == 2000\nend",
	})
	var d saved.Diagnosis
	lookInto(t, repo, 0, &d, "diagnose", "--tools", "inference,allocations", "--only", "leaf")
	wantRecords(t, d.Records, "leaf inference complete inference.untyped_global src/Loose.jl:6", "leaf allocations complete allocation.dominant_site src/Loose.jl:6")
	lookInto(t, repo, 0, &d, "diagnose", "--tools", "inference", "--only", "item")
	wantRecords(t, d.Records, "item inference complete inference.untyped_global src/Loose.jl:6")
}

func TestDiagnoseWithJETAndAqua(t *testing.T) {
	if os.Getenv("PERFGATE_TEST_ANALYZERS") == "" {
		t.Skip("NOT TESTED: JET takes minutes to precompile; set PERFGATE_TEST_ANALYZERS=1")
	}
	testkit.NeedPackage(t, "JET")
	repo := looseRepo(t, looseScenarios)
	repo.Write(map[string]string{
		"perf/Project.toml": "[deps]\nJET = \"c3a54625-cd67-489e-a8e7-0a5a0ff4e31b\"\nAqua = \"4c88cf16-eb10-579e-8560-4a9242c79595\"\n",
		"src/Loose.jl":      "module Loose\n" + looseSource + "\nexport undefined\nend\n",
	})
	var d saved.Diagnosis
	lookInto(t, repo, 0, &d, "diagnose", "--tools", "jet,aqua", "--only", "total")
	wantRecords(t, d.Records, "total jet complete inference.runtime_dispatch src/Loose.jl:6", "package aqua complete quality.aqua ")
}

func TestDiagnoseRefusesBadFlags(t *testing.T) {
	for want, args := range map[string][]string{
		`no analyzer "jit"; choose from inference`: {"diagnose", "--tools", "jit"},
		"from 1 to 1000":  {"diagnose", "--samples", "0"},
		"from 1 to 100":   {"investigate", "--max-experiments", "101"},
		"must be above 0": {"investigate", "--budget", "0s"},
	} {
		wantAdvisor(t, ask(t.Context(), append(args, "--repo", t.TempDir(), "--out", t.TempDir())...), 2, want)
	}
}

func TestToolsReadsTheWorkersProject(t *testing.T) {
	repo := looseRepo(t, looseScenarios)
	repo.Write(map[string]string{"perf/Project.toml": "\ufeff[deps]\r\nJET = \"c3a54625-cd67-489e-a8e7-0a5a0ff4e31b\"\r\n"})
	var tools saved.Tools
	lookInto(t, repo, 0, &tools, "tools")
	available := map[string]bool{}
	for _, tool := range slices.Concat(tools.Collectors, tools.Analyzers) {
		if available[tool.Name] = tool.Available; tool.Scope == "" {
			t.Errorf("%s has no purpose", tool.Name)
		}
	}
	if !available["jet"] || available["aqua"] || !available["inference"] || !available["benchmark"] {
		t.Errorf("available: %v", available)
	}
}
