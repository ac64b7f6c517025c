package action

import (
	"context"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/targets"
)

// annotate marks the source. A report has the line numbers of the test merge, and GitHub shows annotations on
// the pull request's head, so they are converted where the base has since edited the same file.
func (s *Step) annotate(ctx context.Context, j *job, r *report.Report) {
	marked := slices.ContainsFunc(r.Comparisons, func(c report.Comparison) bool { return c.Rejects() || c.Accepted != "" })
	if s.event.Pull != nil && (marked || r.Change.Unmeasured() != nil) {
		if merge := r.Target(pullLabel(s.event.Pull.Number)); merge != nil && merge.Commit != s.head() {
			moved, err := s.onHead(ctx, j, r, merge.Commit)
			if err != nil {
				s.runner.Infof("Annotations have the line numbers of the test merge: %v", err)
			} else {
				r = moved
			}
		}
	}
	deliver.Annotate(s.runner, r)
}

// onHead is a copy of a report about a test merge, with its workloads and culprits at their lines in the head.
func (s *Step) onHead(ctx context.Context, j *job, r *report.Report, commit string) (*report.Report, error) {
	settings, err := j.load(j.File)
	if err != nil {
		return nil, err
	}
	store, err := s.openStore(ctx, settings)
	if err != nil {
		return nil, err
	}
	defer func() { _ = store.Close() }()
	move, err := newMover(ctx, store, commit, s.head())
	if err != nil {
		return nil, err
	}
	moved := *r
	moved.Workloads, moved.Explanations = slices.Clone(r.Workloads), slices.Clone(r.Explanations)
	for i, w := range moved.Workloads {
		if w.Location != nil {
			moved.Workloads[i].Location = new(move(*w.Location))
		}
	}
	for i, e := range moved.Explanations {
		moved.Explanations[i].Culprits = slices.Clone(e.Culprits)
		for n := range e.Culprits {
			culprit := &moved.Explanations[i].Culprits[n]
			culprit.Location, culprit.Edits = move(culprit.Location), slices.Clone(culprit.Edits)
			for k, edit := range culprit.Edits {
				culprit.Edits[k].Location = move(edit.Location)
			}
		}
	}
	if r.Change != nil {
		moved.Change = new(*r.Change)
		moved.Change.Functions = slices.Clone(r.Change.Functions)
		for i, f := range r.Change.Functions {
			moved.Change.Functions[i].Location = move(f.Location)
		}
	}
	return &moved, nil
}

// mover takes a place in one commit to the same place in another.
type mover func(report.Location) report.Location

func newMover(ctx context.Context, store *targets.Store, from, to string) (mover, error) {
	source, err := store.Resolve(ctx, from)
	if err != nil {
		return nil, err
	}
	target, err := store.Resolve(ctx, to)
	if err != nil {
		return nil, err
	}
	edits := map[string][]diffmatchpatch.Diff{}
	return func(at report.Location) report.Location {
		if _, known := edits[at.File]; !known {
			// A file that one side lacks is read as empty.
			before, _ := store.ReadFile(ctx, source, at.File)
			after, _ := store.ReadFile(ctx, target, at.File)
			edits[at.File] = diff.Do(string(before), string(after))
		}
		at.Line = lineAfter(edits[at.File], at.Line)
		return at
	}, nil
}

// lineAfter follows a line through a file's edits. One that is deleted gives way to the line after it.
func lineAfter(edits []diffmatchpatch.Diff, line int) int {
	before, shift := 0, 0
	for _, edit := range edits {
		if before >= line {
			break
		}
		count := strings.Count(edit.Text, "\n")
		switch edit.Type {
		case diffmatchpatch.DiffInsert:
			shift += count
			continue
		case diffmatchpatch.DiffDelete:
			shift -= min(count, line-before-1)
		}
		before += count
	}
	return line + shift
}
