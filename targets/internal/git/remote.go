package git

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/gitcmd"
)

// Remote is where missing commits come from.
type Remote struct {
	// URL defaults to the clone's own remote.
	URL string
	// Token is sent to the scheme, host and port of URL, and nowhere else.
	Token string

	// tokenServer stands in for URL's server in a submodule, which has its own remote.
	tokenServer string
}

// trusted is the server that may see the token.
func (r Remote) trusted() string { return cmp.Or(r.tokenServer, r.Server()) }

// ErrNoRemote means that there is nowhere to fetch from.
var ErrNoRemote = errors.New("the repository has no remote to fetch from")

// Server is the scheme and host of the remote; empty unless it is a web address.
func (r Remote) Server() string {
	address, err := url.Parse(r.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return ""
	}
	return address.Scheme + "://" + address.Host
}

// remoteName is the clone's own remote: origin, else the first.
func (r *Repository) remoteName(ctx context.Context) string {
	out, _ := r.user().Run(ctx, "remote")
	if names := strings.Fields(out); len(names) > 0 && !slices.Contains(names, "origin") {
		return names[0]
	}
	return "origin"
}

// address is the URL that Git can use from any folder; an empty source stands
// for the remote.
func (r *Repository) address(ctx context.Context, source string) (string, error) {
	if source == "" {
		source = r.remote.URL
	}
	if source == "" {
		source, _ = r.user().Run(ctx, "config", "remote."+r.remoteName(ctx)+".url")
	}
	switch {
	case source == "":
		return "", errors.Join(ctx.Err(), ErrNoRemote)
	case strings.Contains(source, ":") || filepath.IsAbs(source):
		return source, nil
	default:
		return filepath.Join(r.Root, source), nil
	}
}

// connect makes a private repository whose remote "source" is reached as the
// user's clone would reach it.
func (r *Repository) connect(ctx context.Context, source string) (gitcmd.Command, error) {
	address, err := r.address(ctx, source)
	if err != nil {
		return gitcmd.Command{}, err
	}
	private, err := r.private()
	if err != nil {
		return gitcmd.Command{}, err
	}
	private.Network = true
	own, _ := r.user().Records(ctx, "config", "--local", "--includes", "-z", "--get-regexp",
		`^(http\.|credential\.|url\.|lfs\.url|core\.sshcommand)`)
	for _, record := range own {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		// A header for every host was meant for the clone's remote only.
		if source == "" || key != "http.extraheader" {
			private.Set(key, value)
		}
	}
	private.Set("remote.source.url", address)
	private.Set("fetch.unpackLimit", "1")
	// A server that sends nothing for a minute has hung.
	private.Set("http.lowSpeedLimit", "1")
	private.Set("http.lowSpeedTime", "60")
	if server := r.remote.trusted(); server != "" && r.remote.Token != "" {
		scope := "http." + server + "/."
		basic := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + r.remote.Token))
		// An empty header drops the one that actions/checkout stored; servers refuse two.
		private.Set(scope+"extraheader", "")
		private.Set(scope+"extraheader", "Authorization: Basic "+basic)
		// After a redirect Git would send the header to the new host.
		private.Set(scope+"followRedirects", "false")
	}
	return private, nil
}

// fetch brings refs or commits into a new private repository. Starting from
// nothing each time keeps one fetch's depth or filter out of the next.
func (r *Repository) fetch(ctx context.Context, source, extent string, refs []string) ([]string, error) {
	return r.remembering(ctx, append([]string{source, extent}, refs...), func() ([]string, error) {
		return r.download(ctx, source, extent, refs)
	})
}

func (r *Repository) download(ctx context.Context, source, extent string, refs []string) ([]string, error) {
	private, err := r.connect(ctx, source)
	if err != nil {
		return nil, err
	}
	var fetched strings.Builder
	for i, ref := range refs {
		if ref == "" || strings.ContainsAny(ref, ":*^~ \n") {
			return nil, fmt.Errorf("%q is not a branch, a tag or a full commit hash", ref)
		}
		private.Stdin += fmt.Sprintf("+%s:refs/fetched/%d\n", ref, i)
		fmt.Fprintf(&fetched, "refs/fetched/%d^{}\n", i)
	}
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", extent, "--stdin", "source"}
	if _, err := private.Run(ctx, args...); err != nil {
		return nil, err
	}
	private.Stdin = fetched.String()
	hashes, err := private.Run(ctx, "cat-file", "--batch-check=%(objectname)")
	if err != nil {
		return nil, err
	}
	return strings.Split(hashes, "\n"), r.keep(ctx, private.Dir, extent+hashes)
}

// Fetch brings the files of refs or commits from a URL, or from the remote when
// source is empty, and returns their commits' hashes.
func (r *Repository) Fetch(ctx context.Context, source string, refs ...string) ([]string, error) {
	return r.fetch(ctx, source, "--depth=1", refs)
}

// deepen fetches the ancestors of the commits at which history ends, without
// their files where the server allows.
func (r *Repository) deepen(ctx context.Context, source string, ends map[string]bool) error {
	_, err := r.fetch(ctx, source, "--filter=tree:0", slices.Sorted(maps.Keys(ends)))
	if err != nil {
		return fmt.Errorf("this clone is shallow, and fetching its history failed (a full clone, such as fetch-depth: 0, needs no fetch): %w", err)
	}
	return nil
}

// list returns the lines of git ls-remote.
func (r *Repository) list(ctx context.Context, source string, args ...string) ([]string, error) {
	return r.remembering(ctx, append([]string{source}, args...), func() ([]string, error) {
		private, err := r.connect(ctx, source)
		if err != nil {
			return nil, err
		}
		out, err := private.Run(ctx, append([]string{"ls-remote"}, args...)...)
		return strings.Split(out, "\n"), err
	})
}

// fetchEverything brings every branch and tag, with all their history and files.
func (r *Repository) fetchEverything(ctx context.Context, source string) error {
	lines, err := r.list(ctx, source, "--heads", "--tags", "--refs", "source")
	if err != nil {
		return err
	}
	for i, line := range lines {
		_, lines[i], _ = strings.Cut(line, "\t")
	}
	_, err = r.fetch(ctx, source, "--no-filter", lines)
	return err
}
