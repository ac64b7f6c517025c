// Package github reads the event that started a workflow run, and makes the
// calls to GitHub's API that perfgate needs.
package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	api "github.com/google/go-github/v62/github"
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

// Pull is a pull request.
type Pull struct {
	Number           int
	Head, HeadBranch string
	Base, BaseBranch string
	// HeadRepo is the ID of the head's repository; 0 once that is deleted.
	HeadRepo int64
	Fork     bool
	Labels   []string
	// MergeCommit is set once the pull request is merged.
	MergeCommit string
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

// payload is the part of the event's file that is used.
type payload struct {
	Action      string           `json:"action"`
	Number      int              `json:"number"`
	Repository  *api.Repository  `json:"repository"`
	PullRequest *api.PullRequest `json:"pull_request"`
	Label       *api.Label       `json:"label"`
	MergeGroup  *api.MergeGroup  `json:"merge_group"`
	WorkflowRun *api.WorkflowRun `json:"workflow_run"`
	Release     *struct {
		Tag string `json:"tag_name"`
	} `json:"release"`
	Before  string `json:"before"`
	Forced  bool   `json:"forced"`
	Deleted bool   `json:"deleted"`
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
		DefaultBranch: p.Repository.GetDefaultBranch(),
		ServerURL:     strings.TrimSuffix(run.ServerURL, "/"), APIURL: run.APIURL,
		RunID: run.RunID, Attempt: run.RunAttempt,
		Label:     p.Label.GetName(),
		QueueBase: p.MergeGroup.GetBaseSHA(), QueueBranch: strings.TrimPrefix(p.MergeGroup.GetBaseRef(), "refs/heads/"),
		Forced: p.Forced, Deleted: p.Deleted,
	}
	e.Owner, e.Repo = run.Repo()
	if strings.Trim(p.Before, "0") != "" {
		e.Before = p.Before
	}
	if p.PullRequest != nil {
		e.Pull = newPull(p.PullRequest)
		e.Pull.Number = cmp.Or(e.Pull.Number, p.Number)
		e.Pull.Fork = e.isFork(p.PullRequest.GetHead().GetRepo())
	}
	if p.Release != nil && p.Release.Tag != "" {
		e.Ref = "refs/tags/" + p.Release.Tag
	}
	if w := p.WorkflowRun; w != nil {
		head := w.GetHeadRepository()
		e.Trigger = &Trigger{
			RunID: w.GetID(), Attempt: int64(w.GetRunAttempt()), Event: w.GetEvent(), Conclusion: w.GetConclusion(),
			Head: w.GetHeadSHA(), HeadBranch: w.GetHeadBranch(), HeadOwner: head.GetOwner().GetLogin(),
			HeadRepo: head.GetID(), Fork: e.isFork(head),
		}
	}
	return e, nil
}

// isFork is also true for a repository that has been deleted.
func (e *Event) isFork(r *api.Repository) bool {
	return !strings.EqualFold(r.GetFullName(), e.Owner+"/"+e.Repo)
}

func newPull(p *api.PullRequest) *Pull {
	pull := &Pull{
		Number: p.GetNumber(),
		Head:   p.GetHead().GetSHA(), HeadBranch: p.GetHead().GetRef(), HeadRepo: p.GetHead().GetRepo().GetID(),
		Base: p.GetBase().GetSHA(), BaseBranch: p.GetBase().GetRef(),
	}
	for _, label := range p.Labels {
		pull.Labels = append(pull.Labels, label.GetName())
	}
	if p.MergedAt != nil {
		pull.MergeCommit = p.GetMergeCommitSHA()
	}
	return pull
}

// HasLabel ignores case, as GitHub does.
func (p *Pull) HasLabel(name string) bool {
	return slices.ContainsFunc(p.Labels, func(label string) bool { return strings.EqualFold(label, name) })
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
