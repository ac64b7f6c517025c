package targets

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/targets/internal/git"
)

// recentListings bounds the memory that many targets of a large repository take.
const recentListings = 4

// list returns a revision's files. The caller must not change the listing.
func (s *Store) list(ctx context.Context, revision Revision) (git.Listing, error) {
	if revision.Tree == "" {
		commit, err := s.commitOf(ctx, revision)
		if err != nil {
			return nil, err
		}
		revision.Tree = commit.Tree
	}
	for _, known := range []map[string]git.Listing{s.edited, s.recent} {
		if listing, ok := known[revision.Tree]; ok {
			return listing, nil
		}
	}
	listing, err := s.read(ctx, revision)
	if err != nil {
		return nil, fmt.Errorf("cannot read the files of %s: %w", revision.Label, err)
	}
	if len(s.recent) == recentListings {
		clear(s.recent)
	}
	s.recent[revision.Tree] = listing
	return listing, nil
}

func (s *Store) read(ctx context.Context, revision Revision) (git.Listing, error) {
	if revision.registered == "" {
		return s.repo.List(ctx, revision.Commit, revision.Tree)
	}
	folder, err := s.repo.ListAnywhere(ctx, revision.Tree, revision.registered)
	listing := git.Listing{}
	listing.Graft(s.Subdir(), folder)
	return listing, err
}

// Changed lists the files that differ between two revisions, sorted, by path
// from the Git root. A renamed file is listed under both names.
func (s *Store) Changed(ctx context.Context, a, b Revision) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before, err := s.list(ctx, a)
	if err != nil {
		return nil, err
	}
	after, err := s.list(ctx, b)
	if err != nil {
		return nil, err
	}
	var changed []string
	for _, listing := range []git.Listing{before, after} {
		for name := range listing {
			if !before[name].Same(after[name]) {
				changed = append(changed, name)
			}
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed), nil
}

// ReadFile returns a file of at most 4 MiB, by its path from the Git root. When
// the revision lacks it, the error is [fs.ErrNotExist].
func (s *Store) ReadFile(ctx context.Context, revision Revision, name string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	listing, err := s.list(ctx, revision)
	if err != nil {
		return nil, err
	}
	data, err := readListed(ctx, listing, name)
	if err != nil {
		return nil, fmt.Errorf("%s at %s: %w", name, revision.Label, err)
	}
	return data, nil
}

// readListed follows links within the revision.
func readListed(ctx context.Context, listing git.Listing, name string) ([]byte, error) {
	const maxLinks = 8
	for range maxLinks {
		file, ok := listing[path.Clean(name)]
		if !ok {
			break
		}
		data, err := file.Read(ctx, files.MaxSettingsBytes)
		if err != nil || file.Mode != filemode.Symlink {
			return data, err
		}
		name = path.Join(path.Dir(name), string(data))
	}
	return nil, fs.ErrNotExist
}
