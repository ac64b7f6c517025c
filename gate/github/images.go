package github

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	api "github.com/google/go-github/v62/github"
)

const (
	// imagesNotice is the file that marks a branch as perfgate's.
	imagesNotice     = "PERFGATE.md"
	imagesNoticeText = "This branch holds the plots in perfgate's comments. Deleting it only blanks those plots.\n"
	// Images lie in a folder for each month, of which the last keptMonths are kept.
	monthLayout = "2006-01"
	keptMonths  = 3
	// maxRaces bounds the attempts when other jobs keep pushing first.
	maxRaces = 8
)

// CommitImages adds SVG images to a branch of their own, drops those of past
// months, and returns an address for each. The branch only moves forward, so
// no job can undo another's push, and an address outlives its file's removal.
func (c *Client) CommitImages(ctx context.Context, branch string, images [][]byte, now time.Time) ([]string, error) {
	entries := make([]*api.TreeEntry, len(images))
	for i, image := range images {
		entries[i] = fileEntry(fmt.Sprintf("%.10x.svg", sha256.Sum256(image)), string(image))
	}
	now = now.UTC()
	for race := 1; ; race++ {
		commit, err := c.commitImages(ctx, "refs/heads/"+branch, entries, now)
		if err == nil {
			urls := make([]string, len(entries))
			for i, entry := range entries {
				urls[i] = fmt.Sprintf("%s/blob/%s/%s/%s?raw=true", c.repoURL, commit, now.Format(monthLayout), entry.GetPath())
			}
			return urls, nil
		}
		lost := status(err) == http.StatusUnprocessableEntity || status(err) == http.StatusConflict
		if !lost || race == maxRaces {
			return nil, err
		}
		if err := sleep(ctx, rand.N(c.Backoff*time.Duration(race)+1)); err != nil {
			return nil, err
		}
	}
}

func (c *Client) commitImages(ctx context.Context, ref string, images []*api.TreeEntry, now time.Time) (string, error) {
	tip, present, err := c.imageBranch(ctx, ref)
	if err != nil {
		return "", err
	}
	month, oldest := now.Format(monthLayout), now.AddDate(0, 1-keptMonths, 1-now.Day()).Format(monthLayout)
	root, monthTree := []*api.TreeEntry{fileEntry(imagesNotice, imagesNoticeText)}, ""
	for _, entry := range present {
		_, notMonth := time.Parse(monthLayout, entry.GetPath())
		switch path := entry.GetPath(); {
		case path == month:
			monthTree = entry.GetSHA()
		case path != imagesNotice && (notMonth != nil || path >= oldest):
			root = append(root, &api.TreeEntry{Path: entry.Path, Mode: entry.Mode, Type: entry.Type, SHA: entry.SHA})
		}
	}
	if monthTree, err = c.createTree(ctx, monthTree, images); err != nil {
		return "", err
	}
	root = append(root, &api.TreeEntry{Path: &month, Mode: new("040000"), Type: new("tree"), SHA: &monthTree})
	tree, err := c.createTree(ctx, "", root)
	if err != nil {
		return "", err
	}
	if tip != nil && tip.GetTree().GetSHA() == tree {
		return tip.GetSHA(), nil
	}
	return c.push(ctx, ref, tip, tree)
}

// imageBranch returns the branch's tip and top folder, or nothing if there is no such branch.
func (c *Client) imageBranch(ctx context.Context, ref string) (*api.Commit, []*api.TreeEntry, error) {
	head, err := call(ctx, c, func() (*api.Reference, *api.Response, error) { return c.api.Git.GetRef(ctx, c.owner, c.repo, ref) })
	if status(err) == http.StatusNotFound {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	tip, err := call(ctx, c, func() (*api.Commit, *api.Response, error) {
		return c.api.Git.GetCommit(ctx, c.owner, c.repo, head.GetObject().GetSHA())
	})
	if err != nil {
		return nil, nil, err
	}
	tree, err := call(ctx, c, func() (*api.Tree, *api.Response, error) {
		return c.api.Git.GetTree(ctx, c.owner, c.repo, tip.GetTree().GetSHA(), false)
	})
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range tree.Entries {
		if entry.GetPath() == imagesNotice {
			return tip, tree.Entries, nil
		}
	}
	return nil, nil, fmt.Errorf("perfgate did not make %s, so it will not push there; set plots-branch to a new name", ref)
}

func fileEntry(path, content string) *api.TreeEntry {
	return &api.TreeEntry{Path: &path, Mode: new("100644"), Type: new("blob"), Content: &content}
}

func (c *Client) createTree(ctx context.Context, base string, entries []*api.TreeEntry) (string, error) {
	tree, err := call(ctx, c, func() (*api.Tree, *api.Response, error) {
		return c.api.Git.CreateTree(ctx, c.owner, c.repo, base, entries)
	})
	return tree.GetSHA(), err
}

// push commits the tree on top of tip. It fails if the branch has moved since.
func (c *Client) push(ctx context.Context, ref string, tip *api.Commit, tree string) (string, error) {
	draft := &api.Commit{Message: new("Add plots [skip ci]"), Tree: &api.Tree{SHA: &tree}}
	if tip != nil {
		draft.Parents = []*api.Commit{{SHA: tip.SHA}}
	}
	commit, err := call(ctx, c, func() (*api.Commit, *api.Response, error) {
		return c.api.Git.CreateCommit(ctx, c.owner, c.repo, draft, nil)
	})
	if err != nil {
		return "", err
	}
	moved := &api.Reference{Ref: &ref, Object: &api.GitObject{SHA: commit.SHA}}
	_, err = call(ctx, c, func() (*api.Reference, *api.Response, error) {
		if tip == nil {
			return c.api.Git.CreateRef(ctx, c.owner, c.repo, moved)
		}
		return c.api.Git.UpdateRef(ctx, c.owner, c.repo, moved, false)
	})
	return commit.GetSHA(), err
}
