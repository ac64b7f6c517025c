// Package git reads a user's repository without ever writing to it. What the
// clone lacks is fetched into private repositories in a scratch folder, and a
// private view joins their objects with the user's.
//
// go-git reads trees and files. The git command reads what go-git cannot, and
// resolves names, history and working-tree changes, where go-git gives wrong
// answers in silence.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/gitcmd"
)

// Repository is a clone and whatever was fetched for it. It is not safe for
// concurrent use.
type Repository struct {
	// Root is the top of the working tree.
	Root string
	// Prefix is the path from Root to the folder that was opened, with forward slashes.
	Prefix string

	remote  Remote
	common  string // the Git folder that linked worktrees share
	format  string // sha1 or sha256
	folders Folders
	view    gitcmd.Command
	// sources are the Git folders whose objects the view shows.
	sources []string
	readers []*filesystem.Storage
	// cut holds the commits that lack a parent.
	cut        map[string]bool
	submodules map[string]*Repository
}

// Folders are a repository's private places.
type Folders struct {
	// Scratch is deleted by the caller after Close.
	Scratch string
	// Kept receives what is fetched, for a later process that may have no token.
	Kept string
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string, folders Folders, remote Remote) (*Repository, error) {
	out, err := gitcmd.Command{Dir: dir}.Run(ctx, "rev-parse", "--path-format=absolute",
		"--show-toplevel", "--git-common-dir", "--show-object-format", "--show-prefix")
	if err != nil {
		return nil, err
	}
	facts := strings.Split(out, "\n")
	if len(facts) != 4 {
		return nil, errors.New("the git command is too old: install Git 2.31 or later")
	}
	r := &Repository{
		Root: filepath.Clean(facts[0]), common: filepath.Clean(facts[1]), format: facts[2], Prefix: strings.TrimSuffix(facts[3], "/"),
		remote: remote, folders: folders, submodules: map[string]*Repository{},
	}
	if r.view, err = r.private(); err != nil {
		return nil, err
	}
	return r, r.addSources(ctx, append([]string{r.common}, r.keptFetches(ctx)...)...)
}

// Close releases the open pack files.
func (r *Repository) Close() {
	for _, reader := range r.readers {
		_ = reader.Close()
	}
	for _, submodule := range r.submodules {
		submodule.Close()
	}
}

// user runs Git in the user's working tree. To compare a large file, Git LFS
// stores a copy, which must not go into the user's repository.
func (r *Repository) user() gitcmd.Command {
	git := gitcmd.Command{Dir: r.Root}
	git.Set("lfs.storage", filepath.Join(r.folders.Scratch, "lfs"))
	return git
}

// private makes an empty bare repository.
func (r *Repository) private() (gitcmd.Command, error) {
	dir, err := os.MkdirTemp(r.folders.Scratch, "git-")
	if err != nil {
		return gitcmd.Command{}, err
	}
	config := "[core]\nbare = true\n"
	if r.format != "sha1" {
		config += "repositoryformatversion = 1\n[extensions]\nobjectformat = " + r.format + "\n"
	}
	return gitcmd.Command{Dir: dir, Bare: true}, errors.Join(
		os.Mkdir(filepath.Join(dir, "refs"), 0o700),
		os.Mkdir(filepath.Join(dir, "objects"), 0o700),
		files.Write(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/none\n")),
		files.Write(filepath.Join(dir, "config"), []byte(config)),
	)
}

// addSources shows Git folders' objects in the view, and works out anew where
// history ends: a shallow clone's last commit may have just gained its parents.
func (r *Repository) addSources(ctx context.Context, gitDirs ...string) error {
	for _, gitDir := range gitDirs {
		r.sources = append(r.sources, gitDir)
		r.readers = append(r.readers, newReader(gitDir))
	}
	var alternates string
	var ends []string
	for _, source := range r.sources {
		alternates += filepath.Join(source, "objects") + "\n"
		shallow, _ := os.ReadFile(filepath.Join(source, "shallow"))
		ends = append(ends, strings.Fields(string(shallow))...)
	}
	if err := files.Write(filepath.Join(r.view.Dir, "objects", "info", "alternates"), []byte(alternates)); err != nil {
		return err
	}
	r.cut = map[string]bool{}
	var shallow string
	for _, hash := range ends {
		commit, err := r.read(ctx, hash)
		if err != nil || r.cut[hash] {
			continue
		}
		if slices.ContainsFunc(commit.Parents, func(parent string) bool { return !r.Has(ctx, parent) }) {
			r.cut[hash] = true
			shallow += hash + "\n"
		}
	}
	if err := files.Write(filepath.Join(r.view.Dir, "shallow"), []byte(shallow)); err != nil {
		return fmt.Errorf("recording where history ends: %w", err)
	}
	return nil
}

// Fetched reports whether anything is worth keeping for a later process.
func (f Folders) Fetched() bool {
	kept, _ := os.ReadDir(f.Kept)
	return len(kept) > 0
}

// Shallow reports whether the user's clone lacks part of its history.
func (r *Repository) Shallow() bool {
	info, err := os.Stat(filepath.Join(r.common, "shallow"))
	return err == nil && info.Size() > 0
}
