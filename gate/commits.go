package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/targets"
)

// Releases is the range that holds the package's releases and nothing between them.
const Releases = "releases"

// commitLine is the revisions that a search goes through, oldest first.
type commitLine struct {
	revisions []targets.Revision
	// names resolves each again.
	names []config.Target
	// patches says what each changed. It is nil where that is not known.
	patches []targets.Patch
	// depths counts, in a line of releases, the commits from the first to each.
	depths []int
	// subdir is the package's folder below the Git root.
	subdir string
}

func (c *commitLine) last() int { return len(c.revisions) - 1 }

func (c *commitLine) add(revision targets.Revision, name config.Target) {
	c.revisions, c.names = append(c.revisions, revision), append(c.names, name)
}

// rangeOf reads FROM..TO, FROM, which ends at HEAD, or [Releases].
func rangeOf(ctx context.Context, store *targets.Store, s *config.Settings, text string) (*commitLine, error) {
	if text == Releases {
		return releaseLine(ctx, store)
	}
	from, to, _ := strings.Cut(text, "..")
	if from == "" || strings.HasPrefix(to, ".") {
		return nil, fmt.Errorf("%q is not a range; write FROM..TO, as in v1.0.0..HEAD, or the word %s", text, Releases)
	}
	return between(ctx, store, s, from, cmp.Or(to, "HEAD"))
}

func releaseLine(ctx context.Context, store *targets.Store) (*commitLine, error) {
	releases, err := store.Releases(ctx)
	if err == nil && len(releases) < 2 {
		err = errors.New("the package has fewer than two releases; name a range of commits, as in HEAD~50..HEAD")
	}
	line, depth := &commitLine{}, 0
	for i, release := range releases {
		if i > 0 {
			// Where Git cannot count them, there may still be several.
			commits, _ := store.History(ctx, releases[i-1].Revision, release.Revision)
			depth += cmp.Or(len(commits), 2)
		}
		line.depths = append(line.depths, depth)
		line.add(release.Revision, config.Target{Revision: release.Label})
	}
	return line, err
}

// between follows first parents. With no from, it starts at the baseline of a run.
func between(ctx context.Context, store *targets.Store, s *config.Settings, from, to string) (*commitLine, error) {
	l := lineup.New(store, s)
	end := func(name string) (targets.Revision, config.Target, error) {
		named := l.Configured(name)
		t, err := l.Add(ctx, named, s.Julia, nil)
		if err != nil {
			return targets.Revision{}, named, err
		}
		// A branch may move while the search goes on.
		if t.Kind == report.TargetCommit && named.Source == "" && t.Release == "" {
			named.Label, named.Revision = t.Label, t.Commit
		}
		return t.Revision, named, nil
	}
	last, lastName, err := end(to)
	if err != nil {
		return nil, err
	}
	var first targets.Revision
	var firstName config.Target
	if from != "" {
		first, firstName, err = end(from)
	} else {
		first, err = store.DefaultBaseline(ctx, last)
		firstName = config.Target{Label: first.Label, Revision: first.Commit}
	}
	if err != nil {
		return nil, err
	}
	commits, err := store.History(ctx, first, last)
	switch {
	case err != nil:
		return nil, err
	case len(commits) == 0 && !last.Dirty:
		return nil, fmt.Errorf("%s has no commit that %s lacks; the baseline must be the older one",
			last.Label, first.Label)
	case !last.Dirty:
		last.Subject, last.Author = commits[len(commits)-1].Subject, commits[len(commits)-1].Author
		commits = commits[:len(commits)-1]
	}
	line := &commitLine{subdir: store.Subdir()}
	line.add(first, firstName)
	for _, commit := range commits {
		line.add(commit, config.Target{Label: commit.Label, Revision: commit.Commit})
	}
	line.add(last, lastName)
	// They only guide the search, which can do without.
	patches, _ := store.Patches(ctx, first, last)
	line.patches = make([]targets.Patch, len(line.revisions))
	for i, revision := range line.revisions {
		if i > 0 && !revision.Dirty {
			line.patches[i] = patches[revision.Commit]
		}
	}
	return line, nil
}

// describe lists the commits as a history has them.
func (c *commitLine) describe(releases []targets.Release) []history.Commit {
	var commits []history.Commit
	for _, revision := range c.revisions {
		commit := history.NewCommit(revision.Target)
		for _, release := range releases {
			if cmp.Or(release.Commit, release.Label) == commit.Hash {
				commit.Release = release.Label
			}
		}
		commits = append(commits, commit)
	}
	return commits
}

// countReleases has the steps between releases span all their commits, of which the tagged one is only the last.
func (c *commitLine) countReleases(h *history.History) {
	if c.depths == nil {
		return
	}
	index := h.Index()
	for _, steps := range [][]history.Step{h.Steps, h.Creep, h.Unconfirmed} {
		for i, step := range steps {
			steps[i].Span = c.depths[index[step.Hash]] - c.depths[index[step.Since]]
		}
	}
	if len(h.Steps) > 0 {
		from, to := h.Commits[index[h.Steps[0].Since]].Release, h.Steps[0].Release
		h.Notes = append(h.Notes, fmt.Sprintf("To find the commit within a release: perfgate history %s..%s", from, to))
	}
}
