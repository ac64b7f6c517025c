package main

import (
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestShellOpensEitherSide(t *testing.T) {
	t.Parallel()
	repo := testkit.NewRepo(t)
	repo.Write(testkit.Package("Demo", "scale(x) = 2x"))
	repo.Commit("first")
	repo.Write(testkit.Package("Demo", "scale(x) = 3x"))
	repo.Write(map[string]string{
		"perf/scenarios.toml": "schema_version = \"perfchecker-scenario-catalog/1\"\n[[scenarios]]\nid = \"scale\"\nsource = \"cases.jl\"\n",
		"perf/cases.jl":       "using Demo\nmake_case(_) = (prepare = () -> 7, operation = Demo.scale, verify = (_, _) -> true)",
	})
	shell := func(typed string, args ...string) answer {
		var stdout, stderr strings.Builder
		args = append([]string{"shell", "--repo", repo.Dir, "--julia", testkit.Julia(t), "--out", t.TempDir(), "--cache-dir", testkit.CacheDir(t)}, args...)
		code := execute(t.Context(), args, strings.NewReader(typed), &stdout, &stderr)
		return answer{code, stdout.String(), stderr.String()}
	}
	if got := shell("println(operation(state), keys(workload()))\n", "scale"); got.code != 0 || !strings.Contains(got.stdout, "21(:nanoseconds, :bytes") {
		t.Errorf("the candidate gives %+v", got)
	}
	if got := shell("", "sca*", "--side", "baseline", "-e", "exit(operation(setup()))"); got.code != 14 || !strings.Contains(got.stderr, "Demo at HEAD") {
		t.Errorf("the baseline gives %+v", got)
	}
	if got := shell("", "--side", "left"); got.code != 2 || !strings.Contains(got.stderr, `no side "left"; it has candidate, baseline, working-tree, HEAD`) {
		t.Errorf("an unknown side gives %+v", got)
	}
}
