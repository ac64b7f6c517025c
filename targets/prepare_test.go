package targets_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/targets"
)

const (
	crc32c    = `CRC32c = "8bf52ea8-c179-5cab-976a-9e18b702a9bc"`
	base64Dep = `Base64 = "2a0f44e3-6c83-55bd-87e4-b1978d98bd5f"`
)

var benchmark = targets.Need{Name: "benchmark", Project: "benchmark"}

// withoutPkg gives Julia an empty depot, and fails the test if Pkg comes to use it.
func withoutPkg(t *testing.T) {
	d := newDepot(t)
	t.Setenv("JULIA_PKG_OFFLINE", "true")
	t.Cleanup(func() { equal(t, "the user's depot", contents(t, d.dir), tree{}) })
}

func TestStandardLibrariesNeedNoPkg(t *testing.T) {
	withoutPkg(t)
	repo := demo(t)
	repo.Commit("no dependencies")
	repo.Write(testkit.Package("Demo", "using CRC32c\nf() = 1", crc32c))
	repo.Write(tree{
		"benchmark/Project.toml": "[deps]\n" + dep("Demo") + "\n" + dep("PerfChecker") + "\n" + base64Dep + "\n[compat]\nDemo = \"7\"\n",
		"benchmark/Manifest.toml": fmt.Sprintf("julia_version = \"1.99.0\"\nmanifest_format = \"2.0\"\n[[deps.Demo]]\nuuid = %q\npath = %q\n[[deps.Gone]]\nuuid = %q\n",
			testkit.UUID("Demo"), repo.Dir, testkit.UUID("Gone")),
	})
	sides := readOnly(t, repo).prepare(benchmark, "working-tree", "HEAD")
	prints(t, sides[0], "using Demo, CRC32c, Base64; print(Demo.f(), pkgdir(Demo))", "1"+sides[0].Env.Dir)
	prints(t, sides[1], "using Demo; print(Demo.f(), pkgdir(Demo))", "0"+sides[1].Env.Dir)
	equal(t, "length of the environment's path", len(sides[0].Env.Project), len(sides[1].Env.Project))
}

func TestTestDependencies(t *testing.T) {
	withoutPkg(t)
	repo := testkit.NewRepo(t)
	pkg := testkit.Package("Demo", "")
	repo.Write(tree{
		"src/Demo.jl":       pkg["src/Demo.jl"],
		"JuliaProject.toml": pkg["Project.toml"] + "[extras]\n" + crc32c + "\n" + dep("Unused") + "\n[targets]\ntest = [\"CRC32c\"]\n",
	})
	repo.Commit("extras")
	repo.Write(tree{"test/Project.toml": "[deps]\n" + base64Dep + "\n" + dep("Helper")})
	repo.Write(below("test/Helper", testkit.Package("Helper", "")))
	sides := readOnly(t, repo).prepare(targets.Need{Name: "test", Test: true}, "working-tree", "HEAD")
	const loadable = `print(join(filter(name -> Base.find_package(name) !== nothing, ["Demo", "Test", "Base64", "CRC32c", "Helper"]), " "))`
	prints(t, sides[0], loadable, "Demo Test Base64 Helper")
	prints(t, sides[1], loadable, "Demo Test CRC32c")
}

func TestSiblingsComeFromEachSidesOwnCheckout(t *testing.T) {
	withoutPkg(t)
	outside := t.TempDir()
	testkit.WriteFiles(t, outside, testkit.Package("Outside", "f() = 7"))
	repo := testkit.NewRepo(t)
	write := func(n int) {
		body := fmt.Sprint("f() = ", n)
		repo.Write(testkit.Package("Root", body))
		repo.Write(below("lib/Relative", testkit.Package("Relative", body)))
		repo.Write(below("lib/Absolute", testkit.Package("Absolute", body)))
		repo.Write(below("test/Extra", testkit.Package("Extra", body)))
	}
	write(1)
	repo.Write(below("a/test/Relative", testkit.Package("Relative", `f() = "fixture"`)))
	repo.Write(below("lib/Sub", testkit.Package("Sub", "", dep("Root"), dep("Relative"), dep("Absolute"), dep("Outside"),
		"[sources]", `Relative = { path = "../Relative" }`,
		fmt.Sprintf("Absolute = { path = %q }", filepath.Join(repo.Dir, "lib", "Absolute")),
		fmt.Sprintf("Outside = { path = %q }", must(filepath.Rel(filepath.Join(repo.Dir, "lib", "Sub"), outside))(t)))))
	repo.Commit("monorepo")
	write(2)
	s := open(t, targets.Options{Repo: filepath.Join(repo.Dir, "lib", "Sub")}, repo.Dir)
	equal(t, "subfolder", s.Subdir(), "lib/Sub")
	sides := s.prepare(targets.Need{Name: "benchmark", Develop: []string{"test/Extra"}}, "working-tree", "HEAD")
	const code = "import Sub, Root, Relative, Absolute, Extra, Outside; print(Root.f(), Relative.f(), Absolute.f(), Extra.f(), Outside.f())"
	prints(t, sides[0], code, "22227")
	prints(t, sides[1], code, "11117")
}

func TestWorkspaceExtensionsAndPreferences(t *testing.T) {
	withoutPkg(t)
	repo := testkit.NewRepo(t)
	repo.Write(testkit.Package("Demo", "function f end", "[weakdeps]", dep("Trigger"), "[extensions]", `DemoExt = "Trigger"`,
		"[workspace]", `projects = ["benchmark"]`, "[preferences.Demo]", "a = 1", "b = 1", "c = 1"))
	repo.Write(below("lib/Trigger", testkit.Package("Trigger", "")))
	repo.Write(tree{
		"ext/DemoExt.jl":                  "module DemoExt\nimport Demo\nDemo.f() = \"extended\"\nend\n",
		"benchmark/Project.toml":          "[deps]\n" + dep("Trigger") + "\n[sources]\nTrigger = { path = \"../lib/Trigger\" }\n",
		"benchmark/LocalPreferences.toml": "[Demo]\nc = 3\n",
		".gitignore":                      "/LocalPreferences.toml\n",
		"LocalPreferences.toml":           "[Demo]\nb = 2\nc = 2\n",
	})
	repo.Commit("workspace")
	side := readOnly(t, repo).prepare(benchmark, "HEAD")[0]
	prints(t, side, `using Demo, Trigger; p = Base.get_preferences(Base.PkgId(Demo).uuid); print(Demo.f(), p["a"], p["b"], p["c"])`, "extended123")
}

func TestBuildScripts(t *testing.T) {
	withoutPkg(t)
	repo := testkit.NewRepo(t)
	repo.Write(testkit.Package("Demo", `include("../deps/deps.jl")`))
	repo.Write(tree{"deps/build.jl": `println("building"); write("deps.jl", "const BUILT = 42")`})
	repo.Commit("builds")
	repo.Write(tree{"deps/build.jl": "println(1)\nerror(\"no compiler\")\n"})
	logs := t.TempDir()
	s := open(t, targets.Options{Repo: repo.Dir, Logs: logs}, repo.Dir)
	sides := must(s.Prepare(t.Context(), benchmark, s.sides("working-tree", "HEAD")))(t)
	equal(t, "problem", sides[0].Problem, &report.Problem{
		Cause: report.CauseThrew, Message: "deps/build.jl failed: no compiler",
		Location: &report.Location{File: "deps/build.jl", Line: 2}, Log: "logs/build-working-tree.log",
	})
	mentions(t, contents(t, logs)["build-working-tree.log"], "no compiler", "Stacktrace")
	prints(t, sides[1], "import Demo; print(Demo.BUILT)", "42")
}

func TestBrokenSuiteProjectFailsItsSideOnly(t *testing.T) {
	withoutPkg(t)
	repo := demo(t)
	repo.Write(tree{"benchmark/Project.toml": "\ufeff[deps]\r\n" + strings.ToUpper(crc32c[:4]) + crc32c[4:] + "\r\n"})
	repo.Commit("saved on Windows")
	repo.Write(tree{"benchmark/Project.toml": "[deps]\nCRC32c = \n"})
	s := readOnly(t, repo)
	sides := must(s.Prepare(t.Context(), benchmark, s.sides("working-tree", "HEAD")))(t)
	equal(t, "location", sides[0].Problem.Location, &report.Location{File: "benchmark/Project.toml", Line: 2})
	prints(t, sides[1], "import CRC32c; print(1)", "1")
}

// bounded is Demo with bounds on Dep and Other.
func bounded(depBound, otherBound string) tree {
	return testkit.Package("Demo", "", dep("Dep"), dep("Other"), "[compat]", fmt.Sprintf("Dep = %q\nOther = %q", depBound, otherBound))
}

func twoMajors(t *testing.T) *depot {
	d := newDepot(t)
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0"} {
		d.publish("Dep", version)
		d.publish("Other", version)
	}
	return d
}

func TestVersionsMatchWhereverCompatAllows(t *testing.T) {
	d := twoMajors(t)
	repo := testkit.NewRepo(t)
	for _, release := range [][3]string{{"missing", "9", "1"}, {"apart", "1", "1, 2"}, {"wider", "1, 2", "1, 2"}} {
		repo.Write(bounded(release[1], release[2]))
		repo.Commit(release[0])
		repo.Tag(release[0])
	}
	repo.Write(bounded("2", "=1.0.0"))
	logs := t.TempDir()
	s := open(t, targets.Options{Repo: repo.Dir, Logs: logs}, repo.Dir)
	sides := s.sides("working-tree", "wider", "apart", "missing", "wider")
	sides[4].Pins = []targets.Pin{{Name: "Dep", Version: "1.0"}}
	got := must(s.Prepare(t.Context(), benchmark, sides))(t)

	equal(t, "candidate", got[0].Versions, tree{"Dep": "2.0.0", "Other": "1.0.0"})
	equal(t, "wider bounds", got[1].Versions, got[0].Versions)
	equal(t, "bounds apart", got[2].Versions, tree{"Dep": "1.1.0", "Other": "1.0.0"})
	equal(t, "pinned", got[4].Versions, tree{"Dep": "1.0.0", "Other": "1.0.0"})
	prints(t, got[2], "import Demo, Dep, Other; print(Dep.V, Other.V)", "1.1.01.0.0")

	problem := got[3].Problem
	mentions(t, problem.Message, "Unsatisfiable requirements", "Dep")
	equal(t, "location", problem.Location, &report.Location{File: "Project.toml", Line: 9})
	mentions(t, contents(t, logs)[strings.TrimPrefix(problem.Log, "logs/")], "Unsatisfiable requirements")

	compiled := must(filepath.Glob(filepath.Join(d.dir, "compiled", "*", "[DO]e*[po]")))(t)
	if len(compiled) != 1 || filepath.Base(compiled[0]) != "Dep" {
		t.Errorf("of Demo and Dep, the user's depot has compiled %v", compiled)
	}
}

func TestTwoSidesMeetHalfway(t *testing.T) {
	twoMajors(t)
	repo := testkit.NewRepo(t)
	repo.Write(bounded("1", "1"))
	repo.Commit("narrow")
	repo.Write(bounded("1, 2", "2"))
	repo.Write(tree{"benchmark/Project.toml": "[deps]\n" + dep("Other") + "\n[compat]\nOther = \"2\"\n"})
	s := readOnly(t, repo)
	sides := s.sides("working-tree", "HEAD")
	sides[1].Checkout = must(s.Checkout(t.Context(), s.resolve("HEAD"), targets.Overlay{From: sides[0].Checkout, Dirs: []string{"benchmark"}}))(t)
	got := must(s.Prepare(t.Context(), benchmark, sides))(t)
	equal(t, "candidate", got[0].Versions, tree{"Dep": "1.1.0", "Other": "2.0.0"})
	equal(t, "baseline", got[1].Versions, tree{"Dep": "1.1.0", "Other": "1.1.0"})
}

func TestDependencyKnownOnlyByURL(t *testing.T) {
	newDepot(t).publish("Dep", "1.0.0")
	private := testkit.NewRepo(t)
	private.Write(below("pkg", testkit.Package("Private", "import Dep\nf() = Dep.V", dep("Dep"))))
	private.Commit("wanted")
	private.Tag("wanted")
	private.Write(below("pkg", testkit.Package("Private", "f() = 0")))
	private.Commit("later")
	repo := testkit.NewRepo(t)
	repo.Write(testkit.Package("Demo", "import Private\nf() = Private.f()", dep("Private"),
		"[sources]", fmt.Sprintf(`Private = { url = %q, rev = "wanted", subdir = "pkg" }`, private.Dir)))
	repo.Commit("private dependency")
	side := readOnly(t, repo).prepare(benchmark, "HEAD")[0]
	prints(t, side, "import Demo; print(Demo.f())", "1.0.0")
	equal(t, "versions", side.Versions, tree{"Dep": "1.0.0", "Private": "0.1.0#" + private.Git("rev-parse", "wanted:pkg")[:7]})
}

func TestSuppliedToolThatDependsOnThePackage(t *testing.T) {
	d := newDepot(t)
	d.publish("Demo", "1.0.0")
	d.publish("Tool", "1.0.0", "Demo 1")
	repo := testkit.NewRepo(t)
	repo.Write(versioned(testkit.Package("Demo", `const V = "unreleased"`), "2.0.0-dev"))
	repo.Commit("next major")
	side := readOnly(t, repo).prepare(targets.Need{Name: "benchmark", Supply: []string{"Tool"}}, "HEAD")[0]
	prints(t, side, "import Tool; @eval Tool import Demo; print(Tool.Demo.V)", "unreleased")
	equal(t, "compiled in the user's depot", must(filepath.Glob(filepath.Join(d.dir, "compiled", "*", "Tool")))(t), nil)
}

func TestSiblingReachedThroughARegisteredPackage(t *testing.T) {
	d := newDepot(t)
	d.publish("Base2", "1.0.0")
	d.publish("Between", "1.0.0", "Base2 1")
	repo := testkit.NewRepo(t)
	repo.Write(testkit.Package("Demo", "", dep("Between")))
	repo.Write(below("lib/Base2", versioned(testkit.Package("Base2", `const V = "sibling"`), "1.0.1")))
	repo.Commit("monorepo")
	side := readOnly(t, repo).prepare(benchmark, "HEAD")[0]
	prints(t, side, "import Between; @eval Between import Base2; print(Between.Base2.V)", "sibling")
}

func TestManifestOfThisJuliaChoosesTheVersions(t *testing.T) {
	d := twoMajors(t)
	repo := testkit.NewRepo(t)
	repo.Write(bounded("1", "2"))
	manifest := fmt.Sprintf("julia_version = %q\nmanifest_format = \"2.0\"\n", julia(t).Version)
	repo.Write(tree{"Manifest.toml": manifest + fmt.Sprintf("[[deps.Dep]]\nuuid = %q\nversion = \"1.0.0\"\ngit-tree-sha1 = %q\n",
		testkit.UUID("Dep"), d.repos["Dep"].Git("rev-parse", "HEAD~2^{tree}"))})
	repo.Commit("stale manifest, without Other")
	equal(t, "versions", readOnly(t, repo).prepare(benchmark, "HEAD")[0].Versions, tree{"Dep": "1.0.0", "Other": "2.0.0"})
}

func TestResolutionIsReusedWhileItHolds(t *testing.T) {
	d := newDepot(t)
	d.publish("Dep", "1.0.0")
	repo := testkit.NewRepo(t)
	repo.Write(testkit.Package("Demo", "", dep("Dep")))
	repo.Commit("first")
	cacheDir := t.TempDir()
	run := func(when string, wantPkg bool, want string) {
		t.Helper()
		logs := t.TempDir()
		s := open(t, targets.Options{Repo: repo.Dir, CacheDir: cacheDir, Logs: logs})
		equal(t, "version "+when, s.prepare(benchmark, "working-tree", "HEAD")[0].Versions["Dep"], want)
		equal(t, "whether Pkg ran "+when, len(contents(t, logs)) > 0, wantPkg)
		check(t, s.Close())
	}
	run("at first", true, "1.0.0")
	commit(repo, "a change to the source")
	run("on another commit", false, "1.0.0")
	d.publish("Dep", "1.1.0")
	run("after the registry moved", true, "1.1.0")
	check(t, os.RemoveAll(filepath.Join(d.dir, "packages")))
	run("after the depot lost the package", true, "1.1.0")
	for _, path := range must(filepath.Glob(filepath.Join(cacheDir, "targets", "*", "answers.toml")))(t) {
		check(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(must(os.ReadFile(path))(t)), "1.1.0", "1.7.0")), 0o644))
	}
	run("with a corrupt cache", true, "1.1.0")
}
