package git

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// ErrUnrelated means that two commits have no ancestor in common.
var ErrUnrelated = errors.New("the commits have no ancestor in common")

// completeHistory makes sure that no commit in a range of git rev-list lacks a
// parent, and reports whether that took a fetch.
func (r *Repository) completeHistory(ctx context.Context, source string, span ...string) (bool, error) {
	if len(r.cut) == 0 {
		return false, nil
	}
	out, err := r.view.Run(ctx, append([]string{"rev-list"}, span...)...)
	if err != nil {
		return false, err
	}
	ends := map[string]bool{}
	for hash := range strings.FieldsSeq(out) {
		if r.cut[hash] {
			ends[hash] = true
		}
	}
	if len(ends) == 0 {
		return false, nil
	}
	return true, r.deepen(ctx, source, ends)
}

// MergeBase is the best common ancestor of a commit and any of the others.
func (r *Repository) MergeBase(ctx context.Context, commit string, others ...string) (Commit, error) {
	tips := append([]string{commit}, others...)
	for range 3 {
		// Git fails when there is no merge-base, and the next step tells why.
		base, _ := r.view.Run(ctx, append([]string{"merge-base"}, tips...)...)
		if base == commit || len(others) == 1 && base == others[0] {
			return r.read(ctx, base)
		}
		span := tips
		if base != "" {
			span = append(slices.Clip(tips), "^"+base)
		}
		// In a shallow clone a nearer ancestor may lie behind a cut.
		switch fetched, err := r.completeHistory(ctx, "", span...); {
		case err != nil:
			return Commit{}, err
		case fetched:
			continue
		case base == "":
			return Commit{}, errors.Join(ctx.Err(), ErrUnrelated)
		}
		return r.read(ctx, base)
	}
	return Commit{}, errors.New("the remote's history is shallow too, so the merge-base is unknown: name a baseline with --baseline")
}

// History lists the commits after from, up to and including to, oldest first.
// It follows first parents, so each commit is a state that the branch had.
func (r *Repository) History(ctx context.Context, from, to string) ([]Commit, error) {
	if _, err := r.completeHistory(ctx, "", from+"..."+to); err != nil {
		return nil, err
	}
	out, err := r.view.Run(ctx, "log", "--first-parent", "--reverse", "--no-show-signature",
		"--format=%H %T %P%x09%s", from+".."+to, "--")
	var commits []Commit
	for line := range strings.Lines(out) {
		hashes, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		fields := strings.Fields(hashes)
		commits = append(commits, Commit{Hash: fields[0], Tree: fields[1], Parents: fields[2:], Subject: subject})
	}
	return commits, err
}
