package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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

// Shell prepares one target as a run would, and says how to open Julia there.
// name is a workload's, or a pattern for one, and may be empty.
func (l *Lab) Shell(ctx context.Context, side, name string) (worker.Site, worker.Shell, error) {
	st, task, err := l.findStand(ctx, side, name)
	if err != nil {
		return worker.Site{}, worker.Shell{}, err
	}
	env := st.site.Env
	shell := worker.Shell{
		Seed: l.Report.Run.Seed,
		Title: fmt.Sprintf("%s at %s, on Julia %s. Its files are a copy, in %s; edits there are not kept.",
			env.Package, st.side.label(), env.Julia.Version, env.Dir),
	}
	if task != nil && task.Declare != nil {
		shell.Declare, shell.ID = task.Declare, task.ID
		shell.Title += "\nThe workload " + task.Name + " is ready:"
	}
	return st.site, shell, nil
}

func (l *Lab) findStand(ctx context.Context, side, name string) (*stand, *suite.Task, error) {
	// A first commit has no baseline, and its candidate can be opened all the same.
	err := l.Resolve(ctx)
	if _, alone := errors.AsType[nothingToCompare](err); err != nil && (!alone || side != SideCandidate) {
		return nil, nil, err
	}
	s, err := l.findSide(side)
	if err != nil {
		return nil, nil, err
	}
	// The other targets still count, since their bounds decide the versions of dependencies.
	l.Report.Pairings = nil
	if err := l.List(ctx); err != nil {
		return nil, nil, err
	}
	id, err := l.findWorkload(name)
	if err != nil {
		return nil, nil, err
	}
	problem := l.Report.Target(s.label()).Problem
	for _, ps := range l.suites {
		at := slices.IndexFunc(ps.stands, func(st *stand) bool { return st.side == s })
		declared := ps.declared()
		if at < 0 || id != "" && declared[0][id] == nil {
			continue
		}
		st, task := ps.stands[at], declared[at][id]
		switch {
		case id == "" && st.site.Env.Project != "", task != nil && task.Problem == nil:
			return st, task, nil
		case task != nil:
			problem = task.Problem
		case st.problem != nil:
			problem = st.problem
		}
	}
	if problem == nil {
		problem = &absent
	}
	return nil, nil, fmt.Errorf("%s cannot run it: %s", s.label(), problem.Describe())
}

func (l *Lab) findSide(name string) (*side, error) {
	labels := []string{SideCandidate, SideBaseline}
	for _, s := range l.sides {
		if name == s.label() || name == SideCandidate {
			return s, nil
		}
		labels = append(labels, s.label())
	}
	for _, p := range slices.Backward(l.Report.Pairings) {
		if s := l.side(p.Baselines[len(p.Baselines)-1]); name == SideBaseline && s != nil && (p.Gated || l.identical(s.label(), p.Candidate)) {
			return s, nil
		}
	}
	return nil, fmt.Errorf("the run has no side %q; it has %s", name, strings.Join(labels, ", "))
}

// findWorkload returns the ID of the one workload that a name stands for. With no name it is empty.
func (l *Lab) findWorkload(name string) (string, error) {
	var exact, matching []report.Workload
	for _, w := range l.Report.Workloads {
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
	case name == "":
		return "", nil
	case len(matching) == 1:
		return matching[0].ID, nil
	case len(matching) == 0:
		for _, ps := range l.suites {
			if problem := ps.stands[0].problem; problem != nil {
				return "", fmt.Errorf("%s cannot be loaded: %s", ps.Entry, problem.Describe())
			}
		}
		return "", fmt.Errorf("no workload is called %q; `perfgate plan` lists them", name)
	}
	var choices []string
	for _, w := range matching[:min(len(matching), namesShown)] {
		if exact != nil {
			w.Name = w.ID
		}
		choices = append(choices, w.Name)
	}
	return "", fmt.Errorf("%q stands for %d workloads; name one, such as %s", name, len(matching), strings.Join(choices, ", "))
}
