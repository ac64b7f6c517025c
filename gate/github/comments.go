package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	api "github.com/google/go-github/v62/github"
)

// MaxCommentBytes keeps a comment within GitHub's limit of 65,536 characters.
const MaxCommentBytes = 65536

// actionsLogin is the author of what a workflow's own token writes.
const actionsLogin = "github-actions[bot]"

// Comment is a comment on a pull request.
type Comment struct {
	ID                int64
	Author, Body, URL string
}

func newComment(c *api.IssueComment) *Comment {
	return &Comment{c.GetID(), c.GetUser().GetLogin(), c.GetBody(), c.GetHTMLURL()}
}

// Sticky names the one comment that is kept up to date on a pull request.
type Sticky struct {
	Pull   int
	Author string
	// Marker is the text with which the comment starts.
	Marker string
}

// Login is the author of the comments that the token writes. An app's token
// cannot ask, and is taken for the workflow's own.
func (c *Client) Login(ctx context.Context) (string, error) {
	user, err := call(ctx, c, func() (*api.User, *api.Response, error) { return c.api.Users.Get(ctx, "") })
	if Refused(err) {
		return actionsLogin, nil
	}
	return user.GetLogin(), err
}

// Find returns the comment, or nil. Of several, the earliest counts.
func (c *Client) Find(ctx context.Context, s Sticky) (*Comment, error) {
	all, err := c.findAll(ctx, s)
	if len(all) == 0 {
		return nil, err
	}
	return all[0], nil
}

func (c *Client) findAll(ctx context.Context, s Sticky) ([]*Comment, error) {
	all, err := list(ctx, c, func(page api.ListOptions) ([]*api.IssueComment, *api.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.repo, s.Pull, &api.IssueListCommentsOptions{ListOptions: page})
	})
	var ours []*Comment
	for _, comment := range all {
		if strings.EqualFold(comment.GetUser().GetLogin(), s.Author) && strings.HasPrefix(comment.GetBody(), s.Marker) {
			ours = append(ours, newComment(comment))
		}
	}
	return ours, err
}

// Revise sets the comment to what revise makes of its present body, which is
// empty while there is no comment. An empty result leaves things as they are.
// It returns the comment, or nil if there is still none.
//
// Every attempt starts by looking for the comment, so one that was stored
// despite an error is not posted again.
func (c *Client) Revise(ctx context.Context, s Sticky, revise func(present string) string) (*Comment, error) {
	return retry(ctx, c, func() (*Comment, error) {
		comment, created, err := c.revise(ctx, s, revise)
		if created && strings.EqualFold(comment.Author, s.Author) {
			// Another job may have posted at the same moment.
			return c.keepEarliest(ctx, s, comment, revise)
		}
		return comment, err
	})
}

func (c *Client) revise(ctx context.Context, s Sticky, revise func(string) string) (comment *Comment, created bool, err error) {
	present, err := c.Find(ctx, s)
	if err != nil {
		return nil, false, err
	}
	if present != nil {
		comment, err = c.edit(ctx, present, revise(present.Body))
		if status(err) != http.StatusNotFound {
			return comment, false, err
		}
	}
	body := revise("")
	if body == "" {
		return nil, false, nil
	}
	posted, err := once(ctx, c, func() (*api.IssueComment, *api.Response, error) {
		return c.api.Issues.CreateComment(ctx, c.owner, c.repo, s.Pull, &api.IssueComment{Body: &body})
	})
	if err != nil {
		return nil, false, err
	}
	return newComment(posted), true, nil
}

func (c *Client) edit(ctx context.Context, present *Comment, body string) (*Comment, error) {
	if body == "" || body == present.Body {
		return present, nil
	}
	edited, err := once(ctx, c, func() (*api.IssueComment, *api.Response, error) {
		return c.api.Issues.EditComment(ctx, c.owner, c.repo, present.ID, &api.IssueComment{Body: &body})
	})
	if err != nil {
		return nil, err
	}
	return newComment(edited), nil
}

func (c *Client) keepEarliest(ctx context.Context, s Sticky, posted *Comment, revise func(string) string) (*Comment, error) {
	all, err := c.findAll(ctx, s)
	if err != nil || len(all) < 2 {
		return posted, nil //nolint:nilerr // The comment is posted; this was only a check for a twin.
	}
	for _, twin := range all[1:] {
		err := remove(ctx, c, func() (*api.Response, error) { return c.api.Issues.DeleteComment(ctx, c.owner, c.repo, twin.ID) })
		if err != nil {
			return nil, fmt.Errorf("removing a second copy of the comment: %w", err)
		}
	}
	return c.edit(ctx, all[0], revise(all[0].Body))
}
