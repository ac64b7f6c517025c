package worker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestCorruptCodeIsDropped(t *testing.T) {
	t.Parallel()
	w, _ := started(t)
	if w.site.Env.Julia.Minor() > 12 {
		t.Skip("NOT TESTED: this Julia's compiled files are not checked")
	}
	sound := eval(t, w, `Base.pkgorigins[Base.PkgId("PerfgateWorker")].cachepath`)
	pair, _ := filepath.Glob(strings.TrimSuffix(sound, "ji") + "*")
	for _, damaged := range append(pair, "") {
		depot := t.TempDir()
		for _, file := range pair {
			data, err := os.ReadFile(file)
			if err != nil {
				continue
			}
			if file == damaged {
				data[len(data)/2]++
			}
			name, _ := filepath.Rel(w.site.Runtime, file)
			testkit.WriteFiles(t, depot, map[string]string{name: string(data)})
		}
		if strings.HasSuffix(damaged, ".dSYM") {
			continue
		}
		if dropped := DropCorruptCode(depot); (len(dropped) == 1) != (damaged != "") || DropCorruptCode(depot) != nil {
			t.Errorf("with damage to %q, it dropped %q", damaged, dropped)
		}
	}
}

func TestTheMachinesFaultIsNoProblemOfThePackage(t *testing.T) {
	t.Parallel()
	w, _ := started(t)
	site := w.site
	site.Image = t.TempDir()
	_, unstarted := Start(t.Context(), site, 1)
	w.site.Scratch = filepath.Join(t.TempDir(), "unwritable")
	unwritable := w.Call(t.Context(), time.Minute, Request{"eval", "error()"}, nil)
	for text, err := range map[string]error{"own code failed": unstarted, "cache cannot be written": unwritable} {
		if _, isProblem := errors.AsType[*report.Problem](err); err == nil || isProblem || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want an error with %q", err, text)
		}
	}
}

func TestAnIdleWorkersGraceStartsWithTheCancellation(t *testing.T) {
	t.Parallel()
	first, _ := started(t)
	site, cancelled, warning := first.site, make(chan struct{}), ""
	site.Cancelled, site.Grace, site.Warn = cancelled, 50*time.Millisecond, func(text string) { warning = text }
	w, err := Start(t.Context(), site, 1)
	if err == nil {
		err = w.Extend(t.Context(), "test.jl", "atexit(() -> sleep(600))")
	}
	if err != nil {
		t.Fatal(err)
	}
	w.Rest()
	close(cancelled)
	select {
	case <-w.process.done:
	case <-time.After(time.Minute):
		t.Error("it waited to be closed")
	}
	if w.Close(); !strings.Contains(warning, "was killed") {
		t.Errorf("the warning is %q", warning)
	}
}

func TestACancelledCommandCleansUp(t *testing.T) {
	t.Parallel()
	site := Site{Env: Env{Dir: t.TempDir()}, Grace: time.Minute}
	// Nor does a log that cannot be written keep it from running.
	site.Log = site.Env.Dir
	ctx, cancel := context.WithCancel(t.Context())
	busy := filepath.Join(site.Env.Dir, "busy")
	go func() {
		for _, err := os.Stat(busy); err != nil && ctx.Err() == nil; _, err = os.Stat(busy) {
			time.Sleep(10 * time.Millisecond)
		}
		cancel()
	}()
	err := site.Command(ctx, time.Minute,
		[]string{testkit.Tool(t, "sh"), "-c", `trap 'rm busy; exit' TERM; : > busy; while :; do sleep 0.05; done`})
	if _, left := os.Stat(busy); !errors.Is(err, context.Canceled) || left == nil {
		t.Errorf("it ended with %v, and looking for its file gave %v", err, left)
	}
}

func TestAnExceptionOfTheRuntimeIsNoProblemOfThePackage(t *testing.T) {
	t.Parallel()
	w, _ := started(t)
	for code, ours := range map[string]bool{
		`Base.no_such_internal()`: true,
		`sort!(nothing)`:          true,
		`(push!(INTERNALS, (Base, :gone)); check_internals())`:       true,
		`as_user(sort!, nothing)`:                                    false,
		`include_string(Main, "sort!(nothing)")`:                     false,
		`sample(Case(() -> 1, sort!, nothing, nothing, nothing), 1)`: false,
	} {
		if err := w.Extend(t.Context(), "faulty.jl", `VERBS["faulty"] = _ -> `+code); err != nil {
			t.Fatal(err)
		}
		err := w.Call(t.Context(), time.Minute, Request{"faulty"}, nil)
		if _, theirs := errors.AsType[*report.Problem](err); err == nil || theirs == ours {
			t.Errorf("%s gives %#v", code, err)
		}
	}
}
