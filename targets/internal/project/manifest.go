package project

import "fmt"

// Manifest is the set of packages that an environment loads.
type Manifest struct {
	JuliaVersion string `toml:"julia_version,omitempty"`
	Format       string `toml:"manifest_format"`
	// Packages is keyed by name, which several packages may share.
	Packages map[string][]Entry `toml:"deps"`
}

// Entry is one package in a manifest. With neither Path nor Tree it is a
// standard library.
type Entry struct {
	UUID      string `toml:"uuid"`
	Version   string `toml:"version,omitempty"`
	Path      string `toml:"path,omitempty"`
	EntryFile string `toml:"entryfile,omitempty"`
	Tree      string `toml:"git-tree-sha1,omitempty"`
	URL       string `toml:"repo-url,omitempty"`
	Rev       string `toml:"repo-rev,omitempty"`
	Subdir    string `toml:"repo-subdir,omitempty"`
	// Deps and WeakDeps are lists of names, or tables from names to UUIDs.
	Deps       any            `toml:"deps,omitempty"`
	WeakDeps   any            `toml:"weakdeps,omitempty"`
	Extensions map[string]any `toml:"extensions,omitempty"`
}

// NewManifest is an empty manifest for a version of Julia.
func NewManifest(julia string) *Manifest {
	return &Manifest{JuliaVersion: julia, Format: "2.0", Packages: map[string][]Entry{}}
}

// ReadManifest reads the manifest that Julia 1.minor would use in a folder.
func ReadManifest(dir string, minor int) (*Manifest, error) {
	names := []string{
		fmt.Sprintf("JuliaManifest-v1.%d.toml", minor), fmt.Sprintf("Manifest-v1.%d.toml", minor),
		"JuliaManifest.toml", "Manifest.toml",
	}
	var m Manifest
	if err := Load(dir, names, &m); err != nil || m.Format != "" {
		return &m, err
	}
	// Before Julia 1.7 the packages stood at the top.
	return &m, Load(dir, names, &m.Packages)
}

// Entry describes the package in a manifest, but for its place.
func (f *File) Entry() Entry {
	entry := Entry{UUID: f.UUID, Version: f.Version, EntryFile: f.EntryFile, Extensions: f.Extensions}
	if deps := f.StrongDeps(); len(deps) > 0 {
		entry.Deps = deps
	}
	if len(f.WeakDeps) > 0 {
		entry.WeakDeps = f.WeakDeps
	}
	return entry
}

// StrongDeps leaves out the packages that are listed in [weakdeps] as well,
// which only a Julia without extensions installs.
func (f *File) StrongDeps() map[string]string {
	deps := map[string]string{}
	for name, uuid := range f.Deps {
		if f.WeakDeps[name] == "" {
			deps[name] = uuid
		}
	}
	return deps
}
