package targets

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets/internal/git"
	"github.com/perfgate-jl/perfgate/targets/internal/project"
)

// sourceNames are the parts of a package's folder that are the package itself, and so never a suite's input.
var sourceNames = slices.Concat(project.FileNames, []string{"src", "ext", "deps", "bin", "Artifacts.toml"})

// Inputs makes a tree in which a suite finds the same files on every side: those of donor, except
// for the source of the repository's packages, which is own's. It is empty where that would be own itself.
func (s *Store) Inputs(ctx context.Context, own, donor *Checkout) (worker.Inputs, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept, dir, _, err := s.compose(ctx, own.Revision, own.overlay)
	if err != nil {
		return worker.Inputs{}, err
	}
	listing, donorDir, _, err := s.compose(ctx, donor.Revision, donor.overlay)
	if err != nil {
		return worker.Inputs{}, err
	}
	listing = maps.Clone(listing)
	source := sourceIn(own.Dir)
	for _, folder := range projectDirs(kept) {
		if file, _ := readProject(ctx, kept, folder); file.IsPackage() && folder != dir {
			takeSource(listing, folder, kept, folder)
			source = append(source, sourceIn(filepath.Join(own.Root, folder))...)
		}
	}
	takeSource(listing, donorDir, kept, dir)
	if listing.Digest() == kept.Digest() {
		return worker.Inputs{}, nil
	}
	entry, err := s.prepared.Claim(cache.Key("inputs", listing.Digest()))
	if err != nil {
		return worker.Inputs{}, err
	}
	root := filepath.Join(entry.Dir, "tree")
	if err := s.repo.Export(ctx, listing, root); err != nil {
		return worker.Inputs{}, errors.Join(fmt.Errorf("cannot copy the suite's files for %s: %w", own.Label, err),
			entry.Discard())
	}
	s.held = append(s.held, entry)
	if dir != donorDir {
		// The package has moved, and the suite's paths start from where it is now.
		return worker.Inputs{From: own.Dir, To: filepath.Join(root, donorDir), Source: source}, nil
	}
	return worker.Inputs{From: own.Root, To: root, Source: source}, nil
}

// sourceIn lists the paths of the source of the package at dir.
func sourceIn(dir string) (paths []string) {
	for _, part := range sourceNames {
		paths = append(paths, filepath.Join(dir, part))
	}
	return paths
}

// takeSource replaces the source of the package in one listing's folder by that in another's.
func takeSource(into git.Listing, intoDir string, from git.Listing, fromDir string) {
	for _, part := range sourceNames {
		source, place := path.Join(fromDir, part), path.Join(intoDir, part)
		into.Remove(place)
		for name, file := range from {
			if git.Within(name, source) {
				into[place+strings.TrimPrefix(name, source)] = file
			}
		}
	}
}

// IsSource reports whether a file, named from the Git root, is a part of the measured package itself.
func (s *Store) IsSource(file string) bool {
	return slices.ContainsFunc(sourceNames, func(part string) bool {
		return git.Within(file, path.Join(s.Subdir(), part))
	})
}
