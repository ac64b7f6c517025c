package targets_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/targets"
)

var authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))

// pullRequest is a repository whose branch feature left trunk long ago, and a
// depth-1, detached clone of their test merge.
type pullRequest struct {
	upstream, clone        *testkit.Repo
	server                 *server
	fork, base, head, test string
}

func newPullRequest(t *testing.T) pullRequest {
	up := demo(t)
	p := pullRequest{upstream: up}
	up.Git("branch", "-m", "stable")
	commit(up, "first")
	up.Git("tag", "-a", "-m", "release", "v1.0.0")
	p.fork = commit(up, "fork")
	for i := range 12 {
		p.base = commit(up, fmt.Sprint("base ", i))
	}
	up.Tag("v1.1.0")
	up.Git("checkout", "-q", "-b", "feature", p.fork)
	up.Write(tree{"feature": "new"})
	p.head = up.Commit("head")
	up.Git("checkout", "-q", "-b", "test-merge", "stable")
	up.Git("merge", "-q", "--no-ff", "-m", "test merge", "feature")
	p.test = up.Git("rev-parse", "HEAD")
	up.Git("checkout", "-q", "stable")

	p.server = serve(t, up, false)
	p.clone = clone(t, "--depth=1", "--no-tags", "--branch=test-merge", "file://"+up.Dir)
	p.clone.Git("checkout", "-q", "--detach")
	p.clone.Git("remote", "set-url", "origin", p.server.repoURL)
	return p
}

func TestDepthOneCloneWithATokenAndThenWithout(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t)
	cacheDir := t.TempDir()
	for _, secret := range []string{token, ""} {
		s := open(t, targets.Options{Repo: p.clone.Dir, CacheDir: cacheDir, Remote: p.server.repoURL, Token: secret}, p.clone.Dir)
		equal(t, "parents", must(s.Parents(t.Context(), s.resolve("HEAD")))(t), []string{p.base, p.head})
		for name, want := range (tree{
			"HEAD^1": p.base, "HEAD^2": p.head, p.fork: p.fork, "stable": p.base, "origin/feature": p.head, "v1.1.0": p.base,
			"latest-release": p.base, "HEAD~13": p.fork, p.fork[:10]: p.fork, "1.0.0": p.upstream.Git("rev-parse", "v1.0.0^{}"),
		}) {
			equal(t, name, s.resolve(name).Commit, want)
		}
		equal(t, "merge-base", must(s.MergeBase(t.Context(), s.resolve(p.head), s.resolve("stable")))(t).Commit, p.fork)
		equal(t, "default baseline", s.baseline(p.head).Commit, p.fork)
		equal(t, "history", len(must(s.History(t.Context(), s.resolve(p.fork), s.resolve("HEAD")))(t)), 13)
		equal(t, "old files", contents(t, s.checkout("HEAD~4").Dir)["mark"], "base 8")
		for name, text := range contents(t, cacheDir) {
			if strings.Contains(text, token) || strings.Contains(text, authorization) {
				t.Errorf("the token is in %s", name)
			}
		}
		check(t, s.Close())
	}
}

func TestEachQuestionFetchesForItself(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t)
	fresh := func() store {
		return open(t, targets.Options{Repo: p.clone.Dir, Remote: p.server.repoURL, Token: token})
	}
	equal(t, "default baseline", fresh().baseline("HEAD^2").Commit, p.fork)
	equal(t, "far ancestor", fresh().resolve("stable~12").Commit, p.fork)
	equal(t, "short hash", contents(t, fresh().checkout(p.fork[:9]).Dir)["mark"], "fork")
	s := fresh()
	equal(t, "history", len(must(s.History(t.Context(), s.resolve("v1.0.0"), s.resolve("HEAD")))(t)), 14)
}

func TestFetchesThatAreRefusedOrCorrupt(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t)
	options := targets.Options{Repo: p.clone.Dir, CacheDir: t.TempDir(), Remote: p.server.repoURL}
	s := open(t, options)
	_, err := s.Resolve(t.Context(), "HEAD^1")
	mentions(t, err, "HEAD^1", p.base, "fetching")
	check(t, s.Close())

	options.Token = token
	s = open(t, options)
	s.resolve("HEAD^1")
	_, err = s.Resolve(t.Context(), "no-such-branch")
	mentions(t, err, "no such branch, tag or commit")
	check(t, s.Close())

	packs := must(filepath.Glob(filepath.Join(options.CacheDir, "git", "*", "kept", "fetches", "*", "objects", "pack", "*.pack")))(t)
	equal(t, "packs", len(packs), 1)
	data := must(os.ReadFile(packs[0]))(t)
	copy(data[len(data)/2:], "corrupted by a bad disk")
	check(t, os.Remove(packs[0]))
	check(t, os.WriteFile(packs[0], data, 0o644))
	equal(t, "files", contents(t, open(t, options).checkout("HEAD^1").Dir)["mark"], "base 11")
}

func TestCancellingAFetchHangsUpOnTheServer(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	hungUp := make(chan struct{})
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
		close(hungUp)
	}))
	defer silent.Close()
	_, err := open(t, targets.Options{Repo: demo(t).Dir, Remote: silent.URL + "/repo"}).Resolve(ctx, "branch")
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	select {
	case <-hungUp:
	case <-time.After(30 * time.Second):
		t.Error("Git's transport helper outlived the cancellation")
	}
}

func TestHeaderStoredByCheckoutAction(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t)
	p.clone.Git("config", "http."+p.server.URL+"/.extraheader", "AUTHORIZATION: "+authorization)
	equal(t, "alone", open(t, targets.Options{Repo: p.clone.Dir}).resolve("HEAD^1").Commit, p.base)
	equal(t, "beside a token", open(t, targets.Options{Repo: p.clone.Dir, Remote: p.server.repoURL, Token: token}).resolve("HEAD^1").Commit, p.base)
}

func TestOtherRepositoriesNeverSeeTheToken(t *testing.T) {
	t.Parallel()
	p := newPullRequest(t)
	fork := demo(t)
	theirs := commit(fork, "theirs")
	commit(fork, "later")
	other := serve(t, fork, true)
	s := open(t, targets.Options{Repo: p.clone.Dir, Remote: p.server.repoURL, Token: token})
	equal(t, "URL@REF", contents(t, s.checkout(other.repoURL+"@main~1").Dir)["mark"], "theirs")
	equal(t, "folder@SHA", s.resolve(fork.Dir+"@"+theirs).Commit, theirs)
	equal(t, "owner/repo@REF", s.resolve("owner/repo@feature").Commit, p.head)
	withPassword := strings.Replace(other.repoURL, "://", "://user:password@", 1)
	equal(t, "label", s.resolve(withPassword+"@main").Label, other.repoURL+"@main")

	moved := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+r.URL.RequestURI(), http.StatusMovedPermanently)
	}))
	defer moved.Close()
	_, err := open(t, targets.Options{Repo: p.clone.Dir, Remote: moved.URL + "/owner/repo", Token: token}).Resolve(t.Context(), "main")
	mentions(t, err, "301")
	for _, header := range other.credentials() {
		if header == authorization {
			t.Error("another server saw the token")
		}
	}
}

func TestMergeBaseHiddenBehindAShallowCut(t *testing.T) {
	t.Parallel()
	// Within two steps of both tips lies only the root; the nearer ancestor is four steps from one.
	up := demo(t)
	root := commit(up, "root")
	near := commit(up, "near")
	for _, branch := range []struct {
		name  string
		steps int
	}{{"a", 4}, {"b", 1}} {
		up.Git("checkout", "-q", "-b", branch.name, near)
		for range branch.steps {
			up.Commit(branch.name)
		}
		up.Git("reset", "-q", up.Git("commit-tree", "-m", "merge", "-p", "HEAD", "-p", root, "HEAD^{tree}"))
	}
	shallow := clone(t, "--depth=2", "--branch=a", "file://"+up.Dir)
	shallow.Git("fetch", "-q", "--depth=2", "origin", "b:b")
	equal(t, "Git's own answer in the clone", shallow.Git("merge-base", "a", "b"), root)
	s := readOnly(t, shallow)
	equal(t, "merge-base", must(s.MergeBase(t.Context(), s.resolve("a"), s.resolve("b")))(t).Commit, near)
}

func TestShallowCloneNeedsNoFetchForItsOwnCommits(t *testing.T) {
	t.Parallel()
	up := demo(t)
	commit(up, "first")
	tip := commit(up, "second")
	shallow := clone(t, "--depth=1", "file://"+up.Dir)
	shallow.Git("remote", "set-url", "origin", filepath.Join(t.TempDir(), "gone"))
	shallow.Git("checkout", "-q", "-b", "feature")
	commit(shallow, "mine")
	equal(t, "baseline", readOnly(t, shallow).baseline("working-tree").Commit, tip)
}
