package reach

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start gives a worker for the package Demo at root, which is its own environment.
func start(t *testing.T, root string) (*worker.Worker, worker.Env) {
	t.Helper()
	julia, err := worker.Find(t.Context(), testkit.Julia(t))
	check(t, err)
	runtime, err := worker.Install(testkit.CacheDir(t))
	check(t, err)
	t.Cleanup(func() { _ = runtime.Release() })
	scratch := t.TempDir()
	env := worker.Env{
		Julia: julia, Project: root, Depot: scratch, Root: root, Dir: root, Package: "Demo", UUID: testkit.UUID("Demo"),
	}
	w, err := worker.Start(t.Context(), worker.Site{
		Env: env, Runtime: runtime.Dir, Scratch: scratch, Log: filepath.Join(scratch, "worker.log"),
		Threads: 1, Timeout: 5 * time.Minute, Grace: time.Second,
	}, 1)
	check(t, err)
	t.Cleanup(w.Close)
	return w, env
}
