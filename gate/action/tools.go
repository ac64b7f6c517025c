package action

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// newestMinor is that of the newest Julia with which perfgate is tested.
const newestMinor = 12

// juliaToInstall is empty when the job has the Julia that it wants.
func (s *Step) juliaToInstall(ctx context.Context, settings *config.Settings) string {
	if asked := s.runner.GetInput("julia-version"); asked != "" || settings.Source("julia") != config.SourceDefault {
		return asked
	}
	if _, err := exec.LookPath(settings.Julia); err == nil && !s.imageHasNewerJulia(ctx, settings.Julia) {
		return ""
	}
	return fmt.Sprint("1.", newestMinor)
}

// imageHasNewerJulia reports whether exe is a Julia that nobody chose and
// perfgate is not tested with. GitHub's images come with the latest release, and
// one that a step has set up lies in the tool cache.
func (s *Step) imageHasNewerJulia(ctx context.Context, exe string) bool {
	if s.runner.Getenv("ImageOS") == "" {
		return false
	}
	julia, err := worker.Find(ctx, exe)
	return err == nil && julia.Minor() > newestMinor && !strings.HasPrefix(julia.Exe, s.runner.Getenv("RUNNER_TOOL_CACHE"))
}

// requestCaches tells the Action's later steps what to cache.
func (s *Step) requestCaches(c change, settings *config.Settings) {
	if !enabled(s.runner.GetInput("cache")) || s.underAct() {
		return
	}
	depot, _, _ := strings.Cut(s.runner.Getenv("JULIA_DEPOT_PATH"), string(os.PathListSeparator))
	var folders []string
	// The registry is left out: an old copy would lack the versions that a change asks for.
	for _, folder := range []string{"artifacts", "compiled", "packages"} {
		folders = append(folders, cmp.Or(depot, "~/.julia")+"/"+folder)
	}
	s.setOutput("julia", settings.Julia)
	s.setOutput("depot-folders", strings.Join(folders, "\n"))
	// The fetched commits are left out: restoring would overwrite this step's.
	s.setOutput("targets-folders", filepath.Join(settings.CacheDir, "targets")+"\n"+filepath.Join(settings.CacheDir, "runtime"))
	// What a push prepares as its candidate is the baseline of the next pull requests.
	s.setOutput("targets-commit", c.trusted.Commit)
}
