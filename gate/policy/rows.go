package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
)

// subject is one workload under one pairing.
type subject struct {
	report  *report.Report
	terms   terms
	pairing report.Pairing
}

// problem is why a target has no evidence for the workload, or nil.
func (s subject) problem(label string) *report.Problem {
	if problem, ok := s.terms.workload.Problems[label]; ok {
		return &problem
	}
	target := s.report.Target(label)
	if target == nil {
		return &report.Problem{Cause: report.CauseUnavailable, Message: "it is not a target of this run"}
	}
	if target.Problem != nil {
		return &report.Problem{Cause: report.CauseUnavailable, Message: target.Problem.Message}
	}
	return nil
}

func (s subject) newRow(metric report.Metric) *row {
	w, p := s.terms.workload, s.pairing
	l := s.terms.limit(metric)
	return &row{
		workload:   w,
		wanted:     l.judged,
		minWorkers: max(w.MinWorkers, s.report.Policy.MinWorkers),
		Comparison: report.Comparison{
			Workload: w.Name, WorkloadID: w.ID, Metric: metric, Baseline: p.Label(), Candidate: p.Candidate,
			Unit: w.Unit(metric), HigherIsBetter: w.Custom[metric].HigherIsBetter,
			Limit: l.fraction, DefaultLimit: !l.explicit,
			Gated: p.Gated && l.judged && !s.terms.reportOnly,
		},
	}
}

// rows are the comparisons with the baselines, or one row that says why there are none.
func (s subject) rows() []*row {
	w, p := s.terms.workload, s.pairing
	var runnable, excuses []string
	var causes []report.Cause
	for _, baseline := range p.Baselines {
		problem := s.problem(baseline)
		if problem == nil {
			runnable = append(runnable, baseline)
			continue
		}
		// A workload that the baseline could run a moment ago is not new: its evidence is missing.
		if causes = append(causes, problem.Cause); problem.Intermittent {
			causes = append(causes, report.CauseUnavailable)
		}
		if problem.Cause != report.CauseAbsent {
			excuses = append(excuses, fmt.Sprintf("%s cannot run it: %s", baseline, problem.Message))
		}
	}
	only := s.newRow(metricsOf(w)[0])
	only.Reason = strings.Join(excuses, "\n")
	// It stands for every metric, of which a provider's first may be only shown.
	only.Gated = p.Gated && len(s.terms.gates())+len(s.terms.ceilings) > 0 && !s.terms.reportOnly
	if problem := s.problem(p.Candidate); problem != nil {
		return s.withoutCandidate(only, problem, len(runnable) > 0, causes)
	}
	if len(runnable) == 0 {
		return s.withoutBaseline(only, causes)
	}

	var rows []*row
	for _, metric := range metricsOf(w) {
		r := s.newRow(metric)
		r.targets, r.Reason = slices.Concat(runnable, []string{p.Candidate}), only.Reason
		r.evidence = gather(w, metric, p, runnable)
		if len(p.Baselines) > 1 {
			r.Members = runnable
		}
		r.weigh()
		if w.Custom != nil && slices.ContainsFunc(r.targets, func(t string) bool { return slices.Min(append(valuesOf(w.Rounds, t, metric), 0)) < 0 }) {
			r.Status, r.Reason, r.evidence = report.StatusUnavailable, "it has negative values, which give no ratio", evidence{}
			r.Ratio, r.Interval = nil, nil
		}
		idle := r.evidence.empty() || metric == report.MetricGCTime && *r.BaselineValue == 0 && *r.CandidateValue == 0
		if r.wanted || !idle || len(rows) == 0 && !w.Incidental {
			rows = append(rows, r)
		}
	}
	return rows
}

func (s subject) withoutCandidate(r *row, problem *report.Problem, baselineRuns bool, causes []report.Cause) []*row {
	r.Reason = problem.Message
	switch {
	case problem.Cause == report.CauseAbsent && !baselineRuns:
		return nil
	case problem.Cause == report.CauseAbsent:
		r.Status, r.Gated, r.Reason = report.StatusRemoved, false, ""
	case problem.Cause == report.CauseSkipped:
		r.Status, r.Gated = report.StatusUnavailable, false
	case problem.Cause == report.CauseUnavailable:
		r.Status = report.StatusUnavailable
	case r.workload.Kind == report.KindTestItem && !baselineRuns && slices.ContainsFunc(causes, report.Cause.Broken):
		r.Status, r.Reason = report.StatusUnavailable, "it fails on both sides: "+problem.Message
	default:
		// No limit excuses a failure. A revision compared only with itself has no gated pairing.
		r.Status = report.StatusFailed
		r.Gated = s.pairing.Gated || !slices.ContainsFunc(s.report.Pairings, func(p report.Pairing) bool { return p.Gated })
	}
	return []*row{r}
}

func (s subject) withoutBaseline(r *row, causes []report.Cause) []*row {
	// A policy that picks workloads by comparison key names these very ones, so none is merely new.
	if slices.Contains(causes, report.CauseUnavailable) || s.pairing.Gated && s.pairing.Key != "" {
		r.Status = report.StatusUnavailable
	} else {
		r.Status, r.Gated = report.StatusAdded, false
	}
	r.targets = []string{r.Candidate}
	if values := valuesOf(r.workload.Rounds, r.Candidate, r.Metric); len(values) > 0 {
		median := stats.Median(values)
		r.CandidateValue, r.Workers = &median, len(values)
	}
	return []*row{r}
}

// ceilingRows compare the candidate with absolute limits, which need no baseline.
func (s subject) ceilingRows() []*row {
	var rows []*row
	for _, metric := range metricsOf(s.terms.workload) {
		ceiling, ok := s.terms.ceilings[metric]
		if !ok || s.problem(s.pairing.Candidate) != nil {
			continue
		}
		r := s.newRow(metric)
		r.Baseline, r.Limit, r.DefaultLimit, r.HigherIsBetter = report.CeilingLabel, 0, false, false
		r.ceiling, r.wanted, r.Gated, r.targets = true, true, !s.terms.reportOnly, []string{r.Candidate}
		r.evidence = gatherCeiling(r.workload, metric, r.Candidate, ceiling)
		r.weigh()
		rows = append(rows, r)
	}
	return rows
}

// allRows weighs every comparison of a report.
func allRows(r *report.Report) []*row {
	var rows []*row
	for i := range r.Workloads {
		w := &r.Workloads[i]
		terms := resolve(r.Policy, w)
		var bounded []string
		var applied []report.Pairing
		for _, pairing := range r.Pairings {
			if !pairing.Selects(w) || slices.ContainsFunc(applied, pairing.SameSides) {
				continue
			}
			applied = append(applied, pairing)
			s := subject{report: r, terms: terms, pairing: pairing}
			rows = append(rows, s.rows()...)
			if pairing.Gated && !slices.Contains(bounded, pairing.Candidate) {
				bounded = append(bounded, pairing.Candidate)
				rows = append(rows, s.ceilingRows()...)
			}
		}
	}
	return rows
}
