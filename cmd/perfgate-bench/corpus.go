package main

import (
	_ "embed"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

//go:embed plain.jl
var plainLoop string

// A true slowdown of mustCatch or more must be a regression, with a ratio within tolerated of the truth.
const (
	mustCatch = 1.2
	tolerated = 0.15
)

type corpus struct {
	Julia    string   `default:"julia" help:"The Julia to measure with."`
	Changes  []string `help:"The changes to try, in place of all."`
	Pairs    int      `default:"3" help:"Pairs of plain processes that measure each slowdown's truth."`
	Seconds  float64  `default:"0.5" help:"How long a plain process loops."`
	Slower   int      `default:"1" help:"Runs on the slowdowns."`
	Harmless int      `default:"5" help:"Runs on the harmless changes."`
	Flags    []string `arg:"" optional:"" help:"Flags for perfgate run, after --."`
}

func (c *corpus) Run(s *site) error {
	changes, err := readCorpus(c.Changes)
	if err != nil {
		return err
	}
	for _, kind := range []struct {
		tag   string
		runs  int
		score func(*site, map[string]change, []*report.Report) error
	}{{"slower", c.Slower, c.scoreSlowdowns}, {"harmless", c.Harmless, c.scoreHarmless}} {
		chosen := maps.Clone(changes)
		maps.DeleteFunc(chosen, func(_ string, c change) bool { return c.tag() != kind.tag })
		if len(chosen) == 0 || kind.runs == 0 {
			continue
		}
		reports, err := c.gate(s, chosen, kind.tag, kind.runs)
		if err == nil {
			err = kind.score(s, chosen, reports)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gate commits the changes, and runs perfgate on them with new builds and seeds each time.
func (c *corpus) gate(s *site, changes map[string]change, tag string, runs int) (reports []*report.Report, err error) {
	for _, at := range []string{"base", tag} {
		if err := commit(s.path(tag), corpusFiles(changes, at), at); err != nil {
			return nil, err
		}
	}
	for range runs {
		started := time.Now()
		r, _, err := s.runFresh(s.path(tag), tag, append([]string{"--julia", c.Julia}, c.Flags...))
		if err != nil {
			return nil, err
		}
		fmt.Printf("%5.1f s  %-12s %3d workers\n", time.Since(started).Seconds(), r.Verdict, r.Run.Workers)
		reports = append(reports, r)
	}
	return reports, nil
}

func (c *corpus) scoreSlowdowns(s *site, changes map[string]change, reports []*report.Report) error {
	if _, err := git(s.dir, "clone", "--branch", "base", "slower", "base"); err != nil {
		return err
	}
	due, caught, near := 0, 0, 0
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		ratios, err := c.plainRatios(s, name, changes[name])
		if err != nil {
			return err
		}
		truth := stats.Median(ratios)
		fmt.Printf("%-26s truth %6.2f (%.2f to %.2f)", name, truth, slices.Min(ratios), slices.Max(ratios))
		for _, r := range reports {
			ratio, status := timeOf(r, name, changes[name].Threaded)
			fmt.Printf("  %6.2f %s", ratio, status)
			if truth < mustCatch {
				continue
			}
			due++
			if status.Slower() {
				caught++
			}
			if math.Abs(ratio/truth-1) <= tolerated {
				near++
			} else {
				fmt.Print(" (off)")
			}
		}
		fmt.Println()
	}
	fmt.Printf("of %d true slowdowns of %.0f%% or more, %d were caught and %d read within %.0f%%\n",
		due, 100*(mustCatch-1), caught, near, 100*tolerated)
	return nil
}

func (c *corpus) scoreHarmless(_ *site, changes map[string]change, reports []*report.Report) error {
	rejected := 0
	for _, r := range reports {
		if r.ExitCode() != 0 {
			rejected++
		}
		for _, row := range r.Comparisons {
			if row.Rejects() || row.Gated && row.Status == report.StatusInconclusive {
				fmt.Printf("%s %s: %s %s\n", row.Workload, row.Metric, row.Status, row.Reason)
			}
		}
	}
	fmt.Printf("%d of %d runs on %d harmless changes exited 1\n", rejected, len(reports), len(changes))
	return nil
}

// timeOf is what a report says of a change's time. The ratio is NaN where it has none.
func timeOf(r *report.Report, name string, threaded bool) (float64, report.Status) {
	if threaded {
		name = (&report.Workload{Name: name}).Threaded().Name
	}
	for _, row := range r.Comparisons {
		if row.Workload == name && row.Metric == report.MetricTime && row.Ratio != nil {
			return *row.Ratio, row.Status
		}
	}
	return math.NaN(), report.StatusUnavailable
}

// plainRatios measures a change with pairs of plain processes.
func (c *corpus) plainRatios(s *site, name string, of change) (ratios []float64, err error) {
	threads := 1
	if of.Threaded {
		threads = worker.SeveralThreads()
	}
	for range c.Pairs {
		var times [2]float64
		for i, side := range []string{"base", "slower"} {
			plain := exec.Command(c.Julia, "--startup-file=no", "--project="+s.path(side), "--threads", fmt.Sprint(threads),
				"-e", plainLoop, name, fmt.Sprint(c.Seconds))
			plain.Env = append(os.Environ(), "JULIA_DEPOT_PATH="+s.path("depot")+string(os.PathListSeparator))
			output, err := plain.Output()
			if err == nil {
				times[i], err = strconv.ParseFloat(string(output), 64)
			}
			if err != nil {
				return nil, fmt.Errorf("the plain loop of %s on %s: %w", name, side, err)
			}
		}
		ratios = append(ratios, times[1]/times[0])
	}
	return ratios, nil
}
