// Package registry reads the Julia registries that the user has installed.
package registry

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets/internal/project"
)

// Package is what a registry says about one package.
type Package struct {
	UUID string `toml:"uuid"`
	// Repo is the URL of its Git repository.
	Repo     string             `toml:"repo"`
	Versions map[string]Version `toml:"-"`
}

// Version is one registered version.
type Version struct {
	// Tree is the Git hash of the package's folder.
	Tree   string `toml:"git-tree-sha1"`
	Yanked bool   `toml:"yanked"`
}

// Depots lists the user's depots, without those that come with Julia. Pkg writes to the first.
func Depots() []string {
	home, _ := os.UserHomeDir()
	var depots []string
	for depot := range strings.SplitSeq(os.Getenv("JULIA_DEPOT_PATH"), string(os.PathListSeparator)) {
		if depot == "" {
			depot = filepath.Join(home, ".julia")
		} else if rest, ok := strings.CutPrefix(depot, "~"); ok {
			depot = home + rest
		}
		depots = append(depots, depot)
	}
	return depots
}

// installed lists the registries in the user's depots: folders and tarballs.
func installed() []string {
	var found []string
	for _, depot := range Depots() {
		items, _ := os.ReadDir(filepath.Join(depot, "registries"))
		for _, item := range items {
			found = append(found, filepath.Join(depot, "registries", item.Name()))
		}
	}
	return found
}

// State is a text that changes when Pkg installs or updates a registry.
func State() string {
	var state strings.Builder
	for _, registry := range installed() {
		for _, mark := range []string{"", "Registry.toml", ".tree_info.toml", ".git/index"} {
			if info, err := os.Stat(filepath.Join(registry, mark)); err == nil && !info.IsDir() {
				fmt.Fprintln(&state, registry, mark, info.Size(), info.ModTime().Unix())
			}
		}
	}
	return state.String()
}

// installScript runs with Julia's default options: under --compile=min, checking the download takes minutes.
const installScript = `import Pkg
isempty(Pkg.Registry.reachable_registries()) && !Pkg.OFFLINE_MODE[] && Pkg.Registry.add()`

// Install has Pkg install the default registries, unless one is installed or Pkg is offline. The log may be empty.
func Install(ctx context.Context, julia worker.Julia, log string) error {
	if State() != "" {
		return nil
	}
	_, err := julia.Script(ctx, worker.Script{
		Source: installScript, Log: log, Network: true, Vars: []string{"JULIA_LOAD_PATH=@stdlib"},
	})
	return err
}

// Find returns the package from the first registry that has it, or nil. A
// damaged registry has nothing; one that there is no program to unpack is an error.
func Find(ctx context.Context, name, uuid string) (*Package, error) {
	for _, registry := range installed() {
		var entries map[string]folder
		var err error
		switch {
		case strings.HasSuffix(registry, ".tar.gz"):
			entries = inGzip(registry, name)
		case strings.HasSuffix(registry, ".tar.zst"):
			entries, err = inZstd(ctx, registry, name)
		default:
			entries = inFolder(registry, uuid)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the registry %s: %w", registry, err)
		}
		for _, entry := range entries {
			var found Package
			if project.Decode(registry, entry["Package.toml"], &found) == nil && strings.EqualFold(found.UUID, uuid) &&
				project.Decode(registry, entry["Versions.toml"], &found.Versions) == nil {
				return &found, nil
			}
		}
	}
	return nil, nil
}

// folder holds the content of files by name.
type folder map[string][]byte

func inFolder(registry, uuid string) map[string]folder {
	var index struct {
		Packages map[string]struct{ Path string }
	}
	if project.Load(registry, []string{"Registry.toml"}, &index) != nil || index.Packages[uuid].Path == "" {
		return nil
	}
	dir, entry := index.Packages[uuid].Path, folder{}
	for _, name := range []string{"Package.toml", "Versions.toml"} {
		entry[name], _ = files.Read(filepath.Join(registry, dir, name), files.MaxSettingsBytes)
	}
	return map[string]folder{dir: entry}
}
