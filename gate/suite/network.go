package suite

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

const (
	usualRepetitions = 5
	// networkTime is the one metric that is known before the workload has run.
	networkTime report.Metric = "network.time"
)

// networkMetrics has PerfChecker's name for each counter that a workload can return.
var networkMetrics = map[string]struct {
	metric report.Metric
	unit   string
}{
	"bytes_sent":       {"network.io.sent", report.UnitBytes},
	"bytes_received":   {"network.io.received", report.UnitBytes},
	"operations":       {"network.operations", report.UnitCount},
	"packets_sent":     {"network.packets.sent", report.UnitCount},
	"packets_received": {"network.packets.received", report.UnitCount},
	"connections":      {"network.connections", report.UnitCount},
	"retransmissions":  {"network.retransmissions", report.UnitCount},
}

// networkRun is one call of a workload.
type networkRun struct {
	Counters    map[string]float64
	Nanoseconds float64
}

// countNetwork makes a task record the counters that its workload returns.
func countNetwork(task *Task, options perfchecker.Options) {
	declare := task.Declare
	task.Custom = map[report.Metric]report.CustomMetric{networkTime: {Unit: report.UnitNanoseconds}}
	question := worker.Request{"network", task.ID, strconv.Itoa(cmp.Or(max(int(options.Repetitions), 0), usualRepetitions))}
	measureAlone(task, func(ctx context.Context, site worker.Site, seed uint32) (perfchecker.Result, error) {
		var reply struct{ Runs []networkRun }
		if err := consult(ctx, site, seed, declare, question, &reply); err != nil {
			return perfchecker.Result{}, err
		}
		return networkResult(reply.Runs)
	})
}

func networkResult(runs []networkRun) (perfchecker.Result, error) {
	result := perfchecker.Result{Metrics: map[report.Metric]report.CustomMetric{}, Values: map[report.Metric]float64{}}
	values := map[report.Metric][]float64{}
	add := func(metric report.Metric, unit string, rate bool, value float64) {
		result.Metrics[metric] = report.CustomMetric{Unit: unit, HigherIsBetter: rate}
		values[metric] = append(values[metric], value)
	}
	for _, run := range runs {
		counted := false
		for name, counter := range networkMetrics {
			value, ok := run.Counters[name]
			if value < 0 {
				return result, &report.Problem{Cause: report.CauseWrong, Message: fmt.Sprintf("the counter %s is %v", name, value)}
			}
			if ok {
				counted = true
				add(counter.metric, counter.unit, false, value)
			}
		}
		if !counted {
			return result, &report.Problem{Cause: report.CauseWrong, Message: "a network workload must return bytes_sent, bytes_received or operations"}
		}
		seconds := max(run.Nanoseconds, 1) / 1e9
		add(networkTime, report.UnitNanoseconds, false, run.Nanoseconds)
		add("network.throughput", "B/s", true, (run.Counters["bytes_sent"]+run.Counters["bytes_received"])/seconds)
		add("network.operations.rate", "1/s", true, cmp.Or(run.Counters["operations"], 1)/seconds)
	}
	for metric, all := range values {
		result.Values[metric] = stats.Median(all)
	}
	return result, nil
}
