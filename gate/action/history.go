package action

// The kept history. A job that measures only reads it, before any of the package's code runs.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"time"

	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/github"
	"github.com/perfgate-jl/perfgate/gate/history/kept"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/page"
	"github.com/perfgate-jl/perfgate/targets"
)

// maxHistoryRaces bounds the attempts when other jobs keep pushing first.
const maxHistoryRaces = 20

func (j *job) historyBranch() string {
	if j.CommentKey == "" {
		return j.HistoryBranch
	}
	return j.HistoryBranch + "-" + url.QueryEscape(j.CommentKey)
}

// landed reports whether the event is a push to the default branch.
func (s *Step) landed() bool {
	e := s.event
	return e.Name == "push" && !e.Deleted && e.Ref == "refs/heads/"+e.DefaultBranch
}

// fetchHistory returns an empty store if there is no such branch.
func (j *job) fetchHistory(ctx context.Context, store *targets.Store) (*targets.Branch, *kept.Store, error) {
	branch, err := store.Branch(ctx, j.historyBranch())
	if err != nil || branch.Tip == "" {
		return branch, &kept.Store{}, err
	}
	data, err := branch.Read(ctx, kept.FileName)
	if err != nil {
		return nil, nil, fmt.Errorf("the branch %s has no %s, so perfgate did not make it; set another history-branch",
			j.historyBranch(), kept.FileName)
	}
	results, err := kept.Decode(data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s on the branch %s: %w", kept.FileName, j.historyBranch(), err)
	}
	return branch, results, nil
}

// readHistory is nil when none is kept, or it cannot be read. A run does without.
func (s *Step) readHistory(ctx context.Context, j *job, store *targets.Store) *kept.Store {
	if s.token == "" || s.localTrial() {
		return nil
	}
	_, results, err := j.fetchHistory(ctx, store)
	if err != nil {
		s.runner.Infof("No kept history is used: %s", render.Plain(err.Error()))
		return nil
	}
	if results.Origin() == "" {
		return nil
	}
	return results
}

func (s *Step) readTrends(ctx context.Context, j *job, store *targets.Store) {
	if j.sharded() {
		return
	}
	if results := s.readHistory(ctx, j, store); results != nil {
		j.Trends = results.View().Trends
	}
}

// addAnchor has a push compared with the last release too, if the kept history wants that.
func (s *Step) addAnchor(ctx context.Context, j *job, store *targets.Store, c change) {
	if !s.landed() {
		return
	}
	results := s.readHistory(ctx, j, store)
	if results == nil {
		return
	}
	if gap := results.Gap(s.event.Before); gap != "" && !s.event.Forced && !j.sharded() {
		// A run was skipped, or has not finished.
		if last, err := commit(ctx, store, gap); err == nil {
			j.References = append(slices.Clone(j.References), kept.BridgePrefix+name(last))
			_, _ = store.Checkout(ctx, last, targets.Overlay{})
		}
	}
	anchor, err := releaseBefore(ctx, store, c.candidate, "")
	target := anchor.Label
	if errors.Is(err, errNoRelease) {
		target = results.Origin()
		anchor, err = commit(ctx, store, target)
	}
	// Shards must all compare the same targets, whenever each of them reads the history.
	if err == nil && (j.sharded() || results.WantsAnchor(s.event.Before, target)) {
		j.References = append(slices.Clone(j.References), kept.AnchorPrefix+anchor.Label+"="+target)
		_, err = store.Checkout(ctx, anchor, targets.Overlay{})
	}
	if err != nil {
		s.runner.Infof("The kept history is not anchored by this run: %s", render.Plain(err.Error()))
	}
}

// keepHistory adds the report of this run's measuring job to the history branch.
func (s *Step) keepHistory(ctx context.Context, j *job) (err error) {
	if !s.landed() {
		s.runner.Infof("Only pushes to the default branch are kept.")
		return nil
	}
	inputs, err := j.load(nil)
	if err != nil {
		return err
	}
	store, err := s.openStore(ctx, inputs)
	if err != nil {
		return fmt.Errorf("%w; run actions/checkout first", err)
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	tip, err := store.Resolve(ctx, s.event.SHA)
	if err == nil {
		_, err = s.trust(ctx, j, store, tip)
	}
	if err != nil {
		return err
	}
	if j.Dry {
		s.runner.Infof("This is a dry run, which adds nothing to the branch %s.", j.historyBranch())
		return nil
	}
	r, _, err := s.downloadReport(ctx, j, s.event.RunID)
	if r == nil {
		return err
	}
	return s.addUntilKept(ctx, j, store, kept.Push{Commit: tip.Target, Before: s.event.Before, Report: r})
}

// addUntilKept starts again whenever another job has pushed first.
func (s *Step) addUntilKept(ctx context.Context, j *job, store *targets.Store, push kept.Push) error {
	for race := 1; ; race++ {
		switch err := s.addPush(ctx, j, store, push); {
		case errors.Is(err, kept.ErrNoResult):
			s.runner.Noticef("Nothing was kept, since %v. The next push will span this one.", err)
			return nil
		case !errors.Is(err, targets.ErrBranchMoved) || race == maxHistoryRaces:
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(rand.N(s.client.Backoff*time.Duration(race) + 1)):
		}
	}
}

func (s *Step) addPush(ctx context.Context, j *job, store *targets.Store, push kept.Push) error {
	if j.historyBranch() == s.event.DefaultBranch {
		return errors.New("history-branch is the default branch, and perfgate did not make it")
	}
	branch, results, err := j.fetchHistory(ctx, store)
	if err != nil {
		return err
	}
	// It is read second, so that it has every commit that has a record.
	all, firstParents, err := store.Ancestry(ctx, s.event.DefaultBranch)
	if err != nil {
		return err
	}
	if err := results.Add(push, kept.Ancestry{All: all, FirstParents: firstParents}); err != nil {
		return err
	}
	view, told := results.View(), results.Noticed
	news, h := results.Notice(view), view.History
	h.SourceURL = s.event.RepoURL()
	text := func(maxBytes int) string {
		return render.Overdue(view.Overdue, h.Commits[len(h.Commits)-1].Hash, j.historyBranch(), maxBytes)
	}
	if news || len(told) > 0 {
		err := s.tendIssue(ctx, j, view, text, news)
		if s.warn("keep the issue on slowdowns up to date", "issues: write", err); err != nil && !github.Refused(err) {
			// The next push tries again.
			results.Noticed = told
		}
	}
	data, err := results.Encode()
	html, pageErr := page.Dashboard(h)
	if err = errors.Join(err, pageErr); err != nil {
		return err
	}
	files := map[string][]byte{kept.FileName: data, "index.html": html, "badge.svg": render.Badge(h), ".nojekyll": nil}
	if err := branch.Replace(ctx, files, "Keep the results of pushes"); err != nil {
		return fmt.Errorf("pushing to %s, which needs `permissions: contents: write` "+
			"and no rule against forced pushes: %w", j.historyBranch(), err)
	}
	s.runner.Infof("The result is kept on the branch %s.", j.historyBranch())
	if news {
		deliver.Summarise(s.runner, text)
	}
	return nil
}

// tendIssue opens an issue only for news, so that one which a maintainer has closed stays closed.
func (s *Step) tendIssue(ctx context.Context, j *job, view *kept.View, text func(int) string, news bool) (err error) {
	if j.Author == "" {
		if j.Author, err = s.client.Login(ctx); err != nil {
			return err
		}
	}
	marker := "<!-- perfgate-history:" + url.QueryEscape(j.historyBranch()) + " -->"
	body := marker + "\n" + text(github.MaxCommentBytes-len(marker)-1)
	switch number, err := s.client.OpenIssue(ctx, j.Author, marker); {
	case number > 0:
		return s.client.EditIssue(ctx, number, body, len(view.Overdue) == 0)
	case err == nil && news:
		return s.client.CreateIssue(ctx, render.OverdueTitle(cmp.Or(view.History.Package, s.event.Repo)), body)
	default:
		return err
	}
}
