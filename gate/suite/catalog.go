package suite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// CatalogFile declares a package's scenarios, unless [Options.Catalog] names another.
const CatalogFile = "perf/scenarios.toml"

const (
	catalogVersion        = "perfchecker-scenario-catalog/1"
	defaultImplementation = "default"
)

// Scenario is one entry of the catalog. Its paths are relative to the catalog's folder.
type Scenario struct {
	ID, Source, Factory, Implementation string
	Parameters                          map[string]any
	Fixtures, Requirements              []string
	// Line is that of its table in the catalog.
	Line int `toml:"-"`
}

var (
	factoryName    = regexp.MustCompile(`^[\pL_][\pL\pN_!]*(\.[\pL_][\pL\pN_!]*)*$`)
	scenarioHeader = regexp.MustCompile(`^\s*\[\[\s*scenarios\s*\]\]`)
)

// catalogPath is where a package has its catalog, relative to the package or absolute.
type catalogPath string

// read reads that of the package at dir, and is empty when there is none.
func (file catalogPath) read(dir string) (found catalog, err error) {
	text, err := files.ReadText(within(dir, string(file)), files.MaxSettingsBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return catalog{}, nil
	}
	var meta toml.MetaData
	if err == nil {
		meta, err = files.DecodeTOML(string(file), text, &found)
	}
	if err == nil {
		found.notes, err = file.strayKeys(meta.Undecoded(), string(text))
	}
	if err == nil {
		err = found.check(file, string(text))
	}
	if err != nil {
		return catalog{}, err
	}
	return found, nil
}

func (file catalogPath) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", file, line, fmt.Errorf(format, args...))
}

// catalogKeys are the valid keys at the top level, and in a scenario.
var catalogKeys = [][]string{
	{"schema_version", "root", "scenarios"},
	{"id", "source", "factory", "implementation", "parameters", "fixtures", "requirements", "collectors", "repeatable"},
}

// maxStrayKeys bounds those that get a note, since finding a key's line takes a pass over the file.
const maxStrayKeys = 3

// strayKeys refuses an unknown key that is nearly a valid one. The format allows all others, which get a note.
func (file catalogPath) strayKeys(unknown []toml.Key, text string) (notes []string, err error) {
	seen := map[string]bool{}
	for _, key := range unknown {
		if len(key) > len(catalogKeys) || len(key) == 2 && key[0] != "scenarios" || seen[key.String()] {
			continue
		}
		seen[key.String()] = true
		name, valid := key[len(key)-1], catalogKeys[len(key)-1]
		misspelt := slices.ContainsFunc(valid, func(v string) bool { return levenshtein.ComputeDistance(name, v) <= len(v)/3 })
		if slices.Contains(valid, name) || !misspelt && len(notes) == maxStrayKeys {
			continue
		}
		stray := file.errorAt(files.TOMLLine(text, key), "%w", files.Unknown("key", name, valid))
		if misspelt {
			return nil, stray
		}
		notes = append(notes, stray.Error()+". It is ignored.")
	}
	return notes, nil
}

type catalog struct {
	Version   string `toml:"schema_version"`
	Scenarios []Scenario
	notes     []string
}

// check fills in the defaults and lines of a catalog that was read from text.
func (catalog catalog) check(file catalogPath, text string) error {
	if catalog.Version != catalogVersion {
		return fmt.Errorf("%s: schema_version is %.80q, and must be %q", file, catalog.Version, catalogVersion)
	}
	var headers []int
	for i, line := range strings.Split(text, "\n") {
		if scenarioHeader.MatchString(line) {
			headers = append(headers, i+1)
		}
	}
	seen := map[[2]string]bool{}
	for i := range catalog.Scenarios {
		s := &catalog.Scenarios[i]
		if s.Line = 1; len(headers) == len(catalog.Scenarios) {
			s.Line = headers[i]
		}
		s.Factory, s.Implementation = cmp.Or(s.Factory, "make_case"), cmp.Or(s.Implementation, defaultImplementation)
		key := [2]string{s.ID, s.Implementation}
		switch {
		case s.ID == "" || s.Source == "":
			return file.errorAt(s.Line, "a scenario needs an id and a source")
		case !factoryName.MatchString(s.Factory):
			return file.errorAt(s.Line, "the factory %q is not a Julia name, such as Cases.sorting", s.Factory)
		case seen[key]:
			return file.errorAt(s.Line, "the scenario %q is declared twice with the implementation %q", s.ID, s.Implementation)
		case slices.ContainsFunc(s.Requirements, func(name string) bool { return strings.TrimSpace(name) == "" }):
			return file.errorAt(s.Line, "a requirement of %q is blank", s.ID)
		}
		seen[key] = true
	}
	return nil
}
