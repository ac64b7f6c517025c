package action

import (
	"fmt"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit/githubtest"
)

type ratios = map[string]float64

func (w *world) queue() *run {
	ref := "refs/heads/gh-readonly-queue/main/pr-7-" + w.tip("main")
	w.pull()
	return w.event("merge_group", w.merge("topic", ref), ref, object{"merge_group": object{"base_sha": w.tip("main"), "base_ref": "refs/heads/main"}})
}

func (w *world) push() *run {
	w.edit("topic")
	return w.pullEvent("synchronize")
}

func TestLabelAcceptsWhatWasMeasuredAndNoMore(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	slow := ratios{"parse": 1.5, "print": 1}
	want(t, "no label", w.push().measured(slow), "regressed")
	want(t, "another label", w.addLabel("bug").measured(slow), "regressed")
	want(t, "the label", w.addLabel("Perf-Accepted").measured(slow), "accepted")
	wantIn(t, w.comment(), "Regression accepted", "`parse`")

	want(t, "a later commit, about as slow", w.push().measured(ratios{"parse": 1.55, "print": 1}), "accepted")
	want(t, "another workload", w.push().measured(ratios{"parse": 1.5, "print": 1.3}), "regressed")
	worse := ratios{"parse": 1.7, "print": 1}
	want(t, "a later commit, slower", w.push().measured(worse), "regressed")
	wantIn(t, w.comment(), "remove the label and add it again")
	want(t, "that commit, after another label", w.addLabel("docs").measured(worse), "regressed")
	want(t, "that commit, reopened", w.pullEvent("reopened").measured(worse), "regressed")

	want(t, "labelled again", w.addLabel(acceptLabel).measured(worse), "accepted")
	want(t, "a failure", w.addLabel(acceptLabel).measured(ratios{"parse": 1.7, "print": 0}), "failed")
}

func TestLabelsAreReadLive(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	slow := ratios{"parse": 2}
	waiting := w.push()
	w.pull().Labels = []string{acceptLabel}
	want(t, "added after the event", waiting.measured(slow), "accepted")
	waiting = w.pullEvent("synchronize")
	w.pull().Labels = nil
	want(t, "removed after the event", waiting.measured(slow), "regressed")
}

func TestWithNoCommentTheLabelCoversOnlyItsCommit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.edit("topic")
	slow := ratios{"parse": 2}
	want(t, "labelled", w.addLabel(acceptLabel).with("token", githubtest.ReadOnlyToken).measured(slow), "accepted")
	want(t, "a later commit", w.push().with("token", githubtest.ReadOnlyToken).measured(slow), "regressed")
	want(t, "the merge queue", w.queue().measured(slow), "accepted")
}

func TestAcceptanceCarriesOverToTheQueueAndThePush(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	slow, worse := ratios{"parse": 1.5}, ratios{"parse": 3}
	w.push().measured(slow)
	want(t, "queue with no label", w.queue().measured(slow), "regressed")
	// The label is added and the change merged before the check has run again.
	w.pull().Labels = []string{acceptLabel}
	want(t, "queue", w.queue().measured(slow), "accepted")
	want(t, "queue, slower", w.queue().measured(worse), "regressed")

	before := w.tip("main")
	w.pull().MergeCommit = w.merge("topic", "refs/heads/main")
	w.origin.Git("reset", "--quiet", "--hard")
	landed := w.edit("main")
	push := func(before, after string) *run {
		return w.event("push", after, "refs/heads/main", object{"before": before})
	}
	want(t, "push", push(before, landed).measured(slow), "accepted")
	want(t, "push, slower", push(before, landed).measured(worse), "regressed")
	want(t, "the next push", push(landed, w.edit("main")).measured(slow), "regressed")
}

func limitFile(percent int) texts {
	return texts{"perfgate.toml": fmt.Sprintf("limit = { time = \"%d%%\" }\n", percent)}
}

// limitInForce runs a job and returns the limit on time that it would measure under.
func (r *run) limitInForce() float64 {
	r.t.Helper()
	r.measured(ratios{"parse": 1})
	j, err := r.step().loadJob()
	check(r.t, err)
	settings, err := j.load(j.File)
	check(r.t, err)
	return settings.Rules[0].Limits[report.MetricTime]
}

func TestPullRequestCannotLoosenItsOwnGate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit("main", limitFile(2))
	w.commit("topic", texts{"perfgate.toml": limitFile(10)["perfgate.toml"] + "ignore = [\"**\"]\naccept-label = \"bug\"\n"})
	r := w.addLabel("bug").with("julia-version", "1.10")
	want(t, "limit", r.limitInForce(), 0.02)
	want(t, "Julia, since the change is measured", r.output("install-julia"), "1.10")
	wantIn(t, w.comment(), "edits perfgate.toml", "the base's settings")
	want(t, "in the queue", w.queue().limitInForce(), 0.02)

	want(t, "with the label", w.addLabel(acceptLabel).limitInForce(), 0.1)
	want(t, "a later commit", w.push().limitInForce(), 0.1)
	want(t, "in the queue with the label", w.queue().limitInForce(), 0.1)
	w.commit("topic", limitFile(90))
	want(t, "a later commit that loosens it further", w.pullEvent("synchronize").limitInForce(), 0.02)
}

func TestPullRequestCannotNarrowTheSavedSelection(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	want(t, "with no profile", w.push().prepare().Saved, false)
	want(t, "with a profile", w.push().with("profile", "ci").prepare().Saved, true)
	w.commit("topic", texts{".vscode/settings.json": `{"perfchecker.testItemTags": ["none"]}`})
	want(t, "once it is edited", w.push().with("profile", "ci").prepare().Saved, false)
	want(t, "with the label", w.addLabel(acceptLabel).with("profile", "ci").prepare().Saved, true)
}

func TestFirstAndUnsoundSettingsFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit("topic", limitFile(10))
	want(t, "the first file", w.pullEvent("opened").limitInForce(), 0.1)
	wantIn(t, w.comment(), "adds perfgate.toml")

	w = newWorld(t)
	w.commit("main", texts{"perfgate.toml": "limt = 1\n"})
	w.commit("topic", limitFile(10))
	wantIn(t, w.pullEvent("opened").prepare().Reason, "on the base", "limt", acceptLabel)
	want(t, "a repair with the label", w.addLabel(acceptLabel).limitInForce(), 0.1)
	w.commit("topic", texts{"perfgate.toml": "ignor = []\n"})
	if reason := w.pullEvent("synchronize").prepare().Reason; !strings.Contains(reason, "ignor") {
		t.Errorf("an unsound file in the change gave %q", reason)
	}
}

func TestASuspectedSlowdownFailsAndCanBeAccepted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// Time ran out after three workers a side.
	suspected := func(r *run) int {
		found := evidence(r.sha, ratios{"parse": 10})
		found.Run.OutOfTime = true
		found.Workloads[0].Rounds = found.Workloads[0].Rounds[:1]
		for _, readings := range found.Workloads[0].Rounds[0].Readings {
			for metric, values := range readings {
				readings[metric] = values[:3]
			}
		}
		r.startWithEvidence(found)
		return r.finish()
	}
	r := w.push()
	want(t, "exit", suspected(r), report.ExitRejected)
	want(t, "outputs", r.output("verdict")+" "+r.output("suspected"), "suspected 1")
	for when, next := range []func() *run{func() *run { return w.addLabel(acceptLabel) }, w.push} {
		r = next()
		want(t, fmt.Sprint("exit ", when), suspected(r), report.ExitOK)
		want(t, "verdict", r.output("verdict"), "accepted")
	}
}
