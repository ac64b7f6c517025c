// Package rejudge opens saved evidence and judges it under the policy of a command line.
package rejudge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// Run opens a saved run. It keeps its verdict unless the flags change its policy.
func Run(path string, flags *config.Settings) (*report.Report, error) {
	r, err := report.Load(path)
	if err == nil && amend(r, flags) {
		policy.Judge(r)
	}
	return r, err
}

// Bundle opens and judges the PerfChecker run bundle in a folder.
func Bundle(dir string, flags *config.Settings) (*report.Report, error) {
	r, err := perfchecker.OpenBundle(dir)
	if err != nil {
		return nil, err
	}
	amend(r, flags)
	policy.Judge(r)
	for i := range r.Comparisons {
		if r.Comparisons[i].Status == report.StatusInconclusive {
			r.Comparisons[i].Reason = perfchecker.OneProcess
		}
	}
	// No bundle can be settled, so that is no fault of this one.
	if r.NothingSettled {
		r.Verdict, r.Reason, r.NothingSettled = report.VerdictInconclusive, "", false
	}
	if r.Verdict == report.VerdictNotCompared {
		r.Reason = cmp.Or(r.Reason, "the bundle has no workload that ran on two targets")
	}
	return r, nil
}

// amend puts the flags' policy over the report's own, and reports whether that changed it.
func amend(r *report.Report, flags *config.Settings) (changed bool) {
	if flags.Source("require-measured") != config.SourceDefault && flags.RequireMeasured != r.Policy.RequireMeasured {
		r.Policy.RequireMeasured, changed = flags.RequireMeasured, true
	}
	// Strictness decides between accepted and inconclusive, besides the exit status.
	if flags.Source("strict") != config.SourceDefault && flags.Strict != r.Policy.Strict {
		r.Policy.Strict, changed = flags.Strict, true
	}
	rules := flags.Policy().Rules
	for _, rule := range rules {
		selected := func(w report.Workload) bool { return rule.Selects(&w) }
		if rule.Workload != "" && !slices.ContainsFunc(r.Workloads, selected) {
			r.Notes = append(r.Notes, fmt.Sprintf("The pattern %q matches no workload of this run.", rule.Workload))
		}
	}
	r.Policy.Rules, r.Run.Flags = append(r.Policy.Rules, rules...), append(r.Run.Flags, flags.Flags()...)
	return changed || len(rules) > 0
}
