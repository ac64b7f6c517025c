package patch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/gitcmd"
)

// tree is the user's working tree.
type tree struct {
	root, gitDir string
	// prefix is the package's folder below root, ending in a slash; empty at the root.
	prefix string
}

func findTree(ctx context.Context, packageDir string) (tree, error) {
	git := gitcmd.Command{Dir: packageDir}
	output, err := git.Run(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-prefix")
	if err != nil {
		return tree{}, fmt.Errorf("finding the Git repository of %s: %w", packageDir, err)
	}
	root, rest, _ := strings.Cut(output, "\n")
	gitDir, prefix, _ := strings.Cut(rest, "\n")
	return tree{root, gitDir, prefix}, nil
}

// list names the files that are tracked or could be, without submodules.
func (t tree) list(ctx context.Context) ([]string, error) {
	git := gitcmd.Command{Dir: t.root}
	conflicts, err := git.Run(ctx, "ls-files", "--unmerged")
	if err != nil {
		return nil, err
	}
	if conflicts != "" {
		return nil, errors.New("the working tree has unresolved conflicts")
	}
	paths, err := git.Records(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Lstat(filepath.Join(t.root, path))
		return err != nil || info.IsDir()
	}), err
}

// snapshot puts the tree's files in the store's index, and returns the mode
// and hash of each by its path. The flags are those of git update-index.
func (t tree) snapshot(ctx context.Context, s *store, flags ...string) (map[string]string, error) {
	paths, err := t.list(ctx)
	if err != nil {
		return nil, err
	}
	update := slices.Concat([]string{"update-index", "--add"}, flags, []string{"-z", "--stdin"})
	if _, err := s.on(t.root, joined(paths)).Run(ctx, update...); err != nil {
		return nil, err
	}
	records, err := s.on(t.root, "").Records(ctx, "ls-files", "-z", "--stage")
	state := map[string]string{}
	for _, record := range records {
		entry, path, _ := strings.Cut(record, "\t")
		state[path] = strings.TrimSuffix(entry, " 0")
	}
	return state, err
}

// The modes by which Git tells links and submodules from files.
const (
	modeLink      = "120000"
	modeSubmodule = "160000"
)

// confined checks that no link leads out of the checkout at root, since an
// edit through it would land in the user's own files.
func confined(root string, state map[string]string) error {
	inside, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer inside.Close()
	for path, entry := range state {
		if !strings.HasPrefix(entry, modeLink) {
			continue
		}
		if _, err := inside.Stat(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the symbolic link %q leads out of the repository, so a checkout would not be isolated", path)
		}
	}
	return nil
}
