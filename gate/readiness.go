package gate

// What the report says of the targets once they are prepared.

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// checkTargets marks the targets that are ready for no suite. It is an error
// when that leaves no baseline, unless the candidate is broken too.
func (l *Lab) checkTargets() error {
	for _, s := range l.sides[1:] {
		target, ready := l.Report.Target(s.label()), false
		var problem *report.Problem
		for _, ps := range l.suites {
			for _, st := range ps.stands {
				if st.side == s {
					ready, problem = ready || !st.unready, st.problem
				}
			}
		}
		if !s.gated && !ready && problem != nil {
			target.Problem = problem
		}
	}
	if slices.ContainsFunc(l.suites, func(ps *preparedSuite) bool { p := ps.stands[0].problem; return p != nil && p.Cause.Broken() }) {
		return nil
	}
	return l.checkBaselines()
}

// checkBaselines is an error when the run has baselines and none is available.
func (l *Lab) checkBaselines() error {
	var problems []error
	for _, p := range l.Report.Pairings {
		if slices.ContainsFunc(p.Baselines, func(label string) bool { return l.Report.Target(label).Problem == nil }) {
			return nil
		}
	}
	for _, target := range l.Report.Targets {
		if target.Problem != nil {
			problems = append(problems, fmt.Errorf("%s: %s", target.Label, strings.TrimPrefix(target.Problem.Describe(), target.Label+": ")))
		}
	}
	if problems == nil || l.Report.Pairings == nil {
		return nil
	}
	return fmt.Errorf("no baseline can be prepared: %w", errors.Join(problems...))
}

// listDependencies reports the dependencies whose version is not the same on every target.
func (l *Lab) listDependencies() {
	differing := map[string]map[string]string{}
	for _, ps := range l.suites {
		ready := slices.DeleteFunc(slices.Clone(ps.stands), func(st *stand) bool { return st.unready })
		versions := map[string]map[string]string{}
		for _, st := range ready {
			for name, version := range st.versions {
				if versions[name] == nil {
					versions[name] = map[string]string{}
				}
				versions[name][st.side.label()] = version
			}
		}
		for name, byTarget := range versions {
			distinct := slices.Compact(slices.Sorted(maps.Values(byTarget)))
			if name != l.Report.Package && (len(distinct) > 1 || len(byTarget) < len(ready)) {
				differing[name] = byTarget
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(differing)) {
		l.Report.Dependencies = append(l.Report.Dependencies, report.Dependency{Name: name, Versions: differing[name]})
	}
}
