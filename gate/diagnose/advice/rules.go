// Package advice turns evidence into recommendations by fixed rules. It
// predicts no gain and executes nothing.
package advice

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// The rules.
const (
	Correctness   = "evidence.correctness"
	Analyzer      = "evidence.analyzer"
	Samples       = "evidence.samples"
	EmptyProfile  = "evidence.profile"
	Dispatch      = "inference.runtime_dispatch"
	UntypedGlobal = "inference.untyped_global"
	BoxedCapture  = "inference.boxed_capture"
	Unstable      = "inference.unstable_return"
	Optimization  = "inference.optimization"
	MayAllocate   = "allocation.potential"
	DominantSite  = "allocation.dominant_site"
	Quality       = "quality.aqua"
	Inference     = "compilation.inference"
	FirstCase     = "latency.first_case"
	GCPressure    = "memory.gc_pressure"
	StateGrowth   = "memory.state_growth"
	Contention    = "concurrency.lock_contention"

	NewDispatch     = "regression.new_dispatch"
	NewAllocation   = "regression.new_allocation_site"
	MoreGC          = "regression.gc"
	MoreCompilation = "regression.compilation"
	Dependency      = "regression.dependency"
	NewCall         = "regression.new_call"
	LostInlining    = "regression.lost_inlining"
	LostLoopMacro   = "regression.lost_loop_macro"
	LostView        = "regression.lost_view"
	LostFusion      = "regression.lost_fusion"
	LostConst       = "regression.lost_const"
	LooseField      = "regression.abstract_field"
	LooseContainer  = "regression.abstract_container"
	NumberType      = "regression.number_type"
	NumberValue     = "regression.number_value"
	Reordered       = "regression.reordered"
)

// wording is a rule's fixed texts. They may be sent to an advisor, so they hold no code and no paths.
type wording struct{ observation, experiment, verification, limit string }

const (
	rerun      = "Run the gate again on this workload, against the same baseline."
	reinfer    = "Diagnose again to see the finding go, then compare the time with the gate."
	staticOnly = "This comes from inferred code: the line may run rarely, or cost little."
	sampled    = "This comes from sampled profiles, which show where cost arose and not why."
	fromEdit   = "This comes from reading the edit behind the function that got slower. It was not tried by itself."
)

var wordings = map[string]wording{
	Correctness: {
		"The workload threw or gave a wrong answer, so its timings mean nothing.",
		"Run it by itself, and mend the operation or its check before looking at speed.",
		"Repeat until correctness passes.",
		"A failing check does not say whether the code or the check is wrong.",
	},
	Analyzer: {
		"An analyzer did not finish, so what it looks for is unknown.",
		"Add its package to the workers' environment if that is missing; otherwise read its log or give it more time.",
		"Diagnose again, and see that its status is complete.",
		"Missing evidence is no sign of health.",
	},
	Samples: {
		"There is too little evidence to settle this comparison.",
		"Give the run a larger budget or a quieter machine, or select this workload alone.",
		"See that the comparison is no longer inconclusive.",
		"A workload whose own time varies widely may never settle at a tight limit.",
	},
	EmptyProfile: {
		"The profile has no sample in the timed operation.",
		"Give the operation more work for each state that is prepared.",
		"Profile again, and see that it has samples.",
		"An empty profile does not mean that the operation costs nothing.",
	},
	Dispatch: {
		"A call is dispatched at run time, because the types of its arguments cannot be inferred.",
		"Give the container or field a concrete type, or move the hot loop into a function of its own.",
		reinfer, staticOnly,
	},
	UntypedGlobal: {
		"The code reads a global variable that is neither constant nor typed.",
		"Make it constant, declare its type, or pass it as an argument.",
		reinfer, staticOnly,
	},
	BoxedCapture: {
		"A closure captures a variable that is assigned more than once, so it is boxed and its type is lost.",
		"Assign it once, rebind it in a let block, or keep it in a typed reference.",
		reinfer, staticOnly,
	},
	Unstable: {
		"A function's return type cannot be inferred from the types of its arguments.",
		"Return one type from every branch, and read only from concretely typed containers and fields.",
		reinfer, staticOnly,
	},
	Optimization: {
		"The compiler could not optimise this code.",
		"Read the report, and simplify the capture or recursion that it names.",
		reinfer, staticOnly,
	},
	MayAllocate: {
		"The compiled code can allocate here.",
		"Reuse a buffer, or keep the value from escaping.",
		"Compare bytes and allocations with the gate.", staticOnly,
	},
	DominantSite: {
		"One line makes a large part of the allocated bytes.",
		"Reuse a buffer, take a view, or fuse the steps that make temporary values.",
		"Compare bytes and time with the gate.",
		"The allocation may be the result itself. Allocated bytes are traffic, not memory held.",
	},
	Quality: {
		"One of Aqua's checks of the package fails.",
		"Run that check by itself, and mend what it lists.",
		"Diagnose again, and see that quality passes.",
		"Quality checks say nothing about speed.",
	},
	Inference: {
		"The first lifecycle spends time in type inference.",
		"If first use matters, run a representative call while the package precompiles.",
		"Diagnose again, and compare load and precompile time with the gate.",
		"Precompiling moves the cost to installation, and enlarges the package image.",
	},
	FirstCase: {
		"The first lifecycle takes much longer than a warm one.",
		"Precompile a representative call, or move work done on first use out of it.",
		"Diagnose latency again, and compare load time with the gate.",
		"This is one fresh process, and a lifecycle includes preparing and verifying.",
	},
	GCPressure: {
		"Garbage collection takes a large part of the operation's time.",
		"Find the main allocation sites, and reuse what they allocate.",
		"Compare time and bytes with the gate.",
		"Collections also depend on what was allocated before the operation.",
	},
	StateGrowth: {
		"Reachable memory grows with every operation.",
		"Find what keeps the new objects, and bound or empty it if that is not intended.",
		"Diagnose memory again, and see that the growth is gone.",
		"Growth may be an intended result or cache; it does not prove a leak.",
	},
	Contention: {
		"Tasks had to wait for a lock.",
		"Hold the lock for less time, or give each task state of its own.",
		"Diagnose locks again, and compare time with the gate at the same number of threads.",
		"Conflicts are counted; their length and place are not known.",
	},
	NewDispatch: {
		"The candidate spends time in run-time dispatch that the baseline did not.",
		"Look for a type that the change made abstract: a field, a container, a global or a captured variable.",
		rerun, sampled,
	},
	NewAllocation: {
		"The candidate allocates at a place where the baseline did not.",
		"Avoid making that value, or make it once and reuse it.",
		rerun, sampled,
	},
	MoreGC: {
		"Most of the added time goes to allocating and collecting garbage.",
		"Remove the temporary values that the change introduced.",
		rerun, "A collection is charged to the line that set it off, which may not have made most of the garbage.",
	},
	MoreCompilation: {
		"Most of the added time goes to compilation.",
		"Look for code that is now generated or specialised for each call, or no longer precompiled.",
		rerun, sampled,
	},
	Dependency: {
		"The two sides ran different versions of a dependency.",
		"Give both sides the same version, to tell its effect from that of the change.",
		rerun, "A version that differs need not be the cause.",
	},
	NewCall: {
		"Most of the added cost is in a call that the change introduces.",
		"Make that call less often, on less data or outside the loop, or use a cheaper one.",
		rerun, sampled,
	},
	LostInlining: {
		"The edit stops a function from being inlined, so its callers are no longer optimised with it.",
		"Have it inlined again.",
		rerun, fromEdit,
	},
	LostLoopMacro: {
		"The edit removes a macro that let the compiler skip bounds checks or vectorise a loop.",
		"Put it back if it was safe, or loop over indices that the compiler can prove to be in bounds.",
		rerun, fromEdit,
	},
	LostView: {
		"The edit turns a view into a slice, which copies the data.",
		"Take a view again.",
		rerun, fromEdit,
	},
	LostFusion: {
		"The edit removes broadcast dots, so a step now makes a temporary array.",
		"Dot every operation and the assignment, so that they fuse into one loop.",
		rerun, fromEdit,
	},
	LostConst: {
		"The edit makes a global non-constant, so code that reads it no longer knows its type.",
		"Make it constant again, declare its type, or pass it as an argument.",
		rerun, fromEdit,
	},
	LooseField: {
		"The edit gives a field an abstract type, so calls on its value are dispatched at run time.",
		"Give the field a concrete type, or make its type a parameter of the struct.",
		rerun, fromEdit,
	},
	LooseContainer: {
		"The edit gives a container an abstract element type, so calls on its elements are dispatched at run time.",
		"Give the container a concrete element type.",
		rerun, fromEdit,
	},
	NumberType: {
		"The edit changes the type of a number, which can select a slower method or make a variable change type.",
		"Write the number in the type that it had.",
		rerun, fromEdit,
	},
	NumberValue: {
		"The edit only changes a number, which sets how much work is done.",
		"If the new value is needed, accept the regression; otherwise choose one nearer the old.",
		rerun, fromEdit,
	},
	Reordered: {
		"The edit only reorders code, which can move work into a loop or walk an array against its layout.",
		"Keep work that does not vary outside the loop, and let the innermost loop run over the first index.",
		rerun, fromEdit,
	},
}

// unknownRule words a finding of an analyzer that perfgate does not have.
var unknownRule = wording{
	"An analyzer reported a finding.", "Read the finding, and change one thing that it names.",
	"Run that analyzer again, and compare with the gate.", "There is no specific advice for this rule.",
}

// subject is the workload that advice is about.
type subject struct{ name, id string }

func (s subject) recommend(rule string, at *report.Location, detail string) report.Recommendation {
	text, known := wordings[rule]
	if !known {
		text = unknownRule
	}
	identity := fmt.Sprintf("%q %q %q", rule, s.name, s.id)
	if at != nil {
		identity += fmt.Sprintf(" %q %d", at.File, at.Line)
	}
	return report.Recommendation{
		ID: fmt.Sprintf("%.6x", sha256.Sum256([]byte(identity))), Rule: rule, Workload: s.name, WorkloadID: s.id, Location: at, Detail: detail,
		Observation: text.observation, Experiment: text.experiment, Verification: text.verification, Limits: []string{text.limit},
	}
}

// maxDetail bounds the details that are joined under one ID.
const maxDetail = 400

// distinct keeps the first recommendation of each ID, and adds the others' details to it.
func distinct(all []report.Recommendation) []report.Recommendation {
	var kept []report.Recommendation
	at, details := map[string]int{}, map[string][]string{}
	for _, r := range all {
		i, seen := at[r.ID]
		switch {
		case !seen:
			at[r.ID], kept = len(kept), append(kept, r)
		case len(kept[i].Detail) < maxDetail && !slices.Contains(details[r.ID], r.Detail):
			kept[i].Detail += "; " + r.Detail
		default:
			continue
		}
		details[r.ID] = append(details[r.ID], r.Detail)
	}
	return kept
}
