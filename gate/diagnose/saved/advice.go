package saved

import "github.com/perfgate-jl/perfgate/gate/report"

// The schema of [Advice], and its file in a report folder.
const (
	AdviceSchema = "perfchecker-advice/1"
	AdviceFile   = "advice.json"
)

const advisoryOnly = "advisory_only"

// Advice is a list of recommendations.
type Advice struct {
	Head
	Package      string  `json:"package,omitempty"`
	Authority    string  `json:"authority"`
	RulesVersion string  `json:"rules_version"`
	Entries      []Entry `json:"recommendations"`
}

// Entry is a [report.Recommendation] as a file holds it.
type Entry struct {
	ID            string   `json:"id"`
	Rule          string   `json:"rule_id"`
	Scenario      string   `json:"scenario"`
	WorkloadID    string   `json:"workload_id,omitempty"`
	Location      Place    `json:"location"`
	Evidence      Evidence `json:"evidence"`
	Hypothesis    string   `json:"hypothesis"`
	Action        string   `json:"action"`
	Validation    string   `json:"validation"`
	Limitations   []string `json:"limitations"`
	PredictedGain string   `json:"predicted_gain"`
}

// Evidence quotes what a recommendation rests on.
type Evidence struct {
	Detail string `json:"detail"`
}

// NewAdvice is the saved form of recommendations.
func NewAdvice(recommendations []report.Recommendation) Advice {
	advice := Advice{Head: NewHead(AdviceSchema), Authority: advisoryOnly, RulesVersion: "1", Entries: []Entry{}}
	for _, r := range recommendations {
		entry := Entry{
			ID: r.ID, Rule: r.Rule, Scenario: r.Workload, WorkloadID: r.WorkloadID, Evidence: Evidence{r.Detail},
			Hypothesis: r.Observation, Action: r.Experiment, Validation: r.Verification,
			Limitations: append([]string{}, r.Limits...), PredictedGain: "not_measured",
		}
		if r.Location != nil {
			entry.Location = Place(*r.Location)
		}
		advice.Entries = append(advice.Entries, entry)
	}
	return advice
}

// Recommendations is the reverse of [NewAdvice].
func (a Advice) Recommendations() []report.Recommendation {
	var all []report.Recommendation
	for _, e := range a.Entries {
		all = append(all, report.Recommendation{
			ID: e.ID, Rule: e.Rule, Workload: e.Scenario, WorkloadID: e.WorkloadID, Location: e.Location.Location(), Detail: e.Evidence.Detail,
			Observation: e.Hypothesis, Experiment: e.Action, Verification: e.Validation, Limits: e.Limitations,
		})
	}
	return all
}

// Location is nil for a place that is not known.
func (p Place) Location() *report.Location {
	if p.File == "" {
		return nil
	}
	return &report.Location{File: p.File, Line: p.Line}
}
