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

// hints lists, for each workload of a run, the commits whose edits meet what it reaches at the last.
func (c *comparer) hints(ctx context.Context, found comparison) (hints search.Hints) {
	if c.patches == nil || found.plan == nil {
		return hints
	}
	var changing []int
	for commit := 1; commit <= c.last(); commit++ {
		if c.patches[commit] == nil || len(c.files(commit, c.settings)) > 0 {
			changing = append(changing, commit)
		}
	}
	edits, doubtful := c.edits(ctx)
	hints = search.Hints{Relevant: map[string][]int{}, Doubtful: doubtful}
	for _, row := range found.report.Comparisons {
		if hints.Relevant[row.WorkloadID] != nil || !row.Gated && !row.TradeOff {
			continue
		}
		reached, commits := found.plan.Reach(row.WorkloadID), []int{}
		for _, commit := range changing {
			// A workload that was not traced may depend on any edit, though not on comments or workflows.
			made, known := edits[commit]
			if !known || len(made) > 0 && (reached == nil || reached.Touched(made) != "") {
				commits = append(commits, commit)
			}
		}
		hints.Relevant[row.WorkloadID] = commits
	}
	return hints
}

// edits lists the definitions that each commit edited. It leaves out any commit that it cannot read.
// doubtful are the commits with a file that does not parse, and that a later one mends.
func (c *comparer) edits(ctx context.Context) (edits map[int][]reach.Edit, doubtful []int) {
	edits = map[int][]reach.Edit{}
	rec := newRecord(c.settings, c.progress)
	defer rec.close()
	if c.last() == 1 || rec.open(ctx) != nil {
		return edits, nil
	}
	rec.phase("reading the commits")
	w := rec.workspace
	lead, err := lineup.New(w.Store, c.settings).Add(ctx, c.names[c.last()], c.settings.Julia, nil)
	if err != nil {
		return edits, nil
	}
	site, err := w.Bare(ctx, lead)
	if err != nil {
		return edits, nil
	}
	_, _ = w.InSession(ctx, site, report.StepSuite, func(session *suite.Session) error {
		parser, brokenSince := reach.NewParser(session), map[string]int{}
		for commit := 1; commit <= c.last() && session.Alive() && ctx.Err() == nil; commit++ {
			files := c.files(commit, c.settings)
			before, beforeErr := c.parse(ctx, w.Store, parser, commit-1, files)
			after, afterErr := c.parse(ctx, w.Store, parser, commit, files)
			if len(files) == 0 || beforeErr != nil || afterErr != nil {
				continue
			}
			edits[commit] = reach.Compare(before, after)
			for _, file := range files {
				if after.Broken(file) && !before.Broken(file) {
					brokenSince[file] = commit
				}
				for since := brokenSince[file]; before.Broken(file) && !after.Broken(file) && since < commit; since++ {
					doubtful = append(doubtful, since)
				}
			}
		}
		return nil
	})
	return edits, doubtful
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
