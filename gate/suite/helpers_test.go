package suite

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

type tree = map[string]string

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// demoAt writes the package Demo, which is its own environment, and more files. Its
// BenchmarkTools is the stand-in, at the given version, so that no registry is needed.
func demoAt(t *testing.T, version string, more tree) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	standIn, err := testkit.StandIn()
	check(t, err)
	standIn["Project.toml"] = strings.Replace(standIn["Project.toml"], "1.8.0", version, 1)
	testkit.WriteFiles(t, filepath.Join(dir, "tools"), standIn)
	testkit.WriteFiles(t, dir, testkit.Package("Demo", "", fmt.Sprintf("BenchmarkTools = %q", testkit.BenchmarkToolsUUID)))
	testkit.WriteFiles(t, dir, tree{"Manifest.toml": fmt.Sprintf(
		"manifest_format = '2.0'\n[[deps.BenchmarkTools]]\nuuid = %q\npath = 'tools'\n", testkit.BenchmarkToolsUUID)})
	testkit.WriteFiles(t, dir, more)
	return dir
}

func siteAt(t *testing.T, dir string) worker.Site {
	t.Helper()
	julia, err := worker.Find(t.Context(), testkit.Julia(t))
	check(t, err)
	runtime, err := worker.Install(testkit.CacheDir(t))
	check(t, err)
	scratch := t.TempDir()
	return worker.Site{
		Env: worker.Env{
			Julia: julia, Project: dir, Depot: scratch, Root: dir, Dir: dir, Package: "Demo", UUID: testkit.UUID("Demo"),
		},
		Runtime: runtime.Dir, Scratch: scratch, Log: filepath.Join(scratch, "worker.log"),
		Threads: 1, Timeout: 5 * time.Minute, Grace: time.Second,
	}
}

// loaded is a package's only suite in a worker.
type loaded struct {
	*Session
	Listing
	t *testing.T
	// err is why it could not be listed.
	err error
}

func load(t *testing.T, site worker.Site, options Options) loaded {
	t.Helper()
	session, err := Open(t.Context(), site, 1)
	check(t, err)
	t.Cleanup(session.Close)
	formats, err := Find(site.Env.Dir, options)
	if err != nil || len(formats) != 1 {
		t.Fatalf("found %+v, %v", formats, err)
	}
	listing, err := formats[0].List(t.Context(), session, site.Env.Dir)
	return loaded{session, listing, t, err}
}

func (l loaded) names() string {
	l.t.Helper()
	check(l.t, l.err)
	var names []string
	for _, task := range l.Tasks {
		names = append(names, task.Name)
	}
	return strings.Join(names, ", ")
}

func (l loaded) task(name string) *Task {
	l.t.Helper()
	for i := range l.Tasks {
		if l.Tasks[i].Name == name {
			return &l.Tasks[i]
		}
	}
	l.t.Fatalf("there is no %s among %s", name, l.names())
	return nil
}

// sample takes one sample of two evaluations.
func (l loaded) sample(name string) (worker.Timing, error) {
	l.t.Helper()
	task := l.task(name)
	_, err := l.Ready(l.t.Context(), task)
	check(l.t, err)
	return l.Take(l.t.Context(), time.Minute, task.ID, worker.Turn{Evals: 2, Samples: 1})
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}
