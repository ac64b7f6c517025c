package targets

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/targets/internal/git"
	"github.com/perfgate-jl/perfgate/targets/internal/project"
)

// sourceNames are the parts of a package's folder that are the package itself, and so never a suite's input.
var sourceNames = slices.Concat(project.FileNames, []string{"src", "ext", "deps", "bin", "Artifacts.toml"})

// Inputs returns the root of a tree in which a suite finds the same files on every side: those of
// donor, except for the source of the repository's packages, which is own's. It returns "" where
// that would be own itself, and where the package has moved, so that paths cannot be matched.
func (s *Store) Inputs(ctx context.Context, own, donor *Checkout) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept, dir, _, err := s.compose(ctx, own.Revision, own.overlay)
	if err != nil {
		return "", err
	}
	listing, donorDir, _, err := s.compose(ctx, donor.Revision, donor.overlay)
	if err != nil || dir != donorDir {
		return "", err
	}
	listing = maps.Clone(listing)
	for _, folder := range projectDirs(kept) {
		if file, _ := readProject(ctx, kept, folder); file.IsPackage() {
			takeSource(listing, kept, folder)
		}
	}
	if listing.Digest() == kept.Digest() {
		return "", nil
	}
	entry, err := s.prepared.Claim(cache.Key("inputs", listing.Digest()))
	if err != nil {
		return "", err
	}
	root := filepath.Join(entry.Dir, "tree")
	if err := s.repo.Export(ctx, listing, root); err != nil {
		return "", errors.Join(fmt.Errorf("cannot copy the suite's files for %s: %w", own.Label, err), entry.Discard())
	}
	s.held = append(s.held, entry)
	return root, nil
}

// takeSource replaces the source of the package in a folder by that which from has.
func takeSource(into, from git.Listing, folder string) {
	for _, name := range sourceNames {
		source := path.Join(folder, name)
		into.Remove(source)
		for name, file := range from {
			if git.Within(name, source) {
				into[name] = file
			}
		}
	}
}
