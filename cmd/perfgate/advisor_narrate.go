package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/diagnosis"
)

type advisorNarrateVerb struct {
	askingFlags
	JSON bool `help:"Print the advice and the narrative as JSON."`
}

func (*advisorNarrateVerb) Help() string {
	return "If the advisor fails, the advice is printed alone with the reason, and the exit status is still 0.\n\n" +
		"Examples:\n\n  perfgate advisor narrate perfgate-report --advisor-config perf/advisor.json\n" +
		"  perfgate advisor narrate --advisor-config perf/advisor.json --show-request"
}

func (v *advisorNarrateVerb) Run(ctx context.Context, c *console) error {
	model, advice, err := v.open(c)
	if err != nil {
		return err
	}
	if v.ShowRequest {
		return showRequest(c, model.NarrationRequest(advice))
	}
	narrative := model.Narrate(ctx, advice)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if v.JSON {
		return json.NewEncoder(c.Stdout).Encode(map[string]any{
			"schema_version": "perfgate-narrative/1", "authority": "unverified_narrative",
			"advice": append([]report.Recommendation{}, advice...), "narrative": narrative,
		})
	}
	printNarrative(c, advice, narrative)
	return nil
}

func printNarrative(c *console, advice []report.Recommendation, n *report.Narrative) {
	if n.Status == advisor.StatusNotNeeded {
		fmt.Fprintln(c.Stdout, "There is no advice to explain, so nothing was sent.")
		return
	}
	diagnosis.OfAdvice(advice).Terminal(c.Stdout)
	if n.Text == "" && len(n.Cards) == 0 {
		fmt.Fprintln(c.Stdout, "\nThe advisor added nothing, so this advice is from fixed rules alone:", advisor.Visible(cmp.Or(n.Reason, "it chose no finding")))
		return
	}
	fmt.Fprintf(c.Stdout, "\nUnverified text written by the model %q. It has no part in any verdict.\n", n.Model)
	for _, card := range n.Cards {
		r := advice[slices.IndexFunc(advice, func(r report.Recommendation) bool { return r.ID == card.EvidenceID })]
		printUnverified(c, fmt.Sprintf("%s (%s): %s", r.Workload, r.Rule, card.Explanation))
	}
	printUnverified(c, n.Text)
	if n.Truncated {
		fmt.Fprintln(c.Stdout, "It was not shown every recommendation: raise max_evidence_chars for more.")
	}
	fmt.Fprintf(c.Stdout, "It took %.1f s. Tokens in: %s; out: %s.\n", n.Seconds, tokenCount(n.InputTokens), tokenCount(n.OutputTokens))
}

func tokenCount(count *int) string {
	if count == nil {
		return "unknown"
	}
	return strconv.Itoa(*count)
}
