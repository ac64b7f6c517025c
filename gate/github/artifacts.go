package github

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	api "github.com/google/go-github/v62/github"
)

// ErrNoArtifact means that a run has no artifact of that name.
var ErrNoArtifact = errors.New("no such artifact")

// Artifact is a downloaded artifact. Nothing in it is written to disk.
type Artifact struct {
	ID    int64
	Files *zip.Reader
}

// Artifact downloads a run's newest artifact of that name, if it has at most limit bytes.
func (c *Client) Artifact(ctx context.Context, run int64, name string, limit int64) (*Artifact, error) {
	all, err := list(ctx, c, func(page api.ListOptions) ([]*api.Artifact, *api.Response, error) {
		found, reply, err := c.api.Actions.ListWorkflowRunArtifacts(ctx, c.owner, c.repo, run, &page)
		if err != nil {
			return nil, reply, err
		}
		return found.Artifacts, reply, nil
	})
	if err != nil {
		return nil, err
	}
	var newest *api.Artifact
	for _, artifact := range all {
		if artifact.GetName() == name && !artifact.GetExpired() && artifact.GetID() > newest.GetID() {
			newest = artifact
		}
	}
	if newest == nil {
		return nil, ErrNoArtifact
	}
	tooLarge := fmt.Errorf("the artifact %s is over the limit of %d MiB", name, limit>>20)
	if newest.GetSizeInBytes() > limit {
		return nil, tooLarge
	}
	data, err := retry(ctx, c, func() ([]byte, error) { return c.download(ctx, newest.GetID(), limit+1) })
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("the artifact %s: %w", name, err)
	}
	return &Artifact{newest.GetID(), files}, nil
}

func (c *Client) download(ctx context.Context, id, limit int64) ([]byte, error) {
	address, err := once(ctx, c, func() (*url.URL, *api.Response, error) {
		return c.api.Actions.DownloadArtifact(ctx, c.owner, c.repo, id, 0)
	})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	// The address is signed and on another host, so this client has no token.
	reply, err := (&http.Client{Timeout: requestTimeout}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("downloading the artifact: %w", errors.Unwrap(err))
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		return nil, &StatusError{Status: reply.StatusCode, cause: fmt.Errorf("downloading the artifact: %s", reply.Status)}
	}
	return io.ReadAll(io.LimitReader(reply.Body, limit))
}
