package targets

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/targets/internal/environment"
	"github.com/perfgate-jl/perfgate/targets/internal/git"
	"github.com/perfgate-jl/perfgate/targets/internal/project"
)

// ErrNoPackage means that a revision does not hold the package.
var ErrNoPackage = errors.New("no Julia package (a Project.toml with a name and a uuid)")

// Checkout is a private copy of a revision, which workloads may write to. No
// two share a folder, even with the same content, and all have paths of one length.
type Checkout struct {
	Revision
	// Root is the copy of the Git root, and Dir the package's folder in it.
	Root, Dir     string
	Package, UUID string

	overlay Overlay
	tree    *environment.Tree
}

// Overlay replaces folders of a checkout by those of another, so that the
// candidate's suite runs inside the baseline's tree. The zero Overlay changes nothing.
type Overlay struct {
	From *Checkout
	// Dirs are relative to the package. One that From lacks is removed.
	Dirs []string
}

// Checkout exports a revision into the cache, or restores an earlier export so
// that what was compiled from it stays valid.
func (s *Store) Checkout(ctx context.Context, revision Revision, overlay Overlay) (*Checkout, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	listing, dir, file, err := s.compose(ctx, revision, overlay)
	if err != nil {
		return nil, err
	}
	entry, err := s.prepared.Claim(cache.Key("checkout", listing.Digest()))
	if err != nil {
		return nil, err
	}
	root := filepath.Join(entry.Dir, "tree")
	tree := &environment.Tree{
		Root: root, Dir: filepath.Join(root, dir), Live: s.Root(), Projects: projectDirs(listing),
		Depot: filepath.Join(entry.Dir, "depot"), Environments: filepath.Join(entry.Dir, "env"),
		Ignores: func(path string) bool { return s.repo.Ignores(context.WithoutCancel(ctx), path) },
	}
	if err := errors.Join(s.repo.Export(ctx, listing, root), tree.Restore()); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot check out %s: %w", revision.Label, err), entry.Discard())
	}
	s.held, s.trees = append(s.held, entry), append(s.trees, tree)
	revision.Version = file.Version
	return &Checkout{Revision: revision, Root: root, Dir: tree.Dir, Package: file.Name, UUID: file.UUID, overlay: overlay, tree: tree}, nil
}

// compose returns a checkout's files, and its package's folder and project file.
func (s *Store) compose(ctx context.Context, revision Revision, overlay Overlay) (git.Listing, string, *project.File, error) {
	listing, err := s.list(ctx, revision)
	if err != nil {
		return nil, "", nil, err
	}
	dir, file, err := s.findPackage(ctx, listing)
	if err != nil {
		return nil, "", nil, fmt.Errorf("%s: %w", revision.Label, err)
	}
	if overlay.From == nil {
		return listing, dir, file, nil
	}
	donor, donorDir, _, err := s.compose(ctx, overlay.From.Revision, overlay.From.overlay)
	if err != nil {
		return nil, "", nil, err
	}
	listing = maps.Clone(listing)
	for _, folder := range overlay.Dirs {
		from, to := path.Join(donorDir, filepath.ToSlash(folder)), path.Join(dir, filepath.ToSlash(folder))
		// Taking the package's own source would compare the candidate with itself.
		if !filepath.IsLocal(to) || git.Within(path.Join(dir, "src"), to) {
			return nil, "", nil, fmt.Errorf("%s cannot be taken from %s: it holds the package's source, or is outside the repository", folder, overlay.From.Label)
		}
		listing.Remove(to)
		for name, file := range donor {
			if git.Within(name, from) {
				listing[to+strings.TrimPrefix(name, from)] = file
			}
		}
	}
	return listing, dir, file, nil
}

// findPackage looks in the package's folder, and then wherever it may have
// been before it was moved.
func (s *Store) findPackage(ctx context.Context, listing git.Listing) (string, *project.File, error) {
	home := path.Clean(s.Subdir())
	there, err := readProject(ctx, listing, home)
	if err != nil || there.IsPackage() && (s.own == nil || there.UUID == s.own.UUID) {
		return home, there, err
	}
	if s.own != nil {
		for _, dir := range projectDirs(listing) {
			if file, _ := readProject(ctx, listing, dir); file.IsPackage() && file.UUID == s.own.UUID {
				return dir, file, nil
			}
		}
	}
	if there.IsPackage() {
		return home, there, nil
	}
	return "", nil, fmt.Errorf("%w in %s; --repo names the package's folder", ErrNoPackage, filepath.Join(s.Root(), home))
}

// readProject returns nil for a folder without a project file.
func readProject(ctx context.Context, listing git.Listing, dir string) (*project.File, error) {
	for _, name := range project.FileNames {
		name = path.Join(dir, name)
		switch data, err := readListed(ctx, listing, name); {
		case err == nil:
			return project.Parse(name, data)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil, nil
}

// projectDirs lists the folders with a project file, the shallowest first.
func projectDirs(listing git.Listing) []string {
	var dirs []string
	for name := range listing {
		if slices.Contains(project.FileNames, path.Base(name)) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	slices.Sort(dirs)
	slices.SortStableFunc(dirs, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return slices.Compact(dirs)
}
