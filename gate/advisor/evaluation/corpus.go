package evaluation

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// LabelsFile lists the cases of a corpus, in its top folder.
const LabelsFile = "labels.toml"

// Case is one package and the rules that should fire on it.
type Case struct {
	// Package is its folder, relative to the corpus.
	Package string `toml:"package"`
	// Expect is empty for a healthy control.
	Expect []string `toml:"expect"`
	// Allow lists true side effects of the fault, which are neither required nor wrong.
	Allow []string `toml:"allow"`
	// Tools replaces the default menu of experiments.
	Tools []string `toml:"tools"`
}

// ReadCorpus returns the named cases of the corpus in dir, or all when none is named.
func ReadCorpus(dir string, names ...string) ([]Case, error) {
	path := filepath.Join(dir, LabelsFile)
	data, err := files.ReadText(path, files.MaxSettingsBytes)
	if err != nil {
		return nil, err
	}
	var labels struct {
		Cases []Case `toml:"case"`
	}
	meta, err := files.DecodeTOML(path, data, &labels)
	switch {
	case err != nil:
		return nil, err
	case len(meta.Undecoded()) > 0:
		key, valid := meta.Undecoded()[0], []string{"package", "expect", "allow", "tools"}
		if key[0] != "case" {
			key, valid = key[:1], []string{"case"}
		}
		return nil, fmt.Errorf("%s:%d: %w", path, files.TOMLLine(string(data), key), files.Unknown("key", key[min(len(key)-1, 1)], valid))
	case len(labels.Cases) == 0:
		return nil, fmt.Errorf("%s has no [[case]]", path)
	}
	known := map[string]bool{}
	for i, c := range labels.Cases {
		switch {
		case c.Package == "" || c.Expect == nil:
			return nil, fmt.Errorf("%s: case %d needs package and expect; a healthy control has expect = []", path, i+1)
		case known[c.Package]:
			return nil, fmt.Errorf("%s: the package %q is listed twice", path, c.Package)
		}
		known[c.Package] = true
	}
	for _, name := range names {
		if !known[name] {
			return nil, fmt.Errorf("%s: %w", path, files.Unknown("case", name, slices.Sorted(maps.Keys(known))))
		}
	}
	return slices.DeleteFunc(labels.Cases, func(c Case) bool { return len(names) > 0 && !slices.Contains(names, c.Package) }), nil
}
