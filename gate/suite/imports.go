package suite

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/worker"
)

// MissingImports names the packages that the environment lacks, of those that
// the scripts which failed in this session were importing or were still to import.
func (s *Session) MissingImports(ctx context.Context) ([]string, error) {
	var reply struct{ Names []string }
	err := s.Call(ctx, s.Site.Timeout, worker.Request{"missing-imports"}, &reply)
	return reply.Names, err
}

// harnesses are the packages that benchmark scripts import without listing, since the tool that runs them adds them.
var harnesses = []string{"Chairmarks", "ChairmarksForAirspeedVelocity", "PkgBenchmark"}

// Add takes those of the missing imports that are safe to supply to a suite of the package at
// dir: its tests' dependencies, the usual harnesses, and packages that are the suite's folder or lie in it.
func (l *Lacking) Add(dir string, format Format, imports []string) {
	var own, test struct {
		Deps    map[string]string
		Targets struct{ Test []string }
	}
	readTOML(projectFile(dir), &own)
	readTOML(projectFile(filepath.Join(dir, "test")), &test)
	folder := filepath.Dir(within(dir, format.Entry))
	for _, name := range imports {
		beside := filepath.Join(folder, name)
		switch {
		case isPackage(folder) && readProject(folder).Name == name:
			l.Paths = append(l.Paths, folder)
		case isPackage(beside):
			l.Paths = append(l.Paths, beside)
		case test.Deps[name] != "" || slices.Contains(own.Targets.Test, name) || slices.Contains(harnesses, name):
			l.Names = append(l.Names, name)
		}
	}
}
