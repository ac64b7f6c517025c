// Package project reads Julia's project files and manifests.
package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// FileNames are the names of a project file, in Julia's order of preference.
var FileNames = []string{"JuliaProject.toml", "Project.toml"}

// File is a project file. Tables of packages map names to UUIDs.
type File struct {
	Name       string              `toml:"name,omitempty"`
	UUID       string              `toml:"uuid,omitempty"`
	Version    string              `toml:"version,omitempty"`
	EntryFile  string              `toml:"entryfile,omitempty"`
	Deps       map[string]string   `toml:"deps,omitempty"`
	WeakDeps   map[string]string   `toml:"weakdeps,omitempty"`
	Extensions map[string]any      `toml:"extensions,omitempty"`
	Extras     map[string]string   `toml:"extras,omitempty"`
	Targets    map[string][]string `toml:"targets,omitempty"`
	Compat     map[string]string   `toml:"compat,omitempty"`
	Sources    map[string]Source   `toml:"sources,omitempty"`
	Workspace  *struct{}           `toml:"workspace,omitempty"`
	// Preferences is keyed by package name.
	Preferences map[string]any `toml:"preferences,omitempty"`

	// Dir is the folder that holds the file.
	Dir string `toml:"-"`
}

// Source says where a package that no registry supplies is.
type Source struct {
	Path   string `toml:"path,omitempty"`
	URL    string `toml:"url,omitempty"`
	Rev    string `toml:"rev,omitempty"`
	Subdir string `toml:"subdir,omitempty"`
}

// Error is a fault in a TOML file.
type Error struct {
	File string
	// Line is 0 when it is unknown.
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.File, e.Message)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

var (
	uuidForm = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	// nameForm is looser than Julia's identifiers, and safe as a folder's name.
	nameForm = regexp.MustCompile(`^[^\x00-\x20/\\.:"]+$`)
)

// IsPackage tells a package from a bare environment.
func (f *File) IsPackage() bool { return f != nil && f.Name != "" && f.UUID != "" }

// Lookup is the UUID that the file gives for a name, in any table.
func (f *File) Lookup(name string) string {
	for _, table := range []map[string]string{f.Deps, f.WeakDeps, f.Extras} {
		if uuid := table[name]; uuid != "" {
			return uuid
		}
	}
	return ""
}

// Read reads the project file in a folder, or returns nil if there is none.
func Read(dir string) (*File, error) {
	for _, name := range FileNames {
		path := filepath.Join(dir, name)
		data, err := files.Read(path, files.MaxSettingsBytes)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		return Parse(path, data)
	}
	return nil, nil
}

// Parse reads a project file's content.
func Parse(path string, data []byte) (*File, error) {
	f := &File{Dir: filepath.Dir(path)}
	if err := Decode(path, data, f); err != nil {
		return nil, err
	}
	f.UUID = strings.ToLower(f.UUID)
	own := map[string]string{}
	if f.IsPackage() {
		own[f.Name] = f.UUID
	}
	for _, table := range []map[string]string{own, f.Deps, f.WeakDeps, f.Extras} {
		for name, uuid := range table {
			if table[name] = strings.ToLower(uuid); !uuidForm.MatchString(table[name]) {
				return nil, &Error{File: path, Message: fmt.Sprintf("%q, given for %s, is not a UUID", uuid, name)}
			}
			if !nameForm.MatchString(name) {
				return nil, &Error{File: path, Message: fmt.Sprintf("%q is not a package's name", name)}
			}
		}
	}
	return f, nil
}

// Decode reads TOML; its error is an [*Error].
func Decode(path string, data []byte, into any) error {
	_, err := files.DecodeTOML(path, data, into)
	if err == nil {
		return nil
	}
	parts := placedError.FindStringSubmatch(strings.TrimPrefix(err.Error(), path))
	line, _ := strconv.Atoi(parts[1])
	return &Error{File: path, Line: line, Message: parts[2]}
}

// placedError is what follows the file's name in an error of [files.DecodeTOML].
var placedError = regexp.MustCompile(`(?s)^(?::(\d+))?:? ?(.*)`)

// Load decodes the first of the named files that a folder has. With none, the
// error is [fs.ErrNotExist].
func Load(dir string, names []string, into any) error {
	for _, name := range names {
		path := filepath.Join(dir, name)
		switch data, err := files.Read(path, files.MaxSettingsBytes); {
		case err == nil:
			return Decode(path, data, into)
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
	}
	return fs.ErrNotExist
}

// Write saves a value as TOML.
func Write(path string, value any) error {
	text, err := toml.Marshal(value)
	if err != nil {
		return err
	}
	return files.Write(path, text)
}
