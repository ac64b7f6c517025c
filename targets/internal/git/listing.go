package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/perfgate-jl/perfgate/gate/cache"
)

// File is a regular file or a link, and the way to its content.
type File struct {
	Mode filemode.FileMode
	// Hash is the Git hash of the content.
	Hash string

	repo *Repository
	// commit brings the content to a partial clone when it is fetched.
	commit string
	// disk is set when the content is in a file rather than in an object.
	disk string
}

// Same reports whether two files have one mode and content.
func (f File) Same(other File) bool { return f.Mode == other.Mode && f.Hash == other.Hash }

// Listing holds every file of a revision, those of submodules included, by
// path from the root with forward slashes.
type Listing map[string]File

// Digest identifies the content.
func (l Listing) Digest() string {
	parts := make([]string, 0, len(l))
	for _, name := range slices.Sorted(maps.Keys(l)) {
		parts = append(parts, l[name].Mode.String()+l[name].Hash+name)
	}
	return cache.Key(parts...)
}

// Remove drops a file, or a folder and all below it.
func (l Listing) Remove(name string) {
	maps.DeleteFunc(l, func(other string, _ File) bool { return Within(other, name) })
}

// Within reports whether a path is dir or lies below it. Everything is within ".".
func Within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}

// Graft adds the files of another listing below a folder.
func (l Listing) Graft(dir string, other Listing) {
	for name, file := range other {
		l[path.Join(dir, name)] = file
	}
}

// List returns the files of a tree. commit, which may be empty, is fetched if
// the clone lacks the tree.
func (r *Repository) List(ctx context.Context, commit, tree string) (Listing, error) {
	listing, err := r.entries(ctx, commit, tree)
	if err != nil {
		return nil, err
	}
	return listing, r.expandSubmodules(ctx, listing)
}

// entries is a listing in which each submodule is still one entry.
func (r *Repository) entries(ctx context.Context, commit, tree string) (Listing, error) {
	listing := Listing{}
	var unsafe error
	add := func(name string, mode filemode.FileMode, hash string) {
		if !filepath.IsLocal(name) || path.Clean(name) != name || strings.Contains("/"+strings.ToLower(name)+"/", "/.git/") {
			unsafe = fmt.Errorf("tree %s holds the path %q, which Git would not check out", tree, name)
		}
		if mode == filemode.Deprecated {
			mode = filemode.Regular
		}
		listing[name] = File{Mode: mode, Hash: hash, repo: r, commit: commit}
	}
	// go-git's decoder of trees is not used: its package brings in 49 MB of cryptography.
	err := r.orFetch(ctx, commit, func() error {
		records, err := r.view.Records(ctx, "ls-tree", "-r", "-z", tree)
		if err != nil {
			return errors.Join(ctx.Err(), fmt.Errorf("tree %s is %w", tree, errMissing))
		}
		for _, record := range records {
			facts, name, _ := strings.Cut(record, "\t")
			fields := strings.Fields(facts)
			mode, err := filemode.New(fields[0])
			if err != nil {
				return err
			}
			add(name, mode, fields[2])
		}
		return nil
	})
	return listing, errors.Join(err, unsafe)
}

// Subtree is the hash of a folder in a tree, or "".
func (r *Repository) Subtree(ctx context.Context, tree, dir string) string {
	if dir == "" {
		return tree
	}
	hash, _ := r.view.Run(ctx, "rev-parse", "--verify", "--quiet", tree+":"+dir)
	return hash
}

// Read returns the content of a file of at most limit bytes.
func (f File) Read(ctx context.Context, limit int64) (data []byte, err error) {
	err = readAll(ctx, []File{f}, func(_ int, content io.Reader) error {
		data, err = io.ReadAll(io.LimitReader(content, limit+1))
		return err
	})
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", limit>>20)
	}
	return data, err
}

// ListAnywhere returns the files of a tree whose commit is unknown. If the
// clone lacks them, it fetches all branches of the remote, then of fallback.
func (r *Repository) ListAnywhere(ctx context.Context, tree, fallback string) (Listing, error) {
	var failures error
	for _, source := range []string{"", fallback} {
		if _, err := r.view.Run(ctx, "rev-list", "--objects", "--quiet", tree); err == nil {
			return r.List(ctx, "", tree)
		}
		failures = errors.Join(failures, r.fetchEverything(ctx, source))
	}
	listing, err := r.List(ctx, "", tree)
	if err != nil {
		return nil, errors.Join(err, failures)
	}
	return listing, nil
}
