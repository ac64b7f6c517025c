package github_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/sethvargo/go-githubactions"

	"github.com/perfgate-jl/perfgate/gate/github"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// An organisation's repository, with the members whose type depends on the event or on its settings.
const (
	organisations = `{"id": 1, "full_name": "acme/Demo.jl", "default_branch": "main", "owner": {"login": "acme"},
		"organization": "acme", "created_at": 1700000000, "custom_properties": {"teams": ["a", "b"], "tier": null}}`
	openPull = `{"number": 7, "labels": [{"name": "bug"}], "merged_at": null, "merge_commit_sha": "m",
		"head": {"sha": "h", "ref": "topic", "repo": ` + organisations + `}, "base": {"sha": "b", "ref": "main", "repo": ` + organisations + `}}`
)

var wantedPull = &github.Pull{Number: 7, Head: "h", HeadBranch: "topic", HeadRepo: 1, Base: "b", BaseBranch: "main", Labels: []string{"bug"}}

func TestEventsOfAnOrganisation(t *testing.T) {
	for name, test := range map[string]struct {
		members string
		want    github.Event
	}{
		"push":         {`"before": "b", "forced": true`, github.Event{Before: "b", Forced: true}},
		"pull_request": {`"pull_request": ` + openPull, github.Event{Pull: wantedPull}},
		"pull_request_target": {
			`"pull_request": {"number": 7, "head": {"repo": null}}`, github.Event{Pull: &github.Pull{Number: 7, Fork: true}},
		},
		"workflow_run": {
			`"workflow_run": {"id": 20000000001, "run_attempt": 2, "conclusion": null, "head_repository": ` + organisations + `}`,
			github.Event{Trigger: &github.Trigger{RunID: 20000000001, Attempt: 2, HeadOwner: "acme", HeadRepo: 1}},
		},
	} {
		dir := t.TempDir()
		testkit.WriteFiles(t, dir, map[string]string{"event.json": `{"repository": ` + organisations + ", " + test.members + "}"})
		env := map[string]string{"GITHUB_EVENT_NAME": name, "GITHUB_REPOSITORY": "acme/Demo.jl", "GITHUB_EVENT_PATH": filepath.Join(dir, "event.json")}
		got, err := github.ReadEvent(githubactions.New(githubactions.WithGetenv(func(name string) string { return env[name] })))
		check(t, err)
		want := test.want
		want.Name, want.Owner, want.Repo, want.DefaultBranch, want.ServerURL, want.APIURL = name, "acme", "Demo.jl", "main", got.ServerURL, got.APIURL
		if diff := cmp.Diff(&want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestPullRequestOfAnOrganisation(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, openPull) }))
	defer server.Close()
	client, err := github.NewClient(&github.Event{Owner: "acme", Repo: "Demo.jl", APIURL: server.URL}, "")
	check(t, err)
	got, err := client.Pull(t.Context(), 7)
	check(t, err)
	if diff := cmp.Diff(wantedPull, got); diff != "" {
		t.Error(diff)
	}
}
