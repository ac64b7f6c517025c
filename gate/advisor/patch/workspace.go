// Package patch lets an agent edit a copy of the user's files, and carries the
// result back. Only [Apply] and [Restore] write to the user's working tree,
// and nothing touches its index, its branches or its objects.
package patch

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// The branches of the repository that [Workspace.Candidate] makes.
const (
	Before  = "unpatched"
	Patched = "patched"
)

// MaxBytes bounds a patch.
const MaxBytes = 32 << 20

// Workspace is an isolated checkout of the working tree, edits and untracked
// files included.
type Workspace struct {
	// Dir is the package's folder in the checkout.
	Dir string
	// Root is the top of the checkout.
	Root string

	// store is apart from the checkout's own repository, which the agent can rewrite.
	store  *store
	prefix string
	base   map[string]string
}

// Patch is a change and the files that it was made for.
type Patch struct {
	// Diff is in Git's binary format, with paths from the top of the repository.
	Diff []byte `json:"-"`
	// Files are the paths that Diff changes.
	Files []string `json:"files"`
	// LeftOut are the paths that the agent changed and Diff does not.
	LeftOut []string `json:"left_out,omitempty"`
	// Base holds the mode and hash of each file before the change.
	Base map[string]string `json:"base"`
}

// Checkout copies the repository that holds the package. The caller closes the copy.
func Checkout(ctx context.Context, packageDir string) (*Workspace, error) {
	t, err := findTree(ctx, packageDir)
	if err != nil {
		return nil, err
	}
	s, err := newStore(ctx)
	if err != nil {
		return nil, err
	}
	w := &Workspace{store: s, prefix: t.prefix}
	if err := w.fill(ctx, t); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Workspace) fill(ctx context.Context, t tree) (err error) {
	if w.base, err = t.snapshot(ctx, w.store); err != nil {
		return err
	}
	if err := w.store.commit(ctx, Before); err != nil {
		return err
	}
	if w.Root, err = w.store.clone(ctx, Before, "checkout"); err != nil {
		return err
	}
	w.Dir = filepath.Join(w.Root, w.prefix)
	return confined(w.Root, w.base)
}

// Close removes the checkout, and that of [Workspace.Candidate].
func (w *Workspace) Close() { w.store.close() }

// Diff returns what was changed in the checkout. It leaves out links, nested
// repositories, all outside the package's folder, and the paths within it for
// which protected is true. Those are given relative to that folder.
func (w *Workspace) Diff(ctx context.Context, protected func(path string) bool) (*Patch, error) {
	if _, err := w.store.on(w.Root, "").Run(ctx, "add", "--all"); err != nil {
		return nil, err
	}
	changes, err := w.store.on(w.Root, "").Records(ctx, "diff-index", "--cached", "-z", Before, "--")
	if err != nil {
		return nil, err
	}
	p := &Patch{Base: w.base}
	for change := range slices.Chunk(changes, 2) {
		modes, path := strings.Fields(strings.TrimPrefix(change[0], ":"))[:2], change[1]
		own, inside := strings.CutPrefix(path, w.prefix)
		if !inside || protected(own) || slices.Contains(modes, modeLink) || slices.Contains(modes, modeSubmodule) {
			p.LeftOut = append(p.LeftOut, path)
		} else {
			p.Files = append(p.Files, path)
		}
	}
	if len(p.LeftOut) > 0 {
		git := w.store.on(w.Root, joined(p.LeftOut))
		if _, err := git.Run(ctx, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", Before); err != nil {
			return nil, err
		}
	}
	diff, err := w.store.on(w.Root, "").Output(ctx, "diff-index", "--cached", "--patch", "--binary", Before, "--")
	if err != nil {
		return nil, err
	}
	if len(diff) > MaxBytes {
		return nil, fmt.Errorf("the patch has %d bytes, over the limit of %d MiB", len(diff), MaxBytes>>20)
	}
	p.Diff = diff
	return p, nil
}

// Candidate returns the package's folder in a new repository whose branches
// [Before] and [Patched] differ by exactly the last [Workspace.Diff].
func (w *Workspace) Candidate(ctx context.Context) (string, error) {
	if err := w.store.commit(ctx, Patched, Before); err != nil {
		return "", err
	}
	root, err := w.store.clone(ctx, Patched, "candidate")
	return filepath.Join(root, w.prefix), err
}
