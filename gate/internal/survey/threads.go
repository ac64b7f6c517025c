package survey

// With one thread, work that is spread over threads looks no quicker than work that
// is not. So a workload that runs tasks on any target is measured again with several.

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// asksForThreads matches code that may start tasks only when there is more than one thread.
var asksForThreads = regexp.MustCompile(
	`\b(nthreads|threadpoolsize|maxthreadid|Polyester|OhMyThreads|ThreadsX|FLoops|Folds|Strided)\b`)

func mentionsThreads(site worker.Site) (found bool) {
	dir := os.DirFS(site.Env.Dir)
	for _, folder := range []string{"src", "ext"} {
		_ = fs.WalkDir(dir, folder, func(name string, _ fs.DirEntry, err error) error {
			if err == nil && !found && path.Ext(name) == ".jl" {
				text, _ := fs.ReadFile(dir, name)
				found = asksForThreads.Match(text)
			}
			return nil
		})
	}
	return found
}

// addThreaded adds a twin of each workload that runs tasks, unless the threads were chosen.
func (p *Plan) addThreaded(ctx context.Context) error {
	if !p.tries() || p.prepared.Threads > 1 || p.prepared.Settings.Source("threads") != config.SourceDefault {
		return nil
	}
	for _, s := range p.prepared.Suites {
		hosts := slices.DeleteFunc(slices.Clone(p.Hosts), func(h *measure.Host) bool {
			return p.declaredBy[h] == nil || h.Suite != s.Name
		})
		anyMay := slices.ContainsFunc(hosts, func(h *measure.Host) bool { return mentionsThreads(h.Site) })
		twins := map[string]report.Workload{}
		for _, w := range p.Workloads {
			paced := slices.ContainsFunc(hosts, func(h *measure.Host) bool { return h.Evals(w.ID) > 0 })
			seen := slices.ContainsFunc(hosts, func(h *measure.Host) bool { return h.StartsTasks(w.ID) })
			// A mere mention of threads is not worth compiling every derived call again.
			if len(w.Problems) == 0 && (seen || paced && anyMay && w.Kind != report.KindDerived) {
				twins[w.ID] = w.Threaded()
			}
		}
		if len(twins) > 0 {
			if err := p.scoutThreaded(ctx, hosts, twins); err != nil {
				return err
			}
		}
	}
	return nil
}

// scoutThreaded tries the twins, which are keyed by their workloads' IDs, and keeps those that run tasks or fail.
func (p *Plan) scoutThreaded(ctx context.Context, hosts []*measure.Host, twins map[string]report.Workload) error {
	var all scouts
	for _, host := range hosts {
		site := host.Site
		site.Threads, site.Image = worker.SeveralThreads(), ""
		sc := p.newScout(p.declaredBy[host], site, host.Suite+" threaded")
		sc.choose = func(context.Context) (map[string]*suite.Task, error) {
			chosen := map[string]*suite.Task{}
			for id, twin := range twins {
				if task := host.Tasks[id]; task != nil {
					chosen[twin.ID] = task
				}
			}
			return chosen, nil
		}
		all = append(all, sc)
	}
	if err := p.together(ctx, all); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(twins)) {
		twin := twins[id]
		seen := slices.ContainsFunc(hosts, func(h *measure.Host) bool { return h.StartsTasks(id) })
		differs := func(sc *scout) bool { return sc.host.StartsTasks(twin.ID) || p.meter.Doubts(sc.host, twin.ID) }
		if !seen && !slices.ContainsFunc(all, differs) {
			continue
		}
		for _, sc := range all {
			if sc.problem != nil {
				twin.SetProblem(sc.host.Label(), report.Problem{Cause: report.CauseUnavailable, Message: sc.problem.Message})
			}
		}
		twin.Note(fmt.Sprintf("It runs tasks, so it is also measured with %d threads.", all[0].host.Site.Threads))
		p.Workloads = append(p.Workloads, twin)
	}
	err := p.enlist(ctx, all)
	p.meter.Record(byID(p.Workloads))
	return err
}
