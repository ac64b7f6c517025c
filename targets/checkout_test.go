package targets_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/targets"
)

func demoWith(files tree) tree {
	all := testkit.Package("Demo", "f() = 0")
	maps.Copy(all, files)
	return all
}

func TestWorkingTree(t *testing.T) {
	t.Parallel()
	repo := demo(t)
	repo.Write(tree{".gitignore": "*.log\n", "edited": "old", "deleted": "old", "assumed": "old", "reverted": "old", "unstaged": "old", "was/folder": "", "was-file": ""})
	repo.Commit("first")
	repo.Write(tree{"reverted": "staged"})
	repo.Git("add", "reverted")
	repo.Git("rm", "-q", "--cached", "unstaged")
	repo.Write(tree{"reverted": "old", "ignored.log": "", "perfgate-report/.gitignore": "*\n", "perfgate-report/report.json": "{}"})
	s := open(t, targets.Options{Repo: repo.Dir, CacheDir: filepath.Join(repo.Dir, "cache")})
	s.checkout("HEAD")
	clean := s.resolve("working-tree")
	equal(t, "dirty", clean.Dirty, false)
	equal(t, "tree", clean.Tree, s.resolve("HEAD").Tree)

	repo.Git("update-index", "--assume-unchanged", "assumed")
	for _, name := range []string{"deleted", "was", "was-file"} {
		check(t, os.RemoveAll(filepath.Join(repo.Dir, name)))
	}
	edits := tree{"edited": "new", "assumed": "new", "src/new file é.jl": "new", "was": "file", "was-file/folder": "folder"}
	repo.Write(edits)
	dirty := s.resolve("working-tree")
	equal(t, "dirty", dirty.Dirty, true)
	repo.Write(tree{"edited": "during the run"})
	maps.Copy(edits, tree{".gitignore": "*.log\n", "reverted": "old", "unstaged": "old"})
	equal(t, "files", contents(t, must(s.Checkout(t.Context(), dirty, targets.Overlay{}))(t).Root), demoWith(edits))
}

func TestKindsOfClone(t *testing.T) {
	t.Parallel()
	history := func(repo *testkit.Repo) *testkit.Repo {
		repo.Write(demoWith(tree{".gitattributes": "benchmark export-ignore\n", "benchmark/benchmarks.jl": "suite"}))
		commit(repo, "old")
		commit(repo, "new")
		return repo
	}
	upstream := history(testkit.NewRepo(t))
	url := serve(t, upstream, true).repoURL
	after := func(repo *testkit.Repo, args ...string) *testkit.Repo { repo.Git(args...); return repo }
	for kind, build := range map[string]func(*testing.T) *testkit.Repo{
		"without blobs": func(t *testing.T) *testkit.Repo { return clone(t, "--filter=blob:none", url) },
		"without trees": func(t *testing.T) *testkit.Repo { return clone(t, "--filter=tree:0", url) },
		"shallow":       func(t *testing.T) *testkit.Repo { return clone(t, "--depth=1", url) },
		"shared":        func(t *testing.T) *testkit.Repo { return clone(t, "--shared", upstream.Dir) },
		"split index":   func(t *testing.T) *testkit.Repo { return after(clone(t, url), "update-index", "--split-index") },
		"sparse": func(t *testing.T) *testkit.Repo {
			return after(clone(t, "--filter=blob:none", "--sparse", url), "sparse-checkout", "set", "src")
		},
		"linked": func(t *testing.T) *testkit.Repo {
			repo := clone(t, url)
			repo.Git("worktree", "add", "-q", "--detach", "linked")
			repo.Dir = filepath.Join(repo.Dir, "linked")
			return repo
		},
		"sha256": func(t *testing.T) *testkit.Repo {
			repo := testkit.NewRepo(t)
			check(t, os.RemoveAll(filepath.Join(repo.Dir, ".git")))
			return history(after(repo, "init", "-q", "--object-format=sha256", "--initial-branch=main"))
		},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			repo := build(t)
			repo.Write(tree{"mark": "edited"})
			s := open(t, targets.Options{Repo: repo.Dir})
			gitDir := repo.Git("rev-parse", "--path-format=absolute", "--git-common-dir")
			before := fingerprint(t, gitDir)
			for name, mark := range (tree{"working-tree": "edited", "HEAD": "new", "HEAD~1": "old"}) {
				want := demoWith(tree{".gitattributes": "benchmark export-ignore\n", "benchmark/benchmarks.jl": "suite", "mark": mark})
				equal(t, name, contents(t, s.checkout(name).Root), want)
			}
			equal(t, "baseline", s.baseline("HEAD").Commit, s.resolve("HEAD~1").Commit)
			if kind != "split index" { // Git renews a shared index's time whenever it reads one.
				equal(t, "the Git folder", fingerprint(t, gitDir), before)
			}
		})
	}
}

func TestLinksAndALargeExecutable(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	testkit.WriteFiles(t, outside, tree{"data": "outside"})
	repo := demo(t)
	script := "#!/bin/sh" + strings.Repeat("\n", 9<<20)
	repo.Write(tree{"run.sh": script})
	check(t, os.Chmod(filepath.Join(repo.Dir, "run.sh"), 0o755))
	for name, target := range (tree{
		"src/relative": "../mark", "absolute": filepath.Join(repo.Dir, "mark"),
		"leaving": must(filepath.Rel(repo.Dir, filepath.Join(outside, "data")))(t),
	}) {
		check(t, os.Symlink(target, filepath.Join(repo.Dir, name)))
	}
	commit(repo, "old")
	commit(repo, "new")
	old := readOnly(t, repo).checkout("HEAD~1")
	equal(t, "files", contents(t, old.Root), demoWith(tree{"mark": "old", "src/relative": "old", "absolute": "old", "leaving": "outside", "run.sh": script}))
	equal(t, "mode", must(os.Stat(filepath.Join(old.Root, "run.sh")))(t).Mode(), 0o755)
}

func TestSubmodules(t *testing.T) {
	t.Parallel()
	inner := testkit.NewRepo(t)
	commit(inner, "old")
	repo := demo(t)
	for _, name := range []string{"kept", "dropped", "unused"} {
		repo.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.Dir, name)
	}
	repo.Commit("old")
	commit(inner, "new")
	repo.Git("-C", "kept", "pull", "-q")
	repo.Git("rm", "-q", "dropped")
	repo.Git("submodule", "deinit", "-q", "unused")
	repo.Commit("new")
	equal(t, "dirty", open(t, targets.Options{Repo: repo.Dir}).resolve("working-tree").Dirty, false)
	repo.Write(tree{"kept/mark": "edited"})
	s := readOnly(t, repo)
	for name, want := range map[string][3]string{"working-tree": {"edited"}, "HEAD": {"new"}, "HEAD~1": {"old", "old"}} {
		files := contents(t, s.checkout(name).Root)
		equal(t, name, [3]string{files["kept/mark"], files["dropped/mark"], files["unused/mark"]}, want)
	}
}

func TestLargeFileStorage(t *testing.T) {
	t.Parallel()
	repo := demo(t)
	pointer := func(content string) string {
		id := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		repo.Write(tree{filepath.Join(".git/lfs/objects", id[:2], id[2:4], id): content})
		return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", id, len(content))
	}
	repo.Write(tree{"pulled": pointer("old data"), "not-pulled": pointer("unused")})
	repo.Commit("old")
	repo.Write(tree{"pulled": "new data"})
	equal(t, "files", contents(t, open(t, targets.Options{Repo: repo.Dir}).checkout("HEAD").Root), demoWith(tree{"pulled": "old data", "not-pulled": pointer("unused")}))
}

func TestOverlayOnAPackageThatMoved(t *testing.T) {
	t.Parallel()
	repo := testkit.NewRepo(t)
	commit(repo, "no package")
	repo.Write(demoWith(tree{"benchmark/old.jl": "old", "perf/old.jl": "old", "benchmarking": "old"}))
	repo.Commit("at the root")
	repo.Git("rm", "-qr", ".")
	repo.Write(below("lib/Demo", versioned(testkit.Package("Demo", "f() = 1"), "0.2.0")))
	repo.Write(tree{"lib/Demo/benchmark/new.jl": "new"})
	s := open(t, targets.Options{Repo: filepath.Join(repo.Dir, "lib", "Demo")})
	candidate := s.checkout("working-tree")
	baseline := must(s.Checkout(t.Context(), s.resolve("HEAD"), targets.Overlay{From: candidate, Dirs: []string{"benchmark", "perf"}}))(t)
	equal(t, "files", contents(t, baseline.Dir), demoWith(tree{"benchmark/new.jl": "new", "benchmarking": "old", "mark": "no package"}))
	equal(t, "versions", []string{candidate.Version, baseline.Version}, []string{"0.2.0", "0.1.0"})

	for _, dir := range []string{".", "src", "../.."} {
		_, err := s.Checkout(t.Context(), s.resolve("HEAD"), targets.Overlay{From: candidate, Dirs: []string{dir}})
		mentions(t, err, "cannot be taken")
	}
	if _, err := s.Checkout(t.Context(), s.resolve("HEAD~1"), targets.Overlay{}); !errors.Is(err, targets.ErrNoPackage) {
		t.Errorf("before the package existed: %v", err)
	}
}

func TestLaterRunSeesNothingThatAWorkloadWrote(t *testing.T) {
	t.Parallel()
	repo := demo(t)
	repo.Write(tree{"rotten": "sound", "deleted": "", "data/file": ""})
	commit(repo, "first")
	options := targets.Options{Repo: repo.Dir, CacheDir: t.TempDir()}
	s := open(t, options)
	root := s.checkout("HEAD").Root
	want := fingerprint(t, root)

	rotten := filepath.Join(root, "rotten")
	when := must(os.Stat(rotten))(t).ModTime()
	testkit.WriteFiles(t, root, tree{"src/Demo.jl": "changed", "rotten": "SOUND", "out/locked/file": "", "../depot/compiled/kept": "code", "../depot/scratchspaces/data": ""})
	check(t, errors.Join(os.Chtimes(rotten, when, when), os.Chmod(filepath.Join(root, "out", "locked"), 0o500),
		os.Remove(filepath.Join(root, "deleted")), os.RemoveAll(filepath.Join(root, "data")), os.Symlink(repo.Dir, filepath.Join(root, "data"))))
	check(t, s.Close())

	s = open(t, options, repo.Dir)
	equal(t, "folder", s.checkout("working-tree").Root, root)
	equal(t, "files and times", fingerprint(t, root), want)
	depot := filepath.Join(root, "..", "depot")
	equal(t, "depot", contents(t, depot), tree{"compiled/kept": "code"})

	check(t, s.Close())
	testkit.WriteFiles(t, depot, tree{"compiled/kept": "c0de"})
	open(t, options).checkout("HEAD")
	equal(t, "depot that was corrupted", contents(t, depot), tree{})
}

func TestRunsAtOnceShareNoFolder(t *testing.T) {
	t.Parallel()
	repo := demo(t)
	commit(repo, "first")
	options := targets.Options{Repo: repo.Dir, CacheDir: t.TempDir(), CacheSize: 1}
	first, second := open(t, options), open(t, options)
	roots := map[string]bool{}
	mine := first.checkout("HEAD").Root
	for _, root := range []string{mine, first.checkout("HEAD").Root, second.checkout("HEAD").Root} {
		roots[root] = true
		equal(t, "length of the path", len(root), len(mine))
	}
	equal(t, "folders", len(roots), 3)
	check(t, second.Close())
	equal(t, "files after the other run's eviction", contents(t, mine)["mark"], "first")
	check(t, first.Close())
	equal(t, "cache", contents(t, options.CacheDir), tree{"git/.gitignore": "*\n", "targets/.gitignore": "*\n"})
}
