package advisor

import (
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Assessment is what the gate says of a patch. The agent has no part in it.
type Assessment struct {
	Correct Finding `json:"correct"`
	Faster  Finding `json:"faster"`
}

// Finding answers one question about a patch.
type Finding struct {
	// Answer is yes, no or unknown.
	Answer string `json:"answer"`
	Reason string `json:"reason"`
}

func (f Finding) String() string { return f.Answer + ": " + f.Reason }

func yes(format string, args ...any) Finding { return Finding{"yes", fmt.Sprintf(format, args...)} }
func no(format string, args ...any) Finding  { return Finding{"no", fmt.Sprintf(format, args...)} }
func unknown(reason string) Finding          { return Finding{"unknown", reason} }

var unmeasured = Assessment{unknown("the gate did not finish"), unknown("the gate did not finish")}

func assess(r *report.Report) Assessment {
	switch r.Verdict {
	case report.VerdictError, report.VerdictCancelled:
		return unmeasured
	case report.VerdictNotCompared:
		return Assessment{unknown("nothing was compared"), unknown("nothing was compared")}
	}
	wrong := func(w report.Workload) bool { return w.Verdicts.Correctness == report.OutcomeFailed }
	if r.Verdict == report.VerdictFailed || slices.ContainsFunc(r.Workloads, wrong) {
		return Assessment{no("the patched package fails"), unknown("the speed of a wrong answer does not count")}
	}
	return Assessment{correctness(r), speed(r)}
}

func correctness(r *report.Report) Finding {
	outcomes := map[report.Outcome]int{}
	for _, w := range r.Workloads {
		outcomes[w.Verdicts.Correctness]++
	}
	switch passed := outcomes[report.OutcomePassed]; {
	case r.Counts().ByStatus[report.StatusRemoved] > 0:
		return unknown("the patch removes a workload")
	case passed == 0:
		return unknown("no workload checks its answer, so run the package's tests")
	default:
		return yes("every check passed; workloads that have one: %d of %d", passed, len(r.Workloads))
	}
}

func speed(r *report.Report) Finding {
	faster := map[string]bool{}
	for _, c := range r.Comparisons {
		if c.Metric == report.MetricTime && c.Status == report.StatusImproved {
			faster[c.WorkloadID] = true
		}
	}
	switch counts := r.Counts(); {
	case counts.ByStatus[report.StatusRegressed] > 0:
		return no("workloads that regressed: %d", counts.ByStatus[report.StatusRegressed])
	case len(faster) > 0:
		return yes("workloads that take less time: %d; not settled: %d", len(faster), counts.Gated-counts.Settled)
	case counts.Settled < counts.Gated:
		return unknown("the measurements did not settle")
	default:
		return no("no workload takes measurably less time")
	}
}
