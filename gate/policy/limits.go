package policy

import (
	"maps"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
)

const (
	// DefaultLimit is the slowdown allowed, as a fraction, when nothing sets one.
	DefaultLimit     = 0.05
	defaultItemLimit = 0.25
	// WideLimit is for latency, and for workloads that nobody wrote as such. Each has a floor too, in nanoseconds.
	WideLimit    = 0.5
	derivedFloor = 10
	latencyFloor = 0.5e9
)

// limit is what a policy says about one metric of one workload.
type limit struct {
	fraction float64
	// floor is an increase that is allowed, whatever fraction it is.
	floor float64
	// explicit is false for a default.
	explicit bool
	// judged is false for a metric that is only shown until it is given a limit.
	judged bool
}

// terms are a policy's rules, resolved for one workload.
type terms struct {
	workload   *report.Workload
	limits     map[report.Metric]float64
	ceilings   map[report.Metric]float64
	reportOnly bool
	// former are the terms under the baseline's tolerances, or nil where those are the same.
	former *terms
}

func resolve(p report.Policy, w *report.Workload) terms {
	t := applyRules(p, w, w.Tolerances)
	if w.Former != nil {
		t.former = new(applyRules(p, w, w.Former.Tolerances))
	}
	return t
}

// applyRules goes in order. A workload's own tolerance outranks a rule for all
// workloads, and yields to one that selects it.
func applyRules(p report.Policy, w *report.Workload, tolerances map[report.Metric]float64) terms {
	t := terms{workload: w, limits: map[report.Metric]float64{}, ceilings: map[report.Metric]float64{}}
	maps.Copy(t.limits, tolerances)
	for _, rule := range p.Rules {
		if !rule.Selects(w) {
			continue
		}
		for metric, fraction := range rule.Limits {
			if _, own := tolerances[metric]; !own || rule.Selector != (report.Selector{}) {
				t.limits[metric] = fraction
			}
		}
		maps.Copy(t.ceilings, rule.Ceilings)
		t.reportOnly = (t.reportOnly || rule.ReportOnly) && !rule.Gated
	}
	return t
}

// limit is the tighter of the new and the former, since a change may not loosen what it is judged by.
func (t terms) limit(metric report.Metric) limit {
	now := t.declared(metric)
	if t.former == nil {
		return now
	}
	before := t.former.declared(metric)
	if before.judged && (!now.judged || before.fraction < now.fraction) {
		return before
	}
	return now
}

func (t terms) declared(metric report.Metric) limit {
	if fraction, ok := t.limits[metric]; ok {
		return limit{fraction: fraction, explicit: true, judged: true}
	}
	switch w := t.workload; {
	case w.Kind == report.KindTestItem:
		return limit{fraction: defaultItemLimit, judged: metric == report.MetricTime}
	case w.Kind == report.KindDerived && metric != report.MetricTime:
		return limit{fraction: WideLimit}
	case w.Kind == report.KindDerived:
		return limit{fraction: WideLimit, floor: derivedFloor, judged: true}
	case metric == report.MetricLoadTime || metric == report.MetricFirstCallTime:
		return limit{fraction: WideLimit, floor: latencyFloor, judged: !w.Incidental}
	default:
		return limit{fraction: DefaultLimit, judged: w.Kind != report.KindProvider &&
			(metric == report.MetricTime || isMemory(metric))}
	}
}

// Allowed is the increase over a baseline's value that a workload's limit allows.
func Allowed(p report.Policy, w *report.Workload, metric report.Metric, base float64) float64 {
	l := resolve(p, w).limit(metric)
	return max(l.fraction*base, l.floor)
}

func isMemory(metric report.Metric) bool {
	return metric == report.MetricBytes || metric == report.MetricAllocations
}

// Gates lists the limit of each metric on which the workload is gated.
func Gates(p report.Policy, w *report.Workload) map[report.Metric]float64 {
	return resolve(p, w).gates()
}

// Ceilings lists the absolute limits on which the workload is gated.
func Ceilings(p report.Policy, w *report.Workload) map[report.Metric]float64 {
	t := resolve(p, w)
	maps.DeleteFunc(t.ceilings, func(m report.Metric, _ float64) bool { return t.reportOnly || !slices.Contains(metricsOf(w), m) })
	return t.ceilings
}

func (t terms) gates() map[report.Metric]float64 {
	gates := map[report.Metric]float64{}
	for _, metric := range metricsOf(t.workload) {
		if l := t.limit(metric); l.judged && !t.reportOnly {
			gates[metric] = l.fraction
		}
	}
	return gates
}

// metricsOf lists what is measured of a workload, the main metric first.
func metricsOf(w *report.Workload) []report.Metric {
	custom := slices.Sorted(maps.Keys(w.Custom))
	switch {
	case len(w.Metrics) > 0:
		return slices.Concat(w.Metrics, custom)
	case len(custom) > 0:
		return custom
	}
	metrics := []report.Metric{report.MetricTime, report.MetricBytes, report.MetricAllocations, report.MetricGCTime}
	if w.Kind == report.KindTestItem {
		metrics = append(metrics, report.MetricCompileTime)
	}
	return metrics
}

// accepted returns the reason for which a regression is excused, if it is.
func accepted(p report.Policy, w *report.Workload, c *report.Comparison) string {
	for _, a := range p.Accepted {
		if !a.Selects(w) || a.WorkloadID != "" && a.WorkloadID != w.ID || a.Metric != "" && a.Metric != c.Metric {
			continue
		}
		if a.UpTo == nil && a.UpToValue == nil ||
			a.UpTo != nil && c.Ratio != nil && slowdown(c) <= *a.UpTo ||
			a.UpToValue != nil && !c.HigherIsBetter && *c.CandidateValue <= *a.UpToValue {
			return a.Reason
		}
	}
	return ""
}

// slowdown is the row's change for the worse, as a fraction. It needs a ratio.
func slowdown(c *report.Comparison) float64 {
	if c.HigherIsBetter {
		return 1 / *c.Ratio - 1
	}
	return *c.Ratio - 1
}
