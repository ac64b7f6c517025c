package action

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// caching is what the keys of the depot's and the targets' caches are made from.
type caching struct {
	Julia, CacheDir string
	// Package is the package's folder below the Git root.
	Package string
	// Commit is the one whose prepared target later runs will want: what a push
	// prepares as its candidate is the baseline of the next pull requests.
	Commit   string
	Proposed bool
}

// requestCaches asks for caches on a runner that starts empty. Any other keeps its disk, and
// its depot may be in use by other jobs.
func (s *Step) requestCaches(j *job, store *targets.Store, c change, settings *config.Settings) {
	if !enabled(s.runner.GetInput("cache")) || !s.hosted() {
		return
	}
	j.Caching = &caching{
		Julia: settings.Julia, CacheDir: settings.CacheDir,
		Package: store.Subdir(), Commit: c.trusted.Commit, Proposed: c.proposed,
	}
	s.setOutput("cache", true)
}

// NameCaches tells the Action's later steps what to restore. It runs once Julia is installed.
func (s *Step) NameCaches(ctx context.Context) error {
	j, err := s.loadJob()
	if err != nil || j.Caching == nil {
		return err
	}
	julia, err := worker.Find(ctx, j.Caching.Julia)
	if err != nil {
		s.runner.Infof("Nothing is cached: %v", err)
		return nil
	}
	s.nameCaches(j, julia.Version, time.Now().UTC())
	return nil
}

// nameCaches gives each cache a key of its owner and a period, to which its content's digest is added when it
// is saved. A proposed change takes the newest cache of any period. Other runs start anew in each period,
// which keeps old versions from piling up, at a time when nobody waits for the result.
func (s *Step) nameCaches(j *job, julia string, now time.Time) {
	c := j.Caching
	// Julia accepts code that was compiled for a lesser processor, and GitHub's pool is mixed.
	processor := append(cpuid.CPU.FeatureSet(), cpuid.CPU.BrandName, s.runner.Getenv("JULIA_CPU_TARGET"))
	owner := fmt.Sprintf("%s-%s-%s-%.12s", s.runner.Getenv("RUNNER_OS"), s.runner.Getenv("RUNNER_ARCH"), julia,
		cache.Key(append(processor, c.Package, j.CommentKey, j.Inputs["julia-flags"])...))
	name := func(kind, period, root string, folders ...string) {
		for i := range folders {
			folders[i] = filepath.Join(root, folders[i])
		}
		anyPeriod := fmt.Sprintf("perfgate-%s-%s-", kind, owner)
		restored := anyPeriod + period + "-"
		s.setOutput(kind+"-folders", strings.Join(folders, "\n"))
		s.setOutput(kind+"-key", restored)
		if c.Proposed {
			restored = anyPeriod
		}
		s.setOutput(kind+"-restore", restored)
	}
	year, week := now.ISOWeek()
	// The registry is left out: an old copy would lack the versions that a change asks for.
	name("depot", now.Format("2006-01"), targets.UserDepot(), "artifacts", "compiled", "packages")
	// The fetched commits are left out: restoring would overwrite the first step's.
	name("targets", fmt.Sprintf("%d-w%02d", year, week), c.CacheDir, "targets", "runtime")
}

// digestCaches tells the Action's last steps what the caches now hold, so that they are saved if that is new.
func (s *Step) digestCaches(j *job) {
	// pull_request_target would save as the base branch, workflow_run may not save, and no later run reads a queue's.
	unsaved := []string{"pull_request_target", "workflow_run", "merge_group"}
	if j.Caching == nil || slices.Contains(unsaved, s.event.Name) {
		return
	}
	depot := depotDigest(targets.UserDepot())
	s.setOutput("depot-digest", depot)
	s.setOutput("targets-digest", cache.Key(depot, j.Caching.Commit, s.version))
}

// depotDigest changes when a package or an artifact is installed, or a package compiled anew.
func depotDigest(depot string) string {
	var entries []string
	for _, pattern := range []string{"artifacts/*", "packages/*/*", "compiled/*/*/*"} {
		names, _ := fs.Glob(os.DirFS(depot), pattern)
		for _, name := range names {
			if info, err := os.Stat(filepath.Join(depot, name)); err == nil && !info.IsDir() {
				name = fmt.Sprint(name, " ", info.Size())
			}
			entries = append(entries, name)
		}
	}
	return cache.Key(entries...)
}
