package suite

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Features is a package's feature suite, once it has been read. Its paths are
// relative to the package, or absolute for what is not in the repository.
type Features struct {
	File string
	// Suite is nil when Problem says why the file cannot be loaded.
	Suite   *perfchecker.Suite
	Problem *report.Problem
	// Measured is the name of the package whose revisions are the run's targets.
	Measured string
}

var notInWord = regexp.MustCompile(`\W`)

// formats gives each package of the suite one, since each has its own environment.
func (f *Features) formats(dir string, options Options) []Format {
	if f == nil {
		return nil
	}
	shared := Format{Name: "features", Entry: f.File, Kind: report.KindFeature, Dirs: holding(dir, nil, f.File), Static: true, Spanning: true}
	if f.Problem != nil {
		shared.List = func(context.Context, *Session, string) (Listing, error) { return Listing{}, f.Problem }
		return []Format{shared}
	}
	var formats []Format
	for i := range f.Suite.Packages {
		format, part := shared, featurePackage{Features: f, Package: &f.Suite.Packages[i]}
		if format.Package = part.Name; len(f.Suite.Packages) > 1 {
			format.Name += "-" + notInWord.ReplaceAllString(part.ID, "_")
		}
		if format.Project = options.Project; format.Project == "" && part.Environment != "." {
			format.Project = part.Environment
			format.Dirs = holding(dir, format.Dirs, path.Join(part.Environment, "Project.toml"))
		}
		for _, feature := range part.Package.Features {
			for _, variant := range feature.Variants {
				format.Dirs = holding(dir, format.Dirs, variant.Entrypoint)
			}
		}
		format.Supply, format.Pins, format.Threads, format.List = []string{part.Name}, part.pins, part.threads(), part.list
		formats = append(formats, format)
	}
	return formats
}

// holding adds to dirs what must go along with one of a suite's files: its
// usual folder, else its own, or only the file where a package's source is beside it.
func holding(dir string, dirs []string, file string) []string {
	if filepath.IsAbs(file) {
		return dirs
	}
	parts := strings.Split(file, "/")
	held := path.Dir(file)
	if i := slices.IndexFunc(parts, func(part string) bool { return slices.Contains(Dirs, part) }); i >= 0 {
		held = path.Join(parts[:i+1]...)
	} else if files.Exists(dir, held, "src") || strings.HasSuffix(held, "..") || slices.Contains(parts, "src") {
		if held = file; path.Base(file) == "Project.toml" {
			return dirs
		}
	}
	if slices.Contains(dirs, held) {
		return dirs
	}
	return append(slices.Clip(dirs), held)
}

// featurePackage is one package's part of a suite.
type featurePackage struct {
	*Features
	*perfchecker.Package
}

// pins are the dependencies that the suite fixes on a target, which is that
// release of the measured package or, with an empty one, a later state of it.
func (p featurePackage) pins(release string) []perfchecker.Pin {
	var pins []perfchecker.Pin
	if measured := p.Suite.Package(p.Measured); measured != nil {
		pins = slices.Clone(measured.ReleasePins[release])
	}
	add := func(pin perfchecker.Pin) {
		if !slices.ContainsFunc(pins, func(known perfchecker.Pin) bool { return known == pin || pin.Name != "" && known.Name == pin.Name }) {
			pins = append(pins, pin)
		}
	}
	if p.Name != p.Measured && p.Source != "" {
		add(perfchecker.Pin{Name: p.Name, Path: p.Source})
	}
	if release == "" {
		for _, folder := range p.DevSources {
			add(perfchecker.Pin{Path: folder})
		}
	}
	for _, feature := range p.Package.Features {
		for _, variant := range feature.Variants {
			for _, extra := range variant.Options.ExtraPackages {
				add(extra)
			}
		}
	}
	return pins
}

// threads is the number that all its features ask for, or 0.
func (p featurePackage) threads() int {
	var asked []int
	for _, feature := range p.Package.Features {
		for _, variant := range feature.Variants {
			asked = append(asked, int(variant.Options.Threads))
		}
	}
	if asked = slices.Compact(asked); len(asked) == 1 {
		return asked[0]
	}
	return 0
}

// version is that of the package at a site.
func (p featurePackage) version(site worker.Site) string {
	if p.Name == p.Measured {
		return site.Target.Version
	}
	var manifest struct {
		Deps map[string][]struct{ Version string }
	}
	// A site that only lists has no manifest.
	if readTOML(filepath.Join(site.Env.Project, "Manifest.toml"), &manifest); len(manifest.Deps[p.Name]) > 0 {
		return manifest.Deps[p.Name][0].Version
	}
	return ""
}

// VersionIn is that of the package in a folder, which may be relative to dir. It is empty when there is none.
func VersionIn(dir, folder string) string { return readProject(within(dir, folder)).Version }

func (p featurePackage) list(_ context.Context, session *Session, _ string) (Listing, error) {
	var listing Listing
	version := p.version(session.Site)
	for i := range p.Package.Features {
		if err := p.listFeature(&listing, session.Site, &p.Package.Features[i], version); err != nil {
			return Listing{}, &report.Problem{Cause: report.CauseThrew, Message: err.Error(), Location: locate(session.Site, p.File, nil)}
		}
	}
	return listing, nil
}

func (p featurePackage) listFeature(listing *Listing, site worker.Site, f *perfchecker.Feature, version string) error {
	variant, err := f.Variant(version)
	if err != nil {
		return err
	}
	var skipped string
	switch {
	case variant == nil:
		variant, skipped = &f.Variants[len(f.Variants)-1], fmt.Sprintf("the feature has no variant for %s %s", p.Name, version)
	case !f.JuliaWindow.Holds(site.Target.Julia):
		skipped = "the feature is not for Julia " + site.Target.Julia
	}
	task := featureTask(site, perfchecker.WorkloadID(p.ID, f.ID), f, variant)
	if task.Name = p.Suite.Name(p.Package, f); len(p.Suite.Packages) > 1 {
		task.Package = p.Name
	}
	tasks := []Task{task}
	resources, rule, err := resourceTask(task, variant.Options)
	if err != nil {
		return fmt.Errorf("the feature %s: %w", f.ID, err)
	}
	if resources != nil {
		tasks = append(tasks, *resources)
	}
	if rule != nil {
		listing.Rules = append(listing.Rules, *rule)
	}
	for _, task := range tasks {
		if skipped != "" {
			task.Problem = &report.Problem{Cause: report.CauseSkipped, Message: skipped}
		}
		listing.Tasks = append(listing.Tasks, task)
	}
	return nil
}

// within is where a package at dir has one of the suite's files.
func within(dir, file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(dir, file)
}

// locate is the first line of a file that matches, or else its first.
func locate(site worker.Site, file string, pattern *regexp.Regexp) *report.Location {
	file, line := within(site.Env.Dir, file), 1
	if text, err := files.ReadText(file, files.MaxSettingsBytes); err == nil && pattern != nil {
		line += max(slices.IndexFunc(strings.Split(string(text), "\n"), pattern.MatchString), 0)
	}
	return site.Env.Locate(file, line)
}
