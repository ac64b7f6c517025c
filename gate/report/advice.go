package report

import (
	"cmp"
	"slices"
)

// Recommendation is one thing to try, derived from evidence by a fixed rule.
// It predicts no gain.
type Recommendation struct {
	// ID is the same whenever the same rule fires at the same place.
	ID          string    `json:"id"`
	Rule        string    `json:"rule"`
	Workload    string    `json:"workload"`
	WorkloadID  string    `json:"workload_id,omitempty"`
	Location    *Location `json:"location,omitempty"`
	Observation string    `json:"observation"`
	// Detail quotes the evidence. It may name code and paths, which the other
	// texts never do, so it is not sent to an advisor.
	Detail       string   `json:"detail,omitempty"`
	Experiment   string   `json:"experiment"`
	Verification string   `json:"verification"`
	Limits       []string `json:"limits,omitempty"`
}

// StandingAdvice is the run's advice, without that on workloads which are no longer
// slower. The report keeps it all, since judging again may bring it back.
func (r *Report) StandingAdvice() []Recommendation {
	slower := map[string]bool{}
	for _, c := range r.Comparisons {
		// Advice from the first release names its workload, and has no ID.
		for _, key := range []string{c.WorkloadID, c.Workload} {
			slower[key] = slower[key] || c.Gated && c.Status.Slower() && c.Baseline != CeilingLabel
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Advice), func(a Recommendation) bool {
		still, compared := slower[cmp.Or(a.WorkloadID, a.Workload)]
		return compared && !still
	})
}

// Narrative is an advisor's prose about recommendations. It is unverified and
// has no part in any verdict.
type Narrative struct {
	// Status is complete, not_needed, unavailable, error, timeout or cancelled.
	Status string `json:"status"`
	// Reason says why there is only the deterministic advice.
	Reason string `json:"reason,omitempty"`
	Model  string `json:"model,omitempty"`
	Cards  []Card `json:"cards,omitempty"`
	// Text is a reply that is tied to no recommendation.
	Text string `json:"text,omitempty"`
	// Truncated is true when some recommendations did not fit in the request.
	Truncated bool    `json:"truncated,omitempty"`
	Seconds   float64 `json:"seconds"`
	// InputTokens and OutputTokens are nil when the provider did not report them.
	InputTokens  *int `json:"input_tokens"`
	OutputTokens *int `json:"output_tokens"`
}

// Card is an advisor's explanation of one recommendation.
type Card struct {
	EvidenceID  string `json:"evidence_id"`
	Explanation string `json:"explanation"`
}
