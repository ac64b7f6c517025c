package measure

// All the workers of a side share its build, and with it the order of every Set and
// the place of its code. So a change is confirmed by workers that each have their own.

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// fromSource reports whether the workers of a rebuilt round can load the package from its source, which is
// far quicker than precompiling it. A test item cannot, since what was precompiled is a part of its time.
func (r *round) fromSource() bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	return !r.jobs[0].task.Cold && !slices.ContainsFunc(r.hosts, func(host *Host) bool {
		return host.needsBuilds || !host.Site.CompilesOnlyItself()
	})
}

// firstBuild is the first of a host's further builds on which none of the round's jobs has run.
func (r *round) firstBuild(host *Host) int {
	first := 0
	for _, j := range r.jobs {
		first = max(first, host.buildsUsed[j.id])
	}
	return first
}

// siteOf is where a member starts.
func (r *round) siteOf(ctx context.Context, m *member) (worker.Site, error) {
	site := r.Timed(ctx, m.host)
	if !r.rebuild {
		return site, nil
	}
	site.Image, site.LoadTimeout = "", site.LoadTimeout+3*site.BuildTime
	if m.fromSource {
		site.FromSource = true
		return site, nil
	}
	r.lock.Lock()
	depot, built := m.host.builds[m.build]
	r.lock.Unlock()
	if built {
		site.Env.Depot = depot
		return site, nil
	}
	site, err := r.machine.Rebuild(ctx, site)
	r.lock.Lock()
	defer r.lock.Unlock()
	if err == nil {
		m.host.builds[m.build] = site.Env.Depot
	}
	return site, err
}

// assignBuilds says how each member of a rebuilt round gets its build.
func (r *round) assignBuilds() {
	fromSource := r.fromSource()
	for _, m := range r.members {
		m.fromSource, m.build = fromSource, r.firstBuild(m.host)+m.seat
	}
	for _, m := range r.members {
		for _, j := range r.jobs {
			if !fromSource {
				m.host.buildsUsed[j.id] = max(m.host.buildsUsed[j.id], m.build+1)
			}
		}
	}
}

// noteStart records what a member's start has shown.
func (r *round) noteStart(m *member, site worker.Site, took time.Duration) {
	r.noteAid(report.AidImage, site.Image != "")
	r.noteAid(report.AidWaits, m.loaded.SeesWaits)
	r.noteAid(report.AidSource, m.loaded.FromSource)
	if !r.rebuild {
		r.Loaded(m.host, m.loaded, took)
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	if m.fromSource {
		m.host.sourceCost = max(took-m.host.startup, 1)
	}
	// Something else loaded the package first, from the build that all share.
	if m.fromSource && !m.loaded.FromSource {
		m.host.needsBuilds = true
		for _, j := range r.jobs {
			r.void[j] = true
		}
	}
}

// rebuildCost estimates what it adds to the start of one of a host's workers to give it a build of its own.
func (r *round) rebuildCost(host *Host) time.Duration {
	switch {
	case r.fromSource():
		return cmp.Or(host.sourceCost, host.Site.BuildTime/2)
	case len(host.builds) >= r.firstBuild(host)+r.size:
		return 0
	default:
		return host.Site.BuildTime
	}
}
