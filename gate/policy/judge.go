// Package policy turns evidence into verdicts. It is pure, and the same rule
// that judges a run says what is still worth measuring.
package policy

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Judge sets the report's comparisons and verdicts from its evidence, pairings
// and policy, and returns what more evidence could settle, the suspects first.
// A run that was stopped by an error or cancelled keeps that verdict.
func Judge(r *report.Report) []Need {
	rows := allRows(r)
	strength := convict(rows, r)
	for _, row := range rows {
		if r.Run.OutOfTime && row.Status == report.StatusInconclusive && row.wanted && row.suspected() {
			row.Status = report.StatusSuspected
		}
	}
	excuseTradeOffs(rows)
	r.Comparisons = make([]report.Comparison, len(rows))
	slices.SortStableFunc(rows, worstFirst)
	for i, row := range rows {
		if row.Status.Slower() {
			row.Accepted = accepted(r.Policy, row.workload, &row.Comparison)
		}
		if row.Status == report.StatusInconclusive || row.Status == report.StatusSuspected {
			row.Reason = strings.TrimSpace(row.doubt(strength, r.Run.OutOfTime) + "\n" + row.Reason)
		}
		r.Comparisons[i] = row.Comparison
	}
	assessChange(r)
	setVerdicts(r)
	return needs(rows, strength)
}

// Hypotheses counts the rows among which a run's chance of a false alarm is shared.
func Hypotheses(r *report.Report) int { return hypotheses(allRows(r)) }

func hypotheses(rows []*row) int {
	count := 0
	for _, row := range rows {
		if row.Gated && row.targets != nil {
			count++
		}
	}
	return count
}

// convict marks the regressions by the e-BH procedure: the largest set of k
// rows, out of m, that each have evidence of m/k times the run's strength. It
// returns the strength that each suspect would need, were they all convicted.
func convict(rows []*row, r *report.Report) float64 {
	family := max(hypotheses(rows), 1)
	if shard := r.Run.Shard; shard != nil {
		family = max(family, shard.Gated)
	}
	strength := func(k int) float64 { return runStrength * float64(family) / float64(max(k, 1)) }
	guilty := slices.DeleteFunc(slices.Clone(rows), func(r *row) bool { return !r.Gated || !r.pastLimit() })
	suspects := len(guilty)
	for k := -1; k != len(guilty); {
		k = len(guilty)
		guilty = slices.DeleteFunc(guilty, func(r *row) bool { return !r.convicted(strength(k)) })
	}
	// The promise holds at every look, so a row that was convicted does not have to win its case
	// again when other rows are excused or added. Only its own evidence or limit can free it.
	earlier := map[rowKey]bool{}
	for i := range r.Comparisons {
		earlier[keyOf(&r.Comparisons[i])] = r.Comparisons[i].Gated && r.Comparisons[i].Status == report.StatusRegressed
	}
	for _, row := range rows {
		if row.convicted(strength(len(guilty))) || earlier[keyOf(&row.Comparison)] && row.convicted(runStrength) {
			row.Status = report.StatusRegressed
		}
	}
	return strength(suspects)
}

type rowKey struct {
	workload, baseline, candidate string
	metric                        report.Metric
}

func keyOf(c *report.Comparison) rowKey {
	return rowKey{c.WorkloadID, c.Baseline, c.Candidate, c.Metric}
}

// excuseTradeOffs stops gating on memory that grew while time fell, unless it has an explicit limit.
func excuseTradeOffs(rows []*row) {
	statuses := map[rowKey]report.Status{}
	for _, r := range rows {
		statuses[keyOf(&r.Comparison)] = r.Status
	}
	for _, r := range rows {
		time := rowKey{r.WorkloadID, r.Baseline, r.Candidate, report.MetricTime}
		if isMemory(r.Metric) && r.pastLimit() && statuses[time] == report.StatusImproved {
			r.TradeOff, r.Gated = true, r.Gated && !r.DefaultLimit
		}
	}
}

func worstFirst(a, b *row) int {
	size := func(r *row) float64 {
		if r.evidence.empty() {
			return 0
		}
		if r.Status == report.StatusImproved {
			return -r.worse()
		}
		return math.Round(r.worse() / rounding)
	}
	rank := func(r *row) int {
		if r.Gated {
			return 10 + r.Status.Severity()
		}
		return r.Status.Severity()
	}
	return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(size(b), size(a)))
}
