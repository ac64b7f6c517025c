package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
)

type accuracy struct {
	specimen
	Repo       string   `type:"existingdir" help:"A repository with the same tags and a truth.json, in place of a generated one."`
	Candidate  string   `enum:"neutral,planted" default:"planted" help:"The tag to compare with base."`
	Runs       int      `default:"3" help:"The number of runs."`
	Neighbours int      `help:"Threads that keep processors and memory busy meanwhile."`
	Flags      []string `arg:"" optional:"" help:"Flags for perfgate run, after --."`
}

// score tallies runs against the truth.
type score struct {
	seconds, errors []float64
	// statuses counts the time rows, by true ratio.
	statuses             map[float64]map[report.Status]int
	falseAlarms, covered int
}

func (a *accuracy) Run(s *site) (err error) {
	repo, truth := cmp.Or(a.Repo, s.path("package")), map[string]float64{}
	if a.Repo == "" {
		truth, err = a.plant(repo)
	} else if data, failure := os.ReadFile(filepath.Join(repo, "truth.json")); failure != nil {
		err = failure
	} else {
		err = json.Unmarshal(data, &truth)
	}
	if err != nil {
		return err
	}
	// This compiles perfgate's own runtime, as installing a tool would.
	_ = s.command(repo, a.Candidate, "--budget", "1ms").Run()
	defer crowd(a.Neighbours)()
	total := score{statuses: map[float64]map[report.Status]int{}}
	for range a.Runs {
		started := time.Now()
		r, peak, err := s.runFresh(repo, a.Candidate, a.Flags)
		if err != nil {
			return err
		}
		total.seconds = append(total.seconds, time.Since(started).Seconds())
		fmt.Printf("%5.1f s  %-12s %3d workers  %3d MB  %.1f\n", time.Since(started).Seconds(), r.Verdict, r.Run.Workers, peak/1000, phases(r.Run.Phases))
		total.add(r, func(name string) float64 {
			if a.Candidate == "neutral" {
				return 1
			}
			return truth[name]
		})
	}
	total.print()
	return nil
}

// watch runs a command, and returns its output and, on Linux, the most kilobytes that it held itself.
func watch(cmd *exec.Cmd) (output *bytes.Buffer, peak int) {
	output = new(bytes.Buffer)
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		return bytes.NewBufferString(err.Error()), 0
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case <-ended:
			return output, peak
		case <-time.After(100 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			_, line, _ := strings.Cut(string(status), "VmHWM:")
			_, _ = fmt.Sscan(line, &peak)
		}
	}
}

func phases(all []report.Phase) []float64 {
	seconds := make([]float64, len(all))
	for i, phase := range all {
		seconds[i] = phase.Seconds
	}
	return seconds
}

func (s *score) add(r *report.Report, truth func(string) float64) {
	if slices.ContainsFunc(r.Comparisons, func(c report.Comparison) bool { return c.Rejects() && truth(c.Workload) <= 1 }) {
		s.falseAlarms++
	}
	for _, c := range r.Comparisons {
		if c.Metric != report.MetricTime {
			continue
		}
		ratio := truth(c.Workload)
		if s.statuses[ratio] == nil {
			s.statuses[ratio] = map[report.Status]int{}
		}
		s.statuses[ratio][c.Status]++
		if c.Ratio != nil && math.Abs(*c.Ratio/ratio-1) > c.Limit/2 {
			fmt.Printf("         %s read %.3f for %.2f, and is %s\n", c.Workload, *c.Ratio, ratio, c.Status)
		}
		if c.Ratio != nil {
			s.errors = append(s.errors, math.Abs(*c.Ratio/ratio-1))
			if c.Interval == nil || c.Interval[0] <= ratio && ratio <= c.Interval[1] {
				s.covered++
			}
		}
	}
}

func (s *score) print() {
	fmt.Printf("\nwall time: median %.1f s, from %.1f to %.1f\n", stats.Median(s.seconds), slices.Min(s.seconds), slices.Max(s.seconds))
	fmt.Printf("runs with a false regression: %d of %d\n", s.falseAlarms, len(s.seconds))
	for _, ratio := range slices.Sorted(maps.Keys(s.statuses)) {
		fmt.Printf("true change %+3.0f%%: %v\n", 100*(ratio-1), s.statuses[ratio])
	}
	if len(s.errors) > 0 {
		fmt.Printf("error of the ratio: median %.2f%%, worst %.1f%%; %d of %d intervals hold the truth\n",
			100*stats.Median(s.errors), 100*slices.Max(s.errors), s.covered, len(s.errors))
	}
}

// crowd starts threads that sweep through memory until the function it returns is called.
func crowd(threads int) (stop func()) {
	var stopped atomic.Bool
	for range threads {
		go func() {
			memory := make([]byte, 64<<20)
			for !stopped.Load() {
				for i := range memory {
					memory[i] += byte(i)
				}
			}
		}()
	}
	return func() { stopped.Store(true) }
}
