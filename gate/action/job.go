package action

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// The values of the input mode.
const (
	modeMeasure = "measure"
	modeMerge   = "merge"
	modePublish = "publish"
	modeHistory = "history"
)

// jobVariable names the job's file to the steps after the first.
const jobVariable = "PERFGATE_JOB"

// job is all that the first step found out. It holds no credential.
type job struct {
	// Inputs are the settings as the workflow gave them, and File is the
	// perfgate.toml that is in force.
	Inputs map[string]string
	File   []byte
	// Saved says whether what PerfChecker's editor saved in the checkout applies too.
	Saved bool
	// Advisor is the advisor's configuration, from a revision that is trusted.
	Advisor []byte

	// The Action's own inputs.
	Mode, Shards, Author string
	Comment, Artifact    bool

	config.Publishing
	Out   string
	Shard report.Shard
	Dry   bool

	// The targets, as names that need no more fetching.
	Baselines, Candidates, References []string
	Grant                             grant
	Notes                             []string
	// Trends are from the kept history, for a pull request's comment.
	Trends []history.Trend

	// Caching is nil when the depot and the targets are not cached, and Kept when the measurement is not.
	Caching *caching
	Kept    *keptMeasurement

	// Verdict and Reason are set when the run ends without being measured.
	Verdict report.Verdict
	Reason  string
	// Written is true once this run's report is in Out.
	Written bool

	path string
}

// readInputs takes the Action's own inputs, and keeps the settings' as they are.
func (j *job) readInputs(input func(string) string) error {
	j.Inputs = map[string]string{}
	for _, setting := range config.Inputs() {
		j.Inputs[setting.Name] = input(setting.Name)
	}
	j.Mode, j.Shards, j.Author = input("mode"), input("shards"), input("comment-author")
	for _, name := range []string{"cache", "artifact", "comment"} {
		if _, err := strconv.ParseBool(input(name)); err != nil {
			return fmt.Errorf("input %s: %q is neither true nor false", name, input(name))
		}
	}
	j.Comment, j.Artifact = enabled(input("comment")), enabled(input("artifact"))
	if !slices.Contains([]string{modeMeasure, modeMerge, modePublish, modeHistory}, j.Mode) {
		return fmt.Errorf("input mode: %q is not measure, merge, publish or history", j.Mode)
	}
	return nil
}

func enabled(input string) bool {
	on, _ := strconv.ParseBool(input)
	return on
}

// load returns the inputs over a perfgate.toml over the defaults.
func (j *job) load(file []byte) (*config.Settings, error) {
	settings, err := config.FromInputs(func(name string) string { return j.Inputs[name] })
	if err != nil {
		return nil, err
	}
	return settings, settings.ApplyFile(file)
}

// adopt takes the settings that say where the report goes.
func (j *job) adopt(settings *config.Settings, underAct bool) {
	j.Publishing, j.Out, j.Dry = settings.Publishing, settings.Out, underAct
	j.Shard = report.Shard{Index: settings.Shard.Index, Count: settings.Shard.Count}
	if settings.DryRun != nil {
		j.Dry = *settings.DryRun
	}
}

func (j *job) note(format string, args ...any) {
	j.Notes = append(j.Notes, fmt.Sprintf(format, args...))
}

func (j *job) sharded() bool { return j.Shard.Count > 0 }

// reportName is the name of the artifact, and of the files on a release.
func (j *job) reportName() string {
	name := "perfgate-report"
	if j.sharded() {
		name = fmt.Sprint("perfgate-shard-", j.Shard.Index)
	}
	if j.CommentKey != "" {
		name += "-" + url.QueryEscape(j.CommentKey)
	}
	return name
}

// unmeasured is the report of a run that ended for this reason.
func (s *Step) unmeasured(verdict report.Verdict, reason string) *report.Report {
	return &report.Report{SchemaVersion: report.SchemaVersion, Verdict: verdict, Reason: reason, Run: report.Run{Version: s.version}}
}

func (j *job) save() error {
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	return files.Write(j.path, data)
}

func (s *Step) loadJob() (*job, error) {
	j := &job{path: s.runner.Getenv(jobVariable)}
	data, err := os.ReadFile(j.path)
	if err != nil {
		return nil, fmt.Errorf("%s must name the file that the prepare step wrote: %w", jobVariable, err)
	}
	return j, json.Unmarshal(data, j)
}
