package report

import "slices"

// Reach is what scouting found of a workload, which may spare it from being measured in full.
type Reach struct {
	// Pairs has an entry for each baseline and candidate on both of which it was traced.
	Pairs []Touch `json:"pairs"`
	// BriefTimings holds, by target label, the least of a few brief timings of an untouched workload.
	BriefTimings map[string]map[Metric]float64 `json:"brief_timings,omitempty"`
}

// Clear reports whether the workload was traced, and no difference touches it. The reach may be nil.
func (r *Reach) Clear() bool {
	return r != nil && !slices.ContainsFunc(r.Pairs, func(t Touch) bool { return !t.Untouched })
}

// Touch says whether the difference between two targets can matter to a workload.
type Touch struct {
	Baseline  string `json:"baseline"`
	Candidate string `json:"candidate"`
	// Untouched is true when nothing that it or its set-up runs, inlines or reads differs.
	Untouched bool `json:"untouched"`
	// Reason says why it is touched.
	Reason string `json:"reason,omitempty"`
}

// Change says how much of the leading candidate's change, from the baseline that gates it, was measured.
type Change struct {
	Baseline  string `json:"baseline"`
	Candidate string `json:"candidate"`
	// Functions are those with a method that was edited or added, in the order of the files.
	Functions []EditedFunction `json:"functions"`
	// Untraced counts the workloads whose reach is not known, such as test items. They may run any function.
	Untraced int `json:"untraced,omitempty"`
}

// EditedFunction is a function of the candidate.
type EditedFunction struct {
	Name string `json:"name"`
	// Location is that of its first edited method that was not measured, or else of its first.
	Location Location `json:"location"`
	// Measured is true when each edited method is reached by the timed part of a workload.
	Measured bool `json:"measured"`
}

// Unmeasured lists the edited functions that no workload is known to reach. The change may be nil.
func (c *Change) Unmeasured() (functions []EditedFunction) {
	if c == nil {
		return nil
	}
	for _, f := range c.Functions {
		if !f.Measured {
			functions = append(functions, f)
		}
	}
	return functions
}
