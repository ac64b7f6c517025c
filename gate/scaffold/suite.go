package scaffold

import (
	"io"
	"path"

	"github.com/perfgate-jl/perfgate/gate/derive"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

const catalogHead = "schema_version = \"perfchecker-scenario-catalog/1\"\nroot = \"..\"\n"

// WantsSuite reports whether the package at dir has tests from which to write a suite, and no workloads.
func WantsSuite(dir string) bool {
	p, err := findProject(dir)
	return err == nil && !p.hasWorkloads() && derive.HasTests(p.dir)
}

// WriteSuite writes calls from the tests into the package at dir, and says in log what it did. It changes no file
// that exists, and adds no workload to a package that has some: then the catalog's tables are printed.
func WriteSuite(dir string, s *derive.Suite, log io.Writer) error {
	p, err := findProject(dir)
	if err != nil {
		return err
	}
	w := &writer{layout: layout{project: p}, log: log}
	catalog := path.Join(p.Subdir, suite.CatalogFile)
	switch {
	case len(s.Scenarios) == 0:
		w.say("No call in the tests could be written out as a workload.")
	case !w.create(path.Join(path.Dir(catalog), derive.SourceFile), []byte(s.Source())):
	case p.hasWorkloads() || !w.create(catalog, []byte(catalogHead+s.Tables())):
		w.say("\nTo measure the calls, add these tables to %s:\n%s", catalog, s.Tables())
	}
	return w.err
}
