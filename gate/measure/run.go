package measure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

// maxIdleRounds ends a run whose rounds bring neither evidence nor a confirmed failure.
const maxIdleRounds = 4

// Run plays rounds until the policy needs no more evidence or the context's
// deadline is near. However it ends, the report is left judged.
func (b *Bench) Run(ctx context.Context, r *report.Report, groups []*Group) error {
	s := &scheduler{Bench: b, report: r, workloads: r.WorkloadsByID(), groups: groups}
	var err error
	for number, idle, known := 1, 0, -1; ; number++ {
		b.record(s.workloads)
		needs := policy.Judge(r)
		if now := s.knowledge(); now > known {
			idle, known = 0, now
		} else {
			idle++
		}
		if errors.Is(err, ErrBudget) || idle == maxIdleRounds {
			return nil
		}
		if err != nil {
			return err
		}
		round := s.next(needs, remaining(ctx))
		if round == nil {
			return nil
		}
		counts, end := r.Counts(), time.Now().Add(s.cost(round))
		tell := func() {
			b.progress(report.Progress{
				Phase: fmt.Sprintf("round %d", number), Settled: counts.Settled, Total: counts.Gated,
				Remaining: min(max(time.Until(end), time.Second), remaining(ctx)),
			})
		}
		tell()
		var workers int
		workers, err = b.play(ctx, round, s.incidentalLoad(round), tell)
		r.Run.Workers += workers
	}
}

// knowledge grows with every round and failure that is recorded.
func (s *scheduler) knowledge() int {
	count := 0
	for _, w := range s.report.Workloads {
		if !w.Incidental || len(policy.Gates(s.report.Policy, &w)) > 0 {
			count += len(w.Rounds) + len(w.Problems)
		}
	}
	return count
}

// incidentalLoad is the workload that records how long the round's workers
// take to load the package: nil when that has workers of its own.
func (s *scheduler) incidentalLoad(r *roundPlan) *report.Workload {
	load := s.workloads[suite.LoadID]
	if load == nil || len(policy.Gates(s.report.Policy, load)) > 0 ||
		!slices.ContainsFunc(r.posts, func(p *Post) bool { return p.Tasks[suite.LoadID] != nil }) {
		return nil
	}
	return load
}
