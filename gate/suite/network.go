package suite

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

const (
	usualRepetitions     = 5
	interfaceRepetitions = 3
	// networkTime is the one metric that is known before the workload has run.
	networkTime report.Metric = "network.time"
)

// networkMetrics has PerfChecker's name for each counter that a workload can return or an interface keeps.
var networkMetrics = map[string]struct {
	metric report.Metric
	unit   string
}{
	"bytes_sent":         {"network.io.sent", report.UnitBytes},
	"bytes_received":     {"network.io.received", report.UnitBytes},
	"operations":         {"network.operations", report.UnitCount},
	"packets_sent":       {"network.packets.sent", report.UnitCount},
	"packets_received":   {"network.packets.received", report.UnitCount},
	"connections":        {"network.connections", report.UnitCount},
	"discarded_sent":     {"network.discarded.sent", report.UnitCount},
	"discarded_received": {"network.discarded.received", report.UnitCount},
	"retransmissions":    {"network.retransmissions", report.UnitCount},
}

// networkRun is one call of a workload.
type networkRun struct {
	Counters    map[string]float64
	Nanoseconds float64
}

// countNetwork makes a task record the counters that its workload returns.
func countNetwork(task *Task, options perfchecker.Options) {
	count(task, repetitions(options, usualRepetitions), "", false)
}

// countInterface makes a task record what passes through one of the machine's interfaces.
func countInterface(task *Task, options perfchecker.Options) {
	task.Note("Its counts include all other traffic on the same network interface.")
	count(task, repetitions(options, interfaceRepetitions), cmp.Or(options.Interface, "auto"), false)
}

// countIsolated makes a task run where there is only a loopback interface, and nothing else uses that.
func countIsolated(task *Task, options perfchecker.Options) {
	count(task, repetitions(options, interfaceRepetitions), cmp.Or(options.Interface, "lo"), true)
}

func repetitions(options perfchecker.Options, usual int) string {
	return strconv.Itoa(cmp.Or(max(int(options.Repetitions), 0), usual))
}

// count has each sample taken by a worker of its own. With
// no device, which is the name of an interface, the counters are those that the workload returns.
func count(task *Task, repetitions, device string, isolated bool) {
	declare, question := task.Declare, worker.Request{"network", task.ID, repetitions, device}
	if isolated {
		// A feature's file may start its server as it loads.
		declare = append([]worker.Request{{"loopback-up"}}, declare...)
	}
	task.Custom = map[report.Metric]report.CustomMetric{networkTime: {Unit: report.UnitNanoseconds}}
	measureAlone(task, func(ctx context.Context, site worker.Site, seed uint32) (perfchecker.Result, error) {
		if isolated {
			if err := isolate(ctx, &site); err != nil {
				return perfchecker.Result{}, err
			}
		}
		var reply struct{ Runs []networkRun }
		if err := consult(ctx, site, seed, declare, question, &reply); err != nil {
			return perfchecker.Result{}, err
		}
		return networkResult(reply.Runs)
	})
}

// isolate makes the site's Julia start in a network namespace of its own, which takes no privilege.
func isolate(ctx context.Context, site *worker.Site) error {
	const unshare = "unshare --map-root-user --net"
	if said, err := exec.CommandContext(ctx, "sh", "-c", unshare+" true").CombinedOutput(); err != nil {
		return cmp.Or[error](context.Cause(ctx), &report.Problem{
			Cause:   report.CauseUnavailable,
			Message: fmt.Sprintf("it needs Linux with user namespaces, and `%s` fails: %v: %s", unshare, err, said),
		})
	}
	folder, err := os.MkdirTemp(site.Scratch, "isolated")
	if err != nil {
		return err
	}
	launcher, julia := filepath.Join(folder, "julia"), strings.ReplaceAll(site.Env.Julia.Exe, "'", `'\''`)
	site.Env.Julia.Exe = launcher
	return os.WriteFile(launcher, fmt.Appendf(nil, "#!/bin/sh\nexec %s '%s' \"$@\"\n", unshare, julia), 0o700)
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
