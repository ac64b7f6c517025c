package targets

import (
	"context"
	"errors"
	"fmt"

	"github.com/perfgate-jl/perfgate/targets/internal/git"
)

// ErrNoBaseline means that nothing came before the candidate.
var ErrNoBaseline = errors.New("there is no earlier commit to compare with")

// DefaultBaseline is the candidate's merge-base with the default branch. For a
// commit of that branch it is the parent, and for edits to one the commit.
func (s *Store) DefaultBaseline(ctx context.Context, candidate Revision) (Revision, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if candidate.Commit == "" && candidate.registered == "" {
		return Revision{}, ErrNoBaseline
	}
	commit, err := s.commitOf(ctx, candidate)
	if err != nil {
		return Revision{}, err
	}
	base, err := s.forkPoint(ctx, commit)
	if err != nil || base.Commit != commit.Hash {
		return base, err
	}
	self, parent := "", ""
	if commit.Hash == s.repo.Head(ctx) {
		self, parent = "HEAD", "HEAD~1"
	}
	switch {
	case candidate.Dirty:
		return fromCommit(commit, self), nil
	case len(commit.Parents) == 0:
		return Revision{}, ErrNoBaseline
	}
	commit, err = s.repo.Commit(ctx, commit.Parents[0])
	return fromCommit(commit, parent), err
}

// forkPoint is where a commit left the default branch. It has the branch's
// name when it is the branch's tip.
func (s *Store) forkPoint(ctx context.Context, commit git.Commit) (Revision, error) {
	branch, refs, err := s.repo.DefaultBranch(ctx)
	if err != nil {
		return Revision{}, err
	}
	var tips []string
	for _, ref := range refs {
		tip, err := s.resolve(ctx, ref)
		if err != nil {
			return Revision{}, fmt.Errorf("cannot resolve the default branch, %s: %w", branch, err)
		}
		if tip.Commit == commit.Hash {
			return tip, nil
		}
		tips = append(tips, tip.Commit)
	}
	base, err := s.repo.MergeBase(ctx, commit.Hash, tips...)
	if err != nil {
		return Revision{}, fmt.Errorf("no merge-base with the default branch, %s (name a baseline with --baseline): %w", branch, err)
	}
	// The bare name means the last of the tips: the local branch, if there is one.
	if base.Hash != tips[len(tips)-1] {
		branch = ""
	}
	return fromCommit(base, branch), nil
}

func (s *Store) commitOf(ctx context.Context, revision Revision) (git.Commit, error) {
	if revision.Commit == "" {
		return git.Commit{}, fmt.Errorf("%s has no commit, so its place in history is unknown", revision.Label)
	}
	return s.repo.Commit(ctx, revision.Commit)
}

// Parents lists the hashes of a commit's parents, also where a shallow clone lacks them.
func (s *Store) Parents(ctx context.Context, revision Revision) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	commit, err := s.commitOf(ctx, revision)
	return commit.Parents, err
}

// MergeBase is the nearest common ancestor. A shallow clone's history is
// fetched unless the answer is certain without it.
func (s *Store) MergeBase(ctx context.Context, a, b Revision) (Revision, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.haveCommits(ctx, a, b); err != nil {
		return Revision{}, err
	}
	base, err := s.repo.MergeBase(ctx, a.Commit, b.Commit)
	if err != nil {
		return Revision{}, fmt.Errorf("no merge-base of %s and %s: %w", a.Label, b.Label, err)
	}
	return fromCommit(base, ""), nil
}

// History lists the commits after from, up to and including to's, oldest first
// and following first parents.
func (s *Store) History(ctx context.Context, from, to Revision) ([]Revision, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.haveCommits(ctx, from, to); err != nil {
		return nil, err
	}
	commits, err := s.repo.History(ctx, from.Commit, to.Commit)
	revisions := make([]Revision, len(commits))
	for i, commit := range commits {
		revisions[i] = fromCommit(commit, "")
	}
	return revisions, err
}

// Order numbers commits from 1, each after its ancestors and otherwise by date. It fetches nothing.
func (s *Store) Order(ctx context.Context, hashes []string) (map[string]int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.repo.Order(ctx, hashes)
}

// Patch is what one commit changed.
type Patch = git.Patch

// Hunk is a run of lines that a commit rewrote.
type Hunk = git.Hunk

// Patches lists what each commit of a [Store.History] changed, by its hash. It fails in a clone that lacks their files.
func (s *Store) Patches(ctx context.Context, from, to Revision) (map[string]Patch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.repo.Patches(ctx, from.Commit, to.Commit)
}

func (s *Store) haveCommits(ctx context.Context, revisions ...Revision) error {
	for _, revision := range revisions {
		if _, err := s.commitOf(ctx, revision); err != nil {
			return err
		}
	}
	return nil
}
