package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// ForRun advises on a whole run: its regressions, then its failures, its
// unsettled comparisons and the candidates' profiles.
func ForRun(r *report.Report) []report.Recommendation {
	all, workloads := ForRegressions(r), r.WorkloadsByID()
	failed := map[string]bool{}
	for _, c := range r.Comparisons {
		s, w := subject{c.Workload, c.WorkloadID}, cmp.Or(workloads[c.WorkloadID], &report.Workload{})
		switch {
		case c.Status == report.StatusFailed:
			failed[c.WorkloadID] = true
			all = append(all, s.recommend(Correctness, cmp.Or(w.Problems[c.Candidate].Location, w.Location), c.Reason))
		case c.Status == report.StatusInconclusive && c.Gated:
			all = append(all, s.recommend(Samples, w.Location, fmt.Sprintf("%s, after %d workers", c.Metric, c.Workers)))
		}
	}
	for i := range r.Profiles {
		p := &r.Profiles[i]
		w := workloads[p.WorkloadID]
		if w == nil || failed[w.ID] || !slices.ContainsFunc(r.Pairings, func(pair report.Pairing) bool { return pair.Candidate == p.Target }) {
			continue
		}
		s := subject{w.Name, w.ID}
		if p.Kind == report.ProfileAllocations {
			for _, site := range DominantSites(p) {
				all = append(all, s.recommend(DominantSite, &site.Location, site.Allocating()))
			}
		} else if p.Samples == 0 {
			all = append(all, s.recommend(EmptyProfile, w.Location, ""))
		}
	}
	return distinct(all)
}

// ForRegressions advises on the regressions, worst first, from what differs between the sides.
// It says nothing of one whose cause no rule can name.
func ForRegressions(r *report.Report) []report.Recommendation {
	var all []report.Recommendation
	seen := map[[3]string]bool{}
	for _, c := range r.Comparisons {
		key := [3]string{c.WorkloadID, c.Baseline, c.Candidate}
		if !c.Gated || !c.Status.Slower() || c.Baseline == report.CeilingLabel || seen[key] {
			continue
		}
		seen[key] = true
		g := regression{r, subject{c.Workload, c.WorkloadID}, c.Baseline, c.Candidate}
		if len(c.Members) > 0 {
			g.baseline = c.Members[len(c.Members)-1]
		}
		all = slices.Concat(all, g.cause(), g.dependencies())
	}
	return distinct(all)
}

// regression is one workload on one pair of targets.
type regression struct {
	report *report.Report
	subject
	baseline, candidate string
}

// profiles are those of both sides, or nil.
func (g regression) profiles(allocations bool) (before, after *report.Profile) {
	for i, p := range g.report.Profiles {
		if p.WorkloadID == g.id && (p.Kind == report.ProfileAllocations) == allocations {
			switch p.Target {
			case g.baseline:
				before = &g.report.Profiles[i]
			case g.candidate:
				after = &g.report.Profiles[i]
			}
		}
	}
	if before == nil || after == nil {
		return nil, nil
	}
	return before, after
}

// culprit is the first of the first explanation, or nil.
func (g regression) culprit() (*report.Culprit, report.Metric) {
	for _, e := range g.report.Explanations {
		if e.WorkloadID == g.id && e.Baseline == g.baseline && e.Candidate == g.candidate && len(e.Culprits) > 0 {
			return &e.Culprits[0], e.Metric
		}
	}
	return nil, ""
}

var activityRules = map[report.Activity]string{
	report.ActivityDispatch: NewDispatch, report.ActivityGC: MoreGC, report.ActivityCompile: MoreCompilation,
}

// cause is the one rule that best names what happened, if any does.
func (g regression) cause() []report.Recommendation {
	culprit, metric := g.culprit()
	if culprit == nil {
		return g.allocation()
	}
	fire := func(rule string, at report.Location, detail string) []report.Recommendation {
		return []report.Recommendation{g.recommend(rule, &at, detail)}
	}
	rewritten, edited := rewriteOf(culprit.Edits), culprit.Location
	if len(culprit.Edits) > 0 {
		edited = culprit.Edits[0].Location
	}
	if rule, detail := rewritten.only(); rule != "" {
		return fire(rule, edited, detail)
	}
	before, after := g.profiles(metric != report.MetricTime)
	if after == nil {
		return g.allocation()
	}
	rule, share := runtimeWork(culprit.Activity, before, after)
	// Dispatch inside a library that the change starts to call is only part of what that call costs.
	ownDispatch := rule == NewDispatch && dispatchesInOwnCode(after)
	if name := rewritten.newCall(before, after); name != "" && !ownDispatch && rule != MoreCompilation {
		return fire(NewCall, edited, name)
	}
	if loose := rewritten.looseType(); loose != NewDispatch && (rule == NewDispatch || g.allocatesMore()) {
		return fire(loose, edited, "")
	}
	if rule == NewDispatch || rule == MoreCompilation {
		return fire(rule, culprit.Location, share)
	}
	if found := g.allocation(); found != nil || rule == "" {
		return found
	}
	return fire(rule, culprit.Location, share)
}

func (g regression) allocation() []report.Recommendation {
	if before, after := g.profiles(true); after != nil {
		if site, found := newSite(before, after); found {
			return []report.Recommendation{g.recommend(NewAllocation, &site.Location, site.Allocating())}
		}
	}
	return nil
}

// allocatesMore reports whether the candidate makes over twice as many allocations.
func (g regression) allocatesMore() bool {
	before, after := g.profiles(true)
	if after == nil {
		return false
	}
	was, _ := totals(before)
	is, _ := totals(after)
	return is.Count > 2*was.Count
}

// runtimeWork names the rule for time that went to the runtime, and not just to more of the same mixture of work.
func runtimeWork(activity report.Activity, before, after *report.Profile) (rule, share string) {
	was, wasIn := totals(before)
	is, isIn := totals(after)
	then, now := wasIn[activity]/max(was.Value, 1e-9), isIn[activity]/max(is.Value, 1e-9)
	if now < then+0.1 && activity != report.ActivityCompile {
		return "", ""
	}
	return activityRules[activity], fmt.Sprintf("%.0f%% of the time, up from %.0f%%", 100*now, 100*then)
}

// dispatchesInOwnCode reports whether the user's own lines make most of the dispatched calls.
func dispatchesInOwnCode(p *report.Profile) bool {
	_, spent := totals(p)
	own := 0.0
	for _, stack := range p.Stacks {
		if activityOf(p, stack) == report.ActivityDispatch && innermostOwn(p, stack) == len(stack.Frames)-2 {
			own += stack.Value
		}
	}
	return own > spent[report.ActivityDispatch]/2
}

// dependencies fires for those that the workload was seen to run, or for all that differ when nothing was seen.
func (g regression) dependencies() []report.Recommendation {
	_, after := g.profiles(false)
	if after == nil {
		_, after = g.profiles(true)
	}
	culprit, _ := g.culprit()
	var changed []string
	for _, d := range g.report.Dependencies {
		was, is := d.Versions[g.baseline], d.Versions[g.candidate]
		ran := after != nil && slices.ContainsFunc(after.Frames, func(f report.Frame) bool { return !f.Own && strings.HasPrefix(f.File, d.Name+"/") })
		if was != is && (ran || culprit == nil || !culprit.Touched && culprit.Edits == nil) {
			changed = append(changed, fmt.Sprintf("%s %s → %s", d.Name, cmp.Or(was, "absent"), cmp.Or(is, "absent")))
		}
	}
	if changed == nil {
		return nil
	}
	return []report.Recommendation{g.recommend(Dependency, nil, strings.Join(changed, ", "))}
}
