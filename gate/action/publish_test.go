package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit/githubtest"
)

func TestOneCommentFollowsThePullRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.push()
	first.env[artifactVariable] = w.server.URL + "/artifact/1"
	first.startWith(ratios{"parse": 2, "print": 1})
	want(t, "comments before the first report", len(w.server.Comments), 0)
	want(t, "exit status", first.finish(), report.ExitRejected)
	wantIn(t, w.comment(), "Regressed: `parse`", "```mermaid", "/artifact/1", w.server.URL+"/acme/Demo.jl/actions/runs/")
	wantIn(t, w.comment(), strings.TrimSpace(first.summary()))
	wantIn(t, first.log.String(), "::error file=perf/cases.jl,line=3,")
	for name, value := range (texts{"regressed": "1", "unchanged": "1", "failed": "0", "comment-url": w.server.Comments[0].URL}) {
		want(t, name, first.output(name), value)
	}
	_, err := os.Stat(first.output("report-html"))
	check(t, err)

	older := w.push()
	older.startWith(ratios{"parse": 3})
	newer := w.push()
	newer.startWith(ratios{"parse": 1})
	var page strings.Builder
	check(t, goldmark.Convert([]byte(w.comment()), &page))
	wantIn(t, page.String(), "<strong>Out of date.</strong>", w.tip("topic")[:7], "</blockquote>\n<p>❌ <strong>Regressed")
	want(t, "banners", strings.Count(w.comment(), "Out of date"), 1)
	want(t, "exit status", newer.finish(), report.ExitOK)
	passed := w.comment()
	wantIn(t, passed, "Passed")
	want(t, "banners", strings.Count(passed, "Out of date"), 0)
	want(t, "the older run's exit status", older.finish(), report.ExitRejected)
	want(t, "the comment after the older run", w.comment(), passed)

	w.push().with("comment-key", "lib/Sub -->").measured(ratios{"parse": 1})
	want(t, "comments under two keys", len(w.server.Comments), 2)
	want(t, "the first key's comment", w.server.Comments[0].Body, passed)
}

func TestOlderRunOfTheSameCommitYields(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	older := w.push()
	older.startWith(ratios{"parse": 2})
	w.addLabel(acceptLabel).measured(ratios{"parse": 2})
	older.finish()
	wantIn(t, w.comment(), "Regression accepted")

	again := w.pullEvent("synchronize")
	again.env["GITHUB_RUN_ID"], again.env["GITHUB_RUN_ATTEMPT"] = older.env["GITHUB_RUN_ID"], "2"
	again.measured(ratios{"parse": 1})
	wantIn(t, w.comment(), "Passed")
}

func TestRefusalsAndDryRunsKeepTheVerdict(t *testing.T) {
	for name, test := range map[string]struct {
		scene func(*run)
		says  string
	}{
		"read-only token": {func(r *run) { r.with("token", githubtest.ReadOnlyToken).with("plots", "branch") }, "pull-requests: write"},
		"API that is down": {func(r *run) {
			r.server.Hook = func(string) *githubtest.Fault { return &githubtest.Fault{Status: 503} }
		}, "only in the job summary"},
		"dry run":    {func(r *run) { r.with("dry-run", "true").with("plots", "branch") }, "The comment would be"},
		"act":        {func(r *run) { r.env["ACT"] = "true" }, "The comment would be"},
		"no comment": {func(r *run) { r.with("comment", "false") }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.push().measured(ratios{"parse": 1})
			w.server.Writes = nil
			for ratio, code := range map[float64]int{1: report.ExitOK, 2: report.ExitRejected} {
				r := w.push()
				test.scene(r)
				r.startWith(ratios{"parse": ratio})
				want(t, "exit status", r.finish(), code)
				wantIn(t, r.log.String(), test.says)
				wantIn(t, r.summary(), "`parse`")
				want(t, "writes", len(w.server.Writes), 0)
			}
		})
	}
}

func TestCancelledRunSavesItsReportAndLeavesTheCommentOutOfDate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.push().measured(ratios{"parse": 1})
	r := w.push()
	r.prepare()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	want(t, "the measuring step ends as cancelled", errors.Is(r.step("INPUT_TOKEN").Measure(cancelled), context.Canceled), true)
	code, err := r.step().Publish(t.Context())
	check(t, err)
	want(t, "exit status", code, report.ExitCancelled)
	wantIn(t, r.summary(), "Cancelled")
	wantIn(t, w.comment(), "Out of date", "Passed")
}

func TestKilledRunNeverPublishesAnEarlierReport(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.push()
	first.measured(ratios{"parse": 1})
	r := w.push().with("out", first.output("report-dir"))
	r.prepare()
	code, err := r.step().Publish(t.Context())
	check(t, err)
	want(t, "exit status", code, report.ExitError)
	wantIn(t, w.comment(), "ended without a report")
}

func TestPlotsOnABranch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.push().with("plots", "branch").measured(ratios{"parse": 2})
	images := regexp.MustCompile(`/acme/Demo.jl/blob/(\w+)/([\w/-]+\.svg)\?raw=true`).FindAllStringSubmatch(w.comment(), -1)
	want(t, "images, light and dark", len(images), 2)
	for _, image := range images {
		wantIn(t, w.server.Files(image[1])[image[2]], "<svg", "parse")
	}
	w.push().with("plots", "none").measured(ratios{"parse": 2})
	want(t, "charts", regexp.MustCompile("mermaid|<img").FindString(w.comment()), "")
}

func TestHugeHostileReportFitsAndStaysText(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	many := ratios{"broken": 0}
	for i := range 2000 {
		many[fmt.Sprintf("%s %d\n::add-mask::x -->", strings.Repeat("λ", 40), i)] = 2
	}
	r := w.push()
	want(t, "verdict", r.measured(many), "failed")
	w.push().prepare()
	wantIn(t, w.comment(), "Out of date", "Failed")
	want(t, "annotations", strings.Count(r.log.String(), "\n::error "), 10)
	want(t, "a command in the log", regexp.MustCompile(`(?m)^\s*::add-mask`).FindString(r.log.String()), "")
	if len(r.summary()) > 1<<20 {
		t.Errorf("the summary has %d bytes", len(r.summary()))
	}
}

func TestShardsGiveOneComment(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shard := w.push().with("shard", "2/2")
	shard.measured(ratios{"parse": 2})
	want(t, "artifact", shard.output("artifact"), "perfgate-shard-2")
	want(t, "comments of a shard", len(w.server.Comments), 0)

	dir := t.TempDir()
	merge := func() int {
		r := w.pullEvent("synchronize").with("mode", "merge").with("shards", dir)
		r.prepare()
		return r.finish()
	}
	saveShard(t, dir, evidence(w.tip("topic"), ratios{"print": 1}), 1, 2)
	want(t, "with a shard missing", merge(), report.ExitError)
	wantIn(t, w.comment(), "2/2 is missing")

	// The label was removed after this shard had read it.
	second := evidence(w.tip("topic"), ratios{"parse": 2})
	second.Policy.Accepted = []report.Acceptance{{Reason: "by the label " + acceptLabel}}
	saveShard(t, dir, second, 2, 2)
	want(t, "with both", merge(), report.ExitRejected)
	wantIn(t, w.comment(), "`parse`", "`print`")
}

func TestReportIsAttachedToAReleaseOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0")
	tagged := w.release("1.1.0")
	release := func() *run {
		return w.event("release", tagged, "refs/tags/v1.1.0", object{"release": object{"tag_name": "v1.1.0"}})
	}
	release().measured(ratios{"parse": 1})
	want(t, "assets", len(w.server.Assets), 0)
	release().with("attach-to-release", "true").measured(ratios{"parse": 1})
	want(t, "assets", len(w.server.Assets), 3)
	wantIn(t, w.server.Assets["perfgate-report.md"], "Passed")
}

func TestAdvisorComesFromTheBaseAndIsAskedWhenPublishing(t *testing.T) {
	t.Setenv("DEMO_ADVISOR_KEY", "")
	var keys []string
	advisor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		keys = append(keys, r.URL.Path+" "+r.Header.Get("Authorization"))
		content := `{"cards":[{"evidence_id":"advice-1","explanation":"Reuse the buffer."}]}`
		_ = json.NewEncoder(w).Encode(object{"choices": []object{{"message": object{"content": content}}}})
	}))
	defer advisor.Close()
	configuration := func(path string) texts {
		return texts{"perf/advisor.json": fmt.Sprintf(
			`{"protocol": "chat_completions", "endpoint": %q, "model": "m", "api_key_env": "DEMO_ADVISOR_KEY"}`, advisor.URL+path)}
	}
	w := newWorld(t)
	w.commit("main", configuration("/base"))
	w.commit("topic", configuration("/change"))
	r := w.pullEvent("opened").with("mode", "merge").with("shards", t.TempDir()).with("advisor-key", "the-key")
	slow := evidence(r.sha, ratios{"parse": 2})
	slow.Advice = []report.Recommendation{{ID: "advice-1", Rule: "allocation", Workload: "parse", Observation: "It allocates."}}
	saveShard(t, r.env["INPUT_SHARDS"], slow, 1, 1)
	r.with("advisor-config", filepath.Join(r.checkout().Dir, "perf", "advisor.json"))
	r.prepareInPlace()
	check(t, r.step("INPUT_TOKEN", "INPUT_ADVISOR-KEY").Measure(t.Context()))
	want(t, "requests before publishing", len(keys), 0)
	_, err := r.step().Publish(t.Context())
	check(t, err)
	want(t, "requests", strings.Join(keys, ";"), "/base Bearer the-key")
	markdown, err := os.ReadFile(r.output("report-md"))
	check(t, err)
	wantIn(t, w.comment(), "Reuse the buffer")
	wantIn(t, string(markdown), "Reuse the buffer")
}
