package patch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/gitcmd"
)

// joined is the input of a Git command that is given -z.
func joined(paths []string) string {
	var input strings.Builder
	for _, path := range paths {
		input.WriteString(path + "\x00")
	}
	return input.String()
}

// store is a private repository in a temporary folder. It reads no
// configuration, runs no hook and converts no file, so it records bytes exactly
// as they are on disk.
type store struct{ dir string }

func newStore(ctx context.Context) (*store, error) {
	dir, err := os.MkdirTemp("", "perfgate-patch-")
	if err != nil {
		return nil, err
	}
	s := &store{dir}
	err = errors.Join(
		files.Write(s.path("template", "info", "attributes"), []byte("* -text -filter -ident -working-tree-encoding !diff\n")),
		// Looking for deltas is half the cost of a clone, and there is no history to gain from them.
		files.Write(s.path("template", "config"), []byte("[pack]\nwindow = 0\n")))
	if err == nil {
		_, err = s.git(dir).Run(ctx, "init", "--quiet", "--bare", "store")
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *store) close() { _ = os.RemoveAll(s.dir) }

func (s *store) path(names ...string) string { return filepath.Join(s.dir, filepath.Join(names...)) }

// git is Git in dir, for the store and its clones. Its only transport is the one between them.
func (s *store) git(dir string) gitcmd.Command {
	return gitcmd.Command{Dir: dir, Isolated: true, Network: true, Vars: []string{
		"GIT_TEMPLATE_DIR=" + s.path("template"), "GIT_ALLOW_PROTOCOL=file", "GIT_LITERAL_PATHSPECS=1",
		"GIT_AUTHOR_NAME=perfgate", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=perfgate", "GIT_COMMITTER_EMAIL=",
	}}
}

// on is Git on the store, with the files in tree as its working tree.
func (s *store) on(tree, input string) gitcmd.Command {
	git := s.git(tree)
	git.Vars = append(git.Vars, "GIT_DIR="+s.path("store"), "GIT_WORK_TREE="+tree)
	git.Stdin = input
	return git
}

// commit records the index as a branch.
func (s *store) commit(ctx context.Context, branch string, parents ...string) error {
	tree, err := s.on(s.dir, "").Run(ctx, "write-tree")
	if err != nil {
		return err
	}
	args := []string{"commit-tree", tree, "-m", branch}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	commit, err := s.on(s.dir, "").Run(ctx, args...)
	if err != nil {
		return err
	}
	_, err = s.on(s.dir, "").Run(ctx, "update-ref", "refs/heads/"+branch, commit)
	return err
}

// clone checks a branch out in a repository that has no tie to the store.
func (s *store) clone(ctx context.Context, branch, name string) (string, error) {
	root := s.path(name)
	if _, err := s.git(s.dir).Run(ctx, "init", "--quiet", "--initial-branch=main", name); err != nil {
		return "", err
	}
	if _, err := s.git(root).Run(ctx, "fetch", "--quiet", s.path("store"), "refs/heads/*:refs/heads/*"); err != nil {
		return "", err
	}
	_, err := s.git(root).Run(ctx, "checkout", "--quiet", branch, "--")
	return root, err
}
