package main

// The faults.

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
)

type fault struct {
	// before prepares the site, and may be nil.
	before func(*trial) error
	// strike reports whether it could. It is called until it can, or the run has ended.
	strike func(*trial) bool
	// early is true when it can also strike before the run.
	early bool
	// endings are those that are right, besides finding the regression.
	endings []string
}

var (
	cancelled = []string{string(report.VerdictCancelled)}
	gaveUp    = []string{refused}
)

var allFaults = map[string]fault{
	"sigint":  {strike: signalRun(syscall.SIGINT), endings: cancelled},
	"sigterm": {strike: signalRun(syscall.SIGTERM), endings: cancelled},
	"sigkill": {strike: signalRun(syscall.SIGKILL), endings: []string{killed}},

	"worker-killed":    {strike: signalJulia(syscall.SIGKILL), endings: gaveUp},
	"worker-segfaults": {strike: order(`unsafe_store!(Ptr{Int}(8), 1)`)},
	"worker-out-of-memory": {strike: order(`ccall(:setrlimit, Cint, (Cint, Ptr{UInt64}), 2, UInt64[2^30, 2^30]) # RLIMIT_DATA
		const HOARD = []; while true; push!(HOARD, Vector{UInt8}(undef, 2^20)); end`)},
	"worker-floods": {strike: order(`let block = zeros(UInt8, 2^24); for _ in 1:128; write(stdout, block); end; end`)},
	"daemon":        {strike: order(daemon)},
	"daemon-sigkill": {endings: []string{killed}, strike: func(t *trial) bool {
		return order(daemon+"; touch(@__FILE__() * \".done\"); sleep(60)")(t) && t.await("obeyed.jl.done") && signalRun(syscall.SIGKILL)(t)
	}},

	"cache-disk-full":  {before: smallDisk("cache/targets", "cache/scratch", "cache/git"), strike: fillDisk, early: true, endings: gaveUp},
	"report-disk-full": {before: smallDisk("report"), strike: fillDisk, early: true, endings: gaveUp},
	"report-read-only": {strike: forbidWriting, early: true, endings: gaveUp},
	"users-files":      {strike: leaveFiles, early: true, endings: gaveUp},

	"second-run": {endings: gaveUp, strike: func(t *trial) bool {
		t.Detail = pick(t, []string{"report", "second-report"})
		return t.start(t.Detail) == nil
	}},
	"cache-damaged": {strike: damageCache, early: true, endings: gaveUp},
}

const daemon = "run(detach(`sleep 600`); wait=false)"

func pick[T any](t *trial, from []T) T { return from[t.random.IntN(len(from))] }

func signalRun(signal syscall.Signal) func(*trial) bool {
	return func(t *trial) bool {
		t.signalled = time.Now()
		return t.runs[0].cmd.Process.Signal(signal) == nil
	}
}

// signalJulia strikes a worker, or a Julia that compiles for one.
func signalJulia(signal syscall.Signal) func(*trial) bool {
	return func(t *trial) bool {
		julias := slices.DeleteFunc(descendants(t.runs[0].cmd.Process.Pid), func(pid int) bool {
			return !strings.Contains(commandLine(pid), "--startup-file=no")
		})
		return len(julias) > 0 && syscall.Kill(pick(t, julias), signal) == nil
	}
}

// order has the next worker that prepares the workload run some code.
func order(code string) func(*trial) bool {
	return func(t *trial) bool {
		defer func() { _ = os.Remove(t.path("order.jl")) }()
		return files.Write(t.path("order.jl"), []byte(code)) == nil && t.await("obeyed.jl")
	}
}

// await reports whether a file appears before the run ends. It is removed after the trial.
func (t *trial) await(name string) bool {
	t.undo = append(t.undo, func() error { return os.RemoveAll(t.path(name)) })
	for !t.runs[0].over() && !files.Exists(t.path(name)) {
		time.Sleep(5 * time.Millisecond)
	}
	return files.Exists(t.path(name))
}

// smallDisk puts folders on one file system of 32 MiB.
func smallDisk(folders ...string) func(*trial) error {
	return func(t *trial) error {
		mount := func(source, target, kind string, flags uintptr, options string) error {
			if err := errors.Join(os.MkdirAll(target, 0o755), syscall.Mount(source, target, kind, flags, options)); err != nil {
				return fmt.Errorf("mounting %s: %w", target, err)
			}
			t.undo = append(t.undo, func() error { return syscall.Unmount(target, 0) })
			return nil
		}
		err := mount("tmpfs", t.path("disk"), "tmpfs", 0, "size=32m")
		for _, folder := range folders {
			if err == nil {
				err = errors.Join(os.MkdirAll(t.path("disk", folder), 0o755), mount(t.path("disk", folder), t.path(folder), "", syscall.MS_BIND, ""))
			}
		}
		return err
	}
}

// fillDisk leaves little or no space. Half of the time, the space comes back within a second.
func fillDisk(t *trial) bool {
	ballast := t.path("disk", "ballast")
	err := os.WriteFile(ballast, make([]byte, 32<<20), 0o644)
	info, statErr := os.Stat(ballast)
	if !errors.Is(err, syscall.ENOSPC) || statErr != nil {
		return false
	}
	spare := pick(t, []int64{0, 0, 8 << 10, 64 << 10})
	t.Detail = fmt.Sprintf("%d KiB free", spare>>10)
	_ = os.Truncate(ballast, info.Size()-spare)
	if t.runs != nil && t.random.IntN(2) == 0 {
		while := time.Duration(t.random.Int64N(int64(time.Second)))
		t.Detail += fmt.Sprintf(" for %.2f s", while.Seconds())
		time.Sleep(while)
		_ = os.Remove(ballast)
	}
	return true
}

func forbidWriting(t *trial) bool {
	chmod := func(mode fs.FileMode) error {
		return filepath.WalkDir(t.path("report"), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				err = os.Chmod(path, mode)
			}
			return err
		})
	}
	t.undo = append(t.undo, func() error { return chmod(0o755) })
	return os.MkdirAll(t.path("report"), 0o755) == nil && chmod(0o555) == nil
}

// leaveFiles puts the user's own files in the report folder, one under a name that a report needs.
func leaveFiles(t *trial) bool {
	t.Detail, t.theirs = pick(t, []string{"report.json", "report.md", "report.html", "junit.xml", "todo.txt"}), map[string]string{}
	for _, name := range []string{t.Detail, "notes.txt", "plots/mine.svg", "logs/mine.log"} {
		t.theirs[t.path("report", name)] = "the user's " + name
		if files.Write(t.path("report", name), []byte("the user's "+name)) != nil {
			return false
		}
	}
	return true
}

// damageCache truncates, garbles or deletes a file that this run may rely on.
// Each part of the cache is as likely as another, but for the runtime, which is slow to compile again.
func damageCache(t *trial) bool {
	parts := map[string][]string{}
	_ = fs.WalkDir(os.DirFS(t.path("cache")), ".", func(name string, entry fs.DirEntry, err error) error {
		if t.runs != nil && files.Exists(t.path("cache", name, "released")) {
			// The run is not using this entry.
			return fs.SkipDir
		}
		if steps := strings.Split(name, "/"); err == nil && entry.Type().IsRegular() {
			part := "locks and receipts"
			switch {
			case steps[0] == "targets" && len(steps) > 3:
				part = steps[2]
			case len(steps) > 3:
				part = steps[0]
			}
			parts[part] = append(parts[part], name)
		}
		return nil
	})
	if t.random.IntN(4) > 0 {
		delete(parts, "runtime")
	}
	if len(parts) == 0 {
		return false
	}
	name, how := pick(t, parts[pick(t, slices.Sorted(maps.Keys(parts)))]), pick(t, []string{"truncated", "garbled", "deleted"})
	t.Detail = how + " " + name
	file, err := os.OpenFile(t.path("cache", name), os.O_WRONLY, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	switch at := t.random.Int64N(info.Size()/pick(t, []int64{1, 100}) + 1); how {
	case "truncated":
		err = file.Truncate(at)
	case "garbled":
		_, err = file.WriteAt([]byte("\xff)garbled"), at)
	default:
		err = os.Remove(file.Name())
	}
	return err == nil
}
