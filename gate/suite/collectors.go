package suite

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

//go:embed julia/counters.jl
var countersSource string

// collector is how the features that name it are run.
type collector struct {
	// reuses is true when it keeps one state, whatever the feature says.
	reuses bool
	// stacks is the profile that it records, besides the usual metrics.
	stacks report.ProfileKind
	// sinceMinor is the first Julia 1.x that has it.
	sinceMinor int
	// count, when set, makes a task record counters in place of the usual metrics.
	count func(*Task, perfchecker.Options)
}

var collectors = map[string]collector{
	"benchmark":     {},
	"chairmark":     {},
	"profile":       {stacks: report.ProfileCPU},
	"wall_profile":  {stacks: report.ProfileWall, sinceMinor: 12},
	"profile_alloc": {stacks: report.ProfileAllocations},
	"alloc":         {stacks: report.ProfileAllocations, reuses: true},
	"network":       {reuses: true, count: countNetwork},

	"network_interface": {reuses: true, count: countInterface},
	"network_isolated":  {reuses: true, count: countIsolated},
}

// Collectors returns the first Julia 1.x that has each collector; 0 stands for all.
func Collectors() map[string]int {
	since := map[string]int{}
	for name, c := range collectors {
		since[name] = c.sinceMinor
	}
	return since
}

// Bounds on how long a feature is profiled, in seconds.
const (
	usualProfile   = 0.5
	longestProfile = 30
)

// idleOptions are those of PerfChecker's profiles that perfgate's do not have.
var idleOptions = []string{"targets", "track", "profile_buffer", "profile_repetitions", "max_stack_depth", "max_profile_stacks"}

var definesWorkload = regexp.MustCompile(`^\s*(@\w+\s+)*(function\s+|const\s+)?perf_workload\b`)

// featureTask is one variant of a feature, as its collector runs it.
func featureTask(site worker.Site, id string, f *perfchecker.Feature, v *perfchecker.Variant) Task {
	c, known := collectors[f.Collector]
	state := v.Options.StatePolicy
	if c.reuses {
		state = "reuse"
	}
	request := worker.Request{"feature", id, within(site.Env.Dir, v.Entrypoint), state, f.Oracle.Function,
		strconv.FormatBool(f.Oracle.Required)}
	for _, probe := range f.Probes {
		request = append(request, probe.ID, probe.Function, strconv.FormatBool(probe.Blocking))
	}
	task := Task{
		Workload: report.Workload{
			ID: id, Kind: report.KindFeature, Collector: f.Collector, Key: v.Key, Tags: v.Options.Tags, Verified: f.Oracle.Required,
			Location:   locate(site, v.Entrypoint, definesWorkload),
			Tolerances: tolerances(v.Options.TimeTolerance, v.Options.MemoryTolerance),
		},
		Declare:     []worker.Request{request},
		FreshState:  state == "fresh",
		Stacks:      c.stacks,
		StacksFor:   time.Duration(min(cmp.Or(v.Options.ProfileSeconds, usualProfile), longestProfile) * float64(time.Second)),
		StacksRate:  v.Options.SampleRate,
		StacksDelay: time.Duration(v.Options.ProfileDelay * float64(time.Second)),
	}
	for _, option := range idleOptions {
		if c.stacks != "" && (f.Given[option] != nil || v.Given[option] != nil) {
			task.Note("Its option " + option + " has no effect.")
		}
	}
	if asked := int(v.Options.Threads); asked > 0 && asked != site.Threads {
		task.Note(fmt.Sprintf("It asks for %d threads and ran with %d, as all workloads of a run do; --threads sets that.",
			asked, site.Threads))
	}
	if slices.ContainsFunc(f.Probes, func(p perfchecker.Probe) bool { return !p.Blocking }) {
		task.Preview = probeWarnings
	}
	switch {
	case !known:
		task.Problem = &report.Problem{Cause: report.CauseUnavailable, Message: "perfgate does not have the collector " + f.Collector}
	case site.Env.Julia.Minor() < c.sinceMinor:
		task.Problem = &report.Problem{Cause: report.CauseSkipped, Message: fmt.Sprintf("the collector %s needs Julia 1.%d", f.Collector, c.sinceMinor)}
	case c.count != nil:
		c.count(&task, v.Options)
	}
	return task
}

// consult puts one question about a feature to a worker of its own.
func consult(
	ctx context.Context, site worker.Site, seed uint32, declare []worker.Request, question worker.Request, reply any,
) error {
	site.Image = ""
	session, err := Open(ctx, site, seed)
	if err != nil {
		return err
	}
	defer session.Close()
	if err := session.Extend(ctx, "counters.jl", countersSource); err != nil {
		return err
	}
	if _, err := session.Ready(ctx, &Task{Declare: declare}); err != nil {
		return err
	}
	return session.Call(ctx, site.Timeout, question, reply)
}

// probeWarnings notes the probes that fail without blocking the feature.
func probeWarnings(ctx context.Context, site worker.Site, seed uint32, task *Task) error {
	var reply struct{ Warnings []string }
	err := consult(ctx, site, seed, task.Declare, worker.Request{"probe-warnings", task.ID}, &reply)
	for _, warning := range reply.Warnings {
		task.Note(fmt.Sprintf("On %s, %.400s", site.Target.Label, warning))
	}
	return err
}
