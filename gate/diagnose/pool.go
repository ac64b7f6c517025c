package diagnose

import (
	"context"

	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Pool keeps a profiling worker for each side, for as long as the sites asked for stay the same.
type Pool struct {
	seed uint32
	pair [2]*Profiler
}

// NewPool starts no worker yet. The caller must close it.
func NewPool(seed uint32) *Pool { return &Pool{seed: seed} }

// With calls do with a profiler at each of two sites. Julia's sampler can crash
// or hang a process, so if a worker dies, do is called once more with a new one.
func (p *Pool) With(ctx context.Context, baseline, candidate worker.Site, do func([2]*Profiler) error) (err error) {
	for range 2 {
		if err = p.fill(ctx, baseline, candidate); err != nil {
			return err
		}
		if err = do(p.pair); err == nil || p.pair[0].session.Alive() && p.pair[1].session.Alive() {
			break
		}
	}
	return err
}

func (p *Pool) fill(ctx context.Context, baseline, candidate worker.Site) error {
	sites := [2]worker.Site{baseline, candidate}
	return onBoth(func(i int) error {
		if kept := p.pair[i]; kept != nil && kept.session.Alive() && kept.session.Site.Env.Project == sites[i].Env.Project {
			return nil
		}
		p.release(i)
		session, err := suite.Open(ctx, sites[i], p.seed)
		if err != nil {
			return err
		}
		p.pair[i], err = NewProfiler(ctx, session)
		return err
	})
}

func (p *Pool) release(side int) {
	if p.pair[side] != nil {
		p.pair[side].session.Close()
		p.pair[side] = nil
	}
}

// Close ends the workers.
func (p *Pool) Close() {
	_ = onBoth(func(i int) error {
		p.release(i)
		return nil
	})
}
