package perfchecker

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/version"
)

// Target is a named Git revision, from a suite or from saved configuration.
type Target struct {
	// Package is a name or an ID, and empty in a suite, which lists targets by package.
	Package         string
	Label, Revision string
	// Source is a URL or a folder; empty for the package's own repository.
	Source string
	// Version stands for the package's own in version windows.
	Version      string `json:"compatibility_version"`
	Dependencies []Pin
}

// CheckTargets refuses a target that names nothing.
func CheckTargets(targets []Target) error {
	seen := map[[2]string]bool{}
	for i, t := range targets {
		switch {
		case strings.TrimSpace(t.Label) == "" || strings.TrimSpace(t.Revision) == "":
			return fmt.Errorf("target %d needs a label and a revision", i+1)
		case t.Version != "" && !version.Valid(t.Version):
			return fmt.Errorf("the compatibility_version of the target %q is %q, not a version", t.Label, t.Version)
		case seen[[2]string{t.Package, t.Label}]:
			return fmt.Errorf("the target label %q is used twice", t.Label)
		}
		seen[[2]string{t.Package, t.Label}] = true
	}
	return nil
}

// Policy compares candidates with one baseline or a group, all given by label.
type Policy struct {
	ID, Package, Feature  string
	Key                   string `json:"comparison_key"`
	Baselines, Candidates []string
	Aggregation           report.Aggregation
}

var aggregations = []report.Aggregation{"", report.AggregateMedian, report.AggregateMean, report.AggregateMinimum, report.AggregateMaximum}

// CheckPolicies refuses a policy that could compare nothing.
func CheckPolicies(policies []Policy) error {
	seen := map[string]bool{}
	for i, p := range policies {
		var err error
		switch {
		case p.ID == "":
			return fmt.Errorf("policy %d needs an id", i+1)
		case seen[p.ID]:
			err = errors.New("its id is used twice")
		case len(p.Baselines) == 0 || len(p.Candidates) == 0 || slices.Contains(slices.Concat(p.Baselines, p.Candidates), ""):
			err = errors.New("it needs the labels of its baselines and of its candidates")
		case p.Feature == "" && p.Key == "":
			err = errors.New("it needs a feature or a comparison_key")
		case !slices.Contains(aggregations, p.Aggregation):
			err = fmt.Errorf("its aggregation is %q, and must be median, mean, minimum or maximum", p.Aggregation)
		}
		if err != nil {
			return fmt.Errorf("the policy %q: %w", p.ID, err)
		}
		seen[p.ID] = true
	}
	return nil
}

// Covers reports whether the policy is for a feature that has that comparison key.
func (p Policy) Covers(pkg *Package, f *Feature, key string) bool {
	if p.Package != "" && !pkg.Is(p.Package) {
		return false
	}
	if p.Key == "" {
		return p.Feature == f.ID || p.Feature == f.Workload
	}
	// The editor may save the key of a series, which goes on to name a metric.
	return p.Key == key || strings.HasPrefix(p.Key, key+"::")
}

// Pairing is the policy's comparison on one workload, but for its targets.
func (p Policy) Pairing(selector report.Selector) report.Pairing {
	pairing := report.Pairing{Selector: selector, Name: p.ID}
	if len(p.Baselines) > 1 {
		pairing.Aggregation = cmp.Or(p.Aggregation, report.AggregateMedian)
	}
	return pairing
}

// Selectors picks the workloads of the features that a policy is for.
func (s *Suite) Selectors(policy Policy) []report.Selector {
	var selectors []report.Selector
	for i := range s.Packages {
		p := &s.Packages[i]
		for j := range p.Features {
			f := &p.Features[j]
			for _, v := range f.Variants {
				// The key also keeps the selector from another kind of workload with the same name.
				selector := report.Selector{Workload: report.Literal(s.Name(p, f)), Key: v.Key}
				if policy.Covers(p, f, v.Key) && !slices.Contains(selectors, selector) {
					selectors = append(selectors, selector)
				}
			}
		}
	}
	return selectors
}
