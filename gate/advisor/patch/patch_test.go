//go:build unix

package patch

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func sh(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", script, err, output)
	}
}

// everything describes each file and folder below dir, those of Git included.
func everything(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		must(t, err)
		info, err := entry.Info()
		must(t, err)
		content, _ := os.ReadFile(filepath.Join(dir, path))
		all[path] = fmt.Sprintf("%v %s", info.Mode(), content)
		return nil
	}))
	return all
}

func wantUnchanged(t *testing.T, dir string, before map[string]string) {
	t.Helper()
	if diff := cmp.Diff(before, everything(t, dir)); diff != "" {
		t.Errorf("the repository changed:\n%s", diff)
	}
}

// messy is a repository with staged, unstaged, untracked, ignored and deleted
// files, and with attributes that ask Git to convert them.
func messy(t *testing.T) *testkit.Repo {
	t.Helper()
	repo := testkit.NewRepo(t)
	repo.Write(map[string]string{
		".gitignore": "*.env\n", ".gitattributes": "*.jl text eol=lf ident\n",
		"src/a.jl": "one\n", "src/old/gone.jl": "old\n", "src/deleted.jl": "x\n", "src/grows": "file\n", "run.sh": "exit\n",
	})
	repo.Commit("start")
	repo.Write(map[string]string{"src/a.jl": "staged\n"})
	repo.Git("add", "src/a.jl")
	repo.Write(map[string]string{"src/a.jl": "unstaged $Id: x $\r\n", "src/né w.jl": "untracked\n", "secret.env": "ignored\n"})
	sh(t, repo.Dir, "rm src/deleted.jl; chmod 600 src/a.jl src/old/gone.jl; ln -s a.jl src/link.jl")
	return repo
}

func propose(t *testing.T, dir, script string) *Patch {
	t.Helper()
	w, err := Checkout(t.Context(), dir)
	must(t, err)
	defer w.Close()
	sh(t, w.Dir, script)
	p, err := w.Diff(t.Context(), func(path string) bool { return strings.HasPrefix(path, "test/") })
	must(t, err)
	return p
}

func apply(t *testing.T, dir string, p *Patch) error {
	_, err := Apply(t.Context(), dir, p)
	return err
}

func TestApplyAndRestoreAreExact(t *testing.T) {
	t.Parallel()
	repo := messy(t)
	before := everything(t, repo.Dir)
	p := propose(t, repo.Dir, `test ! -e secret.env; test ! -e src/deleted.jl
		printf 'more \r\n' >>src/a.jl; echo edited >>"src/né w.jl"; rm -r src/old src/grows; chmod +x run.sh
		mkdir -p src/new/deep src/grows; printf '\0\1' >src/new/deep/data.bin; : >src/grows/empty.jl
		git -c user.name=agent -c user.email=agent@example.invalid commit -qam mine; git gc -q; rm -rf .git`)
	wantUnchanged(t, repo.Dir, before)

	must(t, apply(t, repo.Dir, p))
	after := everything(t, repo.Dir)
	for path, want := range map[string]string{
		"src/a.jl": "-rw------- unstaged $Id: x $\r\nmore \r\n", "src/né w.jl": "untracked\nedited\n",
		"src/new/deep/data.bin": " \x00\x01", "src/grows/empty.jl": "-rw", "run.sh": "-rwx", ".git/index": before[".git/index"],
	} {
		if !strings.Contains(after[path], want) {
			t.Errorf("%s is %q, want %q", path, after[path], want)
		}
	}
	if _, left := after["src/old/gone.jl"]; left {
		t.Error("the deleted file is still there")
	}
	wantError(t, apply(t, repo.Dir, p), "has changed since")

	paths, err := Restore(t.Context(), repo.Dir)
	must(t, err)
	if !slices.Equal(paths, p.Files) {
		t.Errorf("restored %q, want %q", paths, p.Files)
	}
	wantUnchanged(t, repo.Dir, before)
	_, err = Restore(t.Context(), repo.Dir)
	wantError(t, err, "no applied patch")
}

func TestApplyRefusesATreeThatMoved(t *testing.T) {
	t.Parallel()
	p := propose(t, messy(t).Dir, "echo fast >src/a.jl; echo 1 >src/b.jl")
	for move, want := range map[string]string{
		"echo x >>run.sh": `"run.sh"`,
		"chmod +x run.sh": `"run.sh"`,
		"rm run.sh":       `"run.sh"`,
		"touch notes.txt": `"notes.txt"`,
		"mkdir -p .git/info; echo b.jl >>.git/info/exclude; echo mine >src/b.jl": "already exists",
	} {
		repo := messy(t)
		sh(t, repo.Dir, move)
		before := everything(t, repo.Dir)
		wantError(t, apply(t, repo.Dir, p), want)
		wantUnchanged(t, repo.Dir, before)
	}
}

func TestRestoreLosesNoLaterEdit(t *testing.T) {
	t.Parallel()
	repo := messy(t)
	for _, script := range []string{"echo first >src/a.jl", "echo second >src/a.jl"} {
		must(t, apply(t, repo.Dir, propose(t, repo.Dir, script)))
	}
	sh(t, repo.Dir, "echo mine >src/a.jl; echo mine >run.sh")
	before := everything(t, repo.Dir)
	_, err := Restore(t.Context(), repo.Dir)
	wantError(t, err, `would lose edits made since the patch was applied ("src/a.jl")`)
	wantUnchanged(t, repo.Dir, before)

	sh(t, repo.Dir, "echo second >src/a.jl")
	for _, want := range []string{"first", "unstaged"} {
		_, err = Restore(t.Context(), repo.Dir)
		must(t, err)
		sh(t, repo.Dir, "grep -q "+want+" src/a.jl; grep -q mine run.sh")
	}
}

func TestOnlyThePackagesOwnSourceIsProposed(t *testing.T) {
	t.Parallel()
	repo := testkit.NewRepo(t)
	repo.Write(map[string]string{"lib/P/src/a.jl": "one\n", "lib/P/test/t.jl": "strict\n", "lib/Q/b.jl": "two\n"})
	dir := filepath.Join(repo.Dir, "lib", "P")
	p := propose(t, dir, "echo x >src/a.jl; rm test/t.jl; echo x >../Q/b.jl; ln -s ../../../.. src/out")
	if !slices.Equal(p.Files, []string{"lib/P/src/a.jl"}) || !slices.Equal(p.LeftOut, []string{"lib/P/src/out", "lib/P/test/t.jl", "lib/Q/b.jl"}) {
		t.Errorf("changes %q, and leaves out %q", p.Files, p.LeftOut)
	}
	must(t, apply(t, dir, p))
	sh(t, dir, "grep -q x src/a.jl; grep -q strict test/t.jl; grep -q two ../Q/b.jl; test ! -L src/out")
}

func TestTreesThatCannotBeIsolated(t *testing.T) {
	t.Parallel()
	for _, target := range []string{t.TempDir(), "../../absent"} {
		repo := messy(t)
		must(t, os.Symlink(target, filepath.Join(repo.Dir, "src", "out")))
		_, err := Checkout(t.Context(), repo.Dir)
		wantError(t, err, `"src/out" leads out of the repository`)
	}
}

func TestAPatchCannotReachOutsideTheTree(t *testing.T) {
	t.Parallel()
	repo := messy(t)
	before := everything(t, filepath.Dir(repo.Dir))
	p := propose(t, repo.Dir, "echo x >innocent")
	for _, path := range []string{"../outside", ".git/planted"} {
		forged := &Patch{Base: p.Base, Diff: []byte(strings.ReplaceAll(string(p.Diff), "innocent", path))}
		wantError(t, apply(t, repo.Dir, forged), "invalid path")
	}
	wantUnchanged(t, filepath.Dir(repo.Dir), before)
}
