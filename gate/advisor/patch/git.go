package patch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// git runs Git in dir. A nil env is this process's own.
func git(ctx context.Context, dir string, env []string, input []byte, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin = dir, env, bytes.NewReader(input)
	output, err := cmd.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(failure.Stderr))
	}
	return string(output), err
}

// records splits the output of a Git command that was given -z.
func records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// joined is the input of a Git command that is given -z.
func joined(paths []string) []byte {
	var input []byte
	for _, path := range paths {
		input = append(append(input, path...), 0)
	}
	return input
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
		_, err = git(ctx, dir, s.env(), nil, "init", "--quiet", "--bare", "store")
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *store) close() { _ = os.RemoveAll(s.dir) }

func (s *store) path(names ...string) string { return filepath.Join(s.dir, filepath.Join(names...)) }

func (s *store) env(more ...string) []string {
	return slices.Concat(
		slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") }),
		[]string{
			"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TEMPLATE_DIR=" + s.path("template"),
			"GIT_AUTHOR_NAME=perfgate", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=perfgate", "GIT_COMMITTER_EMAIL=",
			"GIT_LITERAL_PATHSPECS=1",
		}, more)
}

// run runs Git on the store, with the files in tree as its working tree.
func (s *store) run(ctx context.Context, tree string, input []byte, args ...string) (string, error) {
	return git(ctx, tree, s.env("GIT_DIR="+s.path("store"), "GIT_WORK_TREE="+tree), input, args...)
}

// commit records the index as a branch.
func (s *store) commit(ctx context.Context, branch string, parents ...string) error {
	tree, err := s.run(ctx, s.dir, nil, "write-tree")
	if err != nil {
		return err
	}
	args := []string{"commit-tree", strings.TrimSpace(tree), "-m", branch}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	commit, err := s.run(ctx, s.dir, nil, args...)
	if err != nil {
		return err
	}
	_, err = s.run(ctx, s.dir, nil, "update-ref", "refs/heads/"+branch, strings.TrimSpace(commit))
	return err
}

// clone checks a branch out in a repository that has no tie to the store.
func (s *store) clone(ctx context.Context, branch, name string) (string, error) {
	root := s.path(name)
	if _, err := git(ctx, s.dir, s.env(), nil, "init", "--quiet", "--initial-branch=main", name); err != nil {
		return "", err
	}
	if _, err := git(ctx, root, s.env(), nil, "fetch", "--quiet", s.path("store"), "refs/heads/*:refs/heads/*"); err != nil {
		return "", err
	}
	_, err := git(ctx, root, s.env(), nil, "checkout", "--quiet", branch, "--")
	return root, err
}
