package environment

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/targets/internal/project"
	"github.com/perfgate-jl/perfgate/targets/internal/registry"
)

// takeCopies points a manifest at the tree's own copies of packages, given by name and installed folder.
// The user's depot may hold one side's version compiled long ago, for another processor or with other flags.
// Julia does not use that code for a copy, so each side compiles its version, and what depends on it, for itself.
func (t *Tree) takeCopies(manifest *project.Manifest, installed map[string]string) error {
	t.building.Lock()
	defer t.building.Unlock()
	for name, folder := range installed {
		entry := &manifest.Packages[name][0]
		own := filepath.Join(t.Environments, "packages", name, entry.Tree)
		if _, err := os.Stat(own); err != nil {
			if err := os.CopyFS(own, os.DirFS(folder)); err != nil {
				return fmt.Errorf("copying the dependency %s: %w", name, err)
			}
		}
		entry.Path, entry.Tree, entry.URL, entry.Rev, entry.Subdir = own, "", "", "", ""
	}
	return nil
}

func (t *Tree) artifacts() string { return filepath.Join(t.Depot, "artifacts") }

// shareArtifacts sends the lazy artifacts that a worker downloads to the user's depot, where all sides find them.
// Where that cannot be written or linked to, each side downloads its own.
func (t *Tree) shareArtifacts() {
	shared, err := filepath.Abs(filepath.Join(registry.Depots()[0], "artifacts"))
	if err != nil || os.MkdirAll(shared, 0o755) != nil {
		return
	}
	probe, err := os.MkdirTemp(shared, "perfgate-")
	if err == nil && os.Remove(probe) == nil {
		_ = os.Symlink(shared, t.artifacts())
	}
}
