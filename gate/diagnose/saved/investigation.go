package saved

import "github.com/perfgate-jl/perfgate/gate/report"

// The schema of an [Investigation], and its file in a report folder.
const (
	InvestigationSchema = "perfchecker-investigation/1"
	InvestigationFile   = "investigation.json"
)

// The ways in which an investigation ends, besides [StatusComplete] and [StatusCancelled].
const (
	StatusBudgetExhausted = "budget_exhausted"
	StatusAdvisorStopped  = "advisor_stopped"
)

// StatusIncomplete is that of an experiment whose record is not complete.
const StatusIncomplete = "incomplete"

// Investigation is a bounded series of experiments. Complete means that all
// of them were executed, and says nothing of what they found.
type Investigation struct {
	Head
	Status string `json:"status"`
	// Reason says what ended it early.
	Reason      string       `json:"reason,omitempty"`
	Experiments []Experiment `json:"experiments"`
	Unexecuted  []Experiment `json:"unexecuted"`
	Decisions   []Decision   `json:"decisions"`
	Records     []Record     `json:"records"`
	Advice      Advice       `json:"advice"`
	Limits      Limits       `json:"limits"`

	ElapsedSeconds float64 `json:"elapsed_seconds"`
	// FirstAdviceSeconds is when the first recommendation about a workload appeared; nil if none did.
	FirstAdviceSeconds *float64 `json:"first_useful_advice_seconds"`

	Authority    string         `json:"authority"`
	CodeModified bool           `json:"code_modified"`
	Performance  report.Outcome `json:"performance"`
}

// NewInvestigation is one that has run nothing yet.
func NewInvestigation(limits Limits) *Investigation {
	return &Investigation{
		Head: NewHead(InvestigationSchema), Limits: limits, Authority: advisoryOnly, Performance: report.OutcomeNotCompared,
		Experiments: []Experiment{}, Unexecuted: []Experiment{}, Decisions: []Decision{}, Records: []Record{}, Advice: NewAdvice(nil),
	}
}

// Limits are an investigation's budgets.
type Limits struct {
	MaxExperiments int     `json:"max_experiments"`
	BudgetSeconds  float64 `json:"budget_seconds"`
}

// Experiment is one analyzer on one workload.
type Experiment struct {
	ID       string `json:"id"`
	Tool     string `json:"tool"`
	Workload string `json:"scenario"`
	Purpose  string `json:"purpose"`
	// Status is complete or incomplete, once it has been executed.
	Status  string  `json:"status,omitempty"`
	Seconds float64 `json:"elapsed_seconds,omitempty"`
}

// The sources of a [Decision].
const (
	ByOrder   = "order"
	ByAdvisor = "advisor"
	// ByFallback is the fixed order, after an advisor failed to choose.
	ByFallback = "fallback"
)

// Decision is how the next experiment was chosen.
type Decision struct {
	Source string `json:"source"`
	// Choice is an experiment's ID, or "stop".
	Choice  string  `json:"choice"`
	Reason  string  `json:"reason,omitempty"`
	Seconds float64 `json:"elapsed_seconds"`
}
