package reach

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestAMethodThatIsOnlyPrecompiledDidNotRunDuringLoading(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	testkit.WriteFiles(t, root, testkit.Package("Demo", "compiled() = 1\nprecompile(compiled, ())\nran() = 2\nran()"))
	testkit.WriteFiles(t, root, map[string]string{
		"perf/cases.jl": "using Demo\nwork_case(_) = (prepare = () -> 3, operation = sin, verify = (_, _) -> true)",
	})
	w, env := start(t, root)
	tree, err := NewParser(w).Read(t.Context(), os.DirFS(root), "perf")
	check(t, err)
	r := traced(t, w, env, tree, []string{"work"})["work"]
	for _, p := range tree.definitions("src/Demo.jl") {
		if p.Kind != KindMethod {
			continue
		}
		if reason := r.Touched([]Edit{judge{}.edit(p, Edited)}); (reason != "") != (p.Name == "ran") {
			t.Errorf("an edit to %s gives %q; loading ran %q and mentions %q", p.Name, reason, r.Loading, r.LoadingNames)
		}
	}
}
