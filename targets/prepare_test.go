package targets_test

import (
	"fmt"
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
		Location: &report.Location{File: "deps/build.jl", Line: 2}, Log: "logs/build-working-tree.perfgate.log",
	})
	mentions(t, contents(t, logs)["build-working-tree.perfgate.log"], "no compiler", "Stacktrace")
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
