package action

import (
	"cmp"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/history/kept"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit/githubtest"
)

// land pushes a commit to the default branch.
func (w *world) land() *run {
	before := w.tip("main")
	return w.event("push", w.edit("main"), "refs/heads/main", object{"before": before})
}

// measurePush prepares the measuring job with a token that cannot write, and uploads made-up evidence for
// the targets that it chose. It reports whether those include the anchor, against which the ratios are totals.
func (w *world) measurePush(push *run, own, totals ratios) (anchored bool) {
	job := w.event("push", push.sha, push.ref, push.payload).with("token", githubtest.ReadOnlyToken)
	j := job.prepare()
	// The measuring step, which has no token, must find what they name.
	settings, err := j.load(nil)
	check(w.t, err)
	store, err := job.step("INPUT_TOKEN").openStore(w.t.Context(), settings)
	check(w.t, err)
	defer store.Close()
	r := evidence(push.sha, own)
	r.Targets[0].Commit = push.payload["before"].(string)
	for _, name := range j.References {
		revision, err := store.Resolve(w.t.Context(), name)
		check(w.t, err)
		label := revision.Label
		r.Targets = append(r.Targets, revision.Target)
		r.Pairings = append(r.Pairings, report.Pairing{Baselines: []string{label}, Candidate: "pull/7"})
		for _, workload := range r.Workloads {
			v := 1e4 * own[workload.ID] / cmp.Or(totals[workload.ID], 1)
			for _, round := range workload.Rounds {
				round.Readings[label] = report.Readings{report.MetricTime: {v, v + 1, v + 2, v + 3, v + 4}}
			}
		}
	}
	policy.Judge(r)
	w.upload(texts{"report.json": encoded(w.t, r)})
	return len(j.References) > 0
}

func (r *run) keep() error { return r.with("mode", "history").relay() }

func (w *world) keptHistory() *history.History {
	store, err := kept.Decode([]byte(w.origin.Git("show", "perfgate-history:"+kept.FileName)))
	check(w.t, err)
	return store.View().History
}

func TestCreepOpensOneIssueAndARepairClosesIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.origin.Tag("v0.1.0")
	total := 1.0
	step := func(ratio float64) *run {
		total *= ratio
		push := w.land()
		w.measurePush(push, ratios{"parse": ratio, "print": 1}, ratios{"parse": total, "print": 1})
		check(t, push.keep())
		return push
	}
	want(t, "the summary of a first push", step(1.03).summary(), "")
	wantIn(t, step(1.03).summary(),
		"added up to more than the limit", "`parse`", "6.1% slower", "perfgate history v0.1.0..")
	want(t, "a second summary", step(1.03).summary(), "")
	want(t, "issues", len(w.server.Issues), 1)
	wantIn(t, w.server.Issues[0].Body, "9.3% slower")

	want(t, "the verdict", w.push().measured(ratios{"parse": 0.5, "print": 1}), "pass")
	_, trends, _ := strings.Cut(w.comment(), "On the default branch")
	trends, _, _ = strings.Cut(trends, "<details>")
	wantIn(t, trends, "`parse`", "▁", "9.3% slower", "`v0.1.0`")
	want(t, "a trend of what did not move", strings.Contains(trends, "`print`"), false)

	step(1 / total)
	want(t, "the issue", w.server.Issues[0].State, "closed")
	want(t, "the branch's files", w.origin.Git("ls-tree", "--name-only", "perfgate-history"),
		".nojekyll\nbadge.svg\nindex.html\nkept.json")
	want(t, "the branch's commits", w.origin.Git("rev-list", "--count", "perfgate-history"), "1")
}

func TestJobsThatKeepAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var jobs sync.WaitGroup
	var start []func()
	for range 3 {
		push := w.land()
		w.measurePush(push, ratios{"parse": 2}, nil)
		r, _, err := push.step().downloadReport(t.Context(), &job{}, 1)
		check(t, err)
		j, s := push.with("mode", "history").prepare(), push.step()
		settings, _ := j.load(nil)
		store, err := s.openStore(t.Context(), settings)
		check(t, err)
		start = append(start, func() {
			defer store.Close()
			if err := s.addUntilKept(t.Context(), j, store, kept.Push{Commit: r.Targets[1], Report: r}); err != nil {
				t.Error(err)
			}
		})
	}
	for _, keep := range start {
		jobs.Go(keep)
	}
	jobs.Wait()
	h := w.keptHistory()
	want(t, "steps", len(h.Steps), 3)
	want(t, "the total", math.Round(*h.Totals[0].Ratio), 8)

	// A forced push drops the last two, and there is no release to anchor it to.
	w.origin.Git("reset", "--quiet", "--hard", "main~2")
	push := w.land()
	want(t, "anchored", w.measurePush(push, ratios{"parse": 1}, ratios{"parse": 2}), true)
	check(t, push.keep())
	h = w.keptHistory()
	want(t, "commits", len(h.Commits), 3)
	want(t, "the total", math.Round(*h.Totals[0].Ratio), 2)
}

func TestHistoryIsKeptOnlyWhereItMayBe(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	push := w.land()
	w.measurePush(push, ratios{"parse": 1}, nil)
	w.origin.Git("branch", "other")
	again := func() *run { return w.event("push", push.sha, push.ref, push.payload) }
	for input, c := range map[[2]string]string{
		{"history-branch", "main"}:          "default branch",
		{"history-branch", "other"}:         "perfgate did not make it",
		{"history-branch", "a:b"}:           "cannot be the name of a branch",
		{"token", githubtest.ReadOnlyToken}: "contents: write",
	} {
		if err := again().with(input[0], input[1]).keep(); err == nil || !strings.Contains(err.Error(), c) {
			t.Errorf("%q gives %v", input, err)
		}
	}
	check(t, again().with("dry-run", "true").keep())
	check(t, w.push().keep())
	want(t, "branches", w.origin.Git("branch", "--list", "perfgate*"), "")
	want(t, "the default branch", w.tip("main"), push.sha)
}
