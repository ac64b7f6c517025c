package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting until " + what)
		}
	}
}

// Nobody reads the output, as when Ctrl-C has ended the tee in a pipeline.
func TestSignalsEndARunAndItsDaemons(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			repo, out, note := testkit.NewRepo(t), t.TempDir(), filepath.Join(t.TempDir(), "pid")
			repo.Write(testkit.Package("Demo", ""))
			repo.Commit("first")
			repo.Write(map[string]string{"deps/build.jl": "write(raw\"" + note + "\", \"$(getpid(run(detach(`sleep 600`); wait=false)))\\n\"); sleep(600)"})
			repo.Write(map[string]string{"test/items.jl": `@testitem "item" begin end`})
			cmd := exec.Command(testkit.Binary(t), "run", "--baseline", "HEAD", "--repo", repo.Dir, "--out", out, "--julia", testkit.Julia(t), "--cache-dir", testkit.CacheDir(t))
			reader, writer, err := os.Pipe()
			if err == nil {
				cmd.Stdout, cmd.Stderr = writer, writer
				err = cmd.Start()
			}
			if err != nil {
				t.Fatal(err)
			}
			defer writer.Close()
			var pid []byte
			eventually(t, "the daemon runs", func() bool { pid, _ = os.ReadFile(note); return strings.HasSuffix(string(pid), "\n") })
			_, _, _ = reader.Close(), cmd.Process.Signal(signal), cmd.Wait()
			// A process that has ended has no environment, even before it is reaped.
			eventually(t, "the daemon ends", func() bool {
				env, _ := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/environ")
				return len(env) == 0
			})
			if signal == syscall.SIGKILL {
				return
			}
			saved, _ := os.ReadFile(filepath.Join(out, "report.json"))
			if r, err := report.Decode(saved); err != nil || r.Verdict != report.VerdictCancelled || cmd.ProcessState.ExitCode() != report.ExitCancelled {
				t.Errorf("it ended with %v, and its report is %.200s: %v", cmd.ProcessState, saved, err)
			}
		})
	}
}
