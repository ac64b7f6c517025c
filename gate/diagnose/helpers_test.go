package diagnose

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// siteAt is a site for a package with no dependencies, which is its own environment.
func siteAt(t *testing.T, dir, name string) worker.Site {
	t.Helper()
	julia, err := worker.Find(context.Background(), testkit.Julia(t))
	check(t, err)
	runtime, err := worker.Install(testkit.CacheDir(t))
	check(t, err)
	scratch := t.TempDir()
	return worker.Site{
		Target: report.Target{Label: filepath.Base(dir)}, Timeout: 5 * time.Minute,
		Env: worker.Env{Julia: julia, Project: dir, Depot: scratch, Root: dir, Dir: dir, Package: name,
			UUID: testkit.UUID(name)},
		Runtime: runtime.Dir, Scratch: scratch, Log: filepath.Join(scratch, "worker.log"), Threads: 1, Grace: time.Second,
	}
}

// newSite writes a package and more files, and returns its site.
func newSite(t *testing.T, name, body string, more map[string]string) worker.Site {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	testkit.WriteFiles(t, dir, testkit.Package(name, body))
	testkit.WriteFiles(t, dir, more)
	return siteAt(t, dir, name)
}

func openSession(t *testing.T, site worker.Site) *suite.Session {
	t.Helper()
	session, err := suite.Open(t.Context(), site, 1)
	check(t, err)
	t.Cleanup(session.Close)
	return session
}

// tasksOf lists the workloads at a session's site, by name.
func tasksOf(t *testing.T, session *suite.Session) map[string]*suite.Task {
	t.Helper()
	dir, tasks := session.Site.Env.Dir, map[string]*suite.Task{}
	formats, err := suite.Find(dir, suite.Options{})
	check(t, err)
	for _, format := range formats {
		listing, err := format.List(t.Context(), session, dir)
		check(t, err)
		for i, task := range listing.Tasks {
			tasks[task.Name] = &listing.Tasks[i]
		}
	}
	return tasks
}
