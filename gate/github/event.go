// Package github reads the event that started a workflow run, and makes the
// calls to GitHub's API that perfgate needs.
package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/sethvargo/go-githubactions"
)

// Event is what a workflow run knows of why it was started.
type Event struct {
	// Name is the event, such as pull_request, and Action its type, such as labeled.
	Name, Action string
	Owner, Repo  string
	// SHA and Ref are the commit that the run is for and its full ref.
	SHA, Ref          string
	DefaultBranch     string
	ServerURL, APIURL string
	RunID, Attempt    int64

	// Pull is the pull request as it stood when the event happened.
	Pull *Pull
	// Label is the label that was added or removed.
	Label string
	// QueueBase is the commit on which a merge group was built, and QueueBranch its branch.
	QueueBase, QueueBranch string
	// Before is the ref's tip before a push; empty for a new ref.
	Before          string
	Forced, Deleted bool
	// Trigger is the run that a workflow_run event is about.
	Trigger *Trigger
}

// Trigger is another run of a workflow.
type Trigger struct {
	RunID, Attempt int64
	// Event is the name of the event that started it.
	Event, Conclusion           string
	Head, HeadBranch, HeadOwner string
	HeadRepo                    int64
	Fork                        bool
}

// payload is the part of the event's file that is used. go-github's types do not
// serve here: they refuse a push in an organisation, whose repository names it by a
// string, and a repository with a custom property that is a list.
type payload struct {
	Action, Before  string
	Number          int
	Forced, Deleted bool
	Repository      repository
	Label           struct{ Name string }
	PullRequest     *pullRequest `json:"pull_request"`
	MergeGroup      struct {
		Base string `json:"base_sha"`
		Ref  string `json:"base_ref"`
	} `json:"merge_group"`
	Release struct {
		Tag string `json:"tag_name"`
	}
	WorkflowRun *struct {
		ID                int64
		Event, Conclusion string
		Attempt           int64      `json:"run_attempt"`
		Head              string     `json:"head_sha"`
		Branch            string     `json:"head_branch"`
		Repository        repository `json:"head_repository"`
	} `json:"workflow_run"`
}

// repository is zero for one that has been deleted.
type repository struct {
	ID            int64
	Owner         struct{ Login string }
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

// ReadEvent reads the runner's variables and the event's file.
func ReadEvent(runner *githubactions.Action) (*Event, error) {
	run, err := runner.Context()
	if err != nil {
		return nil, err
	}
	if run.EventName == "" {
		return nil, errors.New("GITHUB_EVENT_NAME is not set: this verb runs in GitHub Actions or under act")
	}
	var p payload
	data, err := json.Marshal(run.Event)
	if err = errors.Join(err, json.Unmarshal(data, &p)); err != nil {
		return nil, fmt.Errorf("reading the event in %s: %w", run.EventPath, err)
	}
	e := &Event{
		Name: run.EventName, Action: p.Action, SHA: run.SHA, Ref: run.Ref,
		DefaultBranch: p.Repository.DefaultBranch,
		ServerURL:     strings.TrimSuffix(run.ServerURL, "/"), APIURL: run.APIURL,
		RunID: run.RunID, Attempt: run.RunAttempt,
		Label:     p.Label.Name,
		QueueBase: p.MergeGroup.Base, QueueBranch: strings.TrimPrefix(p.MergeGroup.Ref, "refs/heads/"),
		Forced: p.Forced, Deleted: p.Deleted,
	}
	e.Owner, e.Repo = run.Repo()
	if strings.Trim(p.Before, "0") != "" {
		e.Before = p.Before
	}
	if p.PullRequest != nil {
		e.Pull = p.PullRequest.pull()
		e.Pull.Number = cmp.Or(e.Pull.Number, p.Number)
		e.Pull.Fork = e.isFork(p.PullRequest.Head.Repo)
	}
	if p.Release.Tag != "" {
		e.Ref = "refs/tags/" + p.Release.Tag
	}
	if w := p.WorkflowRun; w != nil {
		e.Trigger = &Trigger{
			RunID: w.ID, Attempt: w.Attempt, Event: w.Event, Conclusion: w.Conclusion,
			Head: w.Head, HeadBranch: w.Branch, HeadOwner: w.Repository.Owner.Login,
			HeadRepo: w.Repository.ID, Fork: e.isFork(w.Repository),
		}
	}
	return e, nil
}

// isFork is also true for a repository that has been deleted.
func (e *Event) isFork(r repository) bool {
	return !strings.EqualFold(r.FullName, e.Owner+"/"+e.Repo)
}

// Tag is the tag that the run is for, or empty.
func (e *Event) Tag() string {
	if tag, ok := strings.CutPrefix(e.Ref, "refs/tags/"); ok {
		return tag
	}
	return ""
}

// RepoURL is the repository's web address.
func (e *Event) RepoURL() string { return e.ServerURL + "/" + e.Owner + "/" + e.Repo }

// RunURL is the web address of a workflow run.
func (e *Event) RunURL(id int64) string { return fmt.Sprintf("%s/actions/runs/%d", e.RepoURL(), id) }
