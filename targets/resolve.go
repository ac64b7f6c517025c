package targets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/gitcmd"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/version"
	"github.com/perfgate-jl/perfgate/targets/internal/git"
)

// LatestRelease is the name of the package's highest version.
const LatestRelease = "latest-release"

// Revision is one state of the repository.
type Revision struct {
	report.Target
	// Tree identifies the content: it is the same for a clean working tree and
	// its commit, and for two commits with the same files.
	Tree string

	// registered is the repository's URL for a release that has no commit, whose
	// Tree is that of the package's folder alone.
	registered string
}

var (
	labelled = regexp.MustCompile(`^([^=:]+)=(.+)$`)
	// elsewhere is REF at a URL, an scp-like address or a folder.
	elsewhere = regexp.MustCompile(`^(\w+://[^/]*/.+?|(?:[^@/:]+@)?[^@/:]+:[^/@][^@]*|(?:\.{0,2}/|[A-Za-z]:[\\/]).+?)@([^@]+)$`)
	hosted    = regexp.MustCompile(`^([\w-]+/[\w.-]+)@([^@{]+)$`)
)

// Resolve finds what a name stands for, fetching it if the clone lacks it. A
// name is a Git revision, a version, working-tree, latest-release, URL@REF or
// owner/repo@REF, and may follow "LABEL=".
func (s *Store) Resolve(ctx context.Context, name string) (Revision, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	label := gitcmd.Redact(name)
	if parts := labelled.FindStringSubmatch(name); parts != nil {
		// A branch's own name may hold an equals sign.
		if _, err := s.repo.Local(ctx, name); errors.Is(err, git.ErrUnknown) {
			label, name = parts[1], parts[2]
		}
	}
	revision, err := s.resolve(ctx, name)
	if err != nil {
		return Revision{}, fmt.Errorf("cannot resolve %q: %w", gitcmd.Redact(name), err)
	}
	revision.Label = label
	return revision, nil
}

func (s *Store) resolve(ctx context.Context, name string) (Revision, error) {
	switch {
	case name == report.WorkingTree:
		return s.workingTree(ctx)
	case name == LatestRelease:
		return s.release(ctx, "")
	case name == "" || strings.HasPrefix(name, "-"):
		return Revision{}, git.ErrUnknown
	}
	number := version.Stable(name)
	// In a subfolder, the tag v1.2.0 is more likely another package's.
	if number != "" && s.Subdir() != "" {
		if revision, err := s.release(ctx, number); err == nil {
			return revision, nil
		}
	}
	commit, err := s.repo.Local(ctx, name)
	if !errors.Is(err, git.ErrUnknown) {
		return fromCommit(commit, ""), err
	}
	if number != "" {
		return s.release(ctx, number)
	}
	source := ""
	if parts := elsewhere.FindStringSubmatch(name); parts != nil {
		source, name = parts[1], parts[2]
	} else if parts := hosted.FindStringSubmatch(name); parts != nil {
		source, name = cmp.Or(git.Remote{URL: s.options.Remote}.Server(), "https://github.com")+"/"+parts[1], parts[2]
	}
	commit, err = s.repo.Remote(ctx, source, name)
	return fromCommit(commit, ""), err
}

// fromCommit labels a commit by its short hash unless it is given a label.
func fromCommit(commit git.Commit, label string) Revision {
	label = cmp.Or(label, fmt.Sprintf("%.12s", commit.Hash))
	target := report.Target{
		Label: label, Kind: report.TargetCommit, Commit: commit.Hash, Subject: commit.Subject, Author: commit.Author,
	}
	return Revision{Target: target, Tree: commit.Tree}
}

func (s *Store) workingTree(ctx context.Context) (Revision, error) {
	head, listing, dirty, err := s.repo.WorkingTree(ctx)
	if err != nil {
		return Revision{}, err
	}
	revision := fromCommit(head, report.WorkingTree)
	revision.Kind, revision.Dirty, revision.Subject, revision.Author = report.TargetWorkingTree, dirty, "", ""
	if dirty || head.Hash == "" {
		revision.Tree = listing.Digest()
		s.edited[revision.Tree] = listing
	}
	return revision, nil
}
