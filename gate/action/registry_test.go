package action

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// serveGeneral starts a package server whose General registry has these versions of Demo.
func serveGeneral(t *testing.T, versions string) string {
	const general = "23338594-aafe-5451-b93e-139f81909106"
	registry, served, uuid := testkit.NewRepo(t), t.TempDir(), testkit.UUID("Demo")
	registry.Write(texts{
		"Registry.toml": fmt.Sprintf("name = \"General\"\nuuid = %q\n[packages]\n%s = { name = \"Demo\", path = \"Demo\" }\n",
			general, uuid),
		"Demo/Package.toml":  fmt.Sprintf("name = \"Demo\"\nuuid = %q\n", uuid),
		"Demo/Versions.toml": versions,
	})
	registry.Commit("General")
	path := "/registry/" + general + "/" + registry.Git("rev-parse", "HEAD^{tree}")
	testkit.WriteFiles(t, served, texts{"registries": path + "\n", path[1:]: ""})
	registry.Git("archive", "--format=tar.gz", "--output", served+path, "HEAD^{tree}")
	server := httptest.NewServer(http.FileServer(http.Dir(served)))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAFreshRunnerTakesReleasesFromTheRegistry(t *testing.T) {
	w := newWorld(t)
	var versions string
	for _, version := range []string{"0.1.0", "0.2.0"} {
		w.origin.Git("tag", "v"+version, w.edit("main"))
		versions += fmt.Sprintf("[%q]\ngit-tree-sha1 = %q\n", version, w.origin.Git("rev-parse", "main^{tree}"))
	}
	t.Setenv("JULIA_PKG_SERVER", serveGeneral(t, versions+"yanked = true\n"))
	t.Setenv("JULIA_DEPOT_PATH", t.TempDir()+string(os.PathListSeparator))
	t.Setenv("HOME", t.TempDir())
	t.Setenv("JULIA_PKG_OFFLINE", "false")
	w.origin.Git("tag", "v0.3.0", w.edit("main"))
	r := w.event("push", w.tip("main"), "refs/tags/v0.3.0", object{}).hosted().with("julia", testkit.Julia(t))
	want(t, "the baselines", fmt.Sprint(r.prepare().Baselines), "[v0.1.0]")
}
