package survey

// Some workloads say what their metrics are only when they run.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// preview runs the tasks that need it one at a time, since two copies of an external command may want
// the same port or file. The baselines go first, so that a candidate's hang can be set against their time.
func (p *Plan) preview(ctx context.Context, all scouts) (err error) {
	for _, sc := range slices.Backward(all) {
		for _, id := range slices.Sorted(maps.Keys(sc.host.Tasks)) {
			task := sc.host.Tasks[id]
			if task.Preview == nil || sc.problem != nil || !p.tries() {
				continue
			}
			run := func(site worker.Site) error { return task.Preview(ctx, site, p.prepared.Seed, task) }
			task.Problem, err = prepare.Twice(func() (*report.Problem, error) {
				return report.AsProblem(p.meter.Outside(ctx, sc.host, id, run), report.StepRun)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// bounded lists the metrics of a workload that are not built in and have a limit or a ceiling.
func (p *Plan) bounded(w *report.Workload) []report.Metric {
	var metrics []report.Metric
	for _, rule := range p.Policy.Rules {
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
func (p *Plan) reconcile(w *report.Workload, scouted scouts) {
	tasks, all := map[string]*suite.Task{}, map[report.Metric]report.CustomMetric{}
	// The leading candidate goes last, so that its description of a metric wins.
	for _, sc := range slices.Backward(scouted) {
		_, excused := w.Problems[sc.host.Label()]
		if task := sc.task(w.ID); !excused && task != nil && task.Preview != nil {
			tasks[sc.host.Label()] = task
			maps.Copy(all, task.Custom)
		}
	}
	labels, gated := slices.Sorted(maps.Keys(tasks)), p.bounded(w)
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
func (p *Plan) presumeMetrics(w *report.Workload) {
	for _, metric := range p.bounded(w) {
		// A collector's metrics are named after it.
		_, known := w.Custom[metric]
		if !known && (w.Kind == report.KindProvider || strings.HasPrefix(string(metric), w.Collector+".")) {
			if w.Custom == nil {
				w.Custom = map[report.Metric]report.CustomMetric{}
			}
			w.Custom[metric] = report.CustomMetric{}
		}
	}
}

// checkLimits refuses a limit on a metric that nothing reports, which would quietly gate nothing.
func (p *Plan) checkLimits(previewed bool) error {
	var reported []report.Metric
	allKnown := previewed
	for i := range p.Workloads {
		w := &p.Workloads[i]
		_, failed := w.Problems[p.prepared.Lineup.Lead().Label]
		if failed || !previewed {
			p.presumeMetrics(w)
		}
		allKnown = allKnown && (!failed || w.Kind != report.KindProvider && w.Kind != report.KindFeature)
		reported = slices.AppendSeq(reported, maps.Keys(w.Custom))
	}
	if p.prepared.Lineup.Narrowed() || p.Shard != nil {
		return nil
	}
	p.noteIdleRules()
	for _, rule := range p.prepared.Settings.Policy().Rules {
		for _, metric := range customBounds(rule) {
			if allKnown && !slices.Contains(reported, metric) {
				return fmt.Errorf("%s has a limit, and no workload reports it; those of providers and collectors are %v",
					metric, slices.Compact(slices.Sorted(slices.Values(reported))))
			}
		}
	}
	return nil
}

// noteIdleRules points out rules and acceptances for no workload. That is no error,
// since a change may rename a workload and be held to its baseline's rules.
func (p *Plan) noteIdleRules() {
	note := func(what string, s report.Selector) {
		if !slices.ContainsFunc(p.Workloads, func(w report.Workload) bool {
			return slices.ContainsFunc(w.WithTwins(), s.Selects)
		}) {
			p.prepared.Note(fmt.Sprintf("The %s for %q selects no workload, so it does nothing.",
				what, cmp.Or(s.Workload, s.Tag, s.Package, s.Key)))
		}
	}
	own := p.prepared.Settings.Policy()
	for _, rule := range own.Rules {
		note("rule", rule.Selector)
	}
	for _, acceptance := range own.Accepted {
		note("acceptance", acceptance.Selector)
	}
}
