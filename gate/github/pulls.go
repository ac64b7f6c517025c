package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	api "github.com/google/go-github/v62/github"
)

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

// HasLabel ignores case, as GitHub does.
func (p *Pull) HasLabel(name string) bool {
	return slices.ContainsFunc(p.Labels, func(label string) bool { return strings.EqualFold(label, name) })
}

// pullRequest is a pull request as events and the API give it. It holds
// repositories, so like [payload] it is not go-github's type.
type pullRequest struct {
	Number     int
	Labels     []struct{ Name string }
	Head, Base struct {
		SHA, Ref string
		Repo     repository
	}
	MergedAt    string `json:"merged_at"`
	MergeCommit string `json:"merge_commit_sha"`
}

func (p *pullRequest) pull() *Pull {
	pull := &Pull{
		Number: p.Number,
		Head:   p.Head.SHA, HeadBranch: p.Head.Ref, HeadRepo: p.Head.Repo.ID,
		Base: p.Base.SHA, BaseBranch: p.Base.Ref,
	}
	for _, label := range p.Labels {
		pull.Labels = append(pull.Labels, label.Name)
	}
	// Until the merge, that hash is the test merge's.
	if p.MergedAt != "" {
		pull.MergeCommit = p.MergeCommit
	}
	return pull
}

// get decodes what a path below the repository's address holds.
func get[T any](ctx context.Context, c *Client, path string) (value T, reply *api.Response, err error) {
	request, err := c.api.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/%s/%s", c.owner, c.repo, path), nil)
	if err == nil {
		reply, err = c.api.Do(ctx, request, &value)
	}
	return value, reply, err
}

// Pull reads a pull request as it is now.
func (c *Client) Pull(ctx context.Context, number int) (*Pull, error) {
	p, err := call(ctx, c, func() (pullRequest, *api.Response, error) {
		return get[pullRequest](ctx, c, fmt.Sprint("pulls/", number))
	})
	if err != nil {
		return nil, err
	}
	return p.pull(), nil
}

// PullsWithCommit lists the pull requests that brought in a commit, or propose to.
func (c *Client) PullsWithCommit(ctx context.Context, commit string) ([]*Pull, error) {
	return c.pulls(ctx, "commits/"+commit+"/pulls", url.Values{})
}

// PullsFrom lists the open pull requests from a branch of owner's repository.
func (c *Client) PullsFrom(ctx context.Context, owner, branch string) ([]*Pull, error) {
	return c.pulls(ctx, "pulls", url.Values{"head": {owner + ":" + branch}})
}

func (c *Client) pulls(ctx context.Context, path string, query url.Values) ([]*Pull, error) {
	found, err := list(ctx, c, func(page api.ListOptions) ([]pullRequest, *api.Response, error) {
		query.Set("page", strconv.Itoa(page.Page))
		query.Set("per_page", strconv.Itoa(page.PerPage))
		return get[[]pullRequest](ctx, c, path+"?"+query.Encode())
	})
	pulls := make([]*Pull, len(found))
	for i, p := range found {
		pulls[i] = p.pull()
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
