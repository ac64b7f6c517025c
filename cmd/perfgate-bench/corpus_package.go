package main

import (
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

//go:embed corpus.toml
var corpusText string

// change is one entry of corpus.toml.
type change struct {
	Code     string
	Harmless bool
	// Threaded is true when its truth is what a process with several threads pays.
	Threaded bool
}

// tag is the one that has the change.
func (c change) tag() string {
	if c.Harmless {
		return "harmless"
	}
	return "slower"
}

var edit = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)

// codeAt is the change's module at a tag.
func (c change) codeAt(tag string) string {
	if tag == c.tag() {
		return edit.ReplaceAllString(c.Code, "$2")
	}
	return edit.ReplaceAllString(c.Code, "$1")
}

// readCorpus returns the changes with those names, or all of them.
func readCorpus(names []string) (map[string]change, error) {
	var all map[string]change
	if _, err := toml.Decode(corpusText, &all); err != nil || len(names) == 0 {
		return all, err
	}
	chosen := map[string]change{}
	for _, name := range names {
		c, ok := all[name]
		if !ok {
			return nil, fmt.Errorf("the corpus has no change named %q", name)
		}
		chosen[name] = c
	}
	return chosen, nil
}

const corpusProject = `name = "Corpus"
uuid = "0b6f3f0a-8c1e-4d0b-9a55-3f2c7e9d41aa"
version = "0.1.0"

[deps]
LinearAlgebra = "37e2e46d-f89d-539d-b4ee-838fcccc9c8e"
Random = "9a3f8284-a2c9-5f02-9a11-845980a1fd5c"
`

// corpusFiles is the package at a tag: a module and a scenario for each change.
func corpusFiles(changes map[string]change, tag string) map[string]string {
	var source, catalog, cases strings.Builder
	tree := map[string]string{"Project.toml": corpusProject}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		tree["src/"+name+".jl"] = fmt.Sprintf("module %s\n%s\nend\n", name, changes[name].codeAt(tag))
		fmt.Fprintf(&source, "include(%q)\n", name+".jl")
		fmt.Fprintf(&catalog, "[[scenarios]]\nid = %q\nsource = \"cases.jl\"\nfactory = %[1]q\n", name)
		fmt.Fprintf(&cases, "%s(_) = scenario(Corpus.%[1]s.input(), Corpus.%[1]s.work)\n", name)
	}
	tree["src/Corpus.jl"] = "module Corpus\n" + source.String() + "end\n"
	tree["perf/scenarios.toml"] = "schema_version = \"perfchecker-scenario-catalog/1\"\n" + catalog.String()
	tree["perf/cases.jl"] = "import Corpus\n" +
		"scenario(x, work) = (prepare = () -> x, operation = work, verify = (_, _) -> true)\n" + cases.String()
	return tree
}
