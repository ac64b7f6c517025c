package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/derive"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/internal/survey"
	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// The names for a side of the change, where a target's label could also stand.
const (
	SideBaseline  = "baseline"
	SideCandidate = "candidate"
)

// namesShown bounds the workloads that an error lists.
const namesShown = 10

// Shell prepares one target as a run would, and calls open with how to start Julia there.
// name is a workload's, or a pattern for one, and may be empty.
func Shell(
	ctx context.Context, settings *config.Settings, progress func(report.Progress), side, name string,
	open func(worker.Site, worker.Shell) error,
) error {
	if strings.HasPrefix(name, derive.Prefix) {
		// Such a workload is recorded only when it is asked for.
		settings.Only = []string{name}
	}
	rec := newRecord(settings, progress)
	defer rec.close()
	var label string
	plan, err := list(ctx, rec, func(ctx context.Context, w *prepare.Workspace) (*lineup.Lineup, error) {
		// A first commit has no baseline, and its candidate can be opened all the same.
		l, err := resolve(ctx, w)
		if _, alone := errors.AsType[lineup.NothingToCompare](err); err != nil && (!alone || side != SideCandidate) {
			return l, err
		}
		label, err = findSide(l, side)
		// The other targets still count, since their bounds decide the versions of dependencies.
		l.Pairings = nil
		return l, err
	})
	if err != nil {
		return err
	}
	site, task, err := findSite(rec.prepared, plan, label, name)
	if err != nil {
		return err
	}
	env := site.Env
	shell := worker.Shell{
		Seed: rec.report.Run.Seed,
		Title: fmt.Sprintf("%s at %s, on Julia %s. Its files are a copy, in %s; edits there are not kept.",
			env.Package, label, env.Julia.Version, env.Dir),
	}
	if task != nil && task.Declare != nil {
		shell.Declare, shell.ID = task.Declare, task.ID
		shell.Title += "\nThe workload " + task.Name + " is ready:"
	}
	return open(site, shell)
}

// findSite returns where a target runs the workload of that name. With no name, the task is nil.
func findSite(prepared *prepare.Prepared, plan *survey.Plan, label, name string) (worker.Site, *suite.Task, error) {
	problem := prepared.Lineup.Target(label).Problem
	if name == "" {
		for _, s := range prepared.Suites {
			for _, site := range s.Sites {
				if site.Target.Label == label && site.Env.Project != "" {
					return site, nil, nil
				} else if site.Target.Label == label {
					problem = site.Target.Problem
				}
			}
		}
	} else {
		w, err := findWorkload(plan.Workloads, prepared.Lineup.Lead().Label, name)
		if err != nil {
			return worker.Site{}, nil, err
		}
		if host := measure.Find(plan.Hosts, label, w.ID); host != nil {
			return host.Site, host.Tasks[w.ID], nil
		}
		if own, ok := w.Problems[label]; ok {
			problem = &own
		}
	}
	problem = cmp.Or(problem, &report.Problem{Message: "its suite does not declare the workload"})
	return worker.Site{}, nil, fmt.Errorf("%s cannot run it: %s", label, problem.Describe())
}

func findSide(l *lineup.Lineup, name string) (string, error) {
	labels := []string{SideCandidate, SideBaseline}
	for _, t := range l.Targets {
		if name == t.Label || name == SideCandidate {
			return t.Label, nil
		}
		labels = append(labels, t.Label)
	}
	for _, p := range slices.Backward(l.Pairings) {
		if last := p.Baselines[len(p.Baselines)-1]; name == SideBaseline && (p.Gated || l.Identical(last, p.Candidate)) {
			return last, nil
		}
	}
	return "", fmt.Errorf("the run has no side %q; it has %s", name, strings.Join(labels, ", "))
}

// findWorkload returns the one workload that a name stands for.
func findWorkload(workloads []report.Workload, lead, name string) (*report.Workload, error) {
	var exact, matching []report.Workload
	for _, w := range workloads {
		if w.Kind != report.KindLatency && (w.Name == name || w.ID == name) {
			exact = append(exact, w)
		} else if w.Kind != report.KindLatency && report.Match(name, w.Name) {
			matching = append(matching, w)
		}
	}
	if exact != nil {
		matching = exact
	}
	switch {
	case len(matching) == 1:
		return &matching[0], nil
	case len(matching) == 0:
		for _, w := range workloads {
			if problem := w.Problems[lead]; problem.Step != "" && problem.Step != report.StepRun {
				return nil, fmt.Errorf("%s cannot be loaded: %s", w.Name, problem.Describe())
			}
		}
		return nil, fmt.Errorf("no workload is called %q; `perfgate plan` lists them", name)
	}
	var choices []string
	for _, w := range matching[:min(len(matching), namesShown)] {
		if exact != nil {
			w.Name = w.ID
		}
		choices = append(choices, w.Name)
	}
	return nil, fmt.Errorf("%q stands for %d workloads; name one, such as %s", name, len(matching),
		strings.Join(choices, ", "))
}
