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
// and policy, and returns what more evidence could settle, the most urgent
// first. A run that ended in an error or was cancelled keeps that verdict.
func Judge(r *report.Report) []Need {
	rows := allRows(r)
	strength := convict(rows, r.Run.Shard)
	excuseTradeOffs(rows)
	r.Comparisons = make([]report.Comparison, len(rows))
	slices.SortStableFunc(rows, worstFirst)
	for i, row := range rows {
		switch row.Status {
		case report.StatusRegressed:
			row.Accepted = accepted(r.Policy, row.workload, &row.Comparison)
		case report.StatusInconclusive:
			row.Reason = strings.TrimSpace(row.doubt(strength) + "\n" + row.Reason)
		default:
		}
		r.Comparisons[i] = row.Comparison
	}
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
func convict(rows []*row, shard *report.Shard) float64 {
	family := max(hypotheses(rows), 1)
	if shard != nil {
		family = max(family, shard.Gated)
	}
	strength := func(k int) float64 { return runStrength * float64(family) / float64(max(k, 1)) }
	guilty := slices.DeleteFunc(slices.Clone(rows), func(r *row) bool { return !r.Gated || !r.pastLimit() })
	suspects := len(guilty)
	for k := -1; k != len(guilty); {
		k = len(guilty)
		guilty = slices.DeleteFunc(guilty, func(r *row) bool { return !r.convicted(strength(k)) })
	}
	for _, row := range rows {
		if row.convicted(strength(len(guilty))) {
			row.Status = report.StatusRegressed
		}
	}
	return strength(suspects)
}

// excuseTradeOffs stops gating on memory that grew while time fell, unless it has an explicit limit.
func excuseTradeOffs(rows []*row) {
	type key struct{ workload, baseline, candidate string }
	faster := map[key]bool{}
	for _, r := range rows {
		if r.Metric == report.MetricTime && r.Status == report.StatusImproved {
			faster[key{r.WorkloadID, r.Baseline, r.Candidate}] = true
		}
	}
	for _, r := range rows {
		if isMemory(r.Metric) && r.pastLimit() && faster[key{r.WorkloadID, r.Baseline, r.Candidate}] {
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
