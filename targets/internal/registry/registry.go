// Package registry reads the Julia registries that the user has installed.
package registry

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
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

// installed lists the registries in the user's depots: folders and tarballs.
func installed() []string {
	home, _ := os.UserHomeDir()
	var found []string
	for depot := range strings.SplitSeq(os.Getenv("JULIA_DEPOT_PATH"), string(os.PathListSeparator)) {
		if depot == "" {
			depot = filepath.Join(home, ".julia")
		} else if rest, ok := strings.CutPrefix(depot, "~"); ok {
			depot = home + rest
		}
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

// Find returns the package from the first registry that has it, or nil. A
// registry that cannot be read has nothing.
func Find(name, uuid string) *Package {
	for _, registry := range installed() {
		read := inFolder
		if strings.HasSuffix(registry, ".tar.gz") {
			read = inTarball
		}
		for _, entry := range read(registry, name, uuid) {
			var found Package
			if project.Decode(registry, entry["Package.toml"], &found) == nil && strings.EqualFold(found.UUID, uuid) &&
				project.Decode(registry, entry["Versions.toml"], &found.Versions) == nil {
				return &found
			}
		}
	}
	return nil
}

// folder holds the content of files by name.
type folder map[string][]byte

func inFolder(registry, _, uuid string) map[string]folder {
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

// inTarball takes every folder of the package's name, since the index may come
// last and a second pass is slow.
func inTarball(registry, name, _ string) map[string]folder {
	file, err := os.Open(registry)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	plain, err := gzip.NewReader(bufio.NewReader(file))
	if err != nil {
		return nil
	}
	found := map[string]folder{}
	for archive := tar.NewReader(plain); ; {
		header, err := archive.Next()
		if err != nil {
			return found
		}
		if dir := path.Dir(header.Name); path.Base(dir) == name {
			if found[dir] == nil {
				found[dir] = folder{}
			}
			found[dir][path.Base(header.Name)], _ = io.ReadAll(io.LimitReader(archive, files.MaxSettingsBytes))
		}
	}
}
