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

// Suppliable keeps those of the names that are safe to install for the package
// at dir: its tests' dependencies and the usual harnesses.
func Suppliable(dir string, names []string) []string {
	var own, test struct {
		Deps    map[string]string
		Targets struct{ Test []string }
	}
	readTOML(projectFile(dir), &own)
	readTOML(projectFile(filepath.Join(dir, "test")), &test)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return test.Deps[name] == "" && !slices.Contains(own.Targets.Test, name) && !slices.Contains(harnesses, name)
	})
}
