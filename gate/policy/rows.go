package policy

import (
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
)

// subject is one workload under one pairing.
type subject struct {
	report  *report.Report
	terms   terms
	pairing report.Pairing
}

func (s subject) newRow(metric report.Metric) *row {
	w, p := s.terms.workload, s.pairing
	l := s.terms.limit(metric)
	return &row{
		workload:   w,
		wanted:     l.judged,
		limit:      l.fraction,
		minWorkers: max(w.MinWorkers, s.report.Policy.MinWorkers),
		rough:      s.report.Policy.Rough,
		Comparison: report.Comparison{
			Workload: w.Name, WorkloadID: w.ID, Metric: metric, Baseline: p.Label(), Candidate: p.Candidate,
			Unit: w.Unit(metric), HigherIsBetter: w.Custom[metric].HigherIsBetter,
			Limit: l.fraction, Floor: l.floor, DefaultLimit: !l.explicit,
			Gated: p.Gated && l.judged && !s.terms.reportOnly,
		},
	}
}

// rows are the comparisons with the baselines, or one row that says why there are none.
func (s subject) rows() []*row {
	w, p := s.terms.workload, s.pairing
	candidate, baseline := s.candidateEnding(), s.baselineEnding()
	if candidate != ran || baseline != ran {
		return s.uncompared(candidate, baseline)
	}
	runnable := slices.DeleteFunc(slices.Clone(p.Baselines), func(label string) bool { return s.problem(label) != nil })
	var rows []*row
	for _, metric := range metricsOf(w) {
		r := s.newRow(metric)
		r.targets, r.Reason = slices.Concat(runnable, []string{p.Candidate}), s.excuses()
		if len(p.Baselines) > 1 {
			r.Members = runnable
		}
		r.chooseEvidence(p, runnable)
		r.weigh()
		if w.Custom != nil && r.negative() {
			r.Status, r.Reason = report.StatusUnavailable, "it has negative values, which give no ratio"
			r.Ratio, r.Interval, r.evidence = nil, nil, evidence{}
		}
		s.settleUntouched(r, runnable)
		idle := r.evidence.empty() || metric == report.MetricGCTime && *r.BaselineValue == 0 && *r.CandidateValue == 0
		if r.wanted || !idle || len(rows) == 0 && !w.Incidental {
			rows = append(rows, r)
		}
	}
	return rows
}

func (r *row) negative() bool {
	return slices.ContainsFunc(r.targets, func(target string) bool {
		return slices.Min(append(valuesOf(r.workload.Rounds, target, r.Metric), 0)) < 0
	})
}

// uncompared is the one row, or none, of a workload that did not run on both sides.
func (s subject) uncompared(candidate, baseline ending) []*row {
	w, p := s.terms.workload, s.pairing
	o := outcomeOf(candidate, baseline)
	if o.status == "" {
		return nil
	}
	r := s.newRow(metricsOf(w)[0])
	r.Status, r.Reason = o.status, s.reason(candidate, baseline, o.status)
	// It stands for every metric, of which a provider's first may be only shown.
	r.Gated = o.counts && p.Gated && len(s.terms.gates())+len(s.terms.ceilings) > 0 && !s.terms.reportOnly
	if o.status == report.StatusFailed {
		// No limit excuses a failure.
		r.Gated = p.Gated || !gatesAnything(s.report)
	}
	if candidate == ran {
		r.targets = []string{r.Candidate}
		if values := valuesOf(w.Rounds, r.Candidate, r.Metric); len(values) > 0 {
			r.CandidateValue, r.Workers = new(stats.Median(values)), len(values)
		}
	}
	return []*row{r}
}

// gatesAnything is false when a revision is compared only with itself, or with references.
func gatesAnything(r *report.Report) bool {
	return slices.ContainsFunc(r.Pairings, func(p report.Pairing) bool { return p.Gated })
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
		r.limit, r.Floor = 0, 0
		r.ceiling, r.wanted, r.Gated, r.targets = true, true, !s.terms.reportOnly, []string{r.Candidate}
		quickRounds, rounds := split(r.workload.Rounds, quick)
		// Brief turns understate a time, and count memory exactly.
		exact := isMemory(metric) && r.workload.Kind != report.KindTestItem
		if exact || !r.workload.Guarded && rounds == nil {
			rounds, r.quick = slices.Concat(rounds, quickRounds), true
		}
		r.evidence = gatherCeiling(rounds, metric, r.Candidate, ceiling)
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
