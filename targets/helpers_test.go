package targets_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/targets"
)

type tree = map[string]string

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "JULIA_PKG_SERVER": ""} {
		_ = os.Setenv(name, value)
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func mentions(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); !strings.Contains(text, part) {
			t.Errorf("%q does not mention %q", text, part)
		}
	}
}

// demo is a repository with the package Demo, not yet committed.
func demo(t *testing.T) *testkit.Repo {
	repo := testkit.NewRepo(t)
	repo.Write(testkit.Package("Demo", "f() = 0"))
	return repo
}

// commit commits a file that holds the message, by which a test knows the commit.
func commit(repo *testkit.Repo, message string) string {
	repo.Write(tree{"mark": message})
	return repo.Commit(message)
}

func below(dir string, files tree) tree {
	moved := tree{}
	for name, text := range files {
		moved[dir+"/"+name] = text
	}
	return moved
}

// clone runs git clone, whose last argument is the source.
func clone(t *testing.T, args ...string) *testkit.Repo {
	repo := testkit.NewRepo(t)
	check(t, os.RemoveAll(filepath.Join(repo.Dir, ".git")))
	repo.Git(append(append([]string{"clone", "--quiet"}, args...), ".")...)
	return repo
}

// store is a Store that fails the test on errors.
type store struct {
	*targets.Store
	t *testing.T
}

// open opens a store with a cache of its own unless the options name one. The
// test fails if anything below watch differs once the store is closed.
func open(t *testing.T, options targets.Options, watch ...string) store {
	t.Helper()
	if options.CacheDir == "" {
		options.CacheDir = t.TempDir()
	}
	if options.CacheSize == 0 {
		options.CacheSize = 1 << 30
	}
	for _, dir := range watch {
		before := fingerprint(t, dir)
		t.Cleanup(func() { equal(t, "the user's files", fingerprint(t, dir), before) })
	}
	s := must(targets.Open(t.Context(), options))(t)
	t.Cleanup(func() { check(t, s.Close()) })
	return store{s, t}
}

// readOnly opens a repository that nothing may write to from now on.
func readOnly(t *testing.T, repo *testkit.Repo) store {
	t.Helper()
	return open(t, targets.Options{Repo: repo.Dir}, repo.Dir)
}

func (s store) resolve(name string) targets.Revision {
	s.t.Helper()
	return must(s.Resolve(s.t.Context(), name))(s.t)
}

func (s store) checkout(name string) *targets.Checkout {
	s.t.Helper()
	return must(s.Checkout(s.t.Context(), s.resolve(name), targets.Overlay{}))(s.t)
}

func (s store) baseline(name string) targets.Revision {
	s.t.Helper()
	return must(s.DefaultBaseline(s.t.Context(), s.resolve(name)))(s.t)
}

// contents has the files below a folder, following links.
func contents(t *testing.T, dir string) tree {
	t.Helper()
	found := tree{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, item fs.DirEntry, err error) error {
		if err == nil && !item.IsDir() {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			found[name] = string(data)
		}
		return err
	}))
	return found
}

func fingerprint(t *testing.T, dir string) tree {
	t.Helper()
	found := contents(t, dir)
	for name, text := range found {
		found[name] = fmt.Sprintf("%x %v", sha256.Sum256([]byte(text)), must(os.Lstat(filepath.Join(dir, name)))(t).ModTime())
	}
	return found
}
