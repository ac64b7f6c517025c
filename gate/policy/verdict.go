package policy

import (
	"cmp"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// tally is what a set of comparisons came to.
type tally struct{ failed, regressed, accepted, unsettled, compared, missing bool }

func (t *tally) add(c *report.Comparison) {
	t.missing = t.missing || c.Status == report.StatusUnavailable || c.Status == report.StatusRemoved
	if !c.Gated {
		return
	}
	t.compared = true
	t.failed = t.failed || c.Status == report.StatusFailed
	t.regressed = t.regressed || c.Status == report.StatusRegressed && c.Accepted == ""
	t.accepted = t.accepted || c.Accepted != ""
	t.unsettled = t.unsettled || c.Status == report.StatusInconclusive || c.Status == report.StatusUnavailable
}

func (t *tally) verdict(strict bool) report.Verdict {
	switch {
	case t.failed:
		return report.VerdictFailed
	case t.regressed:
		return report.VerdictRegressed
	case t.unsettled && (strict || !t.accepted):
		return report.VerdictInconclusive
	case t.accepted:
		return report.VerdictAccepted
	case t.compared:
		return report.VerdictPass
	default:
		return report.VerdictNotCompared
	}
}

func setVerdicts(r *report.Report) {
	var run tally
	tallies := map[string]tally{}
	for i := range r.Comparisons {
		c := &r.Comparisons[i]
		t := tallies[c.WorkloadID]
		t.add(c)
		run.add(c)
		tallies[c.WorkloadID] = t
	}
	if r.Verdict != report.VerdictError && r.Verdict != report.VerdictCancelled {
		r.Verdict = run.verdict(r.Policy.Strict)
	}
	candidates := map[string]bool{}
	for _, pairing := range r.Pairings {
		candidates[pairing.Candidate] = true
	}
	for _, pairing := range r.Pairings {
		for _, baseline := range pairing.Baselines {
			delete(candidates, baseline)
		}
	}
	for i := range r.Workloads {
		w := &r.Workloads[i]
		w.Verdicts = workloadVerdicts(w, tallies[w.ID], candidates)
	}
}

func workloadVerdicts(w *report.Workload, t tally, candidates map[string]bool) report.Verdicts {
	v := report.Verdicts{
		Correctness:  report.OutcomeNotChecked,
		Quality:      cmp.Or(w.Verdicts.Quality, report.OutcomeNotChecked),
		Performance:  report.OutcomeNotCompared,
		Availability: report.OutcomeComplete,
	}
	if w.Verified && len(w.Rounds) > 0 {
		v.Correctness = report.OutcomePassed
	}
	for label, problem := range w.Problems {
		if candidates[label] && problem.Cause.Broken() {
			v.Correctness = report.OutcomeFailed
		}
	}
	if t.missing || t.failed {
		v.Availability = report.OutcomeUnavailable
	}
	switch {
	case t.regressed || t.accepted:
		v.Performance = report.OutcomeFailed
	case t.unsettled:
		v.Performance = report.OutcomeInconclusive
	case t.compared && !t.failed:
		v.Performance = report.OutcomePassed
	}
	return v
}
