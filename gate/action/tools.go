package action

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// juliaToInstall is empty when the job has the Julia that it wants.
func (s *Step) juliaToInstall(ctx context.Context, settings *config.Settings) string {
	if asked := s.runner.GetInput("julia-version"); asked != "" || settings.Source("julia") != config.SourceDefault {
		return asked
	}
	known := fmt.Sprint("1.", worker.NewestMinor)
	if _, err := exec.LookPath(settings.Julia); err != nil {
		return known
	}
	// GitHub's images come with the latest release, which nobody chose.
	if s.hosted() {
		julia, err := worker.Find(ctx, settings.Julia)
		if err == nil && julia.Minor() > worker.NewestMinor && belongsToImage(julia.Home(), julia.Version) {
			return known
		}
	}
	return ""
}

// belongsToImage reports whether a Julia lies where GitHub's images for Ubuntu and Windows install theirs.
func belongsToImage(home, version string) bool {
	return filepath.ToSlash(home) == "/usr/local/julia"+version || strings.EqualFold(home, `C:\Julia`)
}

// provideRegistry has a fresh runner install the registry if releases come to be listed. They would otherwise
// be taken from tags, yanked ones included. Only the Julia that will measure may do it, since the formats differ.
func (s *Step) provideRegistry(store *targets.Store, settings *config.Settings) {
	store.BeforeListingReleases(func(ctx context.Context) {
		if !s.hosted() || s.inWorkspace(settings.Julia) || s.juliaToInstall(ctx, settings) != "" {
			return
		}
		julia, err := worker.Find(ctx, settings.Julia)
		if err == nil {
			err = targets.InstallRegistry(ctx, julia)
		}
		s.warn("install the registry, so releases are taken from tags", "", err)
	})
}

// inWorkspace reports whether a program is in the checkout, where the change could have edited it.
// Such a one must not run in the step that has the token.
func (s *Step) inWorkspace(program string) bool {
	path, _ := exec.LookPath(program)
	path, _ = filepath.Abs(path)
	inside, err := filepath.Rel(s.runner.Getenv("GITHUB_WORKSPACE"), path)
	return err == nil && filepath.IsLocal(inside)
}
