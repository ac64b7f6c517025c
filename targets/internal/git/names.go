package git

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrUnknown means that a name stands for nothing.
var ErrUnknown = errors.New("no such branch, tag or commit")

var (
	// ancestry splits a name such as main~2 into a ref and the steps from it.
	ancestry = regexp.MustCompile(`^([^~^:{}\s]+)((?:[~^][0-9]*)*)$`)
	oneStep  = regexp.MustCompile(`^(?:~1?|\^([1-9])?)$`)
	hexName  = regexp.MustCompile(`^[0-9a-fA-F]{4,64}$`)
)

// lookUp is the object that the user's own git gives for a name, or "".
func (r *Repository) lookUp(ctx context.Context, name string) string {
	hash, err := r.user().Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
	if err != nil || !hexName.MatchString(hash) {
		return ""
	}
	return hash
}

// Head is the commit that is checked out; empty before the first commit.
func (r *Repository) Head(ctx context.Context) string { return r.lookUp(ctx, "HEAD") }

// Local resolves a name that the clone knows, as a remote-tracking branch too.
func (r *Repository) Local(ctx context.Context, name string) (Commit, error) {
	hash := r.lookUp(ctx, name)
	if hash == "" {
		hash = r.lookUp(ctx, "refs/remotes/"+r.remoteName(ctx)+"/"+name)
	}
	if hash == "" {
		return Commit{}, errors.Join(ctx.Err(), ErrUnknown)
	}
	if commit, err := r.read(ctx, hash); err == nil {
		return commit, nil
	}
	if r.Has(ctx, hash) {
		var err error
		if hash, err = r.view.Run(ctx, "rev-parse", "--verify", "--quiet", hash+"^{commit}"); err != nil {
			return Commit{}, errors.Join(ctx.Err(), errors.New("it names a file or folder, not a commit"))
		}
	}
	return r.Commit(ctx, hash)
}

// Remote resolves a name at a URL, or with an empty source in the clone with
// its remote's help.
func (r *Repository) Remote(ctx context.Context, source, name string) (Commit, error) {
	parts := ancestry.FindStringSubmatch(name)
	if parts == nil {
		return Commit{}, ErrUnknown
	}
	start, err := Commit{}, ErrUnknown
	if source == "" && parts[2] != "" {
		start, err = r.Local(ctx, parts[1])
	}
	if errors.Is(err, ErrUnknown) {
		start, err = r.fetchName(ctx, source, parts[1])
	}
	if err != nil || parts[2] == "" {
		return start, err
	}
	return r.ancestor(ctx, source, start, parts[2])
}

func (r *Repository) fetchName(ctx context.Context, source, name string) (Commit, error) {
	if branch, ok := strings.CutPrefix(strings.TrimPrefix(name, "refs/remotes/"), r.remoteName(ctx)+"/"); ok && source == "" {
		name = "refs/heads/" + branch
	}
	hashes, err := r.Fetch(ctx, source, name)
	switch {
	case err == nil:
		return r.read(ctx, hashes[0])
	case errors.Is(err, ErrNoRemote):
		return Commit{}, ErrUnknown
	case !noSuchRef(err):
		return Commit{}, fmt.Errorf("it is not in this clone, and fetching it failed: %w", err)
	case !hexName.MatchString(name):
		return Commit{}, ErrUnknown
	}
	// A server cannot expand a short hash, but the history of its default branch can.
	if _, err := r.fetch(ctx, source, "--filter=tree:0", []string{"HEAD"}); err != nil {
		return Commit{}, err
	}
	hash, err := r.view.Run(ctx, "rev-parse", "--verify", "--quiet", name+"^{commit}")
	if err != nil {
		return Commit{}, fmt.Errorf("%w; give a commit's hash in full", ErrUnknown)
	}
	return r.withFiles(ctx, source, hash)
}

// ancestor takes steps such as ^2 or ~3 past the end of a shallow history.
func (r *Repository) ancestor(ctx context.Context, source string, start Commit, steps string) (Commit, error) {
	if step := oneStep.FindStringSubmatch(steps); step != nil {
		nth, _ := strconv.Atoi(step[1])
		if nth = max(nth, 1); nth > len(start.Parents) {
			return Commit{}, ErrUnknown
		}
		return r.withFiles(ctx, source, start.Parents[nth-1])
	}
	if _, err := r.completeHistory(ctx, source, start.Hash); err != nil {
		return Commit{}, err
	}
	hash, err := r.view.Run(ctx, "rev-parse", "--verify", "--quiet", start.Hash+steps)
	if err != nil {
		return Commit{}, errors.Join(ctx.Err(), ErrUnknown)
	}
	return r.withFiles(ctx, source, hash)
}

// withFiles reads a commit. Another repository's files are fetched at once,
// since later fetches go to the clone's remote.
func (r *Repository) withFiles(ctx context.Context, source, hash string) (Commit, error) {
	if source != "" {
		if _, err := r.Fetch(ctx, source, hash); err != nil {
			return Commit{}, err
		}
	}
	return r.Commit(ctx, hash)
}

// refs lists the full names of the user's refs below the prefixes.
func (r *Repository) refs(ctx context.Context, prefixes ...string) ([]string, error) {
	out, err := r.user().Run(ctx, append([]string{"for-each-ref", "--format=%(refname)"}, prefixes...)...)
	return strings.Fields(out), err
}

// defaultBranchPatience bounds the wait for a remote, since the usual names can stand in for its answer.
const defaultBranchPatience = 5 * time.Second

// DefaultBranch names the default branch, and lists the names of its tips: the
// local branch and the remote's may each be ahead.
func (r *Repository) DefaultBranch(ctx context.Context) (name string, tips []string, err error) {
	tracking := "refs/remotes/" + r.remoteName(ctx) + "/"
	known, err := r.refs(ctx, "refs/heads", tracking)
	if err != nil {
		return "", nil, err
	}
	tipsOf := func(name string) []string {
		return slices.DeleteFunc([]string{tracking + name, "refs/heads/" + name}, func(ref string) bool { return !slices.Contains(known, ref) })
	}
	recorded, _ := r.user().Run(ctx, "symbolic-ref", "--quiet", tracking+"HEAD")
	if name = strings.TrimPrefix(recorded, tracking); name != "" && len(tipsOf(name)) > 0 {
		return name, tipsOf(name), nil
	}
	asking, stop := context.WithTimeout(ctx, defaultBranchPatience)
	defer stop()
	lines, remoteErr := r.list(asking, "", "--symref", "source", "HEAD")
	if remoteErr == nil && strings.HasPrefix(lines[0], "ref: refs/heads/") {
		name = strings.TrimSuffix(strings.TrimPrefix(lines[0], "ref: refs/heads/"), "\tHEAD")
		if tips = tipsOf(name); len(tips) == 0 {
			tips = []string{tracking + name}
		}
		return name, tips, nil
	}
	configured, _ := r.user().Run(ctx, "config", "init.defaultBranch")
	for _, name := range []string{"main", "master", configured, "trunk", "develop", r.firstBranch(ctx, known, remoteErr)} {
		if tips := tipsOf(name); len(tips) > 0 {
			return name, tips, nil
		}
	}
	return "", nil, errors.Join(errors.New("the default branch is unknown: name a baseline with --baseline"), ctx.Err())
}

// firstBranch is the branch on which a repository with no remote began.
func (r *Repository) firstBranch(ctx context.Context, branches []string, remoteErr error) string {
	if remoteErr != nil && !errors.Is(remoteErr, ErrNoRemote) {
		return ""
	}
	for _, branch := range branches {
		log, _ := r.user().Run(ctx, "log", "--walk-reflogs", "--format=%gs", branch, "--")
		if len(branches) == 1 || strings.Contains("\n"+log, "\ncommit (initial)") {
			return strings.TrimPrefix(branch, "refs/heads/")
		}
	}
	return ""
}
