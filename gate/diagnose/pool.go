package diagnose

import (
	"context"

	"github.com/perfgate-jl/perfgate/gate/suite"
)

// Pool keeps a profiling worker for each side, for as long as the sites asked for stay the same.
type Pool struct {
	seed uint32
	pair [2]*Profiler
}

// NewPool starts no worker yet. The caller must close it.
func NewPool(seed uint32) *Pool { return &Pool{seed: seed} }

// Pair returns a live profiler at each of two sites.
func (p *Pool) Pair(ctx context.Context, baseline, candidate suite.Site) ([2]*Profiler, error) {
	sites := [2]suite.Site{baseline, candidate}
	err := onBoth(func(i int) error {
		if kept := p.pair[i]; kept != nil && kept.session.Alive() && kept.session.Site.Spec.Env.Project == sites[i].Spec.Env.Project {
			return nil
		}
		p.release(i)
		session, err := sites[i].Open(ctx, p.seed)
		if err != nil {
			return err
		}
		p.pair[i], err = NewProfiler(ctx, session)
		return err
	})
	return p.pair, err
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
