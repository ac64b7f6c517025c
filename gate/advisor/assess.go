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

// assess reads the gate's report on a patch that changes the given files.
func assess(r *report.Report, changed []string) Assessment {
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
	return Assessment{correctness(r, changed), speed(r)}
}

func correctness(r *report.Report, changed []string) Finding {
	passed := 0
	for _, w := range r.Workloads {
		if w.Verdicts.Correctness != report.OutcomePassed {
			continue
		}
		if w.Location != nil && slices.Contains(changed, w.Location.File) {
			return unknown(fmt.Sprintf("the patch edits %q, which holds a workload's own check", w.Location.File))
		}
		passed++
	}
	switch {
	case r.Counts().ByStatus[report.StatusRemoved] > 0:
		return unknown("the patch removes a workload")
	case passed == 0:
		return unknown("no workload checks its answer, so run the package's tests")
	default:
		return yes("%s passed a check of the answer", workloads(passed))
	}
}

func workloads(n int) string {
	if n == 1 {
		return "1 workload"
	}
	return fmt.Sprintf("%d workloads", n)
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
		return no("%s regressed", workloads(counts.ByStatus[report.StatusRegressed]))
	case counts.ByStatus[report.StatusSuspected] > 0:
		return no("%s seemed far slower when time ran out", workloads(counts.ByStatus[report.StatusSuspected]))
	case len(faster) > 0:
		return yes("%s got faster; %d of %d were settled, and none regressed", workloads(len(faster)), counts.Settled, counts.Gated)
	case counts.Settled < counts.Gated:
		return unknown("the measurements did not settle")
	default:
		return no("no workload takes measurably less time")
	}
}
