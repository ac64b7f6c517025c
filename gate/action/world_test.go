package action

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/github"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/gate/testkit/githubtest"
)

type (
	object = map[string]any
	texts  = map[string]string
)

const acceptLabel = "perf-accepted"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.6000s", part, text)
		}
	}
}

// world is a private repository on a GitHub server.
type world struct {
	t      *testing.T
	origin *testkit.Repo
	server *githubtest.Server
	runs   int
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, origin: testkit.NewRepo(t), server: githubtest.New(t)}
	w.server.ServeGit(w.origin.Dir)
	w.commit("main", testkit.Package("Demo", ""))
	return w
}

// commit adds files to a branch, which starts from main if it is new.
func (w *world) commit(branch string, files texts) string {
	switch {
	case w.origin.Git("branch", "--show-current") == branch:
	case w.origin.Git("branch", "--list", branch) == "":
		w.origin.Git("switch", "--quiet", "--create", branch, "main")
	default:
		w.origin.Git("switch", "--quiet", branch)
	}
	w.origin.Write(files)
	// The server's HEAD names the default branch.
	defer w.origin.Git("switch", "--quiet", "main")
	return w.origin.Commit("Change " + branch)
}

// edit commits a change of code that differs from every other.
func (w *world) edit(branch string) string {
	w.runs++
	return w.commit(branch, texts{fmt.Sprintf("src/part%d.jl", w.runs): "# " + branch})
}

func (w *world) tip(branch string) string { return w.origin.Git("rev-parse", branch) }

// merge makes a merge of branch into main under a ref of its own.
func (w *world) merge(branch, ref string) string {
	merge := w.origin.Git("commit-tree", "-m", "Merge", "-p", "main", "-p", branch, w.origin.Git("merge-tree", "--write-tree", "main", branch))
	w.origin.Git("update-ref", ref, merge)
	w.server.AddCommit(merge, w.tip("main"), w.tip(branch))
	return merge
}

// run is one run of a workflow.
type run struct {
	*world
	name, sha, ref string
	payload        object
	env            texts
	log            bytes.Buffer
}

func (w *world) event(name, sha, ref string, payload object) *run {
	w.runs++
	payload["repository"] = githubtest.RepositoryJSON(githubtest.RepositoryID)
	temp := w.t.TempDir()
	return &run{world: w, name: name, sha: sha, ref: ref, payload: payload, env: texts{
		"GITHUB_EVENT_NAME": name, "GITHUB_SHA": sha, "GITHUB_REF": ref, "GITHUB_REPOSITORY": githubtest.Repository,
		"GITHUB_API_URL": w.server.APIURL(), "GITHUB_SERVER_URL": w.server.URL,
		"GITHUB_RUN_ID": fmt.Sprint(w.runs), "GITHUB_RUN_ATTEMPT": "1", "RUNNER_TEMP": temp,
		"GITHUB_EVENT_PATH": filepath.Join(temp, "event.json"), "GITHUB_OUTPUT": filepath.Join(temp, "outputs"),
		"GITHUB_STEP_SUMMARY": filepath.Join(temp, "summary"),

		"INPUT_MODE": "measure", "INPUT_COMMENT": "true", "INPUT_ARTIFACT": "true", "INPUT_CACHE": "true", "INPUT_TOKEN": githubtest.Token,
		"INPUT_OUT": filepath.Join(temp, "out"), "INPUT_CACHE-DIR": filepath.Join(temp, "cache"),
	}}
}

// pull is pull request 7, from the branch topic, as the server has it.
func (w *world) pull() *github.Pull {
	if w.server.Pulls[7] == nil {
		w.server.Pulls[7] = &github.Pull{Number: 7, HeadBranch: "topic", BaseBranch: "main", HeadRepo: githubtest.RepositoryID, Base: w.tip("main")}
	}
	w.server.Pulls[7].Head = w.tip("topic")
	return w.server.Pulls[7]
}

func (w *world) pullEvent(action string) *run {
	const ref = "refs/pull/7/merge"
	return w.event("pull_request", w.merge("topic", ref), ref, object{"action": action, "pull_request": githubtest.PullJSON(w.pull())})
}

func (w *world) addLabel(label string) *run {
	w.pull().Labels = append(w.pull().Labels, label)
	r := w.pullEvent("labeled")
	r.payload["label"] = object{"name": label}
	return r
}

func (r *run) with(input, value string) *run {
	r.env["INPUT_"+strings.ToUpper(input)] = value
	return r
}

// checkout writes the event's file and makes a clone as actions/checkout does: one commit, no branches, no tags.
func (r *run) checkout() *testkit.Repo {
	data, err := json.Marshal(r.payload)
	check(r.t, err)
	check(r.t, os.WriteFile(r.env["GITHUB_EVENT_PATH"], data, 0o644))
	clone := testkit.NewRepo(r.t)
	clone.Git("remote", "add", "origin", r.server.URL+"/"+githubtest.Repository)
	clone.Git("-c", "protocol.version=2", "fetch", "--quiet", "--depth=1", "--no-tags", "file://"+r.origin.Dir, r.sha+":refs/remotes/pull/7/merge")
	clone.Git("checkout", "--quiet", "--detach", r.sha)
	r.env["INPUT_REPO"] = filepath.Join(clone.Dir, r.env["INPUT_REPO"])
	return clone
}

func (r *run) step(without ...string) *Step {
	env := maps.Clone(r.env)
	for _, name := range without {
		delete(env, name)
	}
	s, err := NewStep(func(name string) string { return env[name] }, &r.log, "test")
	check(r.t, err)
	s.client.Backoff = time.Millisecond
	return s
}

func (r *run) prepare() *job {
	r.checkout()
	return r.prepareInPlace()
}

func (r *run) prepareInPlace() *job {
	check(r.t, r.step().Prepare(r.t.Context()))
	r.env[jobVariable] = r.output("job")
	j, err := r.step().loadJob()
	check(r.t, err)
	return j
}

// finish runs the steps after the first, and returns the exit status.
func (r *run) finish() int {
	check(r.t, r.step("INPUT_TOKEN").Measure(r.t.Context()))
	code, err := r.step().Publish(r.t.Context())
	check(r.t, err)
	if written, err := os.ReadFile(r.output("report-json")); err == nil && len(written) < 1<<20 {
		testkit.ValidateReport(r.t, written)
	}
	return code
}

// measured stands in for Julia: once prepared, the job merges one shard that
// holds made-up evidence of these ratios. It returns the verdict.
func (r *run) measured(ratios map[string]float64) string {
	r.startWith(ratios)
	r.finish()
	return r.output("verdict")
}

func (r *run) startWith(ratios map[string]float64) { r.startWithEvidence(evidence(r.sha, ratios)) }

func (r *run) startWithEvidence(found *report.Report) {
	j := r.prepare()
	j.Mode, j.Shards = modeMerge, r.t.TempDir()
	check(r.t, j.save())
	saveShard(r.t, j.Shards, found, 1, 1)
}

func saveShard(t *testing.T, dir string, r *report.Report, index, count int) {
	r.Run.Shard = &report.Shard{Index: index, Count: count, Gated: count * len(r.Workloads)}
	testkit.WriteFiles(t, dir, texts{fmt.Sprintf("perfgate-shard-%d/report.json", index): encoded(t, r)})
}

func encoded(t *testing.T, r *report.Report) string {
	var data strings.Builder
	check(t, r.Encode(&data))
	return data.String()
}

// evidence is a judged report on a commit. A ratio of 0 is a workload that throws.
func evidence(commit string, ratios map[string]float64) *report.Report {
	r := &report.Report{
		Package: "Demo", Run: report.Run{Workers: 40},
		Targets:  []report.Target{{Label: "main", Kind: report.TargetCommit}, {Label: "pull/7", Kind: report.TargetCommit, Commit: commit}},
		Pairings: []report.Pairing{{Baselines: []string{"main"}, Candidate: "pull/7", Gated: true}},
	}
	for name, ratio := range ratios {
		w := report.Workload{ID: name, Name: name, Kind: report.KindScenario, Location: &report.Location{File: "perf/cases.jl", Line: 3}}
		readings := func(v float64) report.Readings {
			return report.Readings{
				report.MetricTime: {v, v + 1, v + 2, v + 3, v + 4}, report.MetricBytes: make([]float64, 5), report.MetricAllocations: make([]float64, 5),
			}
		}
		if ratio == 0 {
			w.Problems = map[string]report.Problem{"pull/7": {Cause: report.CauseThrew, Message: "::add-mask::it broke"}}
		}
		for len(w.Rounds) < 6 && ratio != 0 {
			w.Rounds = append(w.Rounds, report.Round{Readings: map[string]report.Readings{"main": readings(1e4), "pull/7": readings(1e4 * ratio)}})
		}
		r.Workloads = append(r.Workloads, w)
	}
	policy.Judge(r)
	return r
}

func (r *run) read(variable string) string {
	data, _ := os.ReadFile(r.env[variable])
	return string(data)
}

func (r *run) summary() string { return r.read("GITHUB_STEP_SUMMARY") }

func (r *run) output(name string) string {
	found := regexp.MustCompile(`(?ms)^` + name + `<<\w+\n(.*?)\n_GitHub`).FindStringSubmatch(r.read("GITHUB_OUTPUT"))
	if found == nil {
		return ""
	}
	return found[1]
}

// comment is the pull request's only comment.
func (w *world) comment() string {
	w.t.Helper()
	if len(w.server.Comments) != 1 {
		w.t.Fatalf("there are %d comments", len(w.server.Comments))
	}
	return w.server.Comments[0].Body
}

func want[T comparable](t testing.TB, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}
