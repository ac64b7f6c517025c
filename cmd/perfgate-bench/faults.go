package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
)

type faults struct {
	Count int    `default:"200" help:"The number of disturbed runs."`
	Seed  uint64 `default:"1" help:"The seed for the faults and their moments."`
}

// A fault disturbs a run that is under way.
type fault func(s *site, run *exec.Cmd, random *rand.Rand)

func toGate(signal syscall.Signal) fault {
	return func(_ *site, run *exec.Cmd, _ *rand.Rand) { _ = run.Process.Signal(signal) }
}

func toWorker(signal syscall.Signal) fault {
	return func(s *site, _ *exec.Cmd, random *rand.Rand) {
		if workers := s.workers(); len(workers) > 0 {
			_ = workers[random.IntN(len(workers))].Signal(signal)
		}
	}
}

// damageCache truncates a file that this run, or the next, may rely on.
func damageCache(s *site, _ *exec.Cmd, random *rand.Rand) {
	var found []string
	_ = filepath.WalkDir(s.path("cache"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			found = append(found, path)
		}
		return nil
	})
	if len(found) > 0 {
		_ = os.Truncate(found[random.IntN(len(found))], random.Int64N(40))
	}
}

var allFaults = map[string]fault{
	"interrupt": toGate(syscall.SIGINT), "terminate": toGate(syscall.SIGTERM), "kill": toGate(syscall.SIGKILL),
	"worker killed": toWorker(syscall.SIGKILL), "worker segfaults": toWorker(syscall.SIGSEGV), "cache damaged": damageCache,
}

// workers finds, on Linux, the processes that a run at this site started.
func (s *site) workers() []*os.Process {
	var found []*os.Process
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if line, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline"); err == nil && bytes.Contains(line, []byte(s.path("cache")+"/")) {
			if process, err := os.FindProcess(pid); err == nil {
				found = append(found, process)
			}
		}
	}
	return found
}

// Run disturbs runs of a package whose only workload is ten times slower, so that any pass is a wrong one.
func (f *faults) Run(s *site) error {
	repo := s.path("package")
	slow := specimen{Workloads: 1, Seed: f.Seed}
	if _, err := slow.plant(repo); err != nil {
		return err
	}
	all := slow.workloads()
	all[0].changed = 10 * repeats
	if err := files.Write(filepath.Join(repo, "src", "Specimen.jl"), []byte(slow.source(all, "planted"))); err != nil {
		return err
	}
	state := func() string {
		diff, _ := git(repo, "diff")
		status, _ := git(repo, "status", "--ignored")
		return diff + status
	}
	before := state()
	var length time.Duration
	undisturbed := func() error {
		started := time.Now()
		output, _ := s.command(repo, report.WorkingTree).CombinedOutput()
		length = time.Since(started)
		if r, err := s.report(); err != nil || r.Verdict != report.VerdictRegressed {
			return fmt.Errorf("an undisturbed run missed the regression:\n%s", output)
		}
		return nil
	}
	if err := errors.Join(undisturbed(), undisturbed()); err != nil {
		return err
	}

	random, names, tally, wrong := rand.New(rand.NewPCG(f.Seed, 0)), slices.Sorted(maps.Keys(allFaults)), map[string]int{}, 0
	for i := range f.Count {
		fmt.Fprintf(os.Stderr, "fault %d of %d\r", i+1, f.Count)
		name := names[random.IntN(len(names))]
		run := s.command(repo, report.WorkingTree)
		if err := run.Start(); err != nil {
			return err
		}
		time.Sleep(time.Duration(random.Int64N(int64(length))))
		allFaults[name](s, run, random)
		_ = run.Wait()
		outcome, harm := s.inspect(run.ProcessState.ExitCode())
		if state() != before {
			harm = "the checkout changed"
		}
		if tally[name+": "+outcome]++; harm != "" {
			wrong++
			fmt.Printf("%s: %s\n", name, harm)
		}
	}
	for _, outcome := range slices.Sorted(maps.Keys(tally)) {
		fmt.Printf("%4d  %s\n", tally[outcome], outcome)
	}
	fmt.Printf("%d of %d faults did harm\n", wrong, f.Count)
	if wrong > 0 {
		return errors.New("perfgate is not safe under these faults")
	}
	return undisturbed()
}

// inspect says how a run ended, and what is wrong with that, if anything.
func (s *site) inspect(exit int) (outcome, harm string) {
	for waited := 0; len(s.workers()) > 0; waited++ {
		if waited == 100 {
			return "orphans", "a worker outlived the run by a second"
		}
		time.Sleep(10 * time.Millisecond)
	}
	r, err := s.report()
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return "broken report", err.Error()
	case exit < 0:
		return "killed", ""
	case exit == report.ExitOK && err != nil:
		return "no report", "the run exited 0 and left no report"
	case exit == report.ExitOK && r.Verdict != report.VerdictInconclusive:
		return string(r.Verdict), fmt.Sprintf("a slowdown of ten times was %s: %s %+v", r.Verdict, r.Reason, r.Comparisons)
	case err != nil || r.ExitCode() != exit:
		return fmt.Sprint("exit ", exit), ""
	default:
		return string(r.Verdict), ""
	}
}
