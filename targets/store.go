// Package targets turns a name, such as a branch, a release or the working
// tree, into a private checkout and a ready Julia environment. It never writes
// to the user's repository or projects.
package targets

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/targets/internal/environment"
	"github.com/perfgate-jl/perfgate/targets/internal/git"
	"github.com/perfgate-jl/perfgate/targets/internal/project"
)

// Options say where a [Store] reads and writes.
type Options struct {
	// Repo is the package's folder, at or below the root of a Git working tree.
	Repo string
	// CacheDir gets two folders: targets for checkouts and environments, and git
	// for what was fetched.
	CacheDir string
	// CacheSize is the size in bytes to which Close trims each.
	CacheSize int64
	// Logs is the report's logs folder. When it is empty, no log is kept.
	Logs string
	// Remote is the URL from which to fetch what the clone lacks. It defaults
	// to the clone's own remote.
	Remote string
	// Token is sent to the host of Remote only.
	Token string
}

// Store gives the targets of one package. It is safe for concurrent use.
type Store struct {
	options  Options
	prepared *cache.Cache
	fetched  *cache.Cache
	folders  git.Folders
	// own is the package's project file on disk; nil when there is no sound one.
	own *project.File

	// mu guards the rest.
	mu   sync.Mutex
	repo *git.Repository
	// scratch is deleted by Close, kept holds fetches, and held holds checkouts.
	scratch, kept *cache.Entry
	held          []*cache.Entry
	trees         []*environment.Tree
	// edited holds the working trees that differ from HEAD, and recent the last
	// few commits' files. Both are keyed by Revision.Tree.
	edited, recent map[string]git.Listing
	releases       []Release
	// beforeReleases, if set, is called before the releases are listed.
	beforeReleases func(context.Context)
}

// Open finds the repository. The caller must call [Store.Close].
func Open(ctx context.Context, options Options) (*Store, error) {
	s := &Store{options: options, edited: map[string]git.Listing{}, recent: map[string]git.Listing{}}
	dir, err := filepath.Abs(options.Repo)
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: give the package's folder with --repo", options.Repo)
	}
	if err := s.openCaches(dir); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use the cache (choose another with --cache-dir): %w", err), s.Close())
	}
	if s.repo, err = git.Open(ctx, dir, s.folders, git.Remote{URL: options.Remote, Token: options.Token}); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot read a Git repository at %s: %w", dir, err), s.Close())
	}
	if own, _ := project.Read(dir); own.IsPackage() {
		s.own = own
	}
	return s, nil
}

func (s *Store) openCaches(repo string) (err error) {
	dir, limit := s.options.CacheDir, s.options.CacheSize
	if dir == "" {
		return errors.New("this user has no home folder")
	}
	if s.prepared, err = cache.Open(filepath.Join(dir, "targets"), limit); err != nil {
		return err
	}
	if s.fetched, err = cache.Open(filepath.Join(dir, "git"), limit); err != nil {
		return err
	}
	if s.scratch, err = s.fetched.Claim("scratch"); err != nil {
		return err
	}
	if s.kept, err = s.fetched.Claim(cache.Key("fetches", repo)); err != nil {
		return err
	}
	s.folders = git.Folders{Scratch: s.scratch.Dir, Kept: filepath.Join(s.kept.Dir, "kept")}
	return nil
}

// Close hands the checkouts back to the cache and trims it. No checkout or
// environment may be used afterwards.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.repo != nil {
		s.repo.Close()
	}
	for _, tree := range s.trees {
		tree.Shelve()
	}
	var err error
	if s.kept != nil && s.folders.Fetched() {
		s.held, s.kept = append(s.held, s.kept), nil
	}
	for _, entry := range []*cache.Entry{s.scratch, s.kept} {
		if entry != nil {
			err = errors.Join(err, entry.Discard())
		}
	}
	for _, entry := range s.held {
		err = errors.Join(err, entry.Release())
	}
	s.scratch, s.kept, s.held, s.trees = nil, nil, nil, nil
	for _, c := range []*cache.Cache{s.prepared, s.fetched} {
		if c != nil {
			err = errors.Join(err, c.Trim())
		}
	}
	return err
}

// Subdir is the package's folder below the Git root, with forward slashes;
// empty at the root.
func (s *Store) Subdir() string { return s.repo.Prefix }

// Root is the top of the user's own working tree.
func (s *Store) Root() string { return s.repo.Root }
