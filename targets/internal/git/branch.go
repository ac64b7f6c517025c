package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/gitcmd"
)

// ErrBranchMoved means that somebody else pushed since the branch was read.
var ErrBranchMoved = errors.New("another job pushed to the branch first")

// Branch is a branch of the remote, as it was when it was fetched.
type Branch struct {
	// Tip is empty when there is no such branch.
	Tip string

	ref string
	git gitcmd.Command
}

// reach connects to the remote, and checks a branch's name.
func (r *Repository) reach(ctx context.Context, name string) (*Branch, error) {
	private, err := r.connect(ctx, "")
	if err != nil {
		return nil, err
	}
	b := &Branch{ref: "refs/heads/" + name, git: private}
	if _, err := private.Run(ctx, "check-ref-format", b.ref); err != nil {
		return nil, errors.Join(ctx.Err(), fmt.Errorf("%q cannot be the name of a branch", name))
	}
	return b, nil
}

func (b *Branch) fetch(ctx context.Context, extent string) (err error) {
	if _, err = b.git.Run(ctx, "fetch", "--quiet", "--no-tags", extent, "source", "+"+b.ref+":"+b.ref); err == nil {
		b.Tip, err = b.git.Run(ctx, "rev-parse", b.ref)
	}
	return err
}

// remoteTip is empty when the remote has no such branch.
func (b *Branch) remoteTip(ctx context.Context) (string, error) {
	out, err := b.git.Run(ctx, "ls-remote", "source", b.ref)
	for line := range strings.SplitSeq(out, "\n") {
		if hash, ref, _ := strings.Cut(line, "\t"); ref == b.ref {
			return hash, nil
		}
	}
	return "", err
}

// Branch fetches one.
func (r *Repository) Branch(ctx context.Context, name string) (*Branch, error) {
	b, err := r.reach(ctx, name)
	if err != nil {
		return nil, err
	}
	if tip, err := b.remoteTip(ctx); tip == "" {
		return b, err
	}
	return b, b.fetch(ctx, "--depth=1")
}

// Ancestry lists a remote branch's commits, oldest first, and those that are its tip and first parents.
func (r *Repository) Ancestry(ctx context.Context, name string) (all, firstParents []string, err error) {
	b, err := r.reach(ctx, name)
	if err == nil {
		err = b.fetch(ctx, "--filter=tree:0")
	}
	if err != nil {
		return nil, nil, err
	}
	every, err := b.git.Run(ctx, "rev-list", "--date-order", "--reverse", b.Tip, "--")
	first, firstErr := b.git.Run(ctx, "rev-list", "--first-parent", b.Tip, "--")
	return strings.Fields(every), strings.Fields(first), errors.Join(err, firstErr)
}

// Read returns a file at the top of the branch.
func (b *Branch) Read(ctx context.Context, name string) ([]byte, error) {
	return b.git.Output(ctx, "cat-file", "blob", b.Tip+":"+name)
}

// Replace writes files at the top of the branch, and keeps the others. The new commit has no parent,
// so that the repository holds one version of them. It is [ErrBranchMoved] if the branch is not as it was fetched.
func (b *Branch) Replace(ctx context.Context, files map[string][]byte, message string) error {
	git := b.git
	git.Set("user.name", "perfgate")
	git.Set("user.email", "perfgate@users.noreply.github.com")
	// run stops doing anything after a failure.
	var err error
	run := func(input string, args ...string) (out string) {
		if git.Stdin = input; err == nil {
			out, err = git.Run(ctx, args...)
		}
		return out
	}
	if b.Tip != "" {
		run("", "read-tree", b.Tip)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		blob := run(string(files[name]), "hash-object", "-w", "--stdin")
		run("", "update-index", "--add", "--cacheinfo", "100644,"+blob+","+name)
	}
	commit := run(message, "commit-tree", "--no-gpg-sign", run("", "write-tree"))
	if run("", "push", "--quiet", "--force-with-lease="+b.ref+":"+b.Tip, "source", commit+":"+b.ref); err == nil {
		return nil
	}
	switch now, _ := b.remoteTip(ctx); now {
	case "", b.Tip:
		return err
	case commit:
		// Only the answer was lost.
		return nil
	default:
		return ErrBranchMoved
	}
}

// hostedAt matches a remote that is reached by HTTP or SSH: its scheme, host, port and path.
var hostedAt = regexp.MustCompile(
	`^(?:(https?|ssh)://(?:[^/]*@)?([\w.-]+)(:\d+)?/|[\w.-]+@([\w.-]+):)([\w./-]+?)(?:\.git)?/?$`)

// WebURL is the address of the remote's web pages, without any credentials. It is empty for a folder.
func (r *Repository) WebURL(ctx context.Context) string {
	address, _ := r.address(ctx, "")
	switch parts := hostedAt.FindStringSubmatch(address); {
	case parts == nil:
		return ""
	case strings.HasPrefix(parts[1], "http"):
		return parts[1] + "://" + parts[2] + parts[3] + "/" + parts[5]
	default:
		return "https://" + parts[2] + parts[4] + "/" + parts[5]
	}
}
