package github

import (
	"context"
	"strings"

	api "github.com/google/go-github/v62/github"
)

// OpenIssue is the number of the oldest open issue by an author whose text starts with a marker, or 0.
func (c *Client) OpenIssue(ctx context.Context, author, marker string) (int, error) {
	all, err := list(ctx, c, func(page api.ListOptions) ([]*api.Issue, *api.Response, error) {
		options := &api.IssueListByRepoOptions{State: "open", Creator: author, Direction: "asc", ListOptions: page}
		return c.api.Issues.ListByRepo(ctx, c.owner, c.repo, options)
	})
	for _, issue := range all {
		if !issue.IsPullRequest() && strings.HasPrefix(issue.GetBody(), marker) {
			return issue.GetNumber(), nil
		}
	}
	return 0, err
}

// CreateIssue opens one. It is not tried again, since that could open two.
func (c *Client) CreateIssue(ctx context.Context, title, body string) error {
	_, err := once(ctx, c, func() (*api.Issue, *api.Response, error) {
		return c.api.Issues.Create(ctx, c.owner, c.repo, &api.IssueRequest{Title: &title, Body: &body})
	})
	return err
}

// EditIssue replaces an issue's text, and may close it.
func (c *Client) EditIssue(ctx context.Context, number int, body string, closed bool) error {
	edit := &api.IssueRequest{Body: &body}
	if closed {
		edit.State = new("closed")
	}
	_, err := call(ctx, c, func() (*api.Issue, *api.Response, error) {
		return c.api.Issues.Edit(ctx, c.owner, c.repo, number, edit)
	})
	return err
}
