package gate

// A failure says something about the package only if what perfgate prepared was
// still in order, and so does a time. Workloads may write to their checkout, and
// nothing tells their writes from damage except that theirs happen again.

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// The kinds of prepared file.
const (
	inCheckout    = "checkout"
	inEnvironment = "environment"
	inCode        = "compiled code"
	inRuntime     = "runtime"
)

func (a alteration) String() string {
	return fmt.Sprintf("%s in the %s of %s", a.name, a.kind, a.owner)
}

// conduct does a run's work in a lab, and does it again in another if prepared
// files were altered. The lab that it returns is closed, and its report judged.
func conduct(ctx context.Context, settings *config.Settings, progress func(report.Progress), work func(*Lab, context.Context) error) *Lab {
	first := NewLab(settings, progress)
	before := first.attempt(ctx, work, nil)
	if len(before) == 0 {
		return first
	}
	second := NewLab(settings, progress)
	second.Report.Run.Started = first.Report.Run.Started
	second.note(fmt.Sprintf("The run was made again from fresh files, since %v was altered while it was in use.", before[0]))
	second.attempt(ctx, work, before)
	return second
}

// attempt concludes the work, and returns the alterations that make its evidence worthless. earlier are those of the attempt before.
func (l *Lab) attempt(ctx context.Context, work func(*Lab, context.Context) error, earlier []alteration) []alteration {
	defer l.Close()
	err := work(l, ctx)
	var damage []alteration
	if _, idle := errors.AsType[nothingToCompare](err); !idle && ctx.Err() == nil {
		damage = l.damage(err != nil, earlier)
		if refusal := l.distrust(damage); refusal != nil {
			l.Report.Workloads, l.Report.Profiles, l.Report.Explanations, l.Report.Advice = nil, nil, nil, nil
			err = refusal
		}
	}
	l.conclude(ctx, err)
	return damage
}

// damage lists the alterations that are not plainly the suite's own doing.
func (l *Lab) damage(stopped bool, earlier []alteration) []alteration {
	failing := stopped || l.failing()
	altered := l.prepared.check("")
	owners, again := map[alteration]int{}, map[alteration]bool{}
	for _, a := range altered {
		owners[alteration{kind: a.kind, name: a.name}]++
	}
	for _, a := range earlier {
		again[a] = true
	}
	damage := slices.DeleteFunc(altered, func(a alteration) bool {
		// The same suite runs on every side, and so writes to the same files.
		mirrored := owners[alteration{kind: a.kind, name: a.name}] > 1
		source := a.kind != inCheckout || slices.Contains([]string{".jl", ".toml"}, path.Ext(a.name))
		return mirrored && !failing || again[a] && (mirrored || !failing || !source)
	})
	// Julia checks compiled code before it runs any, so only a failure can come of that.
	if failing {
		damage = append(damage, l.dropCorruptCode()...)
	}
	return damage
}

func (l *Lab) dropCorruptCode() []alteration {
	if l.scratch == nil {
		return nil
	}
	owners := l.depots()
	owners[l.runtime], owners[l.scratch.Dir] = "perfgate", "the workloads"
	var dropped []alteration
	for dir, owner := range owners {
		for _, file := range worker.DropCorruptCode(dir) {
			dropped = append(dropped, alteration{inCode, owner, filepath.Base(file)})
		}
	}
	return dropped
}

func (l *Lab) failing() bool {
	return slices.ContainsFunc(l.problems(), func(p report.Problem) bool { return p.Cause.Broken() })
}

// problems are those of every target, stand and workload.
func (l *Lab) problems() []report.Problem {
	var all []report.Problem
	for _, target := range l.Report.Targets {
		if target.Problem != nil {
			all = append(all, *target.Problem)
		}
	}
	for _, st := range l.furnished {
		if st.problem != nil {
			all = append(all, *st.problem)
		}
	}
	for _, w := range l.Report.Workloads {
		for _, problem := range w.Problems {
			all = append(all, problem)
		}
	}
	return all
}

// distrust says why the evidence tells nothing about the package, or is nil.
func (l *Lab) distrust(damage []alteration) error {
	if len(damage) > 0 {
		return fmt.Errorf("%v was altered while it was in use, also after a fresh start; nothing else may write to %s during a run", damage[0], l.Settings.CacheDir)
	}
	for _, problem := range l.problems() {
		if worker.OutOfSpace(&problem) {
			return fmt.Errorf("a disk is full: %s", problem.Describe())
		}
	}
	return nil
}

// excuseStarved keeps a workload from counting as new because its baseline was short of memory.
func (l *Lab) excuseStarved() {
	for _, w := range l.Report.Workloads {
		if slices.ContainsFunc(l.sides, func(s *side) bool { _, failed := w.Problems[s.label()]; return s.gated && failed }) {
			continue
		}
		for label, problem := range w.Problems {
			if problem.Cause.Broken() && worker.OutOfMemory(&problem) {
				problem.Cause = report.CauseUnavailable
				w.Problems[label] = problem
			}
		}
	}
}
