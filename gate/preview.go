package gate

// Some workloads say what their metrics are only when they run.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

// preview runs the tasks that need it, one at a time, since two copies of an
// external command may want the same port or file. Like any failure, one here takes two to confirm.
func (l *Lab) preview(ctx context.Context, ps *preparedSuite) error {
	for _, st := range ps.stands {
		for i := range st.listing.Tasks {
			task := &st.listing.Tasks[i]
			if task.Preview == nil || st.problem != nil || st.scout.Post.Tasks[task.ID] == nil {
				continue
			}
			for range 2 {
				var err error
				if task.Problem, err = measure.AsProblem(task.Preview(ctx, st.site, l.Report.Run.Seed, task)); err != nil {
					return err
				}
				if task.Problem == nil || !task.Problem.Cause.Broken() {
					break
				}
			}
		}
	}
	return nil
}

// bounded lists the metrics of a workload that are not built in and have a limit or a ceiling.
func bounded(policy report.Policy, w *report.Workload) []report.Metric {
	var metrics []report.Metric
	for _, rule := range policy.Rules {
		if rule.Selects(w) {
			metrics = append(metrics, customBounds(rule)...)
		}
	}
	return metrics
}

func customBounds(rule report.Rule) []report.Metric {
	metrics := slices.AppendSeq(slices.Collect(maps.Keys(rule.Limits)), maps.Keys(rule.Ceilings))
	return slices.DeleteFunc(metrics, func(m report.Metric) bool { return slices.Contains(report.Metrics, m) })
}

// reconcile gives a workload the notes of all its targets, and the custom
// metrics that they share. A target that lacks a gated one is unavailable.
func (l *Lab) reconcile(w *report.Workload, ps *preparedSuite, declared []map[string]*suite.Task) {
	tasks, all := map[string]*suite.Task{}, map[report.Metric]report.CustomMetric{}
	// The leading candidate goes last, so that its description of a metric wins.
	for i, st := range slices.Backward(ps.stands) {
		if _, excused := w.Problems[st.side.label()]; !excused && declared[i][w.ID].Preview != nil {
			tasks[st.side.label()] = declared[i][w.ID]
			maps.Copy(all, declared[i][w.ID].Custom)
		}
	}
	labels, gated := slices.Sorted(maps.Keys(tasks)), bounded(l.Report.Policy, w)
	for _, label := range labels {
		for _, note := range tasks[label].Notes {
			w.Note(note)
		}
	}
	if len(all) == 0 {
		return
	}
	w.Custom = maps.Clone(all)
	for _, metric := range slices.Sorted(maps.Keys(all)) {
		for _, label := range labels {
			if own, ok := tasks[label].Custom[metric]; ok && own == all[metric] {
				continue
			}
			lacks := fmt.Sprintf("does not report %s in %s", metric, all[metric].Unit)
			if slices.Contains(gated, metric) || len(w.Custom) == 1 && w.Custom[metric] == all[metric] {
				w.SetProblem(label, report.Problem{Cause: report.CauseUnavailable, Message: "it " + lacks})
			} else {
				delete(w.Custom, metric)
				w.Note(fmt.Sprintf("%s %s, so that is left out.", label, lacks))
			}
		}
	}
}

// presumeMetrics stands in for a preview that did not run. A metric that has a
// limit is taken to be reported, so that the workload still counts as gated.
func (l *Lab) presumeMetrics(w *report.Workload) {
	for _, metric := range bounded(l.Report.Policy, w) {
		// A collector's metrics are named after it.
		if _, known := w.Custom[metric]; !known && (w.Kind == report.KindProvider || strings.HasPrefix(string(metric), w.Collector+".")) {
			if w.Custom == nil {
				w.Custom = map[report.Metric]report.CustomMetric{}
			}
			w.Custom[metric] = report.CustomMetric{}
		}
	}
}

// checkLimits refuses a limit on a metric that nothing reports, which would quietly gate nothing,
// and points out a rule for no workload.
func (l *Lab) checkLimits() error {
	r := l.Report
	if l.narrowed() || r.Run.Shard != nil {
		return nil
	}
	for _, rule := range l.Settings.Policy().Rules {
		// It is no error, since a change may rename a workload and be held to its baseline's rules.
		if !slices.ContainsFunc(r.Workloads, func(w report.Workload) bool { return rule.Selects(&w) }) {
			l.note(fmt.Sprintf("The rule for %q selects no workload, so it does nothing.", cmp.Or(rule.Workload, rule.Tag, rule.Package, rule.Key)))
		}
	}
	var reported []report.Metric
	for _, w := range r.Workloads {
		if _, unknown := w.Problems[l.lead().label()]; unknown && (w.Kind == report.KindProvider || w.Kind == report.KindFeature) {
			return nil
		}
		reported = slices.AppendSeq(reported, maps.Keys(w.Custom))
	}
	for _, rule := range r.Policy.Rules {
		for _, metric := range customBounds(rule) {
			if !slices.Contains(reported, metric) {
				return fmt.Errorf("%s has a limit, and no workload reports it; those of providers and collectors are %v",
					metric, slices.Compact(slices.Sorted(slices.Values(reported))))
			}
		}
	}
	return nil
}
