package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// tally is what a set of comparisons came to.
type tally struct{ failed, regressed, suspected, accepted, settled, unsettled, missing bool }

func (t *tally) add(c *report.Comparison) {
	t.missing = t.missing || c.Status == report.StatusUnavailable || c.Status == report.StatusRemoved
	if !c.Gated {
		return
	}
	open := c.Status == report.StatusInconclusive || c.Status == report.StatusUnavailable
	t.settled, t.unsettled = t.settled || !open, t.unsettled || open
	t.failed = t.failed || c.Status == report.StatusFailed
	t.regressed = t.regressed || c.Status == report.StatusRegressed && c.Accepted == ""
	t.suspected = t.suspected || c.Status == report.StatusSuspected && c.Accepted == ""
	t.accepted = t.accepted || c.Accepted != ""
}

func (t *tally) verdict(r *report.Report) report.Verdict {
	switch {
	case t.failed:
		return report.VerdictFailed
	case t.regressed:
		return report.VerdictRegressed
	case t.suspected:
		return report.VerdictSuspected
	case t.unsettled && !t.settled && r.Run.Shard == nil:
		// For a shard, the merged run decides this.
		return report.VerdictError
	case t.unsettled && (r.Policy.Strict || !t.accepted):
		return report.VerdictInconclusive
	case t.accepted:
		return report.VerdictAccepted
	case t.settled:
		return report.VerdictPass
	default:
		return report.VerdictNotCompared
	}
}

func setVerdicts(r *report.Report) {
	var run tally
	tallies := map[string]tally{}
	workloads := r.WorkloadsByID()
	hasWork := slices.ContainsFunc(r.Workloads, func(w report.Workload) bool {
		return w.Kind != report.KindLatency && w.Kind != report.KindDerived
	})
	for i := range r.Comparisons {
		c := &r.Comparisons[i]
		t := tallies[c.WorkloadID]
		t.add(c)
		// That the package loads as quickly as before does not make up for workloads that were not compared.
		aside := hasWork && c.DefaultLimit && workloads[c.WorkloadID].Kind == report.KindLatency
		if !aside || !c.Status.Steady() && c.Status != report.StatusImproved {
			run.add(c)
		}
		tallies[c.WorkloadID] = t
	}
	stopped := r.Verdict == report.VerdictCancelled || r.Verdict == report.VerdictError && !r.NothingSettled
	if !stopped {
		r.Verdict = run.verdict(r)
		r.NothingSettled = r.Verdict == report.VerdictError
		// A run that ended before it had workloads gave a reason of its own.
		if len(r.Workloads) > 0 || r.Reason == "" {
			r.Reason = reasonFor(r)
		}
		if reason := unmeasuredReason(r); reason != "" && r.ExitCode() == report.ExitOK {
			r.Verdict, r.Reason = report.VerdictFailed, reason
		}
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

// reasonFor says why a run settled nothing, and is empty if it did.
func reasonFor(r *report.Report) string {
	added := func(c report.Comparison) bool { return c.Status == report.StatusAdded }
	switch {
	case r.Verdict == report.VerdictError:
		return "no workload could be settled\n" + firstReasons(r)
	case r.Verdict != report.VerdictNotCompared:
		return ""
	case !gatesAnything(r):
		return "the baseline and the candidate are the same commit, or have the same files"
	case slices.ContainsFunc(r.Comparisons, added):
		return "the baseline has none of the gated workloads"
	case len(r.Workloads) == 0:
		return "this shard has no workloads"
	default:
		return "no workload is gated"
	}
}

// firstReasons gives a few different reasons of the gated rows, each under the first workload that has it.
func firstReasons(r *report.Report) string {
	const shown = 3
	var reasons, lines []string
	for _, c := range r.Comparisons {
		if c.Gated && len(reasons) < shown && !slices.Contains(reasons, c.Reason) {
			reasons, lines = append(reasons, c.Reason), append(lines, c.Workload+": "+c.Reason)
		}
	}
	return strings.Join(lines, "\n")
}

func workloadVerdicts(w *report.Workload, t tally, candidates map[string]bool) report.Verdicts {
	v := report.Verdicts{
		Correctness:  report.OutcomeNotChecked,
		Quality:      cmp.Or(w.Verdicts.Quality, report.OutcomeNotChecked),
		Performance:  report.OutcomeNotCompared,
		Availability: report.OutcomeComplete,
	}
	if w.Verified && (len(w.Rounds) > 0 || w.Reach != nil && w.Reach.BriefTimings != nil) {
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
	case t.regressed || t.suspected || t.accepted:
		v.Performance = report.OutcomeFailed
	case t.unsettled:
		v.Performance = report.OutcomeInconclusive
	case t.settled && !t.failed:
		v.Performance = report.OutcomePassed
	}
	return v
}
