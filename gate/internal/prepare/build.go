package prepare

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// buildTimeFile is where a depot keeps how long its package took to precompile.
const buildTimeFile = "build-time"

// Build precompiles the package at every site.
func (p *Prepared) Build(ctx context.Context) error {
	for _, s := range p.Suites {
		if err := p.build(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// build does them side by side, and then tries each that failed again on its own, the candidates last.
func (p *Prepared) build(ctx context.Context, s *Suite) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range s.Sites {
		if s.Sites[i].Target.Problem == nil {
			timeout := p.buildTimeout(s, i, 0)
			group.Go(func() error { return p.buildSite(groupCtx, &s.Sites[i], timeout) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	took := map[string]float64{}
	var longest time.Duration
	for i := range slices.Backward(s.Sites) {
		site := &s.Sites[i]
		if problem := site.Target.Problem; problem != nil && problem.Step == report.StepPackage {
			if err := p.buildSite(ctx, site, p.buildTimeout(s, i, longest)); err != nil {
				return err
			}
		}
		if problem := site.Target.Problem; problem == nil {
			took[site.Target.Label], longest = site.BuildTime.Seconds(), max(longest, site.BuildTime)
		} else if problem.Cause == report.CauseTimeout {
			problem.Elsewhere = took
		}
	}
	return nil
}

// buildTimeout ends a candidate that hangs as it is precompiled, once it has taken far longer than the others did.
func (p *Prepared) buildTimeout(s *Suite, i int, others time.Duration) time.Duration {
	const slower = 10
	sameDependencies := !slices.ContainsFunc(s.versions, func(v map[string]string) bool {
		return !maps.Equal(v, s.versions[i])
	})
	if len(s.Sites) == 1 || !sameDependencies || !p.Lineup.Target(s.Sites[i].Target.Label).Candidate {
		return worker.BuildTime
	}
	usual := min(s.Sites[i].TimeToLoad(), cmp.Or(p.Settings.Budget, worker.BuildTime))
	return min(max(usual, time.Minute, slower*others), worker.BuildTime)
}

func (p *Prepared) buildSite(ctx context.Context, site *worker.Site, timeout time.Duration) (err error) {
	if err := site.DropForeignCode(); err != nil {
		return err
	}
	// A process that was killed while compiling has left a lock, for which the next would wait.
	worker.DropDrafts(site.Env.Depot)
	record := filepath.Join(site.Env.Depot, buildTimeFile)
	before, _ := os.ReadFile(record)
	site.BuildTime, _ = time.ParseDuration(string(before))
	site.Target.Problem, err = p.InSession(ctx, *site, report.StepPackage, func(session *suite.Session) error {
		started := time.Now()
		if err := session.Build(ctx, timeout); err != nil {
			return err
		}
		site.BuildTime = max(site.BuildTime, time.Since(started))
		return files.Write(record, []byte(site.BuildTime.String()))
	})
	return err
}
