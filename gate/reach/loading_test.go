package reach

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestWhatRanDuringLoadingOrSharesASupertypeTouchesAWorkload(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	files := testkit.Package("Demo", `compiled() = 1
precompile(compiled, ())
ran() = 2
ran()
table() = Base.invokelatest(entry)
entry() = 3
helper() = 4
macro expanded() helper() end
unused() = 5
abstract type Shape end
abstract type Polygon <: Shape end
struct Square <: Polygon end
struct Apart end
Base.length(::Square) = 6
Base.size(::Apart) = 7`)
	files["Project.toml"] += `[weakdeps]
Random = "9a3f8284-a2c9-5f02-9a11-845980a1fd5c"
[extensions]
Loaded = "Random"
`
	files["ext/Loaded.jl"] = "module Loaded\nusing Demo\nconst T = Demo.table()\nf() = Demo.@expanded\nend"
	files["ext/Idle.jl"] = "module Idle\nusing Demo\nconst U = Demo.unused()\nend"
	files["perf/cases.jl"] = `using Demo
work_case(_) = (prepare = () -> Demo.Shape[], operation = isempty, verify = (_, _) -> true)`
	testkit.WriteFiles(t, root, files)
	touching := []string{"ran", "table", "entry", "helper", "length"}
	w, env := start(t, root)
	tree, err := NewParser(w).Read(t.Context(), os.DirFS(root), "perf")
	check(t, err)
	r := traced(t, w, env, tree, []string{"work"})["work"]
	for _, p := range tree.definitions("src/Demo.jl") {
		if p.Kind != KindMethod {
			continue
		}
		if reason := r.Touched([]Edit{judge{}.edit(p, Edited)}); (reason != "") != slices.Contains(touching, p.Name) {
			t.Errorf("an edit to %s gives %q; loading ran %q and mentions %q", p.Name, reason, r.Loading, r.LoadingNames)
		}
	}
}
