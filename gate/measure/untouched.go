package measure

import (
	"context"
	"math"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// mostTries is how often noise may make brief timings disagree before the workload is measured in full.
const mostTries = 6

// TimeBriefly has the hosts' scouts take the same brief turn at a workload, one after another, until their least
// values agree twice running. It gives those by target label, or nil if the workload failed, for a round to confirm.
func (m *Meter) TimeBriefly(
	ctx context.Context, hosts []*Host, scouts []Worker, id string, seed uint32,
) (map[string]map[report.Metric]float64, error) {
	var paces []pace
	for _, host := range hosts {
		paces = append(paces, host.paces[id])
	}
	j := job{routine: agree(paces), task: hosts[0].Tasks[id]}
	turn, _ := j.briefTurns()
	turn.Seed = seed
	if j.task.MaxSamples > 0 {
		turn.Samples, turn.Unmeasured = 1, 0
	}
	least, agreements := map[string]reading{}, 0
	// A slow workload is steady, and repeating it would cost as much as measuring it.
	for i := 0; agreements == 1 || agreements == 0 && (i < 2 || i < mostTries && j.wall < longTime); i++ {
		for n, host := range hosts {
			timing, err := m.take(ctx, step{host, id}, scouts[n], turn)
			if problem, err := report.AsProblem(err, report.StepRun); problem != nil || err != nil {
				return nil, err
			}
			now := reading{
				report.MetricTime:  shorten(working(timing)),
				report.MetricBytes: math.Floor(timing.Bytes), report.MetricAllocations: math.Floor(timing.Allocations),
			}
			for metric, value := range least[host.Label()] {
				now[metric] = min(now[metric], value)
			}
			least[host.Label()] = now
		}
		agreements++
		for _, host := range hosts[1:] {
			if !policy.TimingsAgree(least[hosts[0].Label()], least[host.Label()]) {
				agreements = 0
			}
		}
	}
	return least, nil
}

// Waits reports whether the scout saw the workload wait for something, such as another process.
func (h *Host) Waits(id string) bool { return h.paces[id].blocks }
