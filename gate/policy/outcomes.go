package policy

// This file alone decides what a failure means.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// ending is how a workload fared on one target.
type ending string

const (
	ran ending = "ran"
	// absent is for a target that does not have the workload, and vanished for
	// a candidate that lacks it though the script which declares it is unedited.
	absent   ending = "absent"
	vanished ending = "vanished"
	// skipped is for a target that the workload's declaration leaves out.
	skipped ending = "skipped"
	// broken is an exception, a crash, a wrong answer or a hang, seen in two workers.
	broken ending = "broken"
	// unprepared is for dependencies that cannot be installed.
	unprepared ending = "unprepared"
	// unknown is anything else that gave no evidence.
	unknown ending = "unknown"
)

// outcome is a line of the table. A nil list stands for any ending.
type outcome struct {
	candidate, baseline []ending
	// status is empty where there is nothing to report.
	status report.Status
	// counts is false for a row that is only shown.
	counts bool
}

// outcomes is for a workload that did not run on both sides. The first line that matches applies.
var outcomes = []outcome{
	{candidate: []ending{vanished}, baseline: []ending{ran}, status: report.StatusFailed, counts: true},
	{candidate: []ending{absent}, baseline: []ending{ran}, status: report.StatusRemoved},
	{candidate: []ending{absent, vanished}},
	{candidate: []ending{skipped}, status: report.StatusUnavailable},
	{candidate: []ending{broken}, baseline: []ending{ran, absent, skipped}, status: report.StatusFailed, counts: true},
	{candidate: []ending{unprepared}, baseline: []ending{ran}, status: report.StatusFailed, counts: true},
	{candidate: []ending{ran}, baseline: []ending{absent, skipped}, status: report.StatusAdded},
	// What also fails on the baseline, or only there, is not the change's doing, and is no evidence either.
	{status: report.StatusUnavailable, counts: true},
}

func outcomeOf(candidate, baseline ending) outcome {
	matches := func(listed []ending, e ending) bool { return listed == nil || slices.Contains(listed, e) }
	return outcomes[slices.IndexFunc(outcomes, func(o outcome) bool {
		return matches(o.candidate, candidate) && matches(o.baseline, baseline)
	})]
}

// hangFactor is how many times as long as the baseline's a step must have lasted for its timeout to count.
const hangFactor = 2

// problem is why a target has no evidence for the workload, or nil.
func (s subject) problem(label string) *report.Problem {
	if problem, ok := s.terms.workload.Problems[label]; ok {
		return &problem
	}
	target := s.report.Target(label)
	if target == nil {
		return &report.Problem{Cause: report.CauseUnavailable, Message: "it is not a target of this run"}
	}
	if target.Problem != nil {
		return &report.Problem{Cause: report.CauseUnavailable, Message: target.Problem.Message}
	}
	return nil
}

func endingOf(p *report.Problem) ending {
	switch {
	case p == nil:
		return ran
	case p.Cause == report.CauseAbsent:
		return absent
	case p.Cause == report.CauseSkipped:
		return skipped
	case p.Cause == report.CauseUnavailable && p.Step == report.StepEnvironment:
		return unprepared
	case p.Cause == report.CauseUnavailable, p.Retry == report.RetryNotRun:
		return unknown
	case p.Retry == report.RetryPassed && p.Step != report.StepRun:
		// A script that holds a port or a file loads alone, and not beside another worker.
		return unknown
	default:
		return broken
	}
}

// baselineEnding is that of the baseline which did best.
func (s subject) baselineEnding() ending {
	best := absent
	for _, label := range s.pairing.Baselines {
		p := s.problem(label)
		switch e := endingOf(p); {
		case e == ran:
			return ran
		case e == broken && s.undeclared(p) && p.Step != report.StepPackage && !p.Intermittent:
			// It was given the candidate's version of a workload that it never had.
		case e != absent && e != skipped:
			best = e
		}
	}
	// A policy that picks workloads by comparison key names these very ones, so none is merely new.
	if best == absent && s.pairing.Gated && s.pairing.Key != "" && s.problem(s.pairing.Candidate) == nil {
		return unknown
	}
	return best
}

// undeclared reports whether the baseline's own suite lacks a workload that it could not run.
// The first release saved neither that nor the step, and took it to be so for all but test items.
func (s subject) undeclared(p *report.Problem) bool {
	return p.Undeclared || p.Step == "" && s.terms.workload.Kind != report.KindTestItem
}

func (s subject) candidateEnding() ending {
	p := s.problem(s.pairing.Candidate)
	switch e := endingOf(p); {
	case e == absent && s.terms.workload.SameScript:
		return vanished
	case e == broken && p.Cause == report.CauseTimeout && !s.hung(p):
		return unknown
	case e == broken && p.Cause != report.CauseTimeout && s.terms.workload.Kind == report.KindDerived:
		// Nobody promised that a test's call can be repeated. Whether it is right is for the tests to say.
		return skipped
	default:
		return e
	}
}

// hung reports whether a candidate's timeout was far longer than its baseline
// took. With no such time it counts if --timeout ended it, or the change adds the workload.
func (s subject) hung(p *report.Problem) bool {
	timed := false
	for _, label := range s.pairing.Baselines {
		seconds, known := p.Elsewhere[label]
		if known && hangFactor*seconds <= p.Seconds {
			return true
		}
		timed = timed || known
	}
	return !timed && (!p.ByBudget || s.baselineEnding() == absent)
}

// describe says what happened to a target, and for a timeout what would help.
func describe(p *report.Problem, advise bool) string {
	text := p.Message
	switch {
	case p.Retry == report.RetryNotRun:
		return text + "\nThe budget left no time to try it again; raise --budget."
	case p.Retry == report.RetryPassed:
		text += "\nThat happened twice beside other workers, and not in a worker on its own."
	case p.Cause == report.CauseTimeout && p.ByBudget:
		text += ", which is all that --budget allowed"
	case p.Cause == report.CauseTimeout && p.Seconds > 0:
		text += " (--timeout)"
	}
	if p.Cause == report.CauseTimeout && advise {
		text += "; raise that limit, or make the workload smaller"
	}
	return text
}

// excuses says why baselines cannot run the workload, one to a line.
func (s subject) excuses() string {
	var lines []string
	for _, label := range s.pairing.Baselines {
		if p := s.problem(label); p != nil && p.Cause != report.CauseAbsent {
			lines = append(lines, fmt.Sprintf("%s cannot run it: %s", label, describe(p, true)))
		}
	}
	return strings.Join(lines, "\n")
}

// reason explains the outcome of a workload that did not run on both sides.
func (s subject) reason(candidate, baseline ending, status report.Status) string {
	p := s.problem(s.pairing.Candidate)
	switch candidate {
	case ran:
		return s.excuses()
	case absent:
		return ""
	case vanished:
		return "the script is unedited, and no longer declares it"
	}
	text := describe(p, status == report.StatusUnavailable)
	for _, label := range s.pairing.Baselines {
		if seconds, known := p.Elsewhere[label]; known {
			text += fmt.Sprintf("\nThe same step took %.2g s on %s.", seconds, label)
		}
	}
	if baseline == broken && p.Cause.Broken() {
		return "it fails on both sides: " + text
	}
	return text
}
