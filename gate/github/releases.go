package github

import (
	"bytes"
	"context"
	"mime"
	"net/url"
	"path"
	"strings"

	api "github.com/google/go-github/v62/github"
)

// Attach adds a file to the release of a tag, in place of one with that name.
func (c *Client) Attach(ctx context.Context, tag, name string, content []byte) error {
	_, err := retry(ctx, c, func() (*api.ReleaseAsset, error) {
		// Each attempt looks again, since a failed upload can leave a part behind.
		release, err := once(ctx, c, func() (*api.RepositoryRelease, *api.Response, error) {
			return c.api.Repositories.GetReleaseByTag(ctx, c.owner, c.repo, url.PathEscape(tag))
		})
		if err != nil {
			return nil, err
		}
		for _, asset := range release.Assets {
			if asset.GetName() != name {
				continue
			}
			err := remove(ctx, c, func() (*api.Response, error) {
				return c.api.Repositories.DeleteReleaseAsset(ctx, c.owner, c.repo, asset.GetID())
			})
			if err != nil {
				return nil, err
			}
		}
		// The release names its upload address, which is on another host than the API.
		address, _, _ := strings.Cut(release.GetUploadURL(), "{")
		return once(ctx, c, func() (*api.ReleaseAsset, *api.Response, error) {
			request, err := c.api.NewUploadRequest(address+"?name="+url.QueryEscape(name),
				bytes.NewReader(content), int64(len(content)), mime.TypeByExtension(path.Ext(name)))
			if err != nil {
				return nil, nil, err
			}
			reply, err := c.api.Do(ctx, request, nil)
			return nil, reply, err
		})
	})
	return err
}
