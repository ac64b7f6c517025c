package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/version"
	"github.com/perfgate-jl/perfgate/targets"
)

// change is what an event asks to compare.
type change struct {
	baseline, candidate targets.Revision
	// trusted is the revision whose configuration applies: the base of a
	// proposed change, else the candidate itself.
	trusted targets.Revision
	// proposed is true for a change that is not merged yet.
	proposed bool
}

func (c change) hasBaseline() bool { return c.baseline.Tree != "" }

// head is the commit that a run is about; for a pull request, not its test merge.
func (s *Step) head() string {
	if s.event.Pull != nil {
		return cmp.Or(s.event.Pull.Head, s.event.SHA)
	}
	return s.event.SHA
}

// pullLabel is the label of a pull request's side of a comparison.
func pullLabel(number int) string { return fmt.Sprint("pull/", number) }

func named(revision targets.Revision, label string) targets.Revision {
	revision.Label = cmp.Or(strings.ReplaceAll(label, "=", "-"), revision.Label)
	return revision
}

func commit(ctx context.Context, store *targets.Store, name string) (targets.Revision, error) {
	revision, err := store.Resolve(ctx, name)
	return named(revision, fmt.Sprintf("%.7s", revision.Commit)), err
}

// name selects a revision again, under its label.
func name(revision targets.Revision) string {
	if revision.Kind != report.TargetCommit {
		return revision.Label
	}
	return revision.Label + "=" + revision.Commit
}

// change finds the event's candidate and the revision to trust, and for a
// proposed change the baseline too.
func (s *Step) change(ctx context.Context, store *targets.Store) (change, error) {
	e := s.event
	switch {
	case e.Pull != nil:
		return s.pullChange(ctx, store)
	case e.QueueBase != "":
		base, err := commit(ctx, store, e.QueueBase)
		if err != nil {
			return change{}, err
		}
		group, err := commit(ctx, store, e.SHA)
		return change{named(base, e.QueueBranch), named(group, "merge-queue"), base, true}, err
	case s.localTrial():
		tree, err := store.Resolve(ctx, report.WorkingTree)
		return change{candidate: tree, trusted: tree}, err
	default:
		tip, err := commit(ctx, store, e.SHA)
		tip = named(tip, e.Tag())
		return change{candidate: tip, trusted: tip}, err
	}
}

// localTrial is true when act was given no event: somebody is trying their own edits.
func (s *Step) localTrial() bool {
	e := s.event
	return s.underAct() && e.DefaultBranch == "" && e.Before == "" && e.Tag() == ""
}

// pullChange compares the test merge with the commit that it was made on. The
// event's own base can be older, which would charge others' commits to the
// pull request. With no test merge, it compares the head with its merge-base.
func (s *Step) pullChange(ctx context.Context, store *targets.Store) (change, error) {
	pull, label := s.event.Pull, pullLabel(s.event.Pull.Number)
	merge, err := commit(ctx, store, s.event.SHA)
	if err != nil {
		return change{}, err
	}
	parents, err := store.Parents(ctx, merge)
	if err != nil {
		return change{}, err
	}
	// Under pull_request_target the run's commit is a branch's own tip.
	if len(parents) == 2 && parents[1] == pull.Head && s.event.Name != "pull_request_target" {
		base, err := commit(ctx, store, parents[0])
		return change{named(base, pull.BaseBranch), named(merge, label), base, true}, err
	}
	head, err := commit(ctx, store, s.head())
	if err != nil {
		return change{}, err
	}
	baseName := cmp.Or(pull.Base, pull.BaseBranch, s.event.DefaultBranch)
	// On github.com that branch is the default one, whatever the pull request's base.
	if s.event.Name == "pull_request_target" && s.event.Ref == "refs/heads/"+pull.BaseBranch {
		baseName = s.event.SHA
	}
	var base targets.Revision
	if baseName == "" {
		base, err = store.DefaultBaseline(ctx, head)
	} else {
		base, err = commit(ctx, store, baseName)
	}
	if err != nil {
		return change{}, err
	}
	fork, err := store.MergeBase(ctx, base, head)
	if fork.Commit == base.Commit {
		fork = named(fork, pull.BaseBranch)
	}
	return change{fork, named(head, label), base, true}, err
}

// baseline is what a commit that has landed is compared with.
func (s *Step) baseline(ctx context.Context, store *targets.Store, candidate targets.Revision) (targets.Revision, error) {
	e := s.event
	switch {
	case e.Tag() != "":
		return releaseBefore(ctx, store, candidate, e.Tag())
	case e.Before != "" && !e.Forced:
		return commit(ctx, store, e.Before)
	case e.Before != "" && e.Ref == "refs/heads/"+e.DefaultBranch:
		// The old tip of a rewritten history may be gone, or share nothing with the new.
		if before, err := commit(ctx, store, e.Before); err == nil {
			if fork, err := store.MergeBase(ctx, before, candidate); err == nil && fork.Commit != candidate.Commit {
				return fork, nil
			}
		}
	}
	return store.DefaultBaseline(ctx, candidate)
}

var errNoRelease = errors.New("there is no earlier release to compare with")

// releaseBefore is the newest release that is older than the candidate, whose
// version is the one in its tag, if any, else that in its project file.
func releaseBefore(ctx context.Context, store *targets.Store, candidate targets.Revision, tag string) (targets.Revision, error) {
	releases, err := store.Releases(ctx)
	if err != nil {
		return targets.Revision{}, err
	}
	tagged := version.InTag(tag)
	own := cmp.Or(tagged, version.Release(store.Version(ctx, candidate)))
	for _, release := range slices.Backward(releases) {
		order := version.Compare(release.Version, own)
		// A tag that is no version may lie after the release that its project file names.
		older := own == "" || order < 0 || tagged == "" && order == 0
		if older && release.Commit != candidate.Commit {
			return release.Revision, nil
		}
	}
	return targets.Revision{}, errNoRelease
}

// bumpsVersion reports whether a change raises the package's version.
func bumpsVersion(ctx context.Context, store *targets.Store, c change) bool {
	before, after := store.Version(ctx, c.baseline), store.Version(ctx, c.candidate)
	return version.Valid(before) && version.Compare(before, after) < 0
}
