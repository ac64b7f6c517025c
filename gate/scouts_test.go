package gate_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/report"
)

func TestSuiteThatFailsToLoadOnceIsLoadedAgain(t *testing.T) {
	t.Parallel()
	// The first worker of each side exits as it loads the file.
	flaky := fmt.Sprintf("let mark = %q * string(hash(@__DIR__))\n    isfile(mark) || (touch(mark); exit(3))\nend\n", filepath.Join(t.TempDir(), "seen"))
	repo := history(t,
		map[string]string{"body": "work() = spin(20_000)", "perf/scenarios.toml": catalog("work"), "perf/cases.jl": flaky + calls("work")},
		map[string]string{"body": "work() = spin(20_001)"})
	wantTimes(t, judged(t, settingsFor(t, repo), report.VerdictPass), map[string]string{"work": "unchanged"})
}

func TestSuiteThatCannotBePreparedIsSelectedByItsName(t *testing.T) {
	t.Parallel()
	repo := history(t,
		map[string]string{"body": "", "perf/scenarios.toml": catalog("work"), "perf/cases.jl": "", "test/items.jl": `@testitem "item" begin end`},
		map[string]string{"body": "", "perf/Project.toml": "[deps"})
	s := settingsFor(t, repo)
	s.Only = []string{"perf/scenarios.toml"}
	s.Baseline = []string{"HEAD~1"}
	r := valid(t, gate.Run(t.Context(), s, nil))
	wantText(t, r.Reason+listRows(r), "Project.toml")
}
