package derive

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/reach"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// In these texts, LOG is a file to which every effect adds a line, and the two
// sides of each «before¦after» are for the two commits.
const (
	source = `import Sockets
note(what) = open(io -> println(io, what), LOG, "a")
struct Box; «¦pad::Int; »value::Int; end
box(x) = Box(«¦0, »x)
unbox(b::Box) = b.value
drain!(xs) = pop!(xs)
weigh(x) = x.weight + 1
writes(x) = (note("writes"); x)
wrote_before(x) = («note("wrote before")¦nothing»; x)
spills(xs) = (length(xs) > 6 && note("spills"); sum(xs))
dials(port) = (close(Sockets.connect(Sockets.localhost, port)); 1)
talks(x) = (println(x); x)
fixed(x) = «error("no")¦x»
rounds(x) = «floor¦ceil»(x)
in_item(x) = x + 1
"""
` + "```jldoctest\njulia> n = 2;\n\njulia> Demo.in_doctest(n)\n3\n```" + `
"""
in_doctest(x) = x + 1
macro compile_workload(_) end
in_workload(x) = x + 1
@compile_workload begin
    in_workload(1)
end`
	tests = `using Demo, Test, NotInstalled
struct Parcel; weight::Int; end
check(x) = @test Demo.weigh(x) > 0
@testset "all" begin
    @test false
    @test error("thrown")
    b = Demo.box(3)
    @test Demo.unbox(b) == 3
    xs = [1]
    @test Demo.drain!(xs) == 1
    check(Parcel(2))
    @safetestset "effects" include("effects.jl")
end
withenv(() -> include("wrapped.jl"), "SANDBOX" => "1")
haskey(ENV, "LIVE_TESTS_OF_DEMO") || exit()
Demo.note("live")`
	effects = `using Demo
@test Demo.writes(1) == 1
@test Demo.wrote_before(1) == 1
@test Demo.spills([1, 2]) == 3
@test Demo.dials(PORT) == 1
@test Demo.talks(1) == 1
@test Demo.fixed(1) == 1
@test Demo.rounds(0.5) == 1`
)

func oneSide(text string, side int) string {
	for strings.Contains(text, "«") {
		head, rest, _ := strings.Cut(text, "«")
		both, tail, _ := strings.Cut(rest, "»")
		text = head + strings.Split(both, "¦")[side] + tail
	}
	return text
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sitesOf prepares the last commit of a repository and its parent.
func sitesOf(t *testing.T, repo *testkit.Repo) []worker.Site {
	t.Helper()
	s := config.Default()
	s.Repo, s.Out, s.Julia, s.CacheDir = repo.Dir, t.TempDir(), testkit.Julia(t), testkit.CacheDir(t)
	w, err := prepare.Open(t.Context(), s, 1)
	check(t, err)
	t.Cleanup(w.Close)
	l, err := lineup.Candidates(t.Context(), w.Store, s)
	check(t, err)
	check(t, l.Complete(t.Context(), lineup.Declaration{}))
	prepared, err := w.Prepare(t.Context(), l)
	check(t, err)
	check(t, prepared.Build(t.Context()))
	return prepared.Suites[0].Sites
}

func TestCallsAreRecordedFromEverySourceAndEffectsAreNeverRepeated(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer func() { _ = server.Close() }()
	var dialled atomic.Int32
	go func() {
		for connection, err := server.Accept(); err == nil; connection, err = server.Accept() {
			dialled.Add(1)
			_ = connection.Close()
		}
	}()
	log := filepath.Join(t.TempDir(), "log")
	fill := strings.NewReplacer("LOG", fmt.Sprintf("%q", log), "PORT", fmt.Sprint(server.Addr().(*net.TCPAddr).Port))
	repo := testkit.NewRepo(t)
	var module string
	for side := range 2 {
		files := testkit.Package("Demo", oneSide(fill.Replace(source), side))
		files["Project.toml"] += "\n[deps]\nSockets = \"6462fe0b-24de-5631-8697-dd941f90decc\"\n"
		files["test/runtests.jl"], files["test/effects.jl"] = tests, fill.Replace(effects)
		files["test/items.jl"] = "@testsnippet One begin\n one = 1\nend\n" +
			"@testitem \"a\" setup=[One] begin\n @test Demo.in_item(one) == 2\nend"
		files["test/wrapped.jl"] = `@test haskey(ENV, "SANDBOX") || Demo.note("outside the sandbox")`
		repo.Write(files)
		repo.Commit("Edit")
		module = files["src/Demo.jl"]
	}
	request := Request{Sites: sitesOf(t, repo), Allowed: time.Hour}
	request.Baseline = request.Sites[1].Target.Label
	for i, line := range strings.Split(module, "\n") {
		if name, _, _ := strings.Cut(line, "("); strings.Contains(line, ") = ") && name != "note" && name != "box" {
			at := report.Location{File: "src/Demo.jl", Line: i + 1}
			edit := reach.Edit{Kind: reach.KindMethod, Name: name, Location: at, EndLine: i + 1}
			request.Goals = append(request.Goals, Goal{Edit: edit})
		}
	}
	result, err := Derive(t.Context(), request)
	check(t, err)

	var got []string
	tasks := result.Tasks[request.Baseline]
	for _, task := range tasks {
		got = append(got, fmt.Sprintf("%s at %s, mutates %s", task.Name, task.Location.File, task.Declare[0][4]))
	}
	if diff := cmp.Diff([]string{
		"derived/effects.jl/Demo.spills([1, 2]) at test/effects.jl, mutates false",
		"derived/items.jl/items/Demo.in_item(one) at test/items.jl, mutates false",
		"derived/runtests.jl/Demo.drain!(xs) at test/runtests.jl, mutates true",
		"derived/runtests.jl/Demo.unbox(b) at test/runtests.jl, mutates false",
		"derived/runtests.jl/Demo.weigh(x) at test/runtests.jl, mutates false",
		"derived/src/Demo.jl/doctests/Demo.in_doctest(n) at src/Demo.jl, mutates false",
		"derived/src/Demo.jl/precompile/in_workload(1) at src/Demo.jl, mutates false",
	}, got); diff != "" {
		t.Fatal(diff, result.Notes)
	}
	for _, count := range []string{"3 with effects", "1 with printed output", "2 whose behaviour changed"} {
		if !strings.Contains(strings.Join(result.Notes, "\n"), count) {
			t.Errorf("the notes do not count %s: %q", count, result.Notes)
		}
	}
	if line := tasks[3].Location.Line; line != 8 {
		t.Errorf("unbox is called at line %d", line)
	}

	// A worker that measures runs them all. There the effect of a size that no trial allowed fails.
	session, err := suite.Open(t.Context(), request.Sites[1], 1)
	check(t, err)
	defer session.Close()
	check(t, session.OnlyMeasure(t.Context()))
	for _, task := range tasks {
		check(t, session.Declare(t.Context(), &task))
		_, err := session.Take(t.Context(), time.Minute, task.ID, worker.Turn{Evals: 3, Samples: 2})
		check(t, err)
	}
	spilling := slices.Clone(tasks[0].Declare[0])
	if spilling[3] = "100"; runtime.GOOS == "linux" {
		check(t, session.Call(t.Context(), time.Minute, spilling, nil))
		if _, err := session.Take(t.Context(), time.Minute, tasks[0].ID, worker.Turn{Evals: 1, Samples: 1}); err == nil {
			t.Error("a worker that measures may write a file")
		}
	}

	// So it does where the system cannot stop it.
	request.portable = true
	d, err := begin(request)
	check(t, err)
	c := &call{sides: []side{{recording: spilling[2]}}}
	portable := &trial{derivation: d, calls: []*call{c}}
	defer portable.close()
	if _, why, err := portable.attempt(t.Context(), c, 100, time.Minute); why != hasEffects {
		t.Errorf("without the system's help it is a call %q: %v", why, err)
	}

	if written, _ := os.ReadFile(log); string(written) != "writes\n" || dialled.Load() != 1 {
		t.Errorf("the tests ran once, and there are %d connections and these effects:\n%s", dialled.Load(), written)
	}
}
