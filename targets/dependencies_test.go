package targets_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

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
	sides[4].ShownOnly = true
	// An earlier run has compiled the candidate's version of Dep in the user's depot.
	must(s.Prepare(t.Context(), benchmark, sides[:1]))(t)
	got := must(s.Prepare(t.Context(), benchmark, sides))(t)

	equal(t, "candidate", got[0].Versions, tree{"Dep": "2.0.0", "Other": "1.0.0"})
	equal(t, "wider bounds", got[1].Versions, got[0].Versions)
	equal(t, "bounds apart", got[2].Versions, tree{"Dep": "1.1.0", "Other": "1.0.0"})
	equal(t, "pinned", got[4].Versions, tree{"Dep": "1.0.0", "Other": "1.0.0"})
	prints(t, got[2], "import Demo, Dep, Other; print(Dep.V, Other.V)", "1.1.01.0.0")

	// Only what all gated sides have alike, and what is merely shown, may come compiled from the user's depot.
	const shared = `print([Base.isprecompiled(Base.identify_package(name)) for name in ["Dep", "Other"]])`
	for i, want := range map[int]string{0: "Bool[0, 1]", 4: "Bool[1, 1]"} {
		env := got[i].Env
		script := worker.Script{Source: shared, Flags: []string{"--project=" + env.Project}}
		out := must(env.Julia.Script(t.Context(), script))(t)
		equal(t, fmt.Sprint("what side ", i, " finds compiled"), string(out), want)
	}
	equal(t, "where a worker's lazy artifacts go",
		must(filepath.EvalSymlinks(filepath.Join(got[0].Env.Depot, "artifacts")))(t),
		must(filepath.EvalSymlinks(filepath.Join(d.dir, "artifacts")))(t))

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
	private, deeper := testkit.NewRepo(t), testkit.NewRepo(t)
	deeper.Write(testkit.Package("Deeper", ""))
	deeper.Commit("deeper")
	private.Write(below("pkg", testkit.Package("Private", "import Dep, Deeper\nf() = Dep.V", dep("Dep"), dep("Deeper"), dep("Beside"),
		"[sources]", `Beside = { path = "../lib/Beside" }`, fmt.Sprintf("Deeper = { url = %q }", deeper.Dir))))
	private.Write(below("lib/Beside", testkit.Package("Beside", "")))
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
	equal(t, "versions", side.Versions["Private"], "0.1.0#"+private.Git("rev-parse", "wanted:pkg")[:7])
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
	check(t, os.RemoveAll(filepath.Join(d.dir, "registries")))
	run("in a restored depot, which has no registry", false, "1.1.0")
}

func TestStaleRegistryIsUpdatedWhenItLacksAVersion(t *testing.T) {
	d := newDepot(t)
	upstream, installed := testkit.NewRepo(t), filepath.Join(d.dir, "registries", "Local")
	d.publish("Dep", "1.0.0")
	upstream.Write(contents(t, installed))
	upstream.Commit("old")
	d.publish("Dep", "2.0.0")
	newer := contents(t, installed)
	check(t, os.RemoveAll(installed))
	upstream.Git("clone", "-q", ".", installed)
	upstream.Write(newer)
	upstream.Commit("new")

	repo := testkit.NewRepo(t)
	repo.Write(testkit.Package("Demo", "", dep("Dep"), "[compat]", `Dep = "2"`))
	equal(t, "versions", readOnly(t, repo).prepare(benchmark, "working-tree")[0].Versions, tree{"Dep": "2.0.0"})
}

func TestArtifactsAreInstalledForEachJulia(t *testing.T) {
	newDepot(t).publish("Unused", "1.0.0")
	data, archive := testkit.NewRepo(t), filepath.Join(t.TempDir(), "data.tar.gz")
	commit(data, "artifact")
	data.Git("archive", "--output", archive, "HEAD^{tree}")
	repo := testkit.NewRepo(t)
	repo.Write(testkit.Package("Demo", "using Artifacts\nf() = read(joinpath(artifact\"data\", \"mark\"), String)", `Artifacts = "56f22d72-fd6d-98f1-02f0-08ddc0907c33"`))
	repo.Write(tree{"Artifacts.toml": fmt.Sprintf("[data]\ngit-tree-sha1 = %q\n[[data.download]]\nurl = %q\nsha256 = \"%x\"\n",
		data.Git("rev-parse", "HEAD^{tree}"), "file://"+archive, sha256.Sum256(must(os.ReadFile(archive))(t)))})

	s := readOnly(t, repo)
	sides := s.sides("working-tree", "working-tree")
	// Like juliaup's launcher, this one has no standard library beside it.
	sides[1].Julia.Exe = filepath.Join(t.TempDir(), "launcher")
	check(t, os.WriteFile(sides[1].Julia.Exe, fmt.Appendf(nil, "#!/bin/sh\nexec '%s' \"$@\"\n", sides[0].Julia.Exe), 0o755))
	prints(t, must(s.Prepare(t.Context(), benchmark, sides))(t)[1], "import Demo; print(Demo.f())", "artifact")
}
