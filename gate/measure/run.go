package measure

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

// maxIdleRounds ends a run whose rounds bring neither evidence nor a confirmed failure.
const maxIdleRounds = 4

// Round is the next one that is worth playing.
type Round struct {
	// Open counts the workloads that more evidence could settle, and Estimate is the round's length.
	Open     int
	Estimate time.Duration

	round    *round
	evidence *report.Report
	load     *report.Workload
	// unscouted, when set, makes it a round that only finds the pace of those.
	unscouted []step
}

// Next judges the evidence so far and plans a round on the hosts. It returns nil
// when the policy needs no more, or the context's deadline allows no more.
func (m *Meter) Next(ctx context.Context, hosts []*Host, evidence *report.Report) *Round {
	needs, workloads := policy.Judge(evidence), evidence.WorkloadsByID()
	var jobs []*job
	for _, need := range needs {
		if j := m.newJob(need, workloads[need.WorkloadID], evidence.Policy, hosts); j != nil {
			jobs = append(jobs, j)
		}
	}
	var r *round
	if ctx.Err() == nil && m.idleRounds < maxIdleRounds {
		r = m.next(jobs, m.stretchLength(evidence), Remaining(ctx))
	}
	if r == nil {
		if late := unscouted(needs, hosts); ctx.Err() == nil && len(late) > 0 {
			return &Round{Open: len(needs), round: &round{Meter: m}, evidence: evidence, unscouted: late}
		}
		evidence.Run.OutOfTime = len(needs) > 0
		return nil
	}
	m.order(r, evidence)
	next := &Round{Open: len(needs), Estimate: r.cost(), round: r, evidence: evidence}
	// Loading is timed as others are measured, which is too rough for a tight limit.
	load, host := workloads[suite.LoadID], Find(hosts, r.hosts[0].Label(), suite.LoadID)
	if load == nil || host == nil || host.Suite != r.hosts[0].Suite {
		return next
	}
	if limit, gated := policy.Gates(evidence.Policy, load)[report.MetricLoadTime]; !gated || limit >= policy.WideLimit {
		next.load = load
	}
	return next
}

// stretchLength gives one stretch a side of every workload at most a fifth of the budget.
func (m *Meter) stretchLength(evidence *report.Report) time.Duration {
	stretches := len(evidence.Workloads) * len(evidence.Targets)
	length := min(max(m.budget/5*time.Duration(m.cores)/time.Duration(max(stretches, 1)), shortestStretch), fullStretch)
	if length < fullStretch {
		evidence.Note(fmt.Sprintf("The budget allows sustained stretches of %v and not %v, so a rarer cost is not seen.",
			length.Round(time.Millisecond), fullStretch))
	}
	return length
}

// order shuffles the jobs, so that none always follows another. Test items keep their own order.
func (m *Meter) order(r *round, evidence *report.Report) {
	if !r.jobs[0].task.Cold {
		m.random.Shuffle(len(r.jobs), func(i, j int) { r.jobs[i], r.jobs[j] = r.jobs[j], r.jobs[i] })
		return
	}
	position := map[string]int{}
	for i := range evidence.Workloads {
		position[evidence.Workloads[i].ID] = i
	}
	slices.SortFunc(r.jobs, func(a, b *job) int { return position[a.id] - position[b.id] })
}

// Play adds the round's readings and failures to the evidence. The budget's end is no error.
func (next *Round) Play(ctx context.Context) error {
	r := next.round
	if next.unscouted != nil {
		return r.scoutLate(ctx, next.unscouted, next.evidence)
	}
	before := r.knowledge()
	err := r.play(ctx)
	r.Record(next.evidence.WorkloadsByID())
	r.idleRounds++
	if r.knowledge() > before {
		r.idleRounds = 0
	}
	loads := report.Round{Readings: map[string]report.Readings{}}
	for _, m := range r.members {
		if m.loaded.LoadTime > 0 && !r.rebuild {
			add(&loads, m.host.Label(), reading{report.MetricLoadTime: m.loaded.LoadTime})
		}
	}
	if next.load != nil && len(loads.Readings) > 1 {
		next.load.Rounds = append(next.load.Rounds, loads)
	}
	next.evidence.Run.Workers += len(r.members)
	next.evidence.Run.Aids = slices.Sorted(slices.Values(r.aids))
	if OutOfBudget(ctx) {
		return nil
	}
	return err
}

// knowledge grows with every reading and failure that is recorded of the round's jobs.
func (r *round) knowledge() int {
	count := 0
	for _, j := range r.jobs {
		count += len(j.workload.Rounds) + len(j.workload.Problems)
	}
	return count
}
