package main

// A series of disturbed runs, and its tally.

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// series is kept in its folder between calls.
type series struct {
	// Lengths are those of recent whole runs, by package.
	Lengths map[string]time.Duration
	Cases   []outcome
}

// outcome is what came of one fault.
type outcome struct {
	Kind, Form, Detail, Ending string
	// Moment is the time from the start to the fault, and Stop that from a signal to the exit.
	Moment, Stop time.Duration
	Harm         []string
}

const inNamespace = "PERFGATE_BENCH_NAMESPACE"

// asUser runs a process in a user namespace in which this user has that ID.
// Only 0 has privileges, and only over what the namespace makes.
func asUser(id int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getgid(), Size: 1}},
	}
}

// Run disturbs runs that should find a regression, so that any pass is a wrong one.
func (f *faults) Run(s *site) error {
	if os.Getenv(inNamespace) == "" {
		// The small disks are mounted where no other process sees them.
		self := exec.Command("/proc/self/exe", os.Args[1:]...)
		self.Env, self.Stdout, self.Stderr, self.SysProcAttr = append(os.Environ(), inNamespace+"=1"), os.Stdout, os.Stderr, asUser(0)
		self.SysProcAttr.Unshareflags = syscall.CLONE_NEWNS
		return self.Run()
	}
	// Orphans become this process's children, however they hide.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	kinds := slices.Sorted(maps.Keys(allFaults))
	for _, kind := range f.Kind {
		if !slices.Contains(kinds, kind) {
			return fmt.Errorf("there is no fault %q; there are %s", kind, strings.Join(kinds, ", "))
		}
	}
	// Damage to the cache has the most forms.
	kinds = append(kinds, "cache-damaged", "cache-damaged", "cache-damaged", "cache-disk-full")
	if f.Kind != nil {
		kinds = f.Kind
	}
	started, lot := time.Now(), &site{perfgate: s.perfgate, dir: f.Dir}
	all, err := openSeries(lot)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(f.Seed, uint64(len(all.Cases))))
	for len(all.Cases) < f.Count && (f.For == 0 || time.Since(started) < f.For) {
		t := &trial{site: lot, random: random, outcome: outcome{Kind: kinds[len(all.Cases)%len(kinds)]}}
		// A cancelled run is cut short, so more of those can have every stage.
		t.explains = slices.Equal(allFaults[t.Kind].endings, cancelled)
		if t.Form = provided; random.Float64() < f.Timed || t.explains && random.IntN(2) == 0 {
			t.Form = timed
		}
		struck, err := t.play(all)
		if err != nil {
			return fmt.Errorf("%s: %w", t.Kind, err)
		}
		if !struck && t.Harm == nil {
			continue
		}
		all.Cases = append(all.Cases, t.outcome)
		fmt.Printf("%3d  %s, %s, at %.2f s: %s  %s\n", len(all.Cases), t.Kind, t.Form, t.Moment.Seconds(), t.Ending, t.Detail)
		if t.Harm != nil {
			kept := lot.path("harm", fmt.Sprint(len(all.Cases)))
			fmt.Printf("     HARM: %s\n     The logs are in %s\n", strings.Join(t.Harm, "; "), kept)
			err = errors.Join(os.RemoveAll(kept), os.MkdirAll(filepath.Dir(kept), 0o755), os.Rename(lot.path("evidence"), kept))
		}
		if err := errors.Join(err, all.save(lot)); err != nil {
			return err
		}
	}
	return all.summarise()
}

func openSeries(s *site) (*series, error) {
	all := &series{Lengths: map[string]time.Duration{}}
	if data, err := os.ReadFile(s.path("series.json")); !errors.Is(err, fs.ErrNotExist) {
		return all, errors.Join(err, json.Unmarshal(data, all))
	}
	// The first run also compiles the runtime.
	for _, form := range []string{provided, provided, timed} {
		t := &trial{site: s, outcome: outcome{Form: form}}
		if err := errors.Join(plantSlowdown(s, form), t.undisturbed()); err != nil {
			return nil, err
		}
		if t.Harm != nil {
			return nil, fmt.Errorf("an undisturbed run went wrong: %s", strings.Join(t.Harm, "; "))
		}
		all.Lengths[form] = t.runs[0].length()
	}
	return all, all.save(s)
}

func (all *series) save(s *site) error {
	data, err := json.Marshal(all)
	if err != nil {
		return err
	}
	return files.Write(s.path("series.json"), data)
}

func (all *series) summarise() error {
	tally, forms, harmful, slowest := map[string]int{}, map[string]int{}, 0, time.Duration(0)
	for _, c := range all.Cases {
		tally[c.Kind+": "+c.Ending]++
		forms[c.Form]++
		slowest = max(slowest, c.Stop)
		if c.Harm != nil {
			harmful++
		}
	}
	for _, line := range slices.Sorted(maps.Keys(tally)) {
		fmt.Printf("%4d  %s\n", tally[line], line)
	}
	fmt.Printf("%d runs timed a scenario, and %d read a provider.\n", forms[timed], forms[provided])
	fmt.Printf("%d of %d faults did harm. The longest time from a signal to the exit was %.2f s.\n", harmful, len(all.Cases), slowest.Seconds())
	if harmful > 0 {
		return errors.New("perfgate is not safe under these faults")
	}
	return nil
}
