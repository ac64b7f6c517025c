package report

import "time"

// Plan is what a run would do. Its workloads hold no evidence, though they
// may already hold problems.
type Plan struct {
	Package   string     `json:"package"`
	Targets   []Target   `json:"targets"`
	Pairings  []Pairing  `json:"pairings"`
	Policy    Policy     `json:"policy"`
	Workloads []Workload `json:"workloads"`
	// Change is set when the workloads were traced.
	Change *Change `json:"change,omitempty"`
	// Gates lists, by workload ID, the limit of each metric that would be gated.
	Gates map[string]map[Metric]float64 `json:"gates"`
	// Ceilings lists, by workload ID, the ceilings of those that would have any.
	Ceilings map[string]map[Metric]float64 `json:"ceilings,omitempty"`
	Settings []Setting                     `json:"settings"`
	Notes    []string                      `json:"notes,omitempty"`
}

// Setting is a value in force and where it came from.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Source is "default", "flag", "input" or a file's name.
	Source string `json:"source"`
}

// Progress is the state of a run under way.
type Progress struct {
	// Phase is a few words, such as "preparing" or "round 2".
	Phase string
	// Settled of Total workloads need no more evidence. Total is 0 until they are known.
	Settled, Total int
	// Remaining is an estimate, and 0 when there is none.
	Remaining time.Duration
	// Evidence, when it is set, is the run so far as it should be saved. It is valid only during the call.
	Evidence *Report
}
