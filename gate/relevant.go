package gate

// Which commits a search should suspect. These are guesses from their diffs, and no step rests on one.

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"testing/fstest"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/history/search"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/reach"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/targets"
)

// files lists those that a commit changed and that the settings do not ignore.
func (c *commitLine) files(commit int, s *config.Settings) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.patches[commit])), func(file string) bool {
		return lineup.OnlyIgnored(s, []string{file}, c.subdir)
	})
}

// undone lists the pairs of commits of which the later takes back a hunk of the earlier.
func (c *commitLine) undone(s *config.Settings) (spans []search.Span) {
	type edit struct {
		file string
		targets.Hunk
	}
	made := map[edit]int{}
	for commit, patch := range c.patches {
		for _, file := range c.files(commit, s) {
			for _, hunk := range patch[file] {
				earlier, found := made[edit{file, targets.Hunk{Removed: hunk.Added, Added: hunk.Removed}}]
				span := search.Span{From: earlier, To: commit}
				if found && earlier < commit && !slices.Contains(spans, span) {
					spans = append(spans, span)
				}
				made[edit{file, hunk}] = commit
			}
		}
	}
	return spans
}

// relevant lists, for each workload of a run, the commits whose edits meet what it reaches at the last.
func (c *comparer) relevant(ctx context.Context, found comparison) map[string][]int {
	if c.patches == nil || found.plan == nil {
		return nil
	}
	var changing []int
	for commit := 1; commit <= c.last(); commit++ {
		if c.patches[commit] == nil || len(c.files(commit, c.settings)) > 0 {
			changing = append(changing, commit)
		}
	}
	var edits map[int][]reach.Edit
	relevant := map[string][]int{}
	for _, row := range found.report.Comparisons {
		if relevant[row.WorkloadID] != nil || !row.Gated && !row.TradeOff {
			continue
		}
		reached, commits := found.plan.Reach(row.WorkloadID), []int{}
		if reached != nil && edits == nil {
			edits = c.edits(ctx)
		}
		for _, commit := range changing {
			if made, known := edits[commit]; !known || reached == nil || reached.Touched(made) != "" {
				commits = append(commits, commit)
			}
		}
		relevant[row.WorkloadID] = commits
	}
	return relevant
}

// edits lists the definitions that each commit edited. It leaves out any commit that it cannot read.
func (c *comparer) edits(ctx context.Context) map[int][]reach.Edit {
	edits := map[int][]reach.Edit{}
	rec := newRecord(c.settings, c.progress)
	defer rec.close()
	if c.last() == 1 || rec.open(ctx) != nil {
		return edits
	}
	rec.phase("reading the commits")
	w := rec.workspace
	lead, err := lineup.New(w.Store, c.settings).Add(ctx, c.names[c.last()], c.settings.Julia, nil)
	if err != nil {
		return edits
	}
	site, err := w.Bare(ctx, lead)
	if err != nil {
		return edits
	}
	_, _ = w.InSession(ctx, site, report.StepSuite, func(session *suite.Session) error {
		parser := reach.NewParser(session)
		for commit := 1; commit <= c.last() && session.Alive() && ctx.Err() == nil; commit++ {
			if files := c.files(commit, c.settings); len(files) > 0 {
				before, beforeErr := c.parse(ctx, w.Store, parser, commit-1, files)
				after, afterErr := c.parse(ctx, w.Store, parser, commit, files)
				if beforeErr == nil && afterErr == nil {
					edits[commit] = reach.Compare(before, after)
				}
			}
		}
		return nil
	})
	return edits
}

// parse reads some of a commit's files as if they were all that it has.
func (c *commitLine) parse(
	ctx context.Context, store *targets.Store, parser *reach.Parser, commit int, files []string,
) (*reach.Tree, error) {
	folder := fstest.MapFS{}
	for _, name := range files {
		if data, err := store.ReadFile(ctx, c.revisions[commit], name); err == nil {
			folder[name] = &fstest.MapFile{Data: data}
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return parser.Read(ctx, folder, path.Join(c.subdir, "src"), path.Join(c.subdir, "ext"))
}
