package gate

// Which commits a search should suspect. These are guesses from their diffs, and no step rests on one.

import (
	"context"
	"maps"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/history/search"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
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
				if span := (search.Span{From: earlier, To: commit}); found && earlier < commit && !slices.Contains(spans, span) {
					spans = append(spans, span)
				}
				made[edit{file, hunk}] = commit
			}
		}
	}
	return spans
}

// relevant lists, for each workload of a run, the commits that may change it.
func (c *comparer) relevant(_ context.Context, found comparison) map[string][]int {
	if c.patches == nil {
		return nil
	}
	commits := []int{}
	for commit := 1; commit <= c.last(); commit++ {
		if c.patches[commit] == nil || len(c.files(commit, c.settings)) > 0 {
			commits = append(commits, commit)
		}
	}
	relevant := map[string][]int{}
	for _, row := range found.report.Comparisons {
		relevant[row.WorkloadID] = commits
	}
	return relevant
}
