package suite

import (
	"reflect"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

const cleanCatalog = `schema_version = "perfchecker-scenario-catalog/1"
root = ".."

[[scenarios]]
id = "größe"
source = "cases.jl"
collectors = ["benchmark"]
description = "keys of other tools are allowed"
[scenarios.parameters]
fixture = 3
`

func catalogOf(t *testing.T, text string) ([]Scenario, error) {
	t.Helper()
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{CatalogFile: text})
	found, err := catalogPath(CatalogFile).read(dir)
	return found.Scenarios, err
}

func TestACatalogReadsAlikeHoweverItWasSaved(t *testing.T) {
	want := []Scenario{{
		ID: "größe", Source: "cases.jl", Factory: "make_case", Implementation: "default", Parameters: map[string]any{"fixture": int64(3)}, Line: 4,
	}}
	for _, text := range []string{cleanCatalog, "\ufeff" + strings.ReplaceAll(cleanCatalog, "\n", "\r\n"), strings.ReplaceAll(cleanCatalog, " = ", "\t=")} {
		if got, err := catalogOf(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestACatalogsErrorsNameTheCause(t *testing.T) {
	for _, c := range [][3]string{
		{"collectors", "factroy", `scenarios.toml:7: unknown key "factroy"; the nearest is "factory"`},
		{"scenarios", "scenario", `scenarios.toml:4: unknown key "scenario"; the nearest is "scenarios"`},
		{"catalog/1", "catalog/2", `must be "perfchecker-scenario-catalog/1"`},
		{`source = "cases.jl"`, "", "scenarios.toml:4: a scenario needs an id and a source"},
		{`collectors = ["benchmark"]`, `factory = "f()"`, "is not a Julia name"},
	} {
		if _, err := catalogOf(t, strings.ReplaceAll(cleanCatalog, c[0], c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s gave %v, want %s", c[1], err, c[2])
		}
	}
}

func FuzzCatalog(f *testing.F) {
	f.Add(cleanCatalog)
	f.Add(`scenarios = [{id = "a", sorce = "b"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		scenarios, _ := catalogOf(t, text)
		for _, s := range scenarios {
			if s.ID == "" || s.Line < 1 || !factoryName.MatchString(s.Factory) {
				t.Errorf("%+v was let through", s)
			}
		}
	})
}

func TestAnIgnoredKeyIsNotedWithItsOwnLine(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{CatalogFile: "# params = {}\n" + strings.Replace(cleanCatalog, "description", "params", 1)})
	found, err := catalogPath(CatalogFile).read(dir)
	if err != nil || len(found.notes) != 1 || !strings.HasPrefix(found.notes[0], `perf/scenarios.toml:9: unknown key "params"; the nearest is "parameters"`) {
		t.Errorf("got %q, %v", found.notes, err)
	}
}

func TestAFileNamedLikeASuitesFolderIsNoSuite(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"perf": "#!/bin/sh", "benchmark": "#!/bin/sh"})
	if formats, err := Find(dir, Options{}); formats != nil || err != nil {
		t.Errorf("got %v, %v", formats, err)
	}
}

func TestACatalogInAnotherPlace(t *testing.T) {
	t.Parallel()
	dir := demoAt(t, "1.8.0", tree{
		"checks/all.toml": "schema_version = '" + catalogVersion + "'\n[[scenarios]]\nid = 'one'\nsource = 'case.jl'",
		"checks/case.jl":  "make_case(_) = (prepare = () -> 1, operation = identity, verify = ==)",
	})
	l := load(t, siteAt(t, dir), Options{Catalog: "checks/all.toml"})
	if _, err := l.sample("one"); err != nil || l.task("one").Location.File != "checks/all.toml" {
		t.Errorf("got %v at %+v", err, l.task("one").Location)
	}
}
