// Perfgate-bench measures the perfgate command itself, on generated packages
// whose slowdowns are known. docs/performance.md has its results.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/alecthomas/kong"

	"github.com/perfgate-jl/perfgate/gate/report"
)

type options struct {
	Perfgate string `default:"bin/perfgate" type:"path" help:"The command to measure."`

	Accuracy accuracy `cmd:"" help:"Time whole runs, and score their verdicts against the truth."`
	Corpus   corpus   `cmd:"" help:"Score verdicts on realistic changes against plain Julia processes."`
	Plant    planting `cmd:"" help:"Write a package whose slowdowns are known, for other tools to measure."`
	Faults   faults   `cmd:"" help:"Disturb runs at random moments, and count what goes wrong."`
}

func main() {
	var o options
	line := kong.Parse(&o, kong.Description("Measures perfgate on packages whose slowdowns are known."))
	dir, err := os.MkdirTemp("", "perfgate-bench")
	line.FatalIfErrorf(err)
	err = line.Run(&site{perfgate: o.Perfgate, dir: dir})
	_ = os.RemoveAll(dir)
	line.FatalIfErrorf(err)
}

// site is a temporary folder for a package, a cache and a report.
type site struct{ perfgate, dir string }

func (s *site) path(parts ...string) string {
	return filepath.Join(append([]string{s.dir}, parts...)...)
}

// command measures in full, since noise and faults can only be studied in workloads that run.
// A later --no-full overrides that.
func (s *site) command(repo, candidate string, flags ...string) *exec.Cmd {
	return exec.Command(s.perfgate, append([]string{
		"run", "--repo", repo, "--baseline", "base", "--candidate", candidate, "--out", s.path("report"), "--cache-dir", s.path("cache"),
		"--full",
	}, flags...)...)
}

// runFresh has perfgate export and precompile the package anew. It also returns the peak of [watch].
func (s *site) runFresh(repo, candidate string, flags []string) (*report.Report, int, error) {
	if err := os.RemoveAll(s.path("cache", "targets")); err != nil {
		return nil, 0, err
	}
	output, peak := watch(s.command(repo, candidate, flags...))
	r, err := s.report()
	if err != nil || r.ExitCode() > report.ExitRejected {
		return nil, 0, fmt.Errorf("the run gave no verdict:\n%s", output)
	}
	return r, peak, nil
}

func (s *site) report() (*report.Report, error) {
	data, err := os.ReadFile(s.path("report", "report.json"))
	if err != nil {
		return nil, err
	}
	return report.Decode(data)
}
