package action

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/gate/testkit/githubtest"
)

// sides prepares a run, and resolves its targets as the measuring step would: with no token.
func (r *run) sides() (baseline, candidate, reference string) {
	r.t.Helper()
	j := r.prepare()
	if j.Verdict != "" {
		r.t.Fatalf("%s: %s", j.Verdict, j.Reason)
	}
	settings, err := j.load(j.File)
	check(r.t, err)
	store, err := r.step("INPUT_TOKEN").openStore(r.t.Context(), settings)
	check(r.t, err)
	defer store.Close()
	resolve := func(names []string) string {
		var commits []string
		for _, name := range names {
			revision, err := store.Resolve(r.t.Context(), name)
			check(r.t, err)
			_, err = store.ReadFile(r.t.Context(), revision, "src/Demo.jl")
			check(r.t, err)
			commits = append(commits, revision.Commit)
		}
		return strings.Join(commits, " ")
	}
	return resolve(j.Baselines), resolve(j.Candidates), resolve(j.References)
}

func (w *world) release(version string) string {
	commit := w.commit("main", withVersion(version))
	w.origin.Git("tag", "--annotate", "--message", version, "v"+version, commit)
	return commit
}

func withVersion(version string) texts {
	return texts{"Project.toml": strings.Replace(testkit.Package("Demo", "")["Project.toml"], "0.1.0", version, 1)}
}

const noCommit = "0000000000000000000000000000000000000000"

func TestEachEventComparesTheRightCommits(t *testing.T) {
	type expected struct{ baseline, candidate, reference string }
	push := func(w *world, branch, before string, forced bool) *run {
		return w.event("push", w.tip(branch), "refs/heads/"+branch, object{"before": before, "forced": forced})
	}
	for name, scene := range map[string]func(*world) (*run, expected){
		"pull request whose event has a stale base": func(w *world) (*run, expected) {
			w.edit("topic")
			w.pull()
			newer := w.edit("main")
			r := w.pullEvent("synchronize")
			return r, expected{baseline: newer, candidate: r.sha}
		},
		"cache that is smaller than what was fetched": func(w *world) (*run, expected) {
			r := w.push().with("cache-size", "1KiB")
			return r, expected{baseline: w.tip("main"), candidate: r.sha}
		},
		"pull request with no test merge": func(w *world) (*run, expected) {
			fork := w.edit("main")
			w.edit("topic")
			head := w.edit("topic")
			w.edit("main")
			r := w.event("pull_request", head, "refs/pull/7/merge", object{"pull_request": githubtest.PullJSON(w.pull())})
			return r, expected{baseline: fork, candidate: head}
		},
		"pull request whose head is itself a merge": func(w *world) (*run, expected) {
			fork := w.tip("main")
			w.edit("topic")
			w.edit("side")
			w.origin.Git("update-ref", "refs/heads/topic", w.origin.Git("commit-tree", "-m", "Merge", "-p", "topic", "-p", "side", "topic^{tree}"))
			r := w.event("pull_request", w.tip("topic"), "refs/pull/7/merge", object{"pull_request": githubtest.PullJSON(w.pull())})
			return r, expected{baseline: fork, candidate: w.tip("topic")}
		},
		"pull_request_target from a branch of the repository": func(w *world) (*run, expected) {
			fork, head := w.tip("main"), w.edit("topic")
			r := w.event("pull_request_target", w.edit("main"), "refs/heads/main", object{"pull_request": githubtest.PullJSON(w.pull())})
			return r, expected{baseline: fork, candidate: head}
		},
		"pull_request_target into another branch than the default": func(w *world) (*run, expected) {
			fork := w.edit("stable")
			w.origin.Git("branch", "topic", "stable")
			head, pull := w.edit("topic"), w.pull()
			pull.BaseBranch, pull.Base = "stable", w.edit("stable")
			r := w.event("pull_request_target", w.edit("main"), "refs/heads/main", object{"pull_request": githubtest.PullJSON(pull)})
			return r, expected{baseline: fork, candidate: head}
		},
		"pull request that bumps the version": func(w *world) (*run, expected) {
			w.release("0.9.0")
			released := w.release("0.10.0")
			base := w.edit("main")
			w.commit("topic", withVersion("0.11.0"))
			r := w.pullEvent("opened")
			return r, expected{base, r.sha, released}
		},
		"merge group": func(w *world) (*run, expected) {
			w.edit("topic")
			r := w.queue()
			return r, expected{baseline: w.tip("main"), candidate: r.sha}
		},
		"push of several commits": func(w *world) (*run, expected) {
			before := w.edit("main")
			w.edit("main")
			after := w.edit("main")
			return push(w, "main", before, false), expected{baseline: before, candidate: after}
		},
		"push of a new branch": func(w *world) (*run, expected) {
			fork := w.tip("main")
			w.edit("topic")
			head := w.edit("topic")
			w.edit("main")
			return push(w, "topic", noCommit, false), expected{baseline: fork, candidate: head}
		},
		"force push of a rebased branch": func(w *world) (*run, expected) {
			before, fork := w.edit("old"), w.edit("main")
			head := w.edit("topic")
			return push(w, "topic", before, true), expected{baseline: fork, candidate: head}
		},
		"force push to the default branch": func(w *world) (*run, expected) {
			shared, before := w.tip("main"), w.edit("old")
			w.edit("main")
			after := w.edit("main")
			return push(w, "main", before, true), expected{baseline: shared, candidate: after}
		},
		"force push whose old tip is gone": func(w *world) (*run, expected) {
			parent, after := w.edit("main"), w.edit("main")
			return push(w, "main", strings.Repeat("ab", 20), true), expected{baseline: parent, candidate: after}
		},
		"tag of a backport": func(w *world) (*run, expected) {
			w.release("1.2.0")
			earlier := w.release("1.10.0")
			w.release("2.0.0")
			tagged := w.release("1.10.1")
			return w.event("push", tagged, "refs/tags/v1.10.1", object{"before": noCommit}), expected{baseline: earlier, candidate: tagged}
		},
		"pre-release": func(w *world) (*run, expected) {
			earlier, tagged := w.release("1.0.0"), w.release("2.0.0-rc1")
			r := w.event("release", tagged, "refs/tags/v2.0.0-rc1", object{"release": object{"tag_name": "v2.0.0-rc1"}})
			return r, expected{baseline: earlier, candidate: tagged}
		},
		"schedule": func(w *world) (*run, expected) {
			released, parent, tip := w.release("1.0.0"), w.edit("main"), w.edit("main")
			return w.event("schedule", tip, "refs/heads/main", object{}), expected{parent, tip, released}
		},
		"dispatch on a branch": func(w *world) (*run, expected) {
			fork := w.tip("main")
			w.edit("topic")
			head := w.edit("topic")
			return w.event("workflow_dispatch", head, "refs/heads/topic", object{}), expected{baseline: fork, candidate: head}
		},
		"baseline given as an input": func(w *world) (*run, expected) {
			released := w.release("1.0.0")
			w.edit("main")
			w.edit("topic")
			r := w.pullEvent("opened").with("baseline", "latest-release")
			return r, expected{baseline: released, candidate: r.sha}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, wanted := scene(newWorld(t))
			var got expected
			got.baseline, got.candidate, got.reference = r.sides()
			want(t, "commits", got, wanted)
		})
	}
}

func TestRunsThatEndWithoutJulia(t *testing.T) {
	fork := func(w *world) object {
		w.edit("topic")
		w.pull().HeadRepo = 2
		return object{"pull_request": githubtest.PullJSON(w.pull())}
	}
	for name, test := range map[string]struct {
		scene  func(*world) *run
		code   int
		reason string
	}{
		"first commit": {func(w *world) *run {
			return w.event("push", w.tip("main"), "refs/heads/main", object{"before": noCommit})
		}, report.ExitOK, "Not compared: there is no earlier commit"},
		"first release": {func(w *world) *run {
			return w.event("push", w.release("1.0.0"), "refs/tags/v1.0.0", object{})
		}, report.ExitOK, "Not compared: there is no earlier release"},
		"deleted branch": {func(w *world) *run {
			return w.event("push", w.tip("main"), "refs/heads/topic", object{"deleted": true})
		}, report.ExitOK, "Not compared: the ref was deleted"},
		"only documents": {func(w *world) *run {
			w.commit("topic", texts{"README.md": "a", "docs/make.jl": "b"})
			return w.pullEvent("opened").with("julia", filepath.Join(w.origin.Dir, "absent"))
		}, report.ExitOK, "Not compared"},
		"fork under pull_request_target": {func(w *world) *run {
			return w.event("pull_request_target", w.tip("main"), "refs/heads/main", fork(w))
		}, report.ExitError, "must not run a fork's code"},
		"fork under workflow_run": {func(w *world) *run {
			fork(w)
			return w.workflowRun("completed", 1).with("mode", "measure")
		}, report.ExitError, "must not run a fork's code"},
		"bad setting": {func(w *world) *run {
			w.edit("topic")
			return w.pullEvent("opened").with("limit", "time=5")
		}, report.ExitError, "input limit"},
		"bad switch": {func(w *world) *run {
			w.edit("topic")
			return w.pullEvent("opened").with("cache", "maybe")
		}, report.ExitError, "input cache"},
		"output folder that is taken": {func(w *world) *run {
			r := w.event("push", w.tip("main"), "refs/heads/main", object{})
			testkit.WriteFiles(w.t, r.env["INPUT_OUT"], texts{"report.md": "mine"})
			return r
		}, report.ExitError, "did not write"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := test.scene(newWorld(t)).with("julia-version", "1.10")
			r.prepare()
			want(t, "exit status", r.finish(), test.code)
			want(t, "Julia to install", r.output("install-julia"), "")
			wantIn(t, r.summary(), test.reason)
		})
	}
}

func TestJobFileHoldsNoCredential(t *testing.T) {
	w := newWorld(t)
	w.edit("topic")
	r := w.pullEvent("opened").with("advisor-key", "the-advisors-key").with("julia-version", "1.10")
	data, err := os.ReadFile(r.prepare().path)
	check(t, err)
	if text := string(data) + r.read("GITHUB_OUTPUT") + r.log.String(); strings.Contains(text, githubtest.Token) || strings.Contains(text, "the-advisors-key") {
		t.Errorf("a credential is in:\n%s", text)
	}
	want(t, "Julia to install", r.output("install-julia"), "1.10")
}
