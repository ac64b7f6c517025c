package main

// One disturbed run, and what must hold after it.

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
)

const (
	// stopTime is what GitHub allows a cancelled step.
	stopTime = 7 * time.Second
	// writingTime is how long before its exit a run may have been too far on to be cancelled.
	writingTime = 300 * time.Millisecond
	hangTime    = 2 * time.Minute
)

type trial struct {
	*site
	outcome
	random *rand.Rand
	// runs begins with the one that is disturbed.
	runs []*run
	// signalled is when it was told to stop, and theirs holds the user's own files by path.
	signalled time.Time
	theirs    map[string]string
	undo      []func() error
	// explains is true when the run also profiles the regression.
	explains bool
}

// run is one perfgate process.
type run struct {
	cmd            *exec.Cmd
	out            string
	output         bytes.Buffer
	started, ended time.Time
	done           chan struct{}
}

func (r *run) length() time.Duration { return r.ended.Sub(r.started) }

func (r *run) over() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (t *trial) harm(format string, args ...any) {
	t.Harm = append(t.Harm, fmt.Sprintf(format, args...))
}

// start runs perfgate as a user who is not root.
func (t *trial) start(out string) error {
	r := &run{out: t.path(out), started: time.Now(), done: make(chan struct{})}
	r.cmd = t.command(t.path(t.Form), report.WorkingTree, "--out", r.out, fmt.Sprint("--explain=", t.explains))
	r.cmd.Env = append(os.Environ(), "TMPDIR="+t.path("tmp"))
	r.cmd.Stdout, r.cmd.Stderr, r.cmd.SysProcAttr = &r.output, &r.output, asUser(1000)
	if err := errors.Join(os.MkdirAll(t.path("tmp"), 0o755), r.cmd.Start()); err != nil {
		return err
	}
	t.runs = append(t.runs, r)
	hung := time.AfterFunc(hangTime, func() { _ = r.cmd.Process.Signal(syscall.SIGQUIT) })
	go func() {
		_ = r.cmd.Wait()
		hung.Stop()
		r.ended = time.Now()
		close(r.done)
	}()
	return nil
}

// play reports whether the fault struck.
func (t *trial) play(all *series) (struck bool, err error) {
	defer func() {
		for _, undo := range slices.Backward(t.undo) {
			err = errors.Join(err, undo())
		}
	}()
	fault, before := allFaults[t.Kind], t.checkout()
	err = errors.Join(os.RemoveAll(t.path("evidence")), os.RemoveAll(t.path("report")))
	if t.random.IntN(8) == 0 {
		err = errors.Join(err, os.RemoveAll(t.path("cache", "targets")))
	}
	if err == nil && fault.before != nil {
		err = fault.before(t)
	}
	t.Moment = time.Duration(t.random.Int64N(int64(all.Lengths[t.Form])))
	if err != nil {
		return false, err
	}
	// One moment in eight is before the start.
	if fault.early && t.random.IntN(8) == 0 {
		t.Moment, struck = 0, fault.strike(t)
	}
	if err := t.start("report"); err != nil {
		return false, err
	}
	for pause := t.Moment; !struck && !t.runs[0].over(); pause = 10 * time.Millisecond {
		select {
		case <-time.After(pause):
			t.Moment = time.Since(t.runs[0].started)
			struck = fault.strike(t)
		case <-t.runs[0].done:
		}
	}
	t.Ending = t.inspect(fault.endings)
	if t.Ending == string(report.VerdictRegressed) && (!struck || t.Detail == "") {
		all.Lengths[t.Form] = (all.Lengths[t.Form] + t.runs[0].length()) / 2
	}
	if t.Ending == killed {
		next := &trial{site: t.site, outcome: outcome{Form: t.Form}}
		err = next.undisturbed()
		for _, harm := range next.Harm {
			t.harm("in the next run, %s", harm)
		}
	}
	if t.checkout() != before {
		status, _ := git(t.path(t.Form), "status", "--short", "--ignored")
		t.harm("the checkout changed:\n%s", status)
	}
	return struck, err
}

func (t *trial) undisturbed() error {
	err := t.start("report")
	if err == nil {
		t.inspect(nil)
	}
	return err
}

// checkout describes every file of the user's repository, Git's own included.
func (t *trial) checkout() string {
	var state strings.Builder
	_ = filepath.WalkDir(t.path(t.Form), func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		fmt.Fprintf(&state, "%s %v %q\n", path, err, data)
		return nil
	})
	return state.String()
}

// The endings that are not verdicts.
const (
	killed  = "killed"
	refused = "error"
)

// inspect waits for the runs and says how they ended. Any may find the regression.
func (t *trial) inspect(allowed []string) string {
	var endings []string
	for _, r := range t.runs {
		<-r.done
		ending := t.ending(r)
		if ending != string(report.VerdictRegressed) && !slices.Contains(allowed, ending) {
			t.harm("a slowdown of ten times ended as %s:\n%s", ending, &r.output)
		}
		endings = append(endings, ending)
	}
	if !t.signalled.IsZero() {
		t.Stop = max(t.runs[0].ended.Sub(t.signalled), 0)
		if t.Stop > stopTime || t.Stop > writingTime && endings[0] == string(report.VerdictRegressed) {
			t.harm("it ended as %s, %v after the signal", endings[0], t.Stop)
		}
	}
	t.findOrphans()
	if endings[0] != killed {
		t.findLeftovers()
	}
	for path, text := range t.theirs {
		kept, _ := filepath.Glob(strings.TrimSuffix(path, filepath.Ext(path)) + ".*")
		if !slices.ContainsFunc(kept, func(path string) bool { data, _ := os.ReadFile(path); return string(data) == text }) {
			t.harm("the user's %s is lost", path)
		}
	}
	if t.Harm != nil {
		for _, r := range t.runs {
			kept := t.path("evidence", fmt.Sprint(r.cmd.Process.Pid))
			_, _ = os.CopyFS(kept, os.DirFS(r.out)), files.Write(kept+".txt", r.output.Bytes())
		}
	}
	return strings.Join(slices.Sorted(slices.Values(endings)), " and ")
}

func (t *trial) ending(r *run) string {
	exit := r.cmd.ProcessState.ExitCode()
	if html, err := os.ReadFile(filepath.Join(r.out, "report.html")); err == nil && t.theirs == nil && !bytes.Contains(html, []byte("</html>")) {
		t.harm("report.html is half written")
	}
	data, err := os.ReadFile(filepath.Join(r.out, "report.json"))
	var saved *report.Report
	if err == nil && t.theirs[filepath.Join(r.out, "report.json")] != string(data) {
		if saved, err = report.Decode(data); err != nil {
			t.harm("report.json is broken: %v", err)
		}
	}
	switch {
	case exit < 0:
		return killed
	case exit == report.ExitError && !strings.Contains(r.output.String(), "goroutine "):
		return refused
	case saved == nil || saved.ExitCode() != exit:
		return fmt.Sprintf("exit %d without its report", exit)
	}
	if slices.ContainsFunc(saved.Notes, func(note string) bool { return strings.Contains(note, "made again") }) {
		t.Detail += " (made again)"
	}
	return string(saved.Verdict)
}

// descendants lists the processes below one.
func descendants(pid int) []int {
	var found []int
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			if child, err := strconv.Atoi(field); err == nil {
				found = append(append(found, child), descendants(child)...)
			}
		}
	}
	return found
}

func commandLine(pid int) string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.ReplaceAll(string(line), "\x00", " ")
}

// findOrphans gives this process's children a second to end, and kills the rest.
func (t *trial) findOrphans() {
	for deadline := time.Now().Add(time.Second); ; time.Sleep(5 * time.Millisecond) {
		if _, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); errors.Is(err, syscall.ECHILD) {
			return
		}
		if time.Now().After(deadline) {
			for _, pid := range descendants(os.Getpid()) {
				t.harm("a process lives on: %.200s", commandLine(pid))
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			deadline = time.Now().Add(time.Second)
		}
	}
}

// findLeftovers looks for what no run that has ended by itself should leave or keep.
func (t *trial) findLeftovers() {
	for _, pattern := range []string{
		"tmp/*", "cache/scratch/*", "cache/runtime/*/compiled/*/jl_*", "cache/targets/*/depot/compiled/*/*/jl_*",
		"report/.perfgate-draft-*", "report/*/.perfgate-draft-*",
	} {
		found, _ := fs.Glob(os.DirFS(t.dir), pattern)
		for _, name := range found {
			t.harm("%s is left", name)
			_ = os.RemoveAll(t.path(name))
		}
	}
	for _, pattern := range []string{"cache/targets/*", "cache/git/*"} {
		entries, _ := filepath.Glob(t.path(pattern))
		for _, entry := range entries {
			if info, err := os.Stat(entry); err == nil && info.IsDir() && !files.Exists(entry, "released") {
				t.harm("%s is left", entry)
			}
		}
	}
}
