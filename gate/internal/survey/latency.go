package survey

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

// addLatency times loading and precompiling in the first environment that works.
func (p *Plan) addLatency(surveyed []scouts) {
	at := slices.IndexFunc(surveyed, func(all scouts) bool { return all[0].problem == nil })
	if at < 0 {
		return
	}
	tasks := suite.Latency(p.prepared.Package, p.prepared.Settings.Precompile)
	// Loading is always shown, and has a default limit only where the selection includes it.
	tasks[0].Incidental = !p.prepared.Lineup.Selects(&tasks[0].Workload)
	for _, sc := range surveyed[at] {
		host := measure.NewHost(sc.host.Site, sc.host.Suite)
		for i := range tasks {
			if sc.problem != nil && sc.problem.Step != report.StepSuite {
				tasks[i].SetProblem(host.Label(), report.Problem{Cause: report.CauseUnavailable, Message: sc.problem.Message})
			} else {
				host.Tasks[tasks[i].ID] = &tasks[i]
			}
		}
		p.Hosts = append(p.Hosts, host)
	}
	for _, task := range tasks {
		p.Workloads = append(p.Workloads, task.Workload)
	}
}

// addFirstCalls gives a workload of its own to the first calls that took the leading candidate's
// scout much longer than its baseline's. The rest are not measured again, which costs nothing.
func (p *Plan) addFirstCalls() {
	// Workloads that share a cause need not all be confirmed.
	const most = 3
	l := p.prepared.Lineup
	baseline := l.GatingBaseline()
	type suspect struct {
		workload report.Workload
		excess   float64
	}
	var suspects []suspect
	for _, w := range p.Workloads {
		// A search asks for one by its ID, between commits of which neither leads.
		if p.suites[w.ID] != nil && slices.Contains(l.Selection.IDs, w.FirstCall().ID) {
			suspects = append(suspects, suspect{w, math.Inf(1)})
			continue
		} else if baseline == nil {
			continue
		}
		before, after := measure.Find(p.Hosts, baseline.Label, w.ID), measure.Find(p.Hosts, l.Lead().Label, w.ID)
		if p.suites[w.ID] == nil || before == nil || after == nil || before.Evals(w.ID)*after.Evals(w.ID) == 0 {
			continue
		}
		twin := w.FirstCall()
		// Half the limit, since one pair of scouts is a rough guide.
		allowed := policy.Allowed(p.Policy, &twin, report.MetricFirstCallTime, before.FirstCall(w.ID)) / 2
		excess := after.FirstCall(w.ID) - before.FirstCall(w.ID) - allowed
		if named := !l.Selection.Selects(&w) && l.Selection.Selects(&twin); named {
			excess = max(excess, 1)
		}
		if excess > 0 {
			suspects = append(suspects, suspect{w, excess})
		}
	}
	slices.SortStableFunc(suspects, func(a, b suspect) int { return cmp.Compare(b.excess, a.excess) })
	for _, s := range suspects[:min(len(suspects), most)] {
		twin := s.workload.FirstCall()
		for _, host := range p.Hosts {
			if task := host.Tasks[s.workload.ID]; task != nil {
				host.Tasks[twin.ID] = suite.FirstCall(task, twin)
			}
		}
		p.Workloads = append(p.Workloads, twin)
	}
}
