package worker

import (
	"testing"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestCompiledCodeIsKeptOnlyUnderEqualConditions(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*testing.T, *Site)
		kept   bool
	}{
		"another job":              {func(t *testing.T, _ *Site) { t.Setenv("GITHUB_RUN_ID", "2") }, true},
		"another processor target": {func(t *testing.T, _ *Site) { t.Setenv("JULIA_CPU_TARGET", "x86-64") }, false},
		"a package's own variable": {func(t *testing.T, _ *Site) { t.Setenv("DEMO_BLOCK_SIZE", "8") }, false},
		"other flags":              {func(_ *testing.T, s *Site) { s.Flags = []string{"-O1"} }, false},
		"another Julia":            {func(_ *testing.T, s *Site) { s.Env.Julia.Version = "1.12.1" }, false},
	} {
		t.Run(name, func(t *testing.T) {
			site := Site{Env: Env{Depot: t.TempDir()}}
			if err := site.DropForeignCode(); err != nil {
				t.Fatal(err)
			}
			testkit.WriteFiles(t, site.Env.Depot, map[string]string{"compiled/Demo.ji": ""})
			c.change(t, &site)
			if err := site.DropForeignCode(); err != nil || files.Exists(site.Env.Depot, "compiled") != c.kept {
				t.Errorf("kept should be %v: %v", c.kept, err)
			}
		})
	}
}
