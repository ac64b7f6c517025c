package suite

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// How many evaluations an envelope surrounds.
const (
	usualEnvelope   = 10
	largestEnvelope = 1000
)

// resourcesSuffix follows a feature's ID in that of the workload for its resources.
const resourcesSuffix = " resources"

// envelope is what a worker held before and after some evaluations. A counter that it cannot read is nil.
type envelope struct{ Before, After map[string]*float64 }

// resource reads one quantity off an envelope: NaN when a counter is missing.
type resource func(envelope) float64

func held(counters map[string]*float64, name string) float64 {
	return *cmp.Or(counters[name], new(math.NaN()))
}

func before(counter string) resource {
	return func(e envelope) float64 { return held(e.Before, counter) }
}

func after(counter string) resource {
	return func(e envelope) float64 { return held(e.After, counter) }
}

func growth(counter string) resource {
	return func(e envelope) float64 { return max(held(e.After, counter)-held(e.Before, counter), 0) }
}

// unbalanced is the external memory that was allocated and not freed, or the reverse.
const unbalanced = "external_unbalanced_bytes"

// resources are keyed by the names that resource_upper_limits uses.
var resources = func() map[string]resource {
	all := map[string]resource{
		"collector_seconds":              growth("clock"),
		"peak_rss_before_bytes":          before("peak_rss"),
		"peak_rss_after_bytes":           after("peak_rss"),
		"new_peak_rss_bytes":             growth("peak_rss"),
		"external_allocated_delta_bytes": growth("allocated_bytes_total"),
		"external_freed_delta_bytes":     growth("freed_bytes_total"),
		unbalanced: func(e envelope) float64 {
			return max(math.Abs(growth("allocated_bytes_total")(e)-growth("freed_bytes_total")(e)), growth("live_bytes")(e))
		},
	}
	for name, counter := range map[string]string{"rss": "rss", "private": "private", "external_live": "live_bytes", "external_reserved": "reserved_bytes"} {
		all[name+"_before_bytes"], all[name+"_after_bytes"], all[name+"_delta_bytes"] = before(counter), after(counter), growth(counter)
	}
	return all
}()

func resourceMetric(name string) report.Metric { return report.Metric("resources." + name) }

// resourceTask is a workload beside a feature's own that records the memory it
// holds, and the rule with its upper limits. Either is nil when the options ask for none.
func resourceTask(feature Task, options perfchecker.Options) (*Task, *report.Rule, error) {
	limits := map[string]float64{}
	if maps.Copy(limits, options.UpperLimits); options.RequireBalance {
		limits[unbalanced] = 0
	}
	required, ceilings := slices.Sorted(maps.Keys(limits)), map[report.Metric]float64{}
	for _, name := range required {
		if resources[name] == nil || limits[name] < 0 {
			return nil, nil, fmt.Errorf("resource_upper_limits has %s = %v; a limit is 0 or more, and one of %s",
				name, limits[name], strings.Join(slices.Sorted(maps.Keys(resources)), ", "))
		}
		ceilings[resourceMetric(name)] = limits[name]
	}
	if options.RequireProcess {
		required = append(required, "peak_rss_after_bytes")
	}
	if options.RequireExternal {
		required = append(required, "external_live_after_bytes")
	}
	if len(required) == 0 && !options.ProcessResources && options.ExternalProbe == "" {
		return nil, nil, nil
	}
	task := &Task{Workload: feature.Workload, Problem: feature.Problem}
	task.ID, task.Name, task.Tolerances, task.Notes = feature.ID+resourcesSuffix, feature.Name+"/resources", nil, nil
	// Its first run may add to these.
	task.Custom = map[report.Metric]report.CustomMetric{}
	for _, name := range append(required, "peak_rss_after_bytes") {
		task.Custom[resourceMetric(name)] = resourceUnit(name)
	}
	samples := min(cmp.Or(max(int(options.Samples), 0), usualEnvelope), largestEnvelope)
	question := worker.Request{"resources", feature.ID, strconv.Itoa(samples), options.ExternalProbe}
	measureAlone(task, func(ctx context.Context, site worker.Site, seed uint32) (perfchecker.Result, error) {
		var e envelope
		if err := consult(ctx, site, seed, feature.Declare, question, &e); err != nil {
			return perfchecker.Result{}, err
		}
		return e.result(required)
	})
	if len(ceilings) == 0 {
		return task, nil, nil
	}
	return task, &report.Rule{Selector: report.Selector{Workload: report.Literal(task.Name), Key: task.Key}, Ceilings: ceilings}, nil
}

func resourceUnit(name string) report.CustomMetric {
	if strings.HasSuffix(name, "_seconds") {
		return report.CustomMetric{Unit: "s"}
	}
	return report.CustomMetric{Unit: report.UnitBytes}
}

// result has the required quantities, and the most telling of the others that are known.
func (e envelope) result(required []string) (perfchecker.Result, error) {
	result := perfchecker.Result{Metrics: map[report.Metric]report.CustomMetric{}, Values: map[report.Metric]float64{}}
	for i, name := range slices.Concat(required, []string{"peak_rss_after_bytes", "external_live_after_bytes"}) {
		switch value := resources[name](e); {
		case !math.IsNaN(value):
			result.Metrics[resourceMetric(name)], result.Values[resourceMetric(name)] = resourceUnit(name), value
		case i < len(required):
			return result, &report.Problem{Cause: report.CauseUnavailable, Message: "neither this system nor an external_memory_probe gives " + name}
		}
	}
	return result, nil
}
