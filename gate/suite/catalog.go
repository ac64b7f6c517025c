package suite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// CatalogFile declares a package's scenarios.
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

// ReadCatalog returns the scenarios of the package at dir; none when it has no catalog.
func ReadCatalog(dir string) ([]Scenario, error) {
	text, err := files.ReadText(filepath.Join(dir, CatalogFile), files.MaxSettingsBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var found catalog
	var meta toml.MetaData
	if err == nil {
		meta, err = files.DecodeTOML(CatalogFile, text, &found)
	}
	if err != nil {
		return nil, err
	}
	if err = misspelt(meta.Undecoded(), string(text)); err == nil {
		err = found.check(string(text))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", CatalogFile, err)
	}
	return found.Scenarios, nil
}

// catalogKeys are the valid keys at the top level, and in a scenario.
var catalogKeys = [][]string{
	{"schema_version", "root", "scenarios"},
	{"id", "source", "factory", "implementation", "parameters", "fixtures", "requirements", "collectors", "repeatable"},
}

// misspelt refuses an unknown key that is nearly a valid one. The format allows all others.
func misspelt(unknown []toml.Key, text string) error {
	for _, key := range unknown {
		if len(key) > len(catalogKeys) || len(key) == 2 && key[0] != "scenarios" {
			continue
		}
		name, valid := key[len(key)-1], catalogKeys[len(key)-1]
		near := slices.IndexFunc(valid, func(v string) bool { return levenshtein.ComputeDistance(name, v) <= len(v)/3 })
		if near < 0 || slices.Contains(valid, name) {
			continue
		}
		line := 1
		if at := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `["']?\s*[=\].]`).FindStringIndex(text); at != nil {
			line += strings.Count(text[:at[0]], "\n")
		}
		return fmt.Errorf("line %d: unknown key %q; the nearest is %q", line, name, valid[near])
	}
	return nil
}

type catalog struct {
	Version   string `toml:"schema_version"`
	Scenarios []Scenario
}

// check fills in the defaults and lines of a catalog that was read from text.
func (catalog catalog) check(text string) error {
	if catalog.Version != catalogVersion {
		return fmt.Errorf("schema_version is %q, and must be %q", catalog.Version, catalogVersion)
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
			return fmt.Errorf("line %d: a scenario needs an id and a source", s.Line)
		case !factoryName.MatchString(s.Factory):
			return fmt.Errorf("line %d: the factory %q is not a Julia name, such as Cases.sorting", s.Line, s.Factory)
		case seen[key]:
			return fmt.Errorf("line %d: the scenario %q is declared twice with the implementation %q", s.Line, s.ID, s.Implementation)
		case slices.ContainsFunc(s.Requirements, func(name string) bool { return strings.TrimSpace(name) == "" }):
			return fmt.Errorf("line %d: a requirement of %q is blank", s.Line, s.ID)
		}
		seen[key] = true
	}
	return nil
}
