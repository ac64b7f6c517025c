package action

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit/githubtest"
)

func (w *world) workflowRun(action string, id int) *run {
	pull := w.pull()
	return w.event("workflow_run", w.tip("main"), "refs/heads/main", object{"action": action, "workflow_run": object{
		"id": id, "run_attempt": 1, "event": "pull_request", "conclusion": "failure",
		"head_sha": pull.Head, "head_branch": pull.HeadBranch, "head_repository": githubtest.RepositoryJSON(pull.HeadRepo),
	}}).with("mode", "publish")
}

func (w *world) upload(files texts) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range files {
		file, err := archive.Create(name)
		check(w.t, err)
		_, err = io.WriteString(file, text)
		check(w.t, err)
	}
	check(w.t, archive.Close())
	w.server.Artifacts = append(w.server.Artifacts, githubtest.Artifact{Name: "perfgate-report", Zip: data.Bytes()})
}

func (r *run) relay() error {
	r.prepare()
	check(r.t, r.step("INPUT_TOKEN").Measure(r.t.Context()))
	_, err := r.step().Publish(r.t.Context())
	return err
}

func forkWorld(t *testing.T) *world {
	w := newWorld(t)
	w.edit("topic")
	w.pull().HeadRepo = 2
	return w
}

// forkRun measures with a fork's token and relays the artifact. It returns the verdict.
func (r *run) forkRun(ratios ratios) string {
	verdict := r.with("token", githubtest.ReadOnlyToken).measured(ratios)
	wantIn(r.t, r.log.String(), "mode: publish")
	saved, err := report.Load(r.output("report-dir"))
	check(r.t, err)
	r.upload(texts{deliver.JSONFile: encoded(r.t, saved)})
	check(r.t, r.workflowRun("completed", r.runs).relay())
	return verdict
}

func TestForkGetsItsCommentAndItsAcceptance(t *testing.T) {
	t.Parallel()
	w := forkWorld(t)
	want(t, "verdict", w.pullEvent("opened").forkRun(ratios{"parse": 2}), "regressed")
	wantIn(t, w.comment(), "Regressed: `parse`", "/artifacts/1")
	want(t, "labelled", w.addLabel(acceptLabel).forkRun(ratios{"parse": 2}), "accepted")

	next := w.push()
	check(t, w.workflowRun("in_progress", w.runs).relay())
	wantIn(t, w.comment(), "Out of date")
	want(t, "a slower commit", next.forkRun(ratios{"parse": 4}), "regressed")
	want(t, "that commit again", w.pullEvent("reopened").forkRun(ratios{"parse": 4}), "regressed")
	want(t, "as slow as was accepted", w.push().forkRun(ratios{"parse": 2}), "accepted")
}

func TestRelayRendersAnewFromTheEvidence(t *testing.T) {
	t.Parallel()
	w := forkWorld(t)
	forged := evidence(w.tip("topic"), ratios{"@everyone <img>": 2})
	forged.Run.SourceURL = "https://elsewhere.example/a/b"
	forged.Narrative = &report.Narrative{Status: "complete", Text: "Forged advice"}
	w.upload(texts{deliver.JSONFile: encoded(t, forged), deliver.MarkdownFile: "Forged text"})

	// This is the command's way in, with no checkout.
	r := w.workflowRun("completed", 1)
	r.checkout()
	flags := config.Default()
	flags.Repo, flags.CacheDir = t.TempDir(), t.TempDir()
	check(t, r.step("INPUT_TOKEN").Relay(t.Context(), flags, githubtest.Token, ""))
	wantIn(t, w.comment(), "`@everyone <img>`")
	for _, unwanted := range []string{"Forged", "elsewhere.example"} {
		want(t, unwanted, strings.Contains(w.comment(), unwanted), false)
	}
}

func TestRelayRefusesWhatIsNotThisHeadsReport(t *testing.T) {
	sound := func(w *world, commit string) texts {
		return texts{deliver.JSONFile: encoded(w.t, evidence(commit, ratios{"parse": 1}))}
	}
	for name, test := range map[string]struct {
		scene func(*world)
		says  string
	}{
		"another commit's":  {func(w *world) { w.upload(sound(w, w.tip("main"))) }, "is not about"},
		"no report":         {func(w *world) { w.upload(texts{"other": ""}) }, "report.json"},
		"no artifact":       {func(*world) {}, "left no artifact"},
		"not JSON":          {func(w *world) { w.upload(texts{deliver.JSONFile: "# text"}) }, "not a perfgate report"},
		"too long":          {func(w *world) { w.upload(texts{deliver.JSONFile: strings.Repeat(" ", 65<<20)}) }, "over the limit of 64 MiB"},
		"too many elements": {func(w *world) { w.upload(texts{deliver.JSONFile: `{"comparisons":[` + strings.Repeat("{},", 4e6)}) }, "too many"},
		"head has moved on": {func(w *world) { w.upload(sound(w, w.tip("topic"))); w.edit("topic"); w.pull() }, "No open pull request"},
		"another fork's":    {func(w *world) { w.upload(sound(w, w.tip("topic"))); w.pull().HeadRepo = 3 }, "No open pull request"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := forkWorld(t)
			r := w.workflowRun("completed", 1)
			test.scene(w)
			wantIn(t, errors.Join(r.relay(), errors.New(r.log.String())).Error(), test.says)
			want(t, "writes", len(w.server.Writes), 0)
		})
	}
}
