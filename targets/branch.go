package targets

import (
	"context"

	"github.com/perfgate-jl/perfgate/targets/internal/git"
)

// Branch is a branch of the remote that holds only files which perfgate writes.
type Branch = git.Branch

// ErrBranchMoved means that somebody else pushed since the branch was read.
var ErrBranchMoved = git.ErrBranchMoved

// Branch fetches one as it is now. One that the remote lacks is empty.
func (s *Store) Branch(ctx context.Context, name string) (*Branch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.repo.Branch(ctx, name)
}

// Ancestry lists the commits of a branch of the remote as it is now, oldest first, and those that are first parents.
func (s *Store) Ancestry(ctx context.Context, branch string) (all, firstParents []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.repo.Ancestry(ctx, branch)
}

// WebURL is the address of the remote's web pages; empty if it has none.
func (s *Store) WebURL(ctx context.Context) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.repo.WebURL(ctx)
}

// Name is that of the package on disk; empty when it has no sound project file.
func (s *Store) Name() string {
	if s.own == nil {
		return ""
	}
	return s.own.Name
}
