package action

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// matrixVariable holds the job's values in its matrix.
const matrixVariable = "PERFGATE_MATRIX"

// Every change of a pull request's labels starts a run, and GitHub takes the newest run's result for the check.
// So each run keeps its report in a cache, as it was before any label was applied, and a run that a label
// started judges that report again and measures nothing.

// keptMeasurement says where a job's measurement is kept.
type keptMeasurement struct {
	Dir string
	// Reuse is true when this run may take an earlier run's.
	Reuse bool
}

// origin is saved beside a kept report.
type origin struct {
	// Run is the run that measured.
	Run int64
	// LabelCovers is false while a label that was given to an earlier commit is in force.
	LabelCovers bool
}

const originFile = "origin.json"

// keepMeasurement tells the Action's later steps under which key this job's measurement of this head is kept.
func (s *Step) keepMeasurement(j *job, subdir string) {
	e := s.event
	if e.Name != "pull_request" || s.underAct() {
		return
	}
	// Where files go has no bearing on what is measured.
	inputs := maps.Clone(j.Inputs)
	inputs["repo"], inputs["out"], inputs["cache-dir"] = subdir, "", ""
	// An earlier step may have chosen the Julia, whose folder then has its version.
	julia, _ := exec.LookPath("julia")
	julia, _ = filepath.EvalSymlinks(julia)
	key := "perfgate-measurement-" + cache.Key(
		s.version, s.runner.Getenv("GITHUB_WORKFLOW"), s.runner.Getenv("GITHUB_JOB"), s.runner.Getenv(matrixVariable),
		s.runner.Getenv("RUNNER_OS"), s.runner.Getenv("RUNNER_ARCH"), julia,
		fmt.Sprint(e.Pull.Number), e.Pull.Head, e.Pull.BaseBranch,
		fmt.Sprintf("%q", inputs), s.runner.GetInput("julia-version"), string(j.File), fmt.Sprint(j.Saved))
	// The events of a pull request that is opened with labels come in any order. Running a job again measures again.
	reuse := e.Attempt <= 1 && slices.Contains([]string{"opened", "labeled", "unlabeled"}, e.Action)
	j.Kept = &keptMeasurement{Dir: filepath.Join(s.runner.Getenv("RUNNER_TEMP"), key), Reuse: reuse}
	s.setOutput("measurement-folder", j.Kept.Dir)
	s.setOutput("measurement-key", key+"-")
	s.setOutput("reuse", reuse)
}

// earlierMeasurement is nil unless one was restored for this run.
func (s *Step) earlierMeasurement(j *job) (*report.Report, origin) {
	own := origin{Run: s.event.RunID}
	if j.Kept == nil || !j.Kept.Reuse {
		return nil, own
	}
	var from origin
	data, _ := files.Read(filepath.Join(j.Kept.Dir, originFile), files.MaxSettingsBytes)
	r, err := report.Load(j.Kept.Dir)
	if restored, _ := os.ReadDir(j.Kept.Dir); len(restored) == 0 {
		return nil, own
	}
	// Julia was not installed, since there seemed to be no need of it.
	if err := errors.Join(err, json.Unmarshal(data, &from)); err != nil {
		reason := "the measurement that an earlier run kept cannot be read; run this job again: " + err.Error()
		return s.unmeasured(report.VerdictError, reason), own
	}
	// GitHub drops a waiting run for a newer one, so the event that added the label may never have had a run.
	if from.LabelCovers && len(j.Grant.Pulls) > 0 && len(j.Grant.Ledgers) == 0 {
		j.Grant.Whole = true
	}
	j.note("This commit was measured by an earlier run, which has the logs: %s. "+
		"Run this job again to measure anew.", s.event.RunURL(from.Run))
	return r, from
}

// keep saves a report for the runs that labels will start, unless it holds no finished measurement.
func (s *Step) keep(j *job, r *report.Report, from origin) error {
	stopped := r.Verdict == report.VerdictCancelled || r.Verdict == report.VerdictError && !r.NothingSettled
	if j.Kept == nil || stopped {
		return nil
	}
	from.LabelCovers = j.Grant.renewsLedger()
	data, err := json.Marshal(from)
	var encoded bytes.Buffer
	err = errors.Join(err, r.Encode(&encoded),
		files.Write(filepath.Join(j.Kept.Dir, report.FileName), encoded.Bytes()),
		files.Write(filepath.Join(j.Kept.Dir, originFile), data))
	s.setOutput("kept", err == nil)
	return err
}
