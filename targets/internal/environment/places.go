package environment

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfgate-jl/perfgate/targets/internal/git"
	"github.com/perfgate-jl/perfgate/targets/internal/project"
)

// place gives the meaning of a path written in the folder from. One that leads
// into the user's working tree leads into the checkout instead.
func (t *Tree) place(from, target string) string {
	return git.Relocate(t.Live, t.Root, t.live(from), target)
}

// live is the user's own counterpart of a folder in the checkout.
func (t *Tree) live(dir string) string {
	if name, ok := t.relative(dir); ok {
		return filepath.Join(t.Live, name)
	}
	return dir
}

// ignored is the user's own counterpart of a folder if Git ignores one of the
// named files there, and otherwise the folder itself. No revision has such a
// file, so every side may use the user's.
func (t *Tree) ignored(dir string, names ...string) string {
	live := t.live(dir)
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(live, name)); err == nil && live != dir && t.Ignores(filepath.Join(live, name)) {
			return live
		}
	}
	return dir
}

// relative is a path from the checkout's root, with forward slashes.
func (t *Tree) relative(path string) (string, bool) {
	name, err := filepath.Rel(t.Root, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// places knows where a side's project files and manifests say that packages are.
type places struct {
	side Side
	need Need
	// projects are the environment's own, the most specific first.
	projects []*project.File
	// declared comes from [sources] and recorded from manifests. Both are keyed by name.
	declared, recorded map[string][]project.Source
	manifests          []*project.Manifest
	siblings           []*project.File
}

func newPlaces(side Side, projects []*project.File, need Need) *places {
	p := &places{side: side, need: need, projects: projects, declared: map[string][]project.Source{}, recorded: map[string][]project.Source{}}
	for _, dir := range side.Tree.Projects {
		// A broken project file elsewhere in the repository is no concern of this package.
		file, _ := project.Read(filepath.Join(side.Tree.Root, dir))
		if hasSource(file) {
			p.siblings = append(p.siblings, file)
		}
		if file != nil && file.Workspace != nil && strings.HasPrefix(side.Tree.Dir, file.Dir+string(filepath.Separator)) {
			p.projects = append(p.projects, file)
		}
	}
	for _, file := range p.projects {
		p.learn(file)
		p.learnManifest(file.Dir)
	}
	return p
}

func hasSource(file *project.File) bool {
	if !file.IsPackage() {
		return false
	}
	_, err := os.Stat(filepath.Join(file.Dir, cmp.Or(file.EntryFile, filepath.Join("src", file.Name+".jl"))))
	return err == nil
}

// learn takes note of a project file's [sources].
func (p *places) learn(file *project.File) {
	for name, source := range file.Sources {
		p.declared[name] = append(p.declared[name], p.absolute(file.Dir, source))
	}
}

// learnManifest reads a folder's manifest. Most are ignored by Git, so that in
// the user's own tree stands in. A broken one says nothing.
func (p *places) learnManifest(dir string) {
	manifest, err := project.ReadManifest(dir, p.side.Julia.Minor())
	if errors.Is(err, fs.ErrNotExist) {
		manifest, err = project.ReadManifest(p.side.Tree.live(dir), p.side.Julia.Minor())
	}
	if err != nil {
		return
	}
	p.manifests = append(p.manifests, manifest)
	for name, entries := range manifest.Packages {
		for _, entry := range entries {
			source := project.Source{Path: entry.Path, URL: entry.URL, Rev: entry.Rev, Subdir: entry.Subdir}
			p.recorded[name] = append(p.recorded[name], p.absolute(dir, source))
		}
	}
}

func (p *places) absolute(dir string, source project.Source) project.Source {
	if source.Path != "" {
		source.Path = p.side.Tree.place(dir, filepath.FromSlash(strings.ReplaceAll(source.Path, `\`, "/")))
	}
	if source.URL != "" && !strings.Contains(source.URL, ":") && !filepath.IsAbs(source.URL) {
		source.URL = filepath.Join(p.side.Tree.live(dir), source.URL)
	}
	return source
}

// find returns a package's folder or repository; neither for one that a
// registry must supply. A copy in the checkout beats any other folder, since
// that one would be the same on every side.
func (p *places) find(name, uuid string) (*project.File, project.Source) {
	matches := func(file *project.File) bool {
		return hasSource(file) && file.Name == name && (uuid == "" || file.UUID == uuid)
	}
	for _, source := range p.declared[name] {
		if source.Path == "" {
			return nil, source
		}
		if _, inside := p.side.Tree.relative(source.Path); inside {
			if file, _ := project.Read(source.Path); matches(file) {
				return file, project.Source{}
			}
		}
	}
	for _, file := range p.siblings {
		if matches(file) && !p.isFixture(file) {
			return file, project.Source{}
		}
	}
	for _, source := range slices.Concat(p.declared[name], p.recorded[name]) {
		if source.URL != "" {
			return nil, source
		}
		if source.Path == "" {
			continue
		}
		file, _ := project.Read(source.Path)
		if file == nil {
			file, _ = project.Read(p.side.Tree.ignored(source.Path, project.FileNames...))
		}
		if matches(file) {
			return file, project.Source{}
		}
	}
	return nil, project.Source{}
}

var fixtureFolder = regexp.MustCompile(`(?i)(^|/)(test|tests|testdata|test_?packages|fixtures?)/`)

// isFixture tells test data, which may borrow a real package's identity. The
// tests' own helper packages count where the tests run.
func (p *places) isFixture(file *project.File) bool {
	name, _ := p.side.Tree.relative(file.Dir)
	own, _ := p.side.Tree.relative(p.side.Tree.Dir)
	isHelper := p.need.Test && filepath.Dir(file.Dir) == filepath.Join(p.side.Tree.Dir, "test")
	return fixtureFolder.MatchString(name) && !fixtureFolder.MatchString(own) && !isHelper
}

// seed has the registered versions in the nearest manifest made by this Julia.
func (p *places) seed() map[string][]project.Entry {
	for _, manifest := range p.manifests {
		if strings.HasPrefix(manifest.JuliaVersion, "1."+strconv.Itoa(p.side.Julia.Minor())+".") {
			return registered(manifest)
		}
	}
	return nil
}

// registered has a manifest's packages that came from a registry.
func registered(manifest *project.Manifest) map[string][]project.Entry {
	seed := map[string][]project.Entry{}
	for name, entries := range manifest.Packages {
		for _, entry := range entries {
			if entry.Tree != "" && entry.URL == "" {
				seed[name] = append(seed[name], project.Entry{UUID: entry.UUID, Version: entry.Version, Tree: entry.Tree})
			}
		}
	}
	return seed
}

var preferenceFiles = []string{"JuliaLocalPreferences.toml", "LocalPreferences.toml"}

// preferences merges those of the environment's projects. A file that Git
// ignores describes the machine, so it applies to every side.
func (p *places) preferences() (map[string]any, error) {
	merged := map[string]any{}
	for _, file := range slices.Backward(p.projects) {
		var local map[string]any
		err := project.Load(file.Dir, preferenceFiles, &local)
		if errors.Is(err, fs.ErrNotExist) {
			err = project.Load(p.side.Tree.ignored(file.Dir, preferenceFiles...), preferenceFiles, &local)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		merge(merged, file.Preferences)
		merge(merged, local)
	}
	return merged, nil
}

func merge(into, from map[string]any) {
	for key, value := range from {
		table, isTable := value.(map[string]any)
		known, wasTable := into[key].(map[string]any)
		if isTable && wasTable {
			known = maps.Clone(known)
			merge(known, table)
			value = known
		}
		into[key] = value
	}
}
