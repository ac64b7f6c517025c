package scaffold_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfgate-jl/perfgate/gate/derive"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/scaffold"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/render"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(data)
}

// initialised runs Init on a package with these files, in subdir of a new repository.
func initialised(t *testing.T, subdir string, files map[string]string) (repo *testkit.Repo, log string) {
	t.Helper()
	repo = testkit.NewRepo(t)
	dir := filepath.Join(repo.Dir, subdir)
	testkit.WriteFiles(t, dir, testkit.Package("Demo", ""))
	testkit.WriteFiles(t, dir, files)
	repo.Commit("Start")
	var said strings.Builder
	check(t, scaffold.Init(scaffold.Options{Repo: dir, Uses: scaffold.Placeholder, VSCode: true}, &said))
	return repo, said.String()
}

func TestExamplesAreWhatInitWrites(t *testing.T) {
	repo, log := initialised(t, "", nil)
	for written, example := range map[string]string{"perfgate.yml": "pull-request.yml", "perfgate-comment.yml": "fork-comment.yml"} {
		if diff := cmp.Diff(read(t, testkit.Root(t), "docs", "examples", example), read(t, repo.Dir, ".github", "workflows", written)); diff != "" {
			t.Errorf("%s: %s", example, diff)
		}
	}
	if !strings.Contains(log, "replace "+scaffold.Placeholder) {
		t.Errorf("the placeholder is not pointed out:\n%s", log)
	}
}

// With a local action in place of the remote one, actionlint also checks the inputs.
func TestWorkflowsPassActionlint(t *testing.T) {
	actionlint, root := testkit.Tool(t, "actionlint"), testkit.Root(t)
	repo, _ := initialised(t, "lib/sous dossier", nil)
	options := scaffold.Options{Repo: repo.Dir + "/lib/sous dossier", Uses: scaffold.Placeholder, History: true}
	var said strings.Builder
	if check(t, scaffold.Init(options, &said)); !strings.Contains(said.String(), "measured twice") {
		t.Errorf("the other workflow's pushes are not pointed out:\n%s", &said)
	}
	repo.Write(map[string]string{"action/action.yml": read(t, root, "action.yml")})
	var workflows []string
	for _, dir := range []string{repo.Dir + "/.github/workflows", root + "/docs/examples", root + "/.github/workflows", root + "/testdata/workflows"} {
		found, _ := filepath.Glob(dir + "/*.yml")
		if len(found) == 0 {
			t.Errorf("no workflows in %s", dir)
		}
		workflows = append(workflows, found...)
	}
	for i, file := range workflows {
		name := ".github/workflows/" + strings.Repeat("_", i) + filepath.Base(file)
		repo.Write(map[string]string{name: strings.ReplaceAll(read(t, file), scaffold.Placeholder, "./action")})
	}
	for i, workflow := range manualsWorkflows(t) {
		repo.Write(map[string]string{fmt.Sprintf(".github/workflows/manual-%d.yml", i): strings.ReplaceAll(workflow, scaffold.Placeholder, "./action")})
	}
	lint := exec.Command(actionlint)
	lint.Dir = repo.Dir
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestTheReadmeShowsTheWorkflowThatInitWrites(t *testing.T) {
	root := testkit.Root(t)
	if workflow := read(t, root, "docs", "examples", "pull-request.yml"); manualsWorkflows(t)[0] != workflow {
		t.Errorf("the README's workflow is not\n%s", workflow)
	}
}

// manualsWorkflows has the workflows that the manual shows or describes. A job or a step gets a workflow around it.
func manualsWorkflows(t *testing.T) (workflows []string) {
	root := testkit.Root(t)
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(t, root, "README.md")+read(t, root, "docs", "action.md")+read(t, root, "docs", "advisors.md"), -1)
	if len(blocks) == 0 {
		t.Error("the manual shows no workflow")
	}
	for _, block := range blocks {
		text := block[1]
		if strings.HasPrefix(text, "  - ") {
			text = "steps:\n" + text
		}
		if !strings.Contains(text, "jobs:") {
			text = "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest" + strings.ReplaceAll("\n"+text, "\n", "\n    ")
		}
		workflows = append(workflows, text)
	}
	// docs/security.md has the reader drop this line.
	forksOnly := regexp.MustCompile(`.*head_repository.*\n`)
	return append(workflows, forksOnly.ReplaceAllString(read(t, root, "docs", "examples", "fork-comment.yml"), ""))
}

func TestNothingIsOverwritten(t *testing.T) {
	mine := map[string]string{}
	for _, name := range []string{".github/workflows/perfgate.yml", "perfgate.toml", ".vscode/tasks.json"} {
		mine[name] = "# mine"
	}
	repo, log := initialised(t, "", mine)
	if status := repo.Git("status", "--porcelain", "--untracked-files"); status != "?? .github/workflows/perfgate-comment.yml" {
		t.Errorf("Git sees:\n%s", status)
	}
	if !strings.Contains(log, `"label": "perfgate: run"`) {
		t.Errorf("the tasks are not offered:\n%s", log)
	}
}

func TestASuiteIsWrittenOnlyForAPackageWithNoWorkloads(t *testing.T) {
	for name, test := range map[string]struct {
		files  map[string]string
		wanted bool
	}{
		"none":           {nil, true},
		"a SUITE":        {map[string]string{"benchmark/benchmarks.jl": ""}, false},
		"items":          {map[string]string{"test/items.jl": `@testitem "a" begin end`}, false},
		"another folder": {map[string]string{"bench/runbenchmarks.jl": "suite = BenchmarkGroup()"}, false},
		"mentions of items": {map[string]string{
			"src/notes.jl":                "# @testitem \"a\"\n\"\"\"\n@testitem \"b\" begin end\n\"\"\"\nf() = 1",
			"perfgate-report/notebook.jl": `text = "write a @testitem \"c\""`,
		}, true},
		"provider": {map[string]string{"perfgate.toml": "[[provider]]\nname = \"a\"\ncommand = [\"b\"]\n"}, false},
		"a nested package's items": {map[string]string{
			"lib/Other/Project.toml": `name = "Other"`, "lib/Other/src/Other.jl": "",
			"lib/Other/test/items.jl": `@testitem "a" begin end`,
		}, true},
	} {
		repo, _ := initialised(t, "", test.files)
		repo.Write(map[string]string{"test/runtests.jl": "@test true"})
		if scaffold.WantsSuite(repo.Dir) != test.wanted {
			t.Errorf("%s: a suite is wanted: %v", name, !test.wanted)
		}
	}
}

func TestBadOptionsWriteNothing(t *testing.T) {
	dir := t.TempDir()
	for uses, says := range map[string]string{scaffold.Placeholder: "no Julia package", "a/b@v1\nrun: x": "not an action's address"} {
		err := scaffold.Init(scaffold.Options{Repo: dir, Uses: uses}, io.Discard)
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), says) || len(left) > 0 {
			t.Errorf("%q: %v, leaving %v", uses, err, left)
		}
	}
}

func TestASuiteLeavesACatalogAsItIs(t *testing.T) {
	repo, _ := initialised(t, "", map[string]string{"perf/scenarios.toml": "# mine"})
	written := &derive.Suite{Scenarios: []derive.Scenario{{ID: "sum", Definitions: []string{"struct A end"}}}}
	var log bytes.Buffer
	check(t, scaffold.WriteSuite(repo.Dir, written, &log))
	offered := strings.Contains(log.String(), `factory = "Case_sum.sum_case"`)
	if read(t, repo.Dir, "perf", "scenarios.toml") != "# mine" || !offered {
		t.Errorf("the catalog is edited, or its table is not offered:\n%s", &log)
	}
}

func TestTasksFindARegressionInTheTerminal(t *testing.T) {
	repo, _ := initialised(t, "lib/Demo", nil)
	var file struct {
		Tasks []struct {
			Args           []string
			ProblemMatcher json.RawMessage
		}
	}
	check(t, json.Unmarshal([]byte(read(t, repo.Dir, ".vscode", "tasks.json")), &file))
	if diff := cmp.Diff([]string{"run", "--repo", "lib/Demo"}, file.Tasks[1].Args); diff != "" {
		t.Error(diff)
	}
	var matcher struct{ Pattern struct{ Regexp string } }
	check(t, json.Unmarshal(file.Tasks[1].ProblemMatcher, &matcher))

	var terminal strings.Builder
	render.Terminal(&terminal, &report.Report{
		Verdict:   report.VerdictRegressed,
		Workloads: []report.Workload{{ID: "w", Name: "parse", Location: &report.Location{File: "lib/Demo/perf/my cases.jl", Line: 12}}},
		Comparisons: []report.Comparison{{
			Workload: "parse", WorkloadID: "w", Metric: report.MetricTime, Ratio: new(2.0), Status: report.StatusRegressed, Gated: true,
		}},
	}, false)
	found := regexp.MustCompile("(?m)"+matcher.Pattern.Regexp).FindAllStringSubmatch(terminal.String(), -1)
	if len(found) != 1 || !slices.Equal(found[0][1:4], []string{"lib/Demo/perf/my cases.jl", "12", "error"}) {
		t.Errorf("found %q in:\n%s", found, &terminal)
	}
}
