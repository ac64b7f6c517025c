package worker

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestEnvironmentHasNoSecrets(t *testing.T) {
	kept := map[string]string{"BENCH_SIZE": "3", "KEYBOARD": "us", "GITHUB_ACTIONS": "true", "AUTHOR": "x", "MY_PATH": "/a"}
	dropped := map[string]string{
		"GITHUB_TOKEN": "a", "OPENAI_API_KEY": "b", "DOCUMENTER_KEY": "c", "ACTIONS_RUNTIME_URL": "d", "INPUT_TOKEN": "e", "GITHUB_ENV": "f",
		"DB": "postgres://u:pw@host/db", "ODD": "ghp_" + strings.Repeat("x", 36), "MY_LLM": "named", "ITS_COPY": "named", "HTTPS_PROXY": "http://u:pw@proxy",
	}
	for _, vars := range []map[string]string{kept, dropped} {
		for name, value := range vars {
			t.Setenv(name, value)
		}
	}
	julia := Julia{Withhold: []string{"MY_LLM"}}
	env := julia.environment(false)
	for name, value := range kept {
		if !slices.Contains(env, name+"="+value) {
			t.Errorf("%s was dropped", name)
		}
	}
	for name, value := range dropped {
		if slices.Contains(env, name+"="+value) {
			t.Errorf("%s was kept", name)
		}
	}
	if !slices.Contains(julia.environment(true), "HTTPS_PROXY=http://u:pw@proxy") {
		t.Error("Pkg does not get its proxy")
	}
}

// testVerbs are what the tests below ask of a real worker.
const testVerbs = `
VERBS["echo"] = args -> Reply("fields" => Any[args...])
VERBS["eval"] = args -> Reply("value" => string(include_string(Main, args[1])))`

func started(t testing.TB) (*Worker, *Scratch) {
	t.Helper()
	julia, err := Find(t.Context(), testkit.Julia(t))
	if err != nil {
		t.Fatal(err)
	}
	runtime, err := Install(testkit.CacheDir(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = runtime.Release() })
	scratch, err := NewScratch(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(scratch.Remove)
	root := t.TempDir()
	w, err := Start(t.Context(), Site{
		Env:     Env{Julia: julia, Project: root, Depot: t.TempDir(), Root: root, Dir: root, Package: "Demo", UUID: testkit.UUID("Demo")},
		Runtime: runtime.Dir, Scratch: scratch.Dir, Log: filepath.Join(t.TempDir(), "worker.log"), Threads: 1,
		Grace: time.Minute,
	}, 1)
	if err == nil {
		t.Cleanup(w.Close)
		err = w.Extend(t.Context(), "test.jl", testVerbs)
	}
	if err != nil {
		t.Fatal(err)
	}
	return w, scratch
}

func eval(t *testing.T, w *Worker, code string) string {
	t.Helper()
	var reply struct{ Value string }
	if err := w.Call(t.Context(), time.Minute, Request{"eval", code}, &reply); err != nil {
		t.Fatal(err)
	}
	return reply.Value
}

func FuzzTextCrossesTheProtocolUnchanged(f *testing.F) {
	for _, text := range []string{"", "\t\n\r\\", `\t \u0041 "$x"`, "α|😀", "\x00\x1b\x7f", "\u2028"} {
		f.Add(text)
	}
	w, _ := started(f)
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		var reply struct{ Fields []string }
		if err := w.Call(t.Context(), time.Minute, Request{"echo", text, text}, &reply); err != nil || !slices.Equal(reply.Fields, []string{text, text}) {
			t.Errorf("%q came back as %q, %v", text, reply.Fields, err)
		}
	})
}

func TestEndlessOutputLeavesABoundedLog(t *testing.T) {
	t.Parallel()
	w, _ := started(t)
	eval(t, w, `println("first"); foreach(_ -> write(stdout, zeros(UInt8, 2^20)), 1:200); println("last")`)
	w.Close()
	log, err := os.ReadFile(w.site.Log)
	if err != nil || len(log) > maxLogBytes+2*tailBytes || !strings.HasPrefix(string(log), "first\n") || !strings.HasSuffix(string(log), "last\n") {
		t.Errorf("the log has %d bytes, %v", len(log), err)
	}
}

func TestAPackageFromElsewhereIsRefused(t *testing.T) {
	t.Parallel()
	w, _ := started(t)
	elsewhere := t.TempDir()
	testkit.WriteFiles(t, elsewhere, testkit.Package("Demo", "__precompile__(false)"))
	eval(t, w, "pushfirst!(LOAD_PATH, raw\""+elsewhere+"\")")
	_, err := w.Prove(t.Context(), time.Minute)
	if _, isProblem := errors.AsType[*report.Problem](err); err == nil || isProblem || !strings.Contains(err.Error(), "not the revision to be measured") {
		t.Errorf("got %v", err)
	}
}

func TestNoChildOrDaemonOutlivesTheRun(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/self/environ"); err != nil {
		t.Skip("SKIPPED: daemons are found through /proc")
	}
	w, scratch := started(t)
	var pids []string
	for _, command := range []string{"`sleep 600`", "detach(`sleep 600`)"} {
		pids = append(pids, eval(t, w, "getpid(run("+command+"; wait=false))"))
	}
	w.Close()
	scratch.Remove()
	for _, pid := range pids {
		if _, err := strconv.Atoi(pid); err != nil {
			t.Fatal(err)
		}
		// A process that has ended has no environment, even before it is reaped.
		for tries := 0; ; tries++ {
			if env, _ := os.ReadFile("/proc/" + pid + "/environ"); len(env) == 0 {
				break
			} else if tries == 1000 {
				t.Fatalf("process %s lives on", pid)
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
}

func TestOnlyWhatAKilledRunLeftIsSwept(t *testing.T) {
	t.Parallel()
	cacheDir := t.TempDir()
	theirs := map[string]string{"scratch/thesis/data": "", "runtime/0123456789abcdef/PerfgateWorker/notes": ""}
	testkit.WriteFiles(t, cacheDir, theirs)
	live, err := NewScratch(cacheDir)
	if err != nil {
		t.Fatal(err)
	}
	defer live.Remove()
	// A copy has the mark and no holder, as the folder of a killed run does.
	killed := filepath.Join(cacheDir, "scratch", "killed")
	if err := os.CopyFS(killed, os.DirFS(live.Dir)); err != nil {
		t.Fatal(err)
	}
	next, err := NewScratch(cacheDir)
	if err != nil {
		t.Fatal(err)
	}
	next.Remove()
	runtime, err := Install(cacheDir)
	if err != nil || runtime.Release() != nil {
		t.Fatal(err)
	}
	if files.Exists(killed) || !files.Exists(live.Dir) {
		t.Error("the leftovers were kept, or a live run's folder was removed")
	}
	for name := range theirs {
		if !files.Exists(cacheDir, name) {
			t.Errorf("%s was deleted", name)
		}
	}
}

func TestTheUsersLLVMArgumentsAreKept(t *testing.T) {
	for given, want := range map[string]string{
		"-unroll-count=2": "-unroll-count=2 " + alignment, "-align-all-functions=2": "-align-all-functions=2",
	} {
		t.Setenv("JULIA_LLVM_ARGS", given)
		if !slices.Contains(Site{}.environment(), "JULIA_LLVM_ARGS="+want) {
			t.Errorf("with %s, a worker does not get %s", given, want)
		}
	}
}
