package report

// Status is the answer for one comparison.
type Status string

// The statuses of a comparison.
const (
	StatusRegressed    Status = "regressed"
	StatusSuspected    Status = "suspected"
	StatusImproved     Status = "improved"
	StatusUnchanged    Status = "unchanged"
	StatusUntouched    Status = "untouched"
	StatusInconclusive Status = "inconclusive"
	StatusAdded        Status = "added"
	StatusRemoved      Status = "removed"
	StatusFailed       Status = "failed"
	StatusUnavailable  Status = "unavailable"
)

// Comparison is one metric of one workload, on a candidate against a baseline.
type Comparison struct {
	// Workload is the display name; WorkloadID is the identity.
	Workload   string `json:"workload"`
	WorkloadID string `json:"workload_id"`
	Metric     Metric `json:"metric"`
	// Baseline is a target's label, a group's name, or [CeilingLabel].
	Baseline string `json:"baseline"`
	// Members lists the targets of a group that gave evidence.
	Members   []string `json:"members,omitempty"`
	Candidate string   `json:"candidate"`
	// Ratio is candidate over baseline; nil when the baseline is zero or a side is missing.
	Ratio *float64 `json:"ratio"`
	// Interval holds the true ratio with 95% confidence; nil when the evidence gives no bounds.
	Interval *[2]float64 `json:"interval"`
	Status   Status      `json:"status"`
	// Gated says whether the row counts towards the run's verdict.
	Gated bool `json:"gated"`

	// BaselineValue and CandidateValue are in Unit; nil for a side with no evidence.
	BaselineValue  *float64 `json:"baseline_value"`
	CandidateValue *float64 `json:"candidate_value"`
	Unit           string   `json:"unit"`
	HigherIsBetter bool     `json:"higher_is_better,omitempty"`
	// Limit is the slowdown allowed, as a fraction.
	Limit        float64 `json:"limit"`
	DefaultLimit bool    `json:"default_limit,omitempty"`
	// Floor, where a default limit has one, is an increase in Unit that must be passed as well.
	Floor float64 `json:"floor,omitempty"`
	// Workers counts the candidate's fresh workers behind the row.
	Workers int `json:"workers"`
	// TradeOff marks more memory that came with a confirmed gain in time.
	TradeOff bool `json:"trade_off,omitempty"`
	// Accepted is the reason for which a regression was accepted.
	Accepted string `json:"accepted,omitempty"`
	// Reason says why the row is failed, unavailable, added or inconclusive.
	Reason string `json:"reason,omitempty"`
}

// CeilingLabel is the baseline of a comparison with an absolute limit, whose
// BaselineValue is that limit.
const CeilingLabel = "ceiling"

// Rejects reports whether the row makes the gate fail.
func (c *Comparison) Rejects() bool {
	return c.Gated && (c.Status == StatusFailed || c.Status.Slower() && c.Accepted == "")
}

// Slower reports whether the status is a regression, or a gross slowdown that time did not allow to confirm.
func (s Status) Slower() bool { return s == StatusRegressed || s == StatusSuspected }

// Steady reports whether the status is settled, and no change.
func (s Status) Steady() bool { return s == StatusUnchanged || s == StatusUntouched }

// Counts says how many workloads have each status. A workload counts once,
// under the worst status of its gated rows, or of its added, removed or
// unavailable row when none is gated.
type Counts struct {
	ByStatus map[Status]int
	// Gated counts the workloads with a gated row, and Settled those of them
	// with no gated row left inconclusive or unavailable.
	Gated, Settled int
}

// Severity orders statuses, the worst being the highest.
func (s Status) Severity() int {
	switch s {
	case StatusFailed:
		return 8
	case StatusRegressed:
		return 7
	case StatusSuspected:
		return 6
	case StatusUnavailable:
		return 5
	case StatusInconclusive:
		return 4
	case StatusImproved:
		return 3
	case StatusRemoved:
		return 2
	case StatusAdded:
		return 1
	case StatusUntouched:
		return -1
	default:
		return 0
	}
}

// Counts tallies the workloads.
func (r *Report) Counts() Counts {
	gated, others := map[string]Status{}, map[string]Status{}
	for _, c := range r.Comparisons {
		worst := gated
		if !c.Gated {
			if c.Status != StatusAdded && c.Status != StatusRemoved && c.Status != StatusUnavailable {
				continue
			}
			worst = others
		}
		if known, ok := worst[c.WorkloadID]; !ok || c.Status.Severity() > known.Severity() {
			worst[c.WorkloadID] = c.Status
		}
	}
	counts := Counts{ByStatus: map[Status]int{}, Gated: len(gated)}
	for id, status := range others {
		if _, ok := gated[id]; !ok {
			counts.ByStatus[status]++
		}
	}
	for _, status := range gated {
		counts.ByStatus[status]++
		if status != StatusInconclusive && status != StatusUnavailable {
			counts.Settled++
		}
	}
	return counts
}
