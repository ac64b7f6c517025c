package github

import (
	"context"
	"net/url"

	api "github.com/google/go-github/v62/github"
)

// Pull reads a pull request as it is now.
func (c *Client) Pull(ctx context.Context, number int) (*Pull, error) {
	p, err := call(ctx, c, func() (*api.PullRequest, *api.Response, error) {
		return c.api.PullRequests.Get(ctx, c.owner, c.repo, number)
	})
	if err != nil {
		return nil, err
	}
	return newPull(p), nil
}

// PullsWithCommit lists the pull requests that brought in a commit, or propose to.
func (c *Client) PullsWithCommit(ctx context.Context, commit string) ([]*Pull, error) {
	return c.pulls(ctx, func(page api.ListOptions) ([]*api.PullRequest, *api.Response, error) {
		return c.api.PullRequests.ListPullRequestsWithCommit(ctx, c.owner, c.repo, commit, &page)
	})
}

// PullsFrom lists the open pull requests from a branch of owner's repository.
func (c *Client) PullsFrom(ctx context.Context, owner, branch string) ([]*Pull, error) {
	return c.pulls(ctx, func(page api.ListOptions) ([]*api.PullRequest, *api.Response, error) {
		return c.api.PullRequests.List(ctx, c.owner, c.repo, &api.PullRequestListOptions{Head: owner + ":" + branch, ListOptions: page})
	})
}

func (c *Client) pulls(ctx context.Context, request func(api.ListOptions) ([]*api.PullRequest, *api.Response, error)) ([]*Pull, error) {
	found, err := list(ctx, c, request)
	pulls := make([]*Pull, len(found))
	for i, p := range found {
		pulls[i] = newPull(p)
	}
	return pulls, err
}

// Parents lists the hashes of a commit's parents.
func (c *Client) Parents(ctx context.Context, hash string) ([]string, error) {
	commit, err := call(ctx, c, func() (*api.Commit, *api.Response, error) {
		return c.api.Git.GetCommit(ctx, c.owner, c.repo, url.PathEscape(hash))
	})
	if err != nil {
		return nil, err
	}
	var parents []string
	for _, parent := range commit.Parents {
		parents = append(parents, parent.GetSHA())
	}
	return parents, nil
}
