package diagnose

import (
	"errors"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

func TestAWarmUpThatOnlyWaitedDoesNotAskForMillionsOfSamples(t *testing.T) {
	if n := (turnCost{Timing: worker.Timing{Wall: 1e6, Timed: 1e6, Waited: 1e6}}).fitting(60 * time.Millisecond); n > 60_000 {
		t.Errorf("%d samples fit in 60 ms", n)
	}
}

func TestADeclaredProfileKeepsItsOptions(t *testing.T) {
	t.Parallel()
	session := openSession(t, newSite(t, "Boxes", "const BROKEN = Ref(false)\nboxes(n) = BROKEN[] ? error(\"it broke\") : Any[Ref(i) for i in 1:n]", map[string]string{
		"perf/scenarios.toml": "schema_version = \"perfchecker-scenario-catalog/1\"\nscenarios = [{id = \"boxes\", source = \"cases.jl\"}]",
		"perf/cases.jl":       "import Boxes\nmake_case(_) = (prepare = () -> 2000, operation = Boxes.boxes, verify = (_, _) -> true)",
	}))
	task := tasksOf(t, session)["boxes"]
	samples := func(kind report.ProfileKind) int {
		p, err := Profile(t.Context(), session, task, kind, 20*time.Millisecond)
		check(t, err)
		return p.Samples
	}
	if n := samples(report.ProfileAllocations); n == 0 || n > 500 {
		t.Errorf("with no rate, %d of 2000 allocations were recorded", n)
	}
	task.StacksRate, task.StacksDelay = 1, time.Hour
	if n := samples(report.ProfileAllocations); n < 2000 {
		t.Errorf("at a rate of 1, %d of 2000 allocations were recorded", n)
	}
	if n := samples(report.ProfileCPU); n != 0 {
		t.Errorf("with a delay of an hour, there are %d samples", n)
	}

	// A workload that throws under the sampler is told in its own words.
	p, err := NewProfiler(t.Context(), session)
	check(t, err)
	p.warm[task.ID] = turnCost{}
	check(t, session.Extend(t.Context(), "break.jl", "load_subject().BROKEN[] = true"))
	_, err = p.Record(t.Context(), task, report.ProfileCPU, Effort{Length: time.Millisecond})
	if problem, ok := errors.AsType[*report.Problem](err); !ok || problem.Cause != report.CauseThrew || problem.Message != "it broke" {
		t.Errorf("got %#v", err)
	}
}
