package targets_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/targets"
)

func TestNamesMeanWhatTheyMeanToGit(t *testing.T) {
	t.Parallel()
	repo := demo(t)
	first := commit(repo, "first")
	repo.Git("tag", "-a", "-m", "annotated", "inner")
	repo.Git("tag", "-a", "-m", "tag of a tag", "outer", "inner")
	second := commit(repo, "second")
	third := commit(repo, "third")
	repo.Git("branch", first[:7], second)
	repo.Git("branch", "a=b", second)
	repo.Git("branch", "team/work@home", first)
	s := readOnly(t, repo)
	for name, want := range (tree{
		"HEAD": third, "@": third, "main~2": first, "HEAD@{1}": second, "inner": first, "outer": first, ":/second": second,
		first[:7]: second, first[:9]: first, "a=b": second, "team/work@home": first,
	}) {
		equal(t, name, s.resolve(name).Target, report.Target{
			Label: name, Kind: report.TargetCommit, Commit: want,
			Subject: repo.Git("log", "-1", "--format=%s", want), Author: "test",
		})
	}
	equal(t, "labelled", s.resolve("old=main~2").Target, report.Target{
		Label: "old", Kind: report.TargetCommit, Commit: first,
		Subject: repo.Git("log", "-1", "--format=%s", first), Author: "test",
	})
	for _, name := range []string{"", "HEAD^{tree}", "HEAD:mark", "main@{u}", "main~1..main", "^main", "HEAD~3", "HEAD^2", "--all", "nothing", "v9.0.0", "latest-release"} {
		if revision, err := s.Resolve(t.Context(), name); err == nil {
			t.Errorf("%q resolved to %s", name, revision.Commit)
		}
	}
}

func TestDefaultBaseline(t *testing.T) {
	t.Parallel()
	repo := demo(t)
	repo.Git("branch", "-m", "any-name")
	none := func(when string) {
		t.Helper()
		s := open(t, targets.Options{Repo: repo.Dir})
		if _, err := s.DefaultBaseline(t.Context(), s.resolve("working-tree")); !errors.Is(err, targets.ErrNoBaseline) {
			t.Errorf("%s: %v", when, err)
		}
	}
	expect := func(dir, label, want string) {
		t.Helper()
		got := open(t, targets.Options{Repo: dir}).baseline("working-tree")
		equal(t, "baseline", [2]string{got.Label, got.Commit}, [2]string{label, want})
	}
	none("before the first commit")
	first := commit(repo, "first")
	none("at the first commit")
	second := commit(repo, "second")
	expect(repo.Dir, "HEAD~1", first)
	repo.Write(tree{"untracked": ""})
	expect(repo.Dir, "HEAD", second)
	repo.Git("checkout", "-q", "-b", "feature")
	commit(repo, "feature")
	expect(repo.Dir, "any-name", second)
	repo.Git("checkout", "-q", "any-name")
	third := commit(repo, "third")
	repo.Git("checkout", "-q", "feature")
	expect(repo.Dir, second[:12], second)

	// The local default branch is stale, and the feature starts from the remote's.
	repo.Git("checkout", "-q", "any-name")
	mine := clone(t, repo.Dir)
	mine.Git("checkout", "-q", "-b", "mine")
	mine.Git("branch", "-f", "any-name", first)
	commit(mine, "mine")
	expect(mine.Dir, third[:12], third)
}

func TestHistoryChangesAndFiles(t *testing.T) {
	t.Parallel()
	repo := demo(t)
	first := commit(repo, "first")
	repo.Git("checkout", "-q", "-b", "side")
	repo.Write(tree{"docs/café.md": "side"})
	repo.Commit("side")
	repo.Git("checkout", "-q", "main")
	second := commit(repo, "second")
	repo.Git("merge", "-q", "-m", "merge", "side")
	repo.Git("mv", "mark", "moved")
	check(t, os.Symlink("../moved", filepath.Join(repo.Dir, "docs", "link")))
	s := readOnly(t, repo)
	old, now := s.resolve(first), s.resolve("working-tree")

	var history []string
	for _, revision := range must(s.History(t.Context(), old, now))(t) {
		history = append(history, revision.Commit)
	}
	equal(t, "history", history, []string{second, now.Commit})
	equal(t, "changed", must(s.Changed(t.Context(), old, now))(t), []string{"docs/café.md", "docs/link", "mark", "moved"})
	equal(t, "old file", string(must(s.ReadFile(t.Context(), old, "mark"))(t)), "first")
	equal(t, "linked file", string(must(s.ReadFile(t.Context(), now, "docs/link"))(t)), "second")
	if _, err := s.ReadFile(t.Context(), now, "mark"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a deleted file: %v", err)
	}
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	_, err := targets.Open(t.Context(), targets.Options{Repo: dir, CacheDir: t.TempDir()})
	mentions(t, err, dir, "not a git repository")
	_, err = targets.Open(t.Context(), targets.Options{Repo: filepath.Join(dir, "typo"), CacheDir: t.TempDir()})
	mentions(t, err, "typo is not a folder", "--repo")
}

func TestCacheOfSizeZeroKeepsNoCheckout(t *testing.T) {
	repo := demo(t)
	commit(repo, "first")
	s := store{must(targets.Open(t.Context(), targets.Options{Repo: repo.Dir, CacheDir: t.TempDir()}))(t), t}
	root := s.checkout("HEAD").Root
	check(t, s.Close())
	_, err := os.Stat(root)
	equal(t, "the checkout is gone", errors.Is(err, fs.ErrNotExist), true)
}

func TestVariablesOfAGitHookAreIgnored(t *testing.T) {
	other, repo := demo(t), demo(t)
	commit(other, "other")
	want := commit(repo, "wanted")
	t.Setenv("GIT_DIR", filepath.Join(other.Dir, ".git"))
	equal(t, "HEAD", readOnly(t, repo).resolve("HEAD").Commit, want)
}

func TestWorkspaceOfAContainerJobMayBelongToAnotherUser(t *testing.T) {
	repo, bin := testkit.NewRepo(t), t.TempDir()
	repo.Write(below("lib/Demo", testkit.Package("Demo", "")))
	want := commit(repo, "wanted")
	disowning := "#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec '" + testkit.Tool(t, "git") + "' \"$@\"\n"
	check(t, os.WriteFile(filepath.Join(bin, "git"), []byte(disowning), 0o755))
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	options := targets.Options{Repo: filepath.Join(repo.Dir, "lib", "Demo"), CacheDir: t.TempDir()}

	t.Setenv("GITHUB_WORKSPACE", options.Repo)
	_, err := targets.Open(t.Context(), options)
	mentions(t, err, "dubious ownership")
	t.Setenv("GITHUB_WORKSPACE", filepath.Dir(repo.Dir))
	equal(t, "HEAD", open(t, options).checkout("working-tree").Commit, want)
}
