package action

import (
	"maps"
	"os"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit/githubtest"
)

// caches stands in for GitHub's cache: it has the newest folder that was saved under each key.
type caches map[string]string

// run does what action.yml does around the measuring step. The ratios are what measuring would find.
func (c caches) run(r *run, found ratios) string {
	r.startWith(found)
	key, folder := r.output("measurement-key"), r.output("measurement-folder")
	if r.output("reuse") == "true" && c[key] != "" {
		check(r.t, os.CopyFS(folder, os.DirFS(c[key])))
	}
	r.finish()
	if r.output("kept") == "true" {
		c[key] = folder
	}
	return r.output("verdict")
}

func TestALabelJudgesTheSameMeasurementAgain(t *testing.T) {
	t.Parallel()
	w, c := newWorld(t), caches{}
	slow, same := ratios{"parse": 2}, ratios{"parse": 1}
	w.edit("topic")
	want(t, "a label, whose event came first", c.run(w.addLabel("dependencies"), slow), "regressed")
	want(t, "opened", c.run(w.pullEvent("opened"), same), "regressed")
	w.edit("main")
	want(t, "another label, after the base has moved", c.run(w.addLabel("julia"), same), "regressed")
	wantIn(t, w.comment(), "measured by an earlier run")
	want(t, "the accepting label", c.run(w.addLabel(acceptLabel), same), "accepted")
	w.pull().Labels = nil
	want(t, "that label, removed", c.run(w.pullEvent("unlabeled"), same), "regressed")

	want(t, "a job with other inputs", maps.Clone(c).run(w.addLabel("a").with("only", "parse"), same), "pass")
	inMatrix := w.addLabel("b")
	inMatrix.env[matrixVariable] = `{"julia": "1.10"}`
	want(t, "another job of a matrix", maps.Clone(c).run(inMatrix, same), "pass")
	elsewhere := w.addLabel("b2")
	elsewhere.env["RUNNER_OS"] = "Windows"
	want(t, "the same job on another system", maps.Clone(c).run(elsewhere, same), "pass")
	again := w.addLabel("c")
	again.env["GITHUB_RUN_ATTEMPT"] = "2"
	want(t, "a job that is run again", c.run(again, same), "pass")
	want(t, "a label after that", c.run(w.addLabel("d"), slow), "pass")
	w.edit("topic")
	want(t, "a label on a commit that was not measured", c.run(w.addLabel("e"), slow), "regressed")
}

// With no comment, only the kept measurement says for which commit the label was given.
func TestAnUnrelatedLabelKeepsAForksResult(t *testing.T) {
	t.Parallel()
	w, c := newWorld(t), caches{}
	run := func(r *run) string { return c.run(r.with("token", githubtest.ReadOnlyToken), ratios{"parse": 2}) }
	want(t, "no label", run(w.push()), "regressed")
	// GitHub drops this event's waiting run for the next one's.
	w.addLabel(acceptLabel)
	want(t, "both labels at once", run(w.addLabel("bug")), "accepted")
	want(t, "a third", run(w.addLabel("docs")), "accepted")
	want(t, "a later commit", run(w.push()), "regressed")
	want(t, "a fourth, on that commit", run(w.addLabel("help")), "regressed")
}
