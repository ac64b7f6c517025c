package config_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestARepositorysOnlyPackageIsFound(t *testing.T) {
	for packages, want := range map[string]string{
		"Demo": "Demo", "lib/Demo": "lib/Demo", "Demo lib/Other": "Demo",
		"Demo Other": ".", ". Demo": ".", ".cache/Demo": ".",
	} {
		dir := t.TempDir()
		testkit.WriteFiles(t, dir, map[string]string{".git": "", "benchmark/Project.toml": "[deps]"})
		for folder := range strings.FieldsSeq(packages) {
			testkit.WriteFiles(t, filepath.Join(dir, folder), testkit.Package("Demo", ""))
		}
		s, err := config.FromInputs(func(name string) string { return map[string]string{"repo": dir}[name] })
		if err != nil || s.Repo != filepath.Join(dir, want) {
			t.Errorf("with %s, the package is %s (%v), want %s", packages, s.Repo, err, want)
		}
	}
}
