package survey

import (
	"context"
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

// failure is a workload that a target could not run.
type failure struct{ label, id string }

// UseOwnVersions has each target that cannot run the leading candidate's version of a workload run its
// own instead, as when the change adds a keyword. It looks at every failure once, so it can follow each round.
func (p *Plan) UseOwnVersions(ctx context.Context, workloads []report.Workload) error {
	for _, s := range p.prepared.Suites {
		for _, site := range s.Sites[1:] {
			var failed []*report.Workload
			for i := range workloads {
				w, key := &workloads[i], failure{site.Target.Label, workloads[i].ID}
				if p.suites[w.ID] == s && !p.consulted[key] && p.mayHaveOwn(site.Target.Label, s, w) {
					failed, p.consulted[key] = append(failed, w), true
				}
			}
			if failed == nil {
				continue
			}
			if err := p.useOwn(ctx, site.Target.Label, s, failed); err != nil {
				return err
			}
		}
	}
	p.meter.Record(byID(workloads))
	return nil
}

// mayHaveOwn reports whether a target has failed at a workload whose declaration the change may have edited.
func (p *Plan) mayHaveOwn(label string, s *prepare.Suite, w *report.Workload) bool {
	problem, failed := w.Problems[label]
	if !failed || problem.Cause == report.CauseSkipped || problem.Step == report.StepPackage {
		return false
	}
	return p.prepared.Edits(label, s.Format) || w.Kind == report.KindTestItem && w.Location != nil &&
		p.prepared.Changes(label, w.Location.File)
}

func (p *Plan) useOwn(ctx context.Context, label string, s *prepare.Suite, failed []*report.Workload) error {
	formats, err := p.prepared.OwnFormats(ctx, label)
	if err != nil {
		return err
	}
	var listing suite.Listing
	at := slices.IndexFunc(formats, func(f suite.Format) bool { return f.Name == s.Name })
	if at >= 0 {
		var problem *report.Problem
		if listing, problem, err = p.prepared.OwnListing(ctx, label, formats[at]); problem != nil || err != nil {
			return err
		}
	}
	keys := map[string]string{}
	for _, task := range listing.Tasks {
		keys[task.ID] = task.Key
	}
	var declared []*report.Workload
	for _, w := range failed {
		problem := w.Problems[label]
		switch key, has := keys[w.ID]; {
		case w.ID == wholeSuite(s) && at >= 0:
			// Its own suite loads, so what is wrong with the candidate's is the change's doing.
			delete(w.Problems, label)
		case !has:
			problem.Undeclared = true
			w.Problems[label] = problem
		case s.Spanning || p.prepared.Lineup.Target(label).Borrows || key != w.Key:
		case problem.Cause != report.CauseTimeout && !problem.Intermittent:
			// A version that is too slow, or that ran before, is no case of an interface that the target lacks.
			declared = append(declared, w)
		}
	}
	if declared == nil {
		return nil
	}
	return p.scoutOwn(ctx, label, formats[at], declared)
}

func (p *Plan) scoutOwn(ctx context.Context, label string, format suite.Format, workloads []*report.Workload) error {
	own, err := p.prepared.OwnSuite(ctx, label, format)
	if err != nil {
		return err
	}
	sc := p.newScout(own, own.Sites[0], own.Name)
	sc.choose = func(context.Context) (map[string]*suite.Task, error) {
		chosen := map[string]*suite.Task{}
		for _, w := range workloads {
			if task := sc.tasks[w.ID]; task != nil {
				chosen[w.ID] = task
			}
		}
		return chosen, nil
	}
	if err := sc.run(ctx); err != nil || sc.problem != nil {
		return err
	}
	for _, w := range workloads {
		if sc.host.Tasks[w.ID] == nil {
			continue
		}
		if before := measure.Find(p.Hosts, label, w.ID); before != nil {
			delete(before.Tasks, w.ID)
		}
		delete(w.Problems, label)
		w.Note(fmt.Sprintf("%s cannot run the candidate's version of it, so it ran its own.", label))
	}
	p.prepared.Note(fmt.Sprintf("%s cannot run the candidate's version of some of %s, so there each side ran its own, "+
		"and workloads of the same name were compared.", label, format.Entry))
	return p.enlist(ctx, scouts{sc})
}
