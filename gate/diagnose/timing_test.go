package diagnose

import (
	"testing"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
)

func TestTimingMeasuresOneEvaluation(t *testing.T) {
	t.Parallel()
	site := newSite(t, "Timed", "work(_) = Ref(1)", map[string]string{
		"perf/scenarios.toml": "schema_version = 'perfchecker-scenario-catalog/1'\n[[scenarios]]\nid = 'w'\nsource = 'w.jl'",
		"perf/w.jl": "using Timed\n" +
			"make_case(_) = (prepare = () -> 1, operation = Timed.work, verify = (_, r) -> r[] == 1)",
	})
	analyzers, err := Choose([]string{"timing"})
	check(t, err)
	subject := Subject{Site: site, Task: tasksOf(t, openSession(t, site))["w"]}
	record := Jobs(analyzers, []Subject{subject}, false, 3)[0].Run(t.Context(), 1)
	rows := record.Measurements.Rows("samples")
	if record.Status != saved.StatusComplete || len(rows) != 3 {
		t.Fatalf("got %+v", record)
	}
	for _, row := range rows {
		seconds, _ := row.Number("operation_seconds")
		if allocations, _ := row.Number("allocations"); allocations != 1 || seconds <= 0 {
			t.Errorf("a sample is %v", row)
		}
	}
}
