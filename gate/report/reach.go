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
	// Measured is true when each edited method is reached by the timed part of a workload that was measured.
	Measured bool `json:"measured"`
	// Uncertain is true when it was not seen to be measured, though each of its edited methods may have been.
	Uncertain bool `json:"uncertain,omitempty"`
	// Methods are the evidence for the fields above.
	Methods []EditedMethod `json:"methods,omitempty"`
}

// EditedMethod is a method that was edited or added, or a type or statement with methods inside.
type EditedMethod struct {
	Location Location `json:"location"`
	// Workloads are the IDs of those whose timed part reaches it.
	Workloads []string `json:"workloads,omitempty"`
	// Possible is true when a timed part may run it through another package's code, which leaves no trace.
	Possible bool `json:"possible,omitempty"`
	// Loading is true when it may run while the package precompiles or loads.
	Loading bool `json:"loading,omitempty"`
}

// Assess fills in the function's other fields from its methods, if it lists them.
// measured says whether a workload was, and loadMeasured whether the time to load was.
func (f *EditedFunction) Assess(measured func(id string) bool, loadMeasured bool) {
	if len(f.Methods) == 0 {
		return
	}
	f.Location, f.Measured, f.Uncertain = f.Methods[0].Location, true, false
	for _, m := range f.Methods {
		if slices.ContainsFunc(m.Workloads, measured) {
			continue
		}
		uncertain := m.Possible || m.Loading && loadMeasured
		if f.Measured || f.Uncertain && !uncertain {
			f.Location, f.Measured, f.Uncertain = m.Location, false, uncertain
		}
	}
}

// InDoubt reports whether a function that is listed as unmeasured may have been measured. The change may be nil.
func (c *Change) InDoubt() bool {
	uncertain := func(f EditedFunction) bool { return f.Uncertain }
	return c != nil && (c.Untraced > 0 || slices.ContainsFunc(c.Functions, uncertain))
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
