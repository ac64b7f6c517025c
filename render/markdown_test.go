package render_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/internal/sample"
)

func TestCommentReadsInOrder(t *testing.T) {
	comment := render.Comment(withFailure(), render.CommentOptions{ArtifactURL: "https://example.com/artifact"})
	blob := "https://example.com/acme/Parsers.jl/blob/" + sample.Head
	inOrder(t, comment,
		"❌ **Failed: `write/ints` threw an error.**",
		"#### Failures", "[`src/ints.jl:7`]("+blob+"/src/ints.jl#L7)", "`logs/pr-3.log`", boundsError.Message,
		"#### What got slower", "# 1. In `scan_digits`", "- **`parse/floats` is 2.50× slower**: 12.4 µs → 31.0 µs",
		"limit 5% (default); also bytes 0 B → 3.12 KiB, allocations 0 → 100.",
		"86% of the added time is in `scan_digits` at [`src/floats.jl:48`]("+blob+"/src/floats.jl#L48)",
		"(5.00 µs → 21.0 µs), mostly in run-time dispatch",
		"Edited at [`src/floats.jl:46`]("+blob, "```diff\n- digits = Int[]\n+ digits = []\n```",
		"Give the value a concrete type.",
		"# 2. Cause not found: the run took no profile", "`parse/dates` is 14",
		"<summary>Regressions", "| `parse/floats` | time | 12.4 µs | 31.0 µs | **2.50× slower** | `·······│······●`<br>2.4",
		"| `parse/floats` | bytes | 0 B | 3.12 KiB | **up from zero** |", "| `parse/dates` | time |",
		"#### Reproduce", "--only write/ints --only parse/floats --only parse/dates\n",
		"This change edits the benchmark suite.", "```mermaid",
		"<details><summary>Advisor's commentary (unverified)", "no part in any verdict", "> `parse/floats`: The type",
		"<summary>Not settled", "`read/file`", "<summary>Improved", "<summary>Not compared", "`parse/bools`",
		"<summary>Unchanged", "<summary>Shown but not gated", "GC time", "[Full report](https://example.com/artifact)")
	open, _, _ := strings.Cut(comment, "<details>")
	lacks(t, open, "GC time", "`parse/ints`", "accumulator")
}

func TestEditedFilesAreNotLinked(t *testing.T) {
	r := withFailure()
	r.Targets[1].Dirty = true
	lacks(t, string(render.Markdown(r)), "/blob/")
}

func TestFailuresOfOneCandidateAreShownOnce(t *testing.T) {
	r := sample.Pair()
	r.Targets[1].Problem = &boundsError
	for i := range 30 {
		timing(r, fmt.Sprint(i), 1).Problems = map[string]report.Problem{"pr": boundsError}
	}
	markdown := string(render.Markdown(judged(r)))
	inOrder(t, markdown, "Failed: `pr` could not be loaded", "fails 30 workloads")
	if n := strings.Count(markdown, "BoundsError"); n != 1 {
		t.Errorf("the error is shown %d times", n)
	}
}

func TestAdvisorThatFailedSaysWhy(t *testing.T) {
	r := judged(sample.PullRequest())
	r.Narrative = &report.Narrative{Status: "timeout", Reason: "no reply in 90 s"}
	inOrder(t, string(render.Markdown(r)), "concrete type", "fixed rules alone: no reply in 90 s")
}

// crowd has 2,000 workloads with long names, of which the last ones regressed.
func crowd(regressions int) *report.Report {
	r := sample.Pair()
	r.Verdict = report.VerdictRegressed
	for i := range 2000 {
		name := fmt.Sprintf("%s/%d", strings.Repeat("λογ∑", 20), i)
		c := report.Comparison{
			Workload: name, WorkloadID: name, Metric: report.MetricTime, Unit: report.UnitNanoseconds, Baseline: "main", Candidate: "pr",
			Gated: true, Status: report.StatusUnchanged, Ratio: new(1.0), BaselineValue: new(10.0), CandidateValue: new(10.0),
		}
		if i >= 2000-regressions {
			c.Status, c.Ratio = report.StatusRegressed, new(1.1+float64(i)/1e4)
		}
		r.Comparisons = append(r.Comparisons, c)
	}
	return r
}

func TestCutsAreAnnouncedAndRegressionsGoLast(t *testing.T) {
	const limit = 65536
	few := render.Comment(crowd(1), render.CommentOptions{MaxBytes: limit})
	shown := strings.Count(few, "| no change |")
	inOrder(t, few, "/1999` is 30% slower", "#### What got slower", "/1999` | time", "</details>",
		"Cut to fit", humanized(1999-shown)+" of 1,999 unchanged rows")

	many := render.Comment(crowd(1500), render.CommentOptions{MaxBytes: limit})
	shown = strings.Count(many, "slower** |")
	inOrder(t, many, "/1999` | time", "/1998` | time", "#### Reproduce the first 10", humanized(1500-shown)+" of 1,500 regressions", "1 of 1 chart", "500 of 500 unchanged rows")
	lacks(t, many, "<summary>Unchanged")
	for _, comment := range []string{few, many} {
		if len(comment) > limit || len(comment) < limit-1500 {
			t.Errorf("the comment has %d bytes, and should nearly fill %d", len(comment), limit)
		}
	}
	lacks(t, string(render.Markdown(crowd(1))), "Cut to fit")
}

func humanized(n int) string { return render.Value(float64(n), report.UnitCount) }

func TestCommentFitsEverySize(t *testing.T) {
	r := withFailure()
	whole := render.Comment(r, render.CommentOptions{})
	for size := 70; size < len(whole)+30; size += 13 {
		comment := render.Comment(r, render.CommentOptions{MaxBytes: size})
		switch {
		case len(comment) > size || !utf8.ValidString(comment) || !strings.Contains(comment, "Failed"):
			t.Fatalf("for %d bytes, got %d:\n%s", size, len(comment), comment)
		case strings.Contains(comment, "Cut to fit") != (size < len(whole)):
			t.Fatalf("for %d bytes of %d, the notice is wrong:\n%s", size, len(whole), comment)
		case strings.Count(comment, "<details>") != strings.Count(comment, "</details>") || strings.Count(comment, "```")%2 != 0:
			t.Fatalf("for %d bytes, a block is left open:\n%s", size, comment)
		}
	}
}

func TestCommentPictures(t *testing.T) {
	r := judged(sample.PullRequest())
	hosted := render.Comment(r, render.CommentOptions{ImageURL: func(p render.Plot) string {
		return fmt.Sprintf("https://example.com/%s-%t.svg?raw=true", p.Name, p.Dark)
	}})
	inOrder(t, hosted, `(prefers-color-scheme: dark)" srcset="https://example.com/changes-true.svg?raw=true"`, `src="https://example.com/changes-false.svg?raw=true"`)
	lacks(t, hosted, "mermaid")
	inOrder(t, render.Comment(r, render.CommentOptions{ImageURL: func(render.Plot) string { return "" }}), "```mermaid")
	lacks(t, render.Comment(r, render.CommentOptions{NoChart: true}), "mermaid", "Chart")
}

const parseMermaid = `
import { JSDOM } from 'jsdom';
import { readFileSync } from 'node:fs';
globalThis.window = new JSDOM('').window;
globalThis.document = window.document;
const { default: mermaid } = await import('mermaid');
const answers = [];
for (const text of JSON.parse(readFileSync(0, 'utf8'))) {
  answers.push(await mermaid.parse(text).then((parsed) => parsed.diagramType, (error) => String(error)));
}
console.log(JSON.stringify(answers));
`

func TestMermaidParses(t *testing.T) {
	t.Parallel()
	awkward := sample.Pair()
	for i, name := range []string{
		"", `"`, "]", "a[1]", "%% x", "same", "x", "y", "same", "1e-9", "title x", "`m`", "#35;", "🙂",
	} {
		timing(awkward, name, []float64{1e-5, 1.3, 9e4}[i%3]).ID = fmt.Sprint(i)
	}
	poisoned := judged(sample.PullRequest())
	sample.Poison(poisoned, false)
	var charts []string
	for _, r := range []*report.Report{judged(sample.PullRequest()), judged(awkward), poisoned, judged(sample.Release(20, 4)), crowd(100)} {
		charts = append(charts, regexp.MustCompile("(?s)```mermaid\n(.*?)```").FindStringSubmatch(string(render.Markdown(r)))[1])
	}
	inOrder(t, charts[1], `"same (90,000× slower)"`, `"same (90,000× slower) (2)"`)
	// The parser must be able to refuse.
	charts = append(charts, "xychart-beta\n bar [NaN]")
	input, _ := json.Marshal(charts)
	node := exec.Command(testkit.Tool(t, "node"), "--input-type=module", "--eval", parseMermaid)
	node.Dir, node.Stdin = filepath.Dir(testkit.NodeModules(t)), strings.NewReader(string(input))
	out, err := node.Output()
	var answers []string
	if err != nil || json.Unmarshal(out, &answers) != nil || len(answers) != len(charts) {
		t.Fatalf("%v: %s", err, out)
	}
	for i, answer := range answers {
		if (answer == "xychart") != (i < len(charts)-1) {
			t.Errorf("Mermaid says %s of\n%s", answer, charts[i])
		}
	}
}

func TestChartShowsASmallChangeBesideAHugeOne(t *testing.T) {
	r := sample.Pair()
	timing(r, "huge", 22)
	timing(r, "small", 1.1)
	_, bars, _ := strings.Cut(string(render.Markdown(judged(r))), "  bar ")
	var huge, small float64
	if _, err := fmt.Sscanf(bars, "[%f, %f]", &huge, &small); err != nil || small < huge/6 || small > huge/2 {
		t.Errorf("the bars are %v and %v long: %v", huge, small, err)
	}
}

func TestWorkloadsWithOneCauseShareAnEntry(t *testing.T) {
	r := sample.PullRequest()
	other := r.Explanations[0]
	// It also took over work from another function, so it rose by more than the whole.
	other.WorkloadID, other.Culprits = "id:parse/dates", other.Culprits[:1:1]
	other.Culprits = []report.Culprit{{Function: "day", Before: 37, After: 9e6, Share: 1, Edits: other.Culprits[0].Edits}}
	r.Explanations = append(r.Explanations, other)
	timing(r, "late", 1.5).Unexplained = "the budget ran out"
	for _, text := range []string{string(render.Markdown(judged(r))), terminal(r)} {
		inOrder(t, text, "scan_digits", "parse/dates", "100% of the added time is in", "digits = []", "the budget ran out")
		lacks(t, text, "37.0 ns", "3. ")
		if n := strings.Count(text, "digits = []"); n != 1 {
			t.Errorf("the edit is quoted %d times", n)
		}
	}
}

func TestJudgingAgainLeavesNoAdviceBehind(t *testing.T) {
	r := judged(sample.PullRequest())
	r.Policy.Rules = []report.Rule{{Selector: report.Selector{Workload: "parse/floats"}, ReportOnly: true}}
	judged(r)
	lacks(t, string(render.Markdown(r))+terminal(r)+render.PartsOf(r).Findings+fmt.Sprint(render.CauseMarks(r)),
		"scan_digits", "concrete type", "accumulator", "Advisor", "advisor")
}
