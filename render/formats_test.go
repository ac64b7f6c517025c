package render_test

import (
	"encoding/xml"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/internal/sample"
)

// junitOutcomes maps each case to the name of the element inside it.
func junitOutcomes(t *testing.T, r *report.Report) map[string]string {
	t.Helper()
	var document struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Cases    []struct {
			Name    string `xml:"name,attr"`
			Outcome struct {
				XMLName xml.Name
			} `xml:",any"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal(render.JUnit(r), &document); err != nil {
		t.Fatal(err)
	}
	if document.Tests != len(document.Cases) || (document.Failures+document.Errors > 0) != (r.ExitCode() != 0) {
		t.Errorf("%+v does not agree with exit code %d", document, r.ExitCode())
	}
	outcomes := map[string]string{}
	for _, c := range document.Cases {
		outcomes[c.Name] = strings.Replace(c.Outcome.XMLName.Local, "system-out", "passed", 1)
	}
	return outcomes
}

func TestJUnit(t *testing.T) {
	check := func(r *report.Report, want map[string]string) {
		t.Helper()
		if got := junitOutcomes(t, r); !maps.Equal(got, want) {
			t.Errorf("got %v\nwant %v", got, want)
		}
	}
	r := withFailure()
	want := map[string]string{
		"write/ints": "error", "parse/floats": "failure", "parse/dates": "failure", "read/file": "skipped",
		"parse/bools": "skipped", "parse/ints": "passed", "write/floats": "passed",
	}
	check(r, want)
	r.Policy = report.Policy{Strict: true, Accepted: []report.Acceptance{{Reason: "worth it"}}}
	maps.Copy(want, map[string]string{"read/file": "failure", "parse/floats": "passed", "parse/dates": "passed"})
	check(judged(r), want)
	inOrder(t, string(render.JUnit(r)), "accepted: worth it")
	inOrder(t, string(render.Markdown(r)), "Accepted regressions", "accepted: worth it", "| `parse/floats` |")
	check(&report.Report{Verdict: report.VerdictError, Reason: "no Julia"}, map[string]string{"verdict": "error"})
	check(&report.Report{Verdict: report.VerdictNotCompared}, map[string]string{"verdict": "skipped"})
}

func TestPlots(t *testing.T) {
	if plots := render.Plots(judged(sample.Pair())); len(plots) > 0 {
		t.Errorf("%d plots of no evidence", len(plots))
	}
	plots := render.Plots(judged(sample.Release(10, 4)))
	if len(plots) != 4 || plots[0].Name != "changes" || plots[2].Name != "versions" || plots[0].Dark || !plots[1].Dark {
		t.Fatalf("got %d plots", len(plots))
	}
	inOrder(t, string(plots[0].SVG), "#ffffff", "group 0/case 1 vs v1.0.0", "% slower")
	inOrder(t, string(plots[3].SVG), "#0d1117", "v1.2.0", "group 0/case 8")
	inOrder(t, string(plots[0].SVG), "sans-serif")
}

func TestPprof(t *testing.T) {
	profiles := sample.PullRequest().Profiles
	cpu := profiles[1]
	cpu.Stacks = append(cpu.Stacks, report.Stack{Frames: []int{0, 99}, Value: 1e9}, report.Stack{Frames: []int{-1}, Value: 1e9})
	tiny := report.Profile{Kind: report.ProfileCPU, Frames: cpu.Frames, Stacks: []report.Stack{{Frames: []int{0, 1}, Value: 0.25}}}
	for _, c := range []struct {
		profile report.Profile
		want    []string
	}{
		{cpu, []string{"for 1 evaluation", "cpu/nanoseconds", "15000: 5 2 1", "scan_digits src/floats.jl:48"}},
		{profiles[2], []string{"alloc_objects/count alloc_space/bytes", "75       2400: 5 2 1"}},
		{tiny, []string{"for 1,000 evaluations", "250: 2 1"}},
	} {
		parsed, err := profile.ParseData(render.Pprof(&c.profile))
		if err != nil {
			t.Fatal(err)
		}
		inOrder(t, parsed.String(), c.want...)
		lacks(t, parsed.String(), "1000000000")
	}
}

// The notebook is also a Julia script. A module of ours stands in for JSON.jl,
// which the test may not have, and returns what the notebook needs of a run.
func TestNotebookRunsAndRepeats(t *testing.T) {
	t.Parallel()
	julia, dir := testkit.Julia(t), t.TempDir()
	testkit.Tool(t, "sh")
	r := sample.Pair()
	r.Run.Flags = []string{"--tags", `it's "$(error())" \ α`}
	timing(r, sample.Hostile, 2)
	notebook := string(render.Notebook(judged(r)))
	if cells := strings.Count(notebook, "\n# ╔═╡ ") - 1; cells != strings.Count(notebook, "\n# ╠═")+strings.Count(notebook, "\n# ╟─") {
		t.Errorf("%d cells do not match the cell order", cells)
	}
	testkit.WriteFiles(t, dir, map[string]string{
		"out/notebook.jl": notebook,
		"out/repeat.jl":   strings.Replace(notebook, "repeat_run = false", "repeat_run = true", 1),
		"bin/perfgate":    "#!/bin/sh\nprintf '<%s>' \"$@\"\n",
		"JSON.jl": `module JSON
parsefile(path) = Dict(
    "comparisons" => [Dict("workload" => basename(path), "metric" => "time", "baseline" => "a", "candidate" => "b", "status" => "regressed",
        "baseline_value" => 0, "candidate_value" => 1.23456, "unit" => "ns", "ratio" => nothing, "gated" => true)],
    "workloads" => [Dict("name" => "w", "rounds" => [Dict("readings" => Dict("a" => Dict("time" => [1.0, 2.0])))]), Dict("name" => "idle")])
end`,
	})
	if err := os.Chmod(filepath.Join(dir, "bin/perfgate"), 0o755); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(julia, "--startup-file=no", "--compile=min", "--compiled-modules=no", "-e",
		`push!(LOAD_PATH, "."); include("out/notebook.jl"); println(comparisons(saved), length(evidence), " readings ", repeated); include("out/repeat.jl")`)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+dir, "PATH="+filepath.Join(dir, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	inOrder(t, string(out), "report.json", "1.235", "2 readings nothing", "<run><--tags><"+r.Run.Flags[1]+"><--baseline><"+sample.Base+">", "<--out>")
}
