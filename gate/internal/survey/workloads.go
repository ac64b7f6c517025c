package survey

import (
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

// mine deals the selected tasks out among the shards, and returns this one's by ID.
func (p *Plan) mine(tasks []suite.Task) map[string]*suite.Task {
	shard, mine, dealt := p.prepared.Settings.Shard, map[string]*suite.Task{}, 0
	for i := range tasks {
		if !p.prepared.Lineup.Selects(&tasks[i].Workload) {
			continue
		}
		if shard.Count == 0 || tasks[i].Kind == report.KindDerived || dealt%shard.Count == shard.Index-1 {
			mine[tasks[i].ID] = &tasks[i]
		}
		dealt++
	}
	return mine
}

var absent = report.Problem{Cause: report.CauseAbsent, Message: "its suite does not declare the workload"}

// wholeSuite is the ID of the workload that stands for a suite which the candidate cannot load.
func wholeSuite(s *prepare.Suite) string { return "suite " + s.Name }

// tabulate lists the selected workloads, with what is already known against running each on each target.
func (p *Plan) tabulate(surveyed []scouts, former []formerListing) error {
	// elsewhere marks the workloads that another shard measures.
	elsewhere, listed := map[string]bool{}, true
	for _, all := range surveyed {
		lead := all[0]
		if lead.problem != nil {
			listed = false
			p.add(all, report.Workload{
				ID: wholeSuite(lead.suite), Name: lead.suite.Entry, Kind: lead.suite.Kind, Location: lead.problem.Location,
			})
			continue
		}
		for _, note := range lead.listing.Notes {
			p.prepared.Note(note)
		}
		p.Policy.Rules = slices.Concat(lead.listing.Rules, p.Policy.Rules)
		mine := p.mine(lead.listing.Tasks)
		for _, task := range lead.listing.Tasks {
			if p.prepared.Lineup.Selects(&task.Workload) {
				elsewhere[task.ID] = mine[task.ID] == nil
				p.add(all, task.Workload)
			}
		}
	}
	selected := len(p.Workloads)
	p.addLatency(surveyed)
	p.compareDeclarations(surveyed, former)
	p.meter.Record(byID(p.Workloads))
	p.selected, p.selectionWaits = selected, listed && p.prepared.Lineup.Narrowed() && p.mayDerive()
	if listed && !p.selectionWaits {
		if err := p.checkSelection(selected); err != nil {
			return err
		}
	}
	if p.prepared.Settings.Shard.Count > 0 {
		p.keepShard(elsewhere, selected)
	}
	return nil
}

func byID(workloads []report.Workload) map[string]*report.Workload {
	return (&report.Report{Workloads: workloads}).WorkloadsByID()
}

// keepShard leaves out the workloads of the other shards. The first has all that follow the selected ones.
func (p *Plan) keepShard(elsewhere map[string]bool, selected int) {
	shard, l := p.prepared.Settings.Shard, p.prepared.Lineup
	var ids []string
	for i, w := range p.Workloads {
		if i < selected {
			ids = append(ids, w.ID)
		} else {
			elsewhere[w.ID] = shard.Index > 1
		}
	}
	whole := report.Report{Targets: l.InOrder(), Pairings: l.Pairings, Policy: p.Policy, Workloads: p.Workloads}
	p.Shard = &report.Shard{Index: shard.Index, Count: shard.Count, Gated: policy.Hypotheses(&whole),
		Selection: cache.Key(ids...)}
	p.Workloads = slices.DeleteFunc(p.Workloads, func(w report.Workload) bool { return elsewhere[w.ID] })
}

func (p *Plan) add(all scouts, w report.Workload) {
	for _, sc := range all {
		label, task := sc.host.Label(), sc.task(w.ID)
		switch {
		case sc.problem != nil:
			w.SetProblem(label, p.meter.Dated(*sc.problem, sc.host, w.ID))
		case w.ID == wholeSuite(sc.suite):
		case task == nil:
			w.SetProblem(label, absent)
		case task.Problem != nil:
			w.SetProblem(label, p.meter.Dated(*task.Problem, sc.host, w.ID))
		case task.Key != w.Key:
			w.SetProblem(label, report.OtherKey(task.Key, w.Key))
		case task.ID != w.ID:
			w.Note(fmt.Sprintf("On %s the same line of the script names it %s.", label, task.Name))
		}
	}
	p.reconcile(&w, all)
	p.Workloads, p.suites[w.ID] = append(p.Workloads, w), all[0].suite
}

// checkSelection refuses a filter that matches nothing, and a run with nothing in it.
func (p *Plan) checkSelection(selected int) error {
	selection := p.prepared.Lineup.Selection
	var names []string
	gone := slices.Clone(selection.IDs)
	named := false
	for _, w := range p.Workloads {
		for _, kin := range w.WithTwins() {
			names, gone = append(names, kin.Name), slices.DeleteFunc(gone, func(id string) bool { return id == kin.ID })
		}
		named = named || len(selection.Only)+len(selection.IDs) > 0 && selection.Selects(&w)
	}
	for _, pattern := range selection.Only {
		if !slices.ContainsFunc(names, func(name string) bool { return report.Match(pattern, name) }) {
			return prepare.NoWorkloads(fmt.Sprintf("--only %q matches no workload; `perfgate plan` lists them", pattern))
		}
	}
	if len(gone) > 0 {
		p.prepared.Note(fmt.Sprintf("%d of the selected workloads are not in this run, such as %s.", len(gone), gone[0]))
	}
	switch {
	case selected > 0 || named:
		return nil
	case p.prepared.Lineup.Narrowed():
		return prepare.NoWorkloads("the selection leaves no workload; `perfgate plan` lists them")
	case p.prepared.Suites[0].Name == suite.PackageAlone.Name:
		return nil
	default:
		return prepare.NoWorkloads("the package's suites declare no workload to measure")
	}
}

// checkTargets gives a problem to each baseline whose package can run nothing. It is an error when that leaves none.
func (p *Plan) checkTargets() error {
	for _, t := range p.prepared.Lineup.Targets {
		var unready *report.Problem
		for _, w := range p.Workloads {
			if p.suites[w.ID] == nil {
				continue
			}
			problem := w.Problems[t.Label]
			uninstalled := problem.Step == report.StepEnvironment && (!problem.Undeclared || !problem.Cause.Broken())
			if problem.Step != report.StepPackage && !uninstalled {
				unready = nil
				break
			}
			unready = &problem
		}
		if unready != nil && !t.Candidate {
			t.Problem = unready
		}
	}
	return prepare.CheckBaselines(p.prepared.Lineup)
}
