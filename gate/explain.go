package gate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/perfgate-jl/perfgate/gate/diagnose"
	"github.com/perfgate-jl/perfgate/gate/diagnose/advice"
	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// explainTime bounds the evaluations of slow workloads that profiling repeats.
const explainTime = 30 * time.Second

// regression is the rows of one workload on one pair of targets, some of which regressed.
type regression struct {
	id, baseline, candidate string
	rows                    map[report.Metric]*report.Comparison
}

func (g regression) regressed(metric report.Metric) bool {
	return g.rows[metric] != nil && g.rows[metric].Status.Slower()
}

// values are a metric on the baseline and on the candidate; 0 where it was not measured.
func (g regression) values(metric report.Metric) (values [2]float64) {
	if row := g.rows[metric]; row != nil && row.BaselineValue != nil && row.CandidateValue != nil {
		values = [2]float64{*row.BaselineValue, *row.CandidateValue}
	}
	return values
}

// regressions lists those of the gate, worst first, each workload once.
func regressions(r *report.Report) []regression {
	var found []regression
	seen := map[string]bool{}
	for _, c := range r.Comparisons {
		if !c.Gated || !c.Status.Slower() || c.Baseline == report.CeilingLabel || seen[c.WorkloadID] {
			continue
		}
		seen[c.WorkloadID] = true
		g := regression{c.WorkloadID, c.Baseline, c.Candidate, map[report.Metric]*report.Comparison{}}
		if len(c.Members) > 0 {
			g.baseline = c.Members[len(c.Members)-1]
		}
		for i, row := range r.Comparisons {
			if row.WorkloadID == c.WorkloadID && row.Baseline == c.Baseline && row.Candidate == c.Candidate {
				g.rows[row.Metric] = &r.Comparisons[i]
			}
		}
		found = append(found, g)
	}
	return found
}

// explain profiles the regressions on both sides, worst first, and adds what that
// shows to the report. Whatever goes wrong only leaves a workload unexplained.
func explain(ctx context.Context, rec *record, hosts []*measure.Host) {
	r := rec.report
	found := regressions(r)
	if !rec.settings.Explain || len(found) == 0 {
		return
	}
	rec.phase("explaining")
	profilers := diagnose.NewPool(r.Run.Seed)
	defer profilers.Close()
	workloads, end := r.WorkloadsByID(), time.Now().Add(2*explainTime)
	for _, g := range found {
		before, after := measure.Find(hosts, g.baseline, g.id), measure.Find(hosts, g.candidate, g.id)
		// It is run once to compile it, and once for each profile.
		cost := 3 * time.Duration(max(g.values(report.MetricTime)[0], g.values(report.MetricTime)[1]))
		var why string
		switch {
		case g.regressed(report.MetricLoadTime) || g.regressed(report.MetricFirstCallTime):
			why = whyNot(ctx, explainLatency(ctx, r, g, before, after))
		case after.Tasks[g.id].Standalone != nil:
			why = "it runs in a process of its own, which cannot be profiled"
		case cost > explainTime:
			why = "it is too slow to run again under the profiler"
		case time.Now().After(end):
			why = "profiling the worse regressions took a minute; run it alone with --only"
		default:
			why = whyNot(ctx, explainOne(ctx, r, profilers, g, before, after))
		}
		workloads[g.id].Unexplained = why
	}
	r.Advice = advice.ForRegressions(r)
}

// whyNot words the error that kept a regression from being explained, if there was one.
func whyNot(ctx context.Context, err error) string {
	switch {
	case err == nil:
		return ""
	case measure.OutOfBudget(ctx):
		return "the budget ran out before it was profiled"
	default:
		return "profiling it failed: " + err.Error()
	}
}

func (g regression) addExplanation(r *report.Report, metric report.Metric, culprits []report.Culprit) {
	if len(culprits) > 0 {
		r.Explanations = append(r.Explanations, report.Explanation{
			WorkloadID: g.id, Baseline: g.baseline, Candidate: g.candidate, Metric: metric, Culprits: culprits,
		})
	}
}

// explainLatency uses workers of its own, which have none of the code that perfgate compiled.
func explainLatency(ctx context.Context, r *report.Report, g regression, before, after *measure.Host) error {
	metric, find := report.MetricLoadTime, diagnose.ExplainLoad
	if g.regressed(report.MetricFirstCallTime) {
		metric, find = report.MetricFirstCallTime, diagnose.ExplainFirstCall
	}
	var sides [2]diagnose.Side
	var sites [2]worker.Site
	for i, host := range []*measure.Host{before, after} {
		sides[i], sites[i] = diagnose.Side{Task: host.Tasks[g.id].FirstOf, Time: g.values(metric)[i]}, host.Site
		sites[i].Image = ""
	}
	profilers := diagnose.NewPool(r.Run.Seed)
	defer profilers.Close()
	return profilers.With(ctx, sites[0], sites[1], func(pair [2]*diagnose.Profiler) error {
		sides[0].Profiler, sides[1].Profiler = pair[0], pair[1]
		culprits, err := find(ctx, sides[0], sides[1])
		g.addExplanation(r, metric, culprits)
		return err
	})
}

func explainOne(
	ctx context.Context, r *report.Report, profilers *diagnose.Pool, g regression, before, after *measure.Host,
) error {
	var sides [2]diagnose.Side
	for i, host := range []*measure.Host{before, after} {
		sides[i] = diagnose.Side{
			Task: host.Tasks[g.id], Evals: cmp.Or(min(before.Evals(g.id), after.Evals(g.id)), 1),
			Time: g.values(report.MetricTime)[i], Bytes: g.values(report.MetricBytes)[i],
		}
	}
	var metrics []report.Metric
	if g.regressed(report.MetricTime) || g.regressed(report.MetricGCTime) || g.regressed(report.MetricCompileTime) {
		metrics = append(metrics, report.MetricTime)
	}
	if (g.regressed(report.MetricBytes) || g.regressed(report.MetricAllocations)) && (metrics == nil || !sides[1].Task.Cold) {
		metrics = append(metrics, report.MetricBytes)
	}
	for _, metric := range metrics {
		var profiles []report.Profile
		var culprits []report.Culprit
		if err := profilers.With(ctx, before.Site, after.Site, func(pair [2]*diagnose.Profiler) (err error) {
			sides[0].Profiler, sides[1].Profiler = pair[0], pair[1]
			profiles, culprits, err = diagnose.Explain(ctx, sides[0], sides[1], metric)
			return err
		}); err != nil {
			return err
		}
		for _, p := range profiles {
			p.WorkloadID = g.id
			// A feature's collector may have recorded a longer one.
			if !slices.ContainsFunc(r.Profiles, func(q report.Profile) bool {
				return q.WorkloadID == p.WorkloadID && q.Target == p.Target && q.Kind == p.Kind
			}) {
				r.Profiles = append(r.Profiles, p)
			}
		}
		g.addExplanation(r, metric, culprits)
	}
	return nil
}
