// Package evaluation scores the fixed rules, and a model as writer and as
// investigator, by the rules that each selects on a labelled corpus.
package evaluation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// Mode is a way of selecting evidence.
type Mode string

// The modes.
const (
	// Deterministic is the advice after experiments in the fixed order.
	Deterministic Mode = "deterministic"
	// Writer is the part of that advice which the model chose to explain.
	Writer Mode = "model_writer"
	// Investigator is the advice after experiments that the model chose.
	Investigator Mode = "model_investigator"
)

// Caveat is part of every evaluation.
const Caveat = "Scores count rule ids against the corpus's labels. Valid ids do not make the prose true: it was not checked. Cost was not measured."

// Evaluation is the scores of each mode on each case.
type Evaluation struct {
	SchemaVersion string   `json:"schema_version"`
	Caveat        string   `json:"caveat"`
	Results       []Result `json:"results"`
}

// Result is one mode on one case. Its lists are sets of rules.
type Result struct {
	Case string `json:"case"`
	Mode Mode   `json:"mode"`
	// Selected is all that the mode brought up. Found is the part that was
	// expected, and Unsupported the part that was not even allowed.
	Selected    []string `json:"selected"`
	Found       []string `json:"found"`
	Unsupported []string `json:"unsupported"`
	// Omitted were expected and not selected.
	Omitted []string `json:"omitted"`
	// Seconds is the mode's own time: a writer's leaves out the experiments.
	Seconds     float64 `json:"seconds"`
	Experiments int     `json:"experiments"`
	// Failures holds the reason for each request to the model that failed.
	Failures  []string          `json:"failures"`
	Narrative *report.Narrative `json:"narrative,omitempty"`
}

// Findings is what an investigation came to.
type Findings struct {
	Advice      []report.Recommendation
	Experiments int
	// Failures holds the reason for each choice that fell back to the fixed order.
	Failures []string
}

// Trial says what is scored.
type Trial struct {
	// Model is nil to score the fixed rules alone.
	Model *advisor.Config
	// Investigate runs a case's experiments, in the fixed order when chooser is nil.
	Investigate func(ctx context.Context, c Case, chooser *advisor.Config) (Findings, error)
}

// Run scores every case. With an error it also returns the scores of the cases
// that were finished in every mode, so that totals stay comparable.
func (t Trial) Run(ctx context.Context, cases []Case) (*Evaluation, error) {
	e := &Evaluation{SchemaVersion: "perfgate-advisor-evaluation/1", Caveat: Caveat, Results: []Result{}}
	for _, c := range cases {
		results, err := t.run(ctx, c)
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return e, fmt.Errorf("case %q: %w", c.Package, err)
		}
		e.Results = append(e.Results, results...)
	}
	return e, nil
}

func (t Trial) run(ctx context.Context, c Case) ([]Result, error) {
	fixed, advice, err := t.investigate(ctx, c, Deterministic, nil)
	if err != nil || t.Model == nil {
		return []Result{fixed}, err
	}
	written := t.write(ctx, c, advice)
	chosen, _, err := t.investigate(ctx, c, Investigator, t.Model)
	return []Result{fixed, written, chosen}, err
}

func (t Trial) investigate(ctx context.Context, c Case, mode Mode, chooser *advisor.Config) (Result, []report.Recommendation, error) {
	started := time.Now()
	findings, err := t.Investigate(ctx, c, chooser)
	r := score(c, mode, findings.Advice)
	r.Seconds, r.Experiments, r.Failures = time.Since(started).Seconds(), findings.Experiments, append(r.Failures, findings.Failures...)
	return r, findings.Advice, err
}

// write gives a model that failed no credit for the advice that it fell back to.
func (t Trial) write(ctx context.Context, c Case, advice []report.Recommendation) Result {
	n := t.Model.Narrate(ctx, advice)
	r := score(c, Writer, slices.DeleteFunc(slices.Clone(advice), func(a report.Recommendation) bool {
		return !slices.ContainsFunc(n.Cards, func(card report.Card) bool { return card.EvidenceID == a.ID })
	}))
	r.Seconds, r.Narrative = n.Seconds, n
	switch {
	case n.Text != "":
		r.Failures = append(r.Failures, "a text reply names no evidence")
	case n.Status != advisor.StatusComplete && n.Status != advisor.StatusNotNeeded:
		r.Failures = append(r.Failures, n.Reason)
	}
	return r
}

func score(c Case, mode Mode, advice []report.Recommendation) Result {
	var rules []string
	for _, a := range advice {
		rules = append(rules, a.Rule)
	}
	omitted := without(c.Expect, rules)
	return Result{
		Case: c.Package, Mode: mode, Selected: without(rules, nil), Found: without(c.Expect, omitted), Omitted: omitted,
		Unsupported: without(rules, slices.Concat(c.Expect, c.Allow)), Failures: []string{},
	}
}

// without is the difference of two sets, sorted and never nil.
func without(all, some []string) []string {
	rest := slices.DeleteFunc(append([]string{}, all...), func(rule string) bool { return slices.Contains(some, rule) })
	slices.Sort(rest)
	return slices.Compact(rest)
}
