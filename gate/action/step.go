// Package action is the GitHub Action's own logic. The Action runs it as three
// steps, so that no credential is in the process that runs the measured code:
//
//	Prepare  has the token: it picks and fetches the commits and reads the labels
//	Measure  has no token: it runs the gate and writes the report folder
//	Publish  has the token and the advisor's key: it delivers the report
//
// Each step hands the next a file that holds a [job]. Before Measure, NameCaches makes the keys of the caches.
package action

import (
	"context"
	"fmt"
	"io"

	"github.com/sethvargo/go-githubactions"

	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/github"
)

// Step is one process of a workflow's job.
type Step struct {
	runner  *githubactions.Action
	log     io.Writer
	version string
	event   *github.Event
	token   string
	client  *github.Client
}

// NewStep reads the event from the runner's variables. The token is the input
// of that name.
func NewStep(getenv func(string) string, log io.Writer, version string) (*Step, error) {
	runner := githubactions.New(githubactions.WithGetenv(getenv), githubactions.WithWriter(log))
	event, err := github.ReadEvent(runner)
	if err != nil {
		return nil, err
	}
	s := &Step{runner: runner, log: log, version: version, event: event}
	return s, s.useToken(runner.GetInput("token"))
}

func (s *Step) useToken(token string) (err error) {
	s.token = token
	s.client, err = github.NewClient(s.event, token)
	return err
}

func (s *Step) underAct() bool { return s.runner.Getenv("ACT") == "true" }

// hosted is true on GitHub's own runners, which start empty and serve one job.
func (s *Step) hosted() bool {
	return s.runner.Getenv("RUNNER_ENVIRONMENT") == "github-hosted" && !s.underAct()
}

func (s *Step) setOutput(name string, value any) {
	if s.runner.Getenv("GITHUB_OUTPUT") != "" {
		s.runner.SetOutput(name, fmt.Sprint(value))
	}
}

// warn reports that something on GitHub could not be done. That never changes
// the verdict. The permission is the one that it takes.
func (s *Step) warn(what, permission string, err error) {
	switch {
	case err == nil:
	case github.Refused(err):
		s.runner.Warningf("Could not %s: it needs `permissions: %s` (%v)", what, permission, err)
	default:
		s.runner.Warningf("Could not %s: %v", what, err)
	}
}

// thread opens the job's comment on a pull request.
func (s *Step) thread(ctx context.Context, j *job, pull *github.Pull, claim deliver.Claim) (t *deliver.Thread, err error) {
	if j.Author == "" {
		j.Author, err = s.client.Login(ctx)
	}
	return &deliver.Thread{Client: s.client, Pull: pull.Number, Key: j.CommentKey, Author: j.Author, Claim: claim, Tip: pull.Head}, err
}

// claim is this run's own on the comment.
func (s *Step) claim() deliver.Claim {
	return deliver.Claim{Run: s.event.RunID, Attempt: s.event.Attempt, Head: s.head()}
}
