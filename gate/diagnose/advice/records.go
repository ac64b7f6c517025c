package advice

import (
	"cmp"
	"fmt"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// ForRecords advises on what analyzers recorded.
func ForRecords(records []saved.Record) []report.Recommendation {
	var all []report.Recommendation
	for i := range records {
		r := &records[i]
		s := subject{r.Workload(), r.WorkloadID}
		var at *report.Location
		if r.Location != nil {
			at = r.Location.Location()
		}
		switch {
		case r.Status != saved.StatusComplete && r.Correctness == report.OutcomeFailed:
			all = append(all, s.recommend(Correctness, at, r.Message))
		case r.Failed():
			all = append(all, s.recommend(Analyzer, nil, r.Tool+": "+cmp.Or(r.Message, r.Status)))
		}
		for _, f := range r.Findings {
			all = append(all, s.recommend(cmp.Or(f.Rule, "finding"), f.Location.Location(), f.Message))
		}
		if detail, slow := slowFirstCase(r.Measurements); slow && r.Status == saved.StatusComplete {
			all = append(all, s.recommend(FirstCase, at, detail))
		}
	}
	return distinct(all)
}

// ordinaryCompilation is the seconds that compiling a small workload and its harness may take.
const ordinaryCompilation = 1

func slowFirstCase(m saved.Values) (detail string, slow bool) {
	first, hasFirst := m.Number("first_case_seconds")
	warm, hasWarm := m.Number("warm_case_seconds")
	excess, floor := first, 0.01
	// Every first call compiles, so where that time is known, only an unusual amount counts.
	if compiling, known := m.Number("first_compile_seconds"); known {
		excess, floor = first-min(compiling, ordinaryCompilation), 0.05
	}
	return fmt.Sprintf("first %.3g s, warm %.3g s", first, warm), hasFirst && hasWarm && excess > max(floor, 2*warm)
}
