package policy

// A workload that the change cannot reach is settled by one brief timing on each side. That is
// no measurement of its ratio. It is there to catch a difference that the analysis has missed.

import (
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// briefTolerances are the ratios, either way, within which two brief timings agree.
var briefTolerances = map[report.Metric]float64{
	report.MetricTime: 1.2, report.MetricBytes: 1 + DefaultLimit, report.MetricAllocations: 1 + DefaultLimit,
}

// TimingsAgree reports whether two brief timings are both there, and alike.
func TimingsAgree(a, b map[report.Metric]float64) bool {
	for metric, tolerance := range briefTolerances {
		x, hasX := a[metric]
		y, hasY := b[metric]
		if !hasX || !hasY || max(x, y) > tolerance*min(x, y) {
			return false
		}
	}
	return true
}

// Untouched reports whether a workload needs no measuring between two targets.
func Untouched(p report.Policy, reach *report.Reach, baseline, candidate string) bool {
	spared := report.Touch{Baseline: baseline, Candidate: candidate, Untouched: true}
	return p.Skips() && reach != nil && slices.Contains(reach.Pairs, spared) &&
		TimingsAgree(reach.BriefTimings[baseline], reach.BriefTimings[candidate])
}

// settleUntouched settles a row with no evidence, if its workload is untouched against each of the baselines.
func (s subject) settleUntouched(r *row, baselines []string) {
	reach := r.workload.Reach
	touched := func(baseline string) bool { return !Untouched(s.report.Policy, reach, baseline, r.Candidate) }
	if _, timed := briefTolerances[r.Metric]; !timed || !r.evidence.empty() || slices.ContainsFunc(baselines, touched) {
		return
	}
	var bases []float64
	for _, baseline := range baselines {
		bases = append(bases, reach.BriefTimings[baseline][r.Metric])
	}
	group := evidence{aggregation: s.pairing.Aggregation}
	base, candidate := group.aggregate(bases), reach.BriefTimings[r.Candidate][r.Metric]
	// It is no hypothesis either, so it takes no share of the run's chance of a false alarm.
	r.Status, r.BaselineValue, r.CandidateValue, r.targets = report.StatusUntouched, &base, &candidate, nil
	if base > 0 {
		r.Ratio = new(candidate / base)
	}
}

// assessChange counts only the workloads that got a round, since the budget may end before one that was scouted does.
func assessChange(r *report.Report) {
	if r.Change == nil {
		return
	}
	measured, loadMeasured := map[string]bool{}, false
	for i := range r.Workloads {
		measured[r.Workloads[i].ID] = len(r.Workloads[i].Rounds) > 0
	}
	for i := range r.Comparisons {
		c := &r.Comparisons[i]
		// A workload that comes with the change has nothing to be compared with.
		measured[c.WorkloadID] = measured[c.WorkloadID] || c.Status == report.StatusAdded
		loadMeasured = loadMeasured || c.Metric == report.MetricLoadTime && c.CandidateValue != nil
	}
	// Copies of a report share their change.
	r.Change = new(*r.Change)
	r.Change.Functions = slices.Clone(r.Change.Functions)
	for i := range r.Change.Functions {
		r.Change.Functions[i].Assess(func(id string) bool { return measured[id] }, loadMeasured)
	}
}

// unmeasuredReason says why the edits that were not measured fail the run, and is empty if they do not.
func unmeasuredReason(r *report.Report) string {
	missed := len(slices.DeleteFunc(r.Change.Unmeasured(), func(f report.EditedFunction) bool { return f.Uncertain }))
	// For a shard, the merged run decides this.
	if !r.Policy.RequireMeasured || missed == 0 || r.Run.Shard != nil {
		return ""
	}
	return fmt.Sprintf("require-measured is set, and no workload measures %d of the edited functions", missed)
}

// mergeChanges counts a function as measured if any shard measured it.
func mergeChanges(shards []*report.Report) *report.Change {
	var whole *report.Change
	for _, shard := range shards {
		if shard.Change == nil {
			continue
		}
		if whole == nil {
			whole = new(*shard.Change)
			whole.Functions, whole.Untraced = slices.Clone(whole.Functions), 0
		}
		whole.Untraced += shard.Change.Untraced
		for i, f := range whole.Functions {
			if i < len(shard.Change.Functions) && shard.Change.Functions[i].Name == f.Name {
				whole.Functions[i] = mergeFunctions(f, shard.Change.Functions[i])
			}
		}
	}
	return whole
}

func mergeFunctions(f, other report.EditedFunction) report.EditedFunction {
	if !f.Measured {
		f, other = other, f
	}
	f.Methods = slices.Clone(f.Methods)
	for i := range min(len(f.Methods), len(other.Methods)) {
		m, more := &f.Methods[i], other.Methods[i]
		m.Workloads = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Workloads, more.Workloads))))
		m.Possible, m.Loading = m.Possible || more.Possible, m.Loading || more.Loading
	}
	return f
}
