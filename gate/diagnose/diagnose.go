package diagnose

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
)

// RunAll does the jobs, with up to slots workers at once, and returns their
// records workload by workload. Two copies of a workload never run together,
// since they might share a file or a port. done is called after each job.
func RunAll(ctx context.Context, jobs []Job, slots int, seed uint32, done func()) []saved.Record {
	var order []string
	queues := map[string][]Job{}
	for _, job := range jobs {
		if queues[job.Task.ID] == nil {
			order = append(order, job.Task.ID)
		}
		queues[job.Task.ID] = append(queues[job.Task.ID], job)
	}
	records := make([]saved.Record, len(jobs))
	var group errgroup.Group
	group.SetLimit(slots)
	rest := records
	for _, id := range order {
		mine := rest
		rest = rest[len(queues[id]):]
		group.Go(func() error {
			for i, job := range queues[id] {
				mine[i] = job.Run(ctx, seed)
				done()
			}
			return nil
		})
	}
	_ = group.Wait()
	return records
}
