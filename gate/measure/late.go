package measure

// Scouts stop early enough to leave time for measuring. If time is left after that, their work is taken up again.

import (
	"context"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// unscouted lists the next open workloads that have no pace: a third as
// many as have one, so that some time should remain to measure them.
func unscouted(needs []policy.Need, hosts []*Host) (steps []step) {
	workloads := 0
	for _, need := range needs {
		var own []step
		for _, label := range slices.Concat(need.Pairs...) {
			if s := (step{Find(hosts, label, need.WorkloadID), need.WorkloadID}); s.host != nil && !s.host.canRun(s.id) {
				own = append(own, s)
			}
		}
		if own == nil {
			continue
		}
		steps, workloads = append(steps, own...), workloads+1
		if workloads > len(own[0].host.paces)/3 {
			break
		}
	}
	return steps
}

// scoutLate gives each step a pace or a problem. The budget's end is no error.
func (m *Meter) scoutLate(ctx context.Context, steps []step, evidence *report.Report) (err error) {
	seed, open := m.random.Uint32(), map[*Host]map[string]failure{}
	var hosts []*Host
	for _, s := range steps {
		if open[s.host] == nil {
			open[s.host], hosts = map[string]failure{}, append(hosts, s.host)
		}
		open[s.host][s.id] = failure{seed: seed}
	}
	// Baselines come first, and their times say when a candidate hangs.
	for i := 0; i < len(hosts) && err == nil; i++ {
		err = m.confirm(ctx, hosts[i], open[hosts[i]])
	}
	m.Record(evidence.WorkloadsByID())
	if OutOfBudget(ctx) {
		return nil
	}
	return err
}
