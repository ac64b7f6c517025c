package measure

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

// job is one workload's part in a round.
type job struct {
	policy.Need
	routine
	id       string
	workload *report.Workload
	// task is that of one host; all agree on how it is run.
	task *suite.Task
	// pairs are the hosts that must meet, and hosts those of them that are in the round.
	pairs [][]*Host
	hosts []*Host
	// brief is true when every seat takes a shortcut, and sustained when every seat takes none.
	brief, sustained bool
	// checked is true when one seat takes none, which is seat.
	checked bool
	seat    int
	// precision is the relative error that a worker's brief turns aim at.
	precision float64
	// flaky is true when two copies of it must not run at once.
	flaky bool
}

func (j *job) involves(m *member) bool {
	return slices.Contains(j.hosts, m.host) && (j.brief || j.sustained || m.seat == j.seat)
}

// size is the number of seats that it wants.
func (j *job) size() int { return max(j.Quick, j.Plain) }

// alone reports whether each of its samples needs a process of its own.
func (j *job) alone() bool { return !j.task.Repeats() && !j.brief }

// newJob is nil when no pair of the need's targets can run the workload.
func (m *Meter) newJob(need policy.Need, w *report.Workload, p report.Policy, hosts []*Host) *job {
	_, flaky := m.flaky[w.ID]
	j := &job{Need: need, id: w.ID, workload: w, flaky: flaky}
	for _, labels := range need.Pairs {
		var pair []*Host
		for _, label := range labels {
			if host := Find(hosts, label, w.ID); host != nil && host.canRun(w.ID) {
				pair = append(pair, host)
			}
		}
		if len(pair) == len(labels) {
			j.pairs, j.hosts = append(j.pairs, pair), union(j.hosts, pair)
		}
	}
	if len(j.hosts) == 0 {
		return nil
	}
	j.task, j.evals = j.pairs[0][len(j.pairs[0])-1].Tasks[w.ID], 1
	hasShortcut := j.task.Cold && !flaky
	if j.task.Repeats() {
		j.findRoutine(policy.Gates(p, w))
		hasShortcut = j.wall < longestBrief && j.task.MaxSamples == 0
	}
	j.brief = need.Quick > 0 && hasShortcut
	j.sustained = need.Plain > 1 || need.Quick > 0 && !hasShortcut
	j.checked = need.Plain == 1
	return j
}

// canRun is false for a task that the scout did not reach.
func (h *Host) canRun(id string) bool {
	_, paced := h.paces[id]
	return paced || !h.Tasks[id].Repeats()
}

func (j *job) findRoutine(gates map[report.Metric]float64) {
	var paces []pace
	for _, host := range j.hosts {
		p := host.paces[j.id]
		paces = append(paces, p)
		if p.evals > 1 && p.time < idleTime {
			j.workload.Note("On " + host.Label() + " it takes no longer than an empty call, so the compiler has " +
				"probably optimised its work away. Pass its input as $(Ref(x))[] or through set-up.")
		}
	}
	j.routine = agree(paces)
	limit, gated := gates[report.MetricTime]
	j.precision = cmp.Or(limit, policy.DefaultLimit) / 8
	// Scouts give no evidence, but they do show where to look first.
	for _, pair := range j.pairs {
		ratio := pair[len(pair)-1].paces[j.id].time / pair[0].paces[j.id].time
		if gated && j.Workers == 0 && ratio > policy.Gross(limit) {
			j.Gross, j.Suspicion = true, max(j.Suspicion, math.Log(ratio))
		}
	}
}

func union(hosts, more []*Host) []*Host {
	hosts = slices.Clone(hosts)
	for _, host := range more {
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
