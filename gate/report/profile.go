package report

// ProfileKind says what the stacks of a [Profile] weigh.
type ProfileKind string

// The kinds of profile.
const (
	ProfileCPU         ProfileKind = "cpu"         // nanoseconds for one evaluation
	ProfileWall        ProfileKind = "wall"        // nanoseconds for one evaluation
	ProfileAllocations ProfileKind = "allocations" // bytes for one evaluation
)

// Profile is where one workload spent its time or memory on one target.
type Profile struct {
	WorkloadID string      `json:"workload_id"`
	Target     string      `json:"target"`
	Kind       ProfileKind `json:"kind"`
	// Samples counts the raw samples behind the stacks.
	Samples int     `json:"samples"`
	Frames  []Frame `json:"frames"`
	Stacks  []Stack `json:"stacks"`
}

// Activity is work that Julia's runtime does on behalf of the user's code.
type Activity string

// The activities that are told apart.
const (
	ActivityGC       Activity = "gc"
	ActivityCompile  Activity = "compilation"
	ActivityDispatch Activity = "dispatch"
	// ActivityRecompile and ActivityNotPrecompiled are told from other compilation only in a first call.
	ActivityRecompile      Activity = "recompilation"
	ActivityNotPrecompiled Activity = "lost_precompilation"
)

// Frame is one line of one function.
type Frame struct {
	Function string `json:"function"`
	Location
	// Own marks code in the user's repository.
	Own      bool     `json:"own,omitempty"`
	Activity Activity `json:"activity,omitempty"`
}

// Stack is one call path and its weight.
type Stack struct {
	// Frames are indexes into the profile's frames, root first.
	Frames []int   `json:"frames"`
	Value  float64 `json:"value"`
	// Count is the number of allocations, in a profile of allocations.
	Count float64 `json:"count,omitempty"`
}

// Explanation says where a regressed workload gained its time or bytes.
type Explanation struct {
	WorkloadID string `json:"workload_id"`
	Baseline   string `json:"baseline"`
	Candidate  string `json:"candidate"`
	// Metric is bytes or a time, and gives the unit of the culprits' values.
	Metric Metric `json:"metric"`
	// Culprits are ordered by gain, the largest first.
	Culprits []Culprit `json:"culprits"`
}

// Culprit is a function that costs more on the candidate.
type Culprit struct {
	Function string `json:"function"`
	// Location is the function's line that gained most, on the candidate.
	Location
	// Before and After are the function's cost for one evaluation.
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// Share is its part of the workload's whole gain, from 0 to 1.
	Share float64 `json:"share"`
	// Touched is true when the change edited the function.
	Touched bool `json:"touched,omitempty"`
	// Activity is set when most of the gain is the runtime's work.
	Activity Activity `json:"activity,omitempty"`
	// Edits are the change's likeliest causes: in the function, or in what it uses.
	Edits []Edit `json:"edits,omitempty"`
}

// Edit quotes a run of lines that the change rewrote. Its place is on the candidate.
type Edit struct {
	Location
	// Removed and Added end in [MoreLines] when they leave something out.
	Removed []string `json:"removed,omitempty"`
	Added   []string `json:"added,omitempty"`
}

// MoreLines stands for the lines that an [Edit] does not quote.
const MoreLines = "…"
