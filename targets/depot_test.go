package targets_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// depot is the user's Julia depot for one test, with a registry of local repositories.
type depot struct {
	t     *testing.T
	dir   string
	repos map[string]*testkit.Repo
}

func newDepot(t *testing.T) *depot {
	d := &depot{t: t, dir: t.TempDir(), repos: map[string]*testkit.Repo{}}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("JULIA_DEPOT_PATH", d.dir+string(os.PathListSeparator))
	return d
}

func (d *depot) add(name, text string) {
	path := filepath.Join("registries", "Local", name)
	before, _ := os.ReadFile(filepath.Join(d.dir, path))
	testkit.WriteFiles(d.t, d.dir, tree{path: string(before) + text})
}

// register records that a version's files are a tree of a repository.
func (d *depot) register(name, version, repo, treeHash string) {
	if _, err := os.Stat(filepath.Join(d.dir, "registries")); err != nil {
		d.add("Registry.toml", fmt.Sprintf("name = \"Local\"\nuuid = %q\n[packages]\n", testkit.UUID("Local")))
	}
	if _, err := os.Stat(filepath.Join(d.dir, "registries", "Local", name)); err != nil {
		d.add("Registry.toml", fmt.Sprintf("%s = { name = %q, path = %[2]q }\n", testkit.UUID(name), name))
		d.add(name+"/Package.toml", fmt.Sprintf("name = %q\nuuid = %q\nrepo = %q\n", name, testkit.UUID(name), repo))
	}
	d.add("Registry.toml", "\n")
	d.add(name+"/Versions.toml", fmt.Sprintf("[%q]\ngit-tree-sha1 = %q\n", version, treeHash))
}

// publish registers a package whose constant V is its version. Each of deps is
// a name, a space and the versions that are allowed.
func (d *depot) publish(name, version string, deps ...string) {
	if d.repos[name] == nil {
		d.repos[name] = testkit.NewRepo(d.t)
	}
	repo := d.repos[name]
	var lines []string
	for _, entry := range deps {
		other, bound, _ := strings.Cut(entry, " ")
		lines = append(lines, dep(other))
		defer d.add(name+"/Deps.toml", fmt.Sprintf("[%q]\n%s\n", version, dep(other)))
		defer d.add(name+"/Compat.toml", fmt.Sprintf("[%q]\n%s = %q\n", version, other, bound))
	}
	repo.Write(versioned(testkit.Package(name, fmt.Sprintf("const V = %q", version), lines...), version))
	repo.Commit(version)
	d.register(name, version, repo.Dir, repo.Git("rev-parse", "HEAD^{tree}"))
}

func versioned(pkg tree, version string) tree {
	pkg["Project.toml"] = strings.Replace(pkg["Project.toml"], "0.1.0", version, 1)
	return pkg
}

func dep(name string) string { return fmt.Sprintf("%s = %q", name, testkit.UUID(name)) }

func julia(t *testing.T) worker.Julia { return must(worker.Find(t.Context(), testkit.Julia(t)))(t) }

func (s store) sides(names ...string) []targets.Side {
	var sides []targets.Side
	for _, name := range names {
		sides = append(sides, targets.Side{Checkout: s.checkout(name), Julia: julia(s.t)})
	}
	return sides
}

// prepare fails the test if a side has a problem.
func (s store) prepare(need targets.Need, names ...string) []targets.Prepared {
	s.t.Helper()
	prepared := must(s.Prepare(s.t.Context(), need, s.sides(names...)))(s.t)
	for i, side := range prepared {
		if side.Problem != nil {
			s.t.Fatalf("%s: %s", names[i], side.Problem.Message)
		}
	}
	return prepared
}

// prints runs Julia code in an environment with nothing else on the load path.
func prints(t *testing.T, side targets.Prepared, code, want string) {
	t.Helper()
	out := must(side.Env.Julia.Script(t.Context(), worker.Script{
		Source: code, Dir: side.Env.Dir, Flags: []string{"--compiled-modules=no", "--compile=min", "-O0"},
		Vars: []string{"JULIA_LOAD_PATH=" + side.Env.Project},
	}))(t)
	equal(t, code, string(out), want)
}
