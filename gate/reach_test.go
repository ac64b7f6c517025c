package gate_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/render"
)

func TestOnlyWhatTheChangeReachesIsMeasured(t *testing.T) {
	t.Parallel()
	testkit.NeedPackage(t, "BenchmarkTools")
	const body = `edited() = spin(N)
input() = N ÷ N
unreached() = N
steady(n) = spin(1000n)
first_use() = steady(1) + edited()
second_use() = Base.invokelatest(edited)
child() = rand() < 0 ? run(` + "`julia`" + `) : steady(1)`
	repo := history(t, map[string]string{
		"body": strings.ReplaceAll(body, "N", "1000"),
		"benchmark/benchmarks.jl": `using BenchmarkTools, Demo
const SUITE = BenchmarkGroup()
for f in (Demo.first_use, Demo.second_use, Demo.child)
    SUITE[string(f)] = @benchmarkable $f()
end
for n in 1:3
    SUITE["steady $n"] = @benchmarkable Demo.steady($n)
end
SUITE["set-up"] = @benchmarkable Demo.steady(n) setup=(n = Demo.input())`,
	}, map[string]string{
		"body": "# A comment is no edit.\n" + strings.ReplaceAll(body, "N", "1001"), "README.md": "Nor is prose.",
	})
	s := settingsFor(t, repo)
	s.Full = false
	r := judged(t, s, report.VerdictPass)

	const reachesEdited = "it reaches the edited method edited at src/Demo.jl:10"
	reasons := map[string]string{}
	for _, w := range r.Workloads {
		if w.Reach == nil {
			continue
		}
		reasons[w.Name] = w.Reach.Pairs[0].Reason
		if status := rowOf(t, r, w.Name, report.MetricTime).Status; (status == report.StatusUntouched) != (w.Rounds == nil) {
			t.Errorf("%s is %s after %d rounds", w.Name, status, len(w.Rounds))
		}
	}
	if diff := cmp.Diff(map[string]string{
		"first_use": reachesEdited, "second_use": reachesEdited, "child": "it may start another process",
		"set-up": "it reaches the edited method input at src/Demo.jl:11", "steady 1": "", "steady 2": "", "steady 3": "",
	}, reasons); diff != "" {
		t.Error(diff)
	}
	// On a busy machine one pair of brief timings may disagree.
	if r.Counts().ByStatus[report.StatusUntouched] == 0 {
		t.Errorf("nothing is untouched:\n%s", listRows(r))
	}
	comment := string(render.Markdown(r))
	wantText(t, comment, "1 of 3 edited functions was measured.")
	wantText(t, comment, "- `input` at `src/Demo.jl:11`\n- `unreached` at `src/Demo.jl:12`")
}
