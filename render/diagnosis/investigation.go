package diagnosis

import (
	"fmt"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

// listedUnexecuted keeps a menu of thousands from burying what was found.
const listedUnexecuted = 20

func seconds(s float64) string { return render.Value(s*1e9, report.UnitNanoseconds) }

// OfInvestigation lays out what was run, what it found and what was left.
func OfInvestigation(inv *saved.Investigation) *View {
	v := &View{}
	s := v.Chapter("Investigation: " + inv.Status)
	s.Text(inv.Reason)
	s.Text(fmt.Sprintf("%s in %s, of at most %d in %s.", counted(len(inv.Experiments), "experiment"),
		seconds(inv.ElapsedSeconds), inv.Limits.MaxExperiments, seconds(inv.Limits.BudgetSeconds)))
	s.Text("Complete means executed: no code, threshold or baseline was changed, and performance is not_compared.")
	var rows [][]string
	var failures []string
	for i, e := range inv.Experiments {
		// PerfChecker's files need not hold a decision for each experiment.
		source := ""
		if i < len(inv.Decisions) {
			source = inv.Decisions[i].Source
		}
		rows = append(rows, []string{e.ID, e.Tool, e.Workload, e.Status, seconds(e.Seconds), source})
	}
	for i, d := range inv.Decisions {
		if d.Source == saved.ByFallback {
			failures = append(failures, fmt.Sprintf("The advisor failed to make choice %d, so the fixed order applied: %s", i+1, d.Reason))
		}
	}
	s.Table([]string{"Experiment", "Analyzer", "Workload", "Status", "Time", "Chosen by"}, rows)
	s.List(failures)
	v.records(inv.Records)
	var left [][]string
	for _, e := range inv.Unexecuted[:min(len(inv.Unexecuted), listedUnexecuted)] {
		left = append(left, []string{e.ID, e.Tool, e.Workload})
	}
	if left != nil {
		s = v.Chapter("Not executed")
		s.Table([]string{"Experiment", "Analyzer", "Workload"}, left)
		if more := len(inv.Unexecuted) - len(left); more > 0 {
			s.Text(fmt.Sprintf("And %d more, which %s lists.", more, saved.InvestigationFile))
		}
	}
	v.advice(inv.Advice.Recommendations())
	return v
}
