package git

import (
	"context"
	"errors"
	"slices"
	"strconv"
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
		"--format=%H %T %P%x00%an%x00%s", from+".."+to, "--")
	var commits []Commit
	for line := range strings.Lines(out) {
		hashes, words, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\x00")
		fields := strings.Fields(hashes)
		commit := Commit{Hash: fields[0], Tree: fields[1], Parents: fields[2:]}
		commit.Author, commit.Subject, _ = strings.Cut(words, "\x00")
		commits = append(commits, commit)
	}
	return commits, err
}

// Order numbers commits from 1, each after its ancestors and otherwise by date.
func (r *Repository) Order(ctx context.Context, hashes []string) (map[string]int, error) {
	args := append([]string{"rev-list", "--date-order", "--reverse"}, hashes...)
	out, err := r.view.Run(ctx, append(args, "--")...)
	order := map[string]int{}
	for hash := range strings.FieldsSeq(out) {
		if slices.Contains(hashes, hash) {
			order[hash] = len(order) + 1
		}
	}
	return order, err
}

// Patch is what a commit changed: the hunks of each file, by its path. A binary or very large file has none.
type Patch map[string][]Hunk

// Hunk is a run of lines that a commit rewrote.
type Hunk struct{ Removed, Added string }

// Patches gives that of each commit in a [Repository.History], by its hash.
func (r *Repository) Patches(ctx context.Context, from, to string) (map[string]Patch, error) {
	git := r.view
	git.Set("core.bigFileThreshold", "1m")
	git.Set("core.quotePath", "false")
	out, err := git.Run(ctx, "log", "--first-parent", "--diff-merges=first-parent", "--no-show-signature",
		"--format=%x00%H", "--unified=0", "--no-prefix", "--no-renames", "--no-ext-diff", "--no-textconv",
		"--no-color", "--submodule=short", from+".."+to, "--")
	patches := map[string]Patch{}
	var patch Patch
	var file string
	for line := range strings.Lines(out + "\n") {
		hunks := patch[file]
		switch paths, isFile := strings.CutPrefix(line, "diff --git "); {
		case line[0] == 0:
			patch = Patch{}
			patches[strings.TrimSpace(line[1:])] = patch
		case isFile:
			// The line has the same path twice.
			file = paths[:len(paths)/2-1]
			if unquoted, err := strconv.Unquote(file); err == nil {
				file = unquoted
			}
			patch[file] = nil
		case strings.HasPrefix(line, "@@"):
			patch[file] = append(hunks, Hunk{})
		case hunks != nil && line[0] == '-':
			hunks[len(hunks)-1].Removed += line[1:]
		case hunks != nil && line[0] == '+':
			hunks[len(hunks)-1].Added += line[1:]
		}
	}
	return patches, err
}
