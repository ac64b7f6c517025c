package report

// Calibration is what two builds of the same code say about one workload on this machine.
type Calibration struct {
	Workload   string `json:"workload"`
	WorkloadID string `json:"workload_id"`
	// Workers counts those of one side.
	Workers int `json:"workers"`
	// Bias is the difference between the two builds, and Spread the standard
	// deviation among the workers of one, as fractions.
	Bias   float64 `json:"bias"`
	Spread float64 `json:"spread"`
	// Resolution is the smallest slowdown that these workers would have told
	// from none, at 99%. It is nil when they were too few.
	Resolution *float64 `json:"resolution"`
	// Limit is the one in force, and Suggested the tightest that can be kept without false alarms.
	Limit     float64  `json:"limit"`
	Suggested *float64 `json:"suggested_limit"`
	// Seconds is what measuring it cost, apart from starting the workers that it shared.
	Seconds float64 `json:"seconds"`
}
