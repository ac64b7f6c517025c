// Package config declares every setting once, for the command's flag, the
// Action's input and the key of perfgate.toml, which all have the same name.
// A flag or input outranks the file, the file outranks what PerfChecker's editor
// has saved, and that outranks the default.
//
// A verb embeds the groups of flags that it takes, or [RunFlags], and reads
// them with [FromFlags]. The Action uses [FromInputs]. Either is followed by
// [Settings.LoadFile] or [Settings.ApplyFile]. Tests start from [Default].
//
// Besides kong's tags, a setting has a "setting" tag that lists its traits:
//
//	local    is not a key of the file
//	repeat   is among the words that repeat a run
//	path     is a path, made absolute on loading
//	inside   is a path that is looked for in the package's folder first
//	program  is an executable: a path if it has a separator, else a name on PATH
//	commas   is a list that an input may also separate with commas
//	metrics  is a list of METRIC=VALUE, which the file may write as a table
package config

import (
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Settings is everything that a run is told.
type Settings struct {
	RunFlags
	Publishing

	// Rules are the file's: its limit and ceiling keys, then its [[rule]] tables.
	Rules []report.Rule
	// Accepted holds the file's [[accept]] tables and whatever the caller adds.
	Accepted []report.Acceptance
	// Comparisons are the file's [[comparison]] tables. An empty Candidate
	// stands for each of the run's candidates.
	Comparisons []report.Pairing
	// Targets are the file's [[target]] tables.
	Targets []Target
	// Providers are the file's [[provider]] tables.
	Providers []Provider
	// SelectedIDs are the workloads that Selection names; nil selects all.
	SelectedIDs []string

	// Saved is what PerfChecker's editor has saved and no setting stands for.
	Saved Saved

	// Remote is for fetching commits that the checkout lacks.
	Remote string
	// Version is that of perfgate.
	Version string
	// Withheld names further variables to keep from Julia, such as an advisor's key.
	Withheld []string
	// MinWorkers is the fewest workers a side that every gated row gets.
	MinWorkers int
	// Rough asks only for enough evidence to tell where a search should look.
	Rough bool
	// Notes are copied to the report.
	Notes []string

	given map[string]given
	// fromFile describes what files added to the rules and tables.
	fromFile []report.Setting
}

// RunFlags are the flags of a whole run.
type RunFlags struct {
	Common
	Revisions `group:"What to compare:"`
	Selecting `group:"Which workloads:"`
	Judging   `group:"How to judge:"`
	Measuring `group:"How to measure:"`
	Advising  `group:"How to measure:"`
	Workers   `group:"Workers:"`
}

// Common are the flags of every verb that runs Julia.
type Common struct {
	Repo  string `name:"repo" setting:"local,path" default:"." placeholder:"DIR" help:"The package's folder, which may be below the Git root."`
	Julia string `name:"julia" setting:"repeat,program" default:"julia" placeholder:"EXE" help:"The Julia executable."`
	Out   string `name:"out" setting:"local,path" default:"perfgate-report" placeholder:"DIR" help:"The folder for the report."`
}

// Revisions are the flags that choose the targets.
type Revisions struct {
	Baseline      []string           `name:"baseline" setting:"commas" sep:"none" placeholder:"REV" example:"latest-release" help:"A revision to compare against. Without one: the merge-base with the default branch."`
	Candidate     []string           `name:"candidate" setting:"commas" sep:"none" placeholder:"REV" example:"HEAD" help:"A revision to judge. Without one: the working tree."`
	Reference     []string           `name:"reference" setting:"commas" sep:"none" placeholder:"REV" example:"v1.0.0" help:"A baseline that is shown and not gated."`
	Aggregate     report.Aggregation `name:"aggregate" setting:"" choices:"median,mean,minimum,maximum" placeholder:"HOW" example:"median" help:"Treat all baselines as one group, combined by median, mean, minimum or maximum."`
	Profile       string             `name:"profile" setting:"" choices:"quick,ci,historical,release" placeholder:"NAME" example:"release" help:"Also measure past releases: quick, ci, historical or release."`
	BaselineJulia string             `name:"baseline-julia" setting:"repeat,program" placeholder:"EXE" example:"julia-lts" help:"The Julia executable for the baselines, to compare versions of Julia."`
	Ignore        []string           `name:"ignore" setting:"repeat" sep:"none" default:"**/*.md\ndocs/**" placeholder:"GLOB" help:"Paths whose change alone needs no measuring."`
}

// Selecting are the flags that choose the workloads.
type Selecting struct {
	Deriving
	Only        []string `name:"only" setting:"" sep:"none" placeholder:"GLOB" example:"parse/*" help:"Measure only the workloads whose name matches."`
	Selection   string   `name:"selection" setting:"path" placeholder:"FILE" example:"perf/selection.json" help:"A selection of workloads and targets, as report.html saves it."`
	Tags        []string `name:"tags" setting:"repeat,commas" placeholder:"TAG" example:"perf" help:"Measure only the workloads that have one of these tags."`
	ExcludeTags []string `name:"exclude-tags" setting:"repeat,commas" placeholder:"TAG" example:"slow" help:"Leave out the workloads that have one of these tags."`
	Script      string   `name:"script" setting:"repeat,path,inside" placeholder:"FILE" example:"benchmark/benchmarks.jl" help:"The script of a BenchmarkTools or Chairmarks suite. Without it: the one in a usual place."`
	Suite       string   `name:"suite" setting:"repeat,path,inside" placeholder:"FILE" example:"perf/suite.jl" help:"The file of a feature suite."`
	Factory     string   `name:"factory" setting:"repeat" placeholder:"NAME" example:"build_suite" help:"The function that builds the feature suite."`
	Shard       Shard    `name:"shard" setting:"local" placeholder:"I/N" help:"Measure part I of N of the workloads, for perfgate merge to join."`
}

// Deriving is the flag that has the tests run for their calls.
type Deriving struct {
	Derive string `name:"derive" setting:"repeat" choices:"gaps,all,off" default:"gaps" placeholder:"WHAT" help:"Run the tests and measure their calls: of the edited code that no workload reaches (gaps), of all code, or off."`
}

// The values of Derive besides its default.
const (
	DeriveAll = "all"
	DeriveOff = "off"
)

// Judging are the flags that set the policy. Limit and Ceiling hold only what
// flags or inputs gave; the file's are in [Settings.Rules].
type Judging struct {
	Limit      []string `name:"limit" setting:"repeat,metrics" sep:"none" placeholder:"METRIC=PERCENT" example:"time=10%" help:"The slowdown allowed, such as time=10% or parse/*:bytes=0%."`
	Ceiling    []string `name:"ceiling" setting:"repeat,metrics" sep:"none" placeholder:"METRIC=VALUE" example:"parse/*:allocations=0" help:"A bound on the candidate's own value, such as time=2ms or parse/*:allocations=0."`
	ReportOnly []string `name:"report-only" setting:"repeat" sep:"none" placeholder:"GLOB" example:"io/*" help:"Show the matching workloads without gating on them."`
	Strict     bool     `name:"strict" setting:"repeat" negatable:"" default:"false" help:"Exit 1 when the run is inconclusive."`

	RequireMeasured bool `name:"require-measured" setting:"repeat" negatable:"" default:"false" help:"Exit 1 when no workload measures an edited function."`
}

// Measuring are the flags that shape the measurement and what follows it.
type Measuring struct {
	Budget     time.Duration `name:"budget" setting:"repeat" placeholder:"DURATION" example:"10m" help:"The time for all that follows preparation. Without it: five minutes for each target."`
	Seed       uint32        `name:"seed" setting:"repeat" placeholder:"N" example:"1" help:"The seed for the order of turns and the workloads' random numbers. Without it: a random one."`
	Full       bool          `name:"full" setting:"repeat" negatable:"" default:"false" help:"Measure every workload in full, also those that the change does not touch."`
	Explain    bool          `name:"explain" setting:"repeat" negatable:"" default:"true" help:"Profile each regression to say where the time went."`
	Precompile bool          `name:"precompile" setting:"repeat" negatable:"" default:"false" help:"Also measure precompile_time."`
}

// Advising is the flag that enables an advisor.
type Advising struct {
	AdvisorConfig string `name:"advisor-config" setting:"path" placeholder:"FILE" example:"perf/advisor.json" help:"An advisor's configuration, to add its prose to the report."`
}

// Workers are the flags for Julia's processes and environments.
type Workers struct {
	Project    string        `name:"project" setting:"repeat,path,inside" placeholder:"DIR" example:"perf" help:"The Julia environment of the workers."`
	Timeout    time.Duration `name:"timeout" setting:"repeat" default:"2m" placeholder:"DURATION" help:"The time for one workload in one worker."`
	Grace      time.Duration `name:"grace" setting:"repeat" default:"5s" placeholder:"DURATION" help:"The time for a workload's cleanup when the run is cancelled, up to 60s."`
	Threads    int           `name:"threads" setting:"repeat" default:"1" placeholder:"N" help:"The number of Julia threads in each worker."`
	JuliaFlags []string      `name:"julia-flags" setting:"repeat" sep:"none" placeholder:"FLAG" example:"--check-bounds=yes" help:"A flag for every Julia that builds or measures, such as -O3."`
	CacheDir   string        `name:"cache-dir" setting:"local,path" placeholder:"DIR" help:"The folder for checkouts and environments. Without it: PERFGATE_CACHE_DIR, else perfgate in the user's cache folder."`
	CacheSize  Bytes         `name:"cache-size" setting:"local" default:"2GiB" placeholder:"SIZE" help:"The size to which the cache is trimmed."`
}

// Publishing are the settings of the Action and of perfgate publish.
type Publishing struct {
	CommentKey      string `name:"comment-key" setting:"" placeholder:"KEY" example:"linux" help:"Keeps this job's comment apart from those of other perfgate jobs."`
	Plots           string `name:"plots" setting:"" choices:"mermaid,branch,none" default:"mermaid" placeholder:"HOW" help:"How the comment shows plots: mermaid, branch or none."`
	PlotsBranch     string `name:"plots-branch" setting:"" default:"perfgate-plots" placeholder:"BRANCH" help:"The branch that holds the images when plots is branch."`
	HistoryBranch   string `name:"history-branch" setting:"" default:"perfgate-history" placeholder:"BRANCH" help:"The branch on which a job with mode history keeps the results of pushes. Any comment-key is added to its name."`
	AcceptLabel     string `name:"accept-label" setting:"" default:"perf-accepted" placeholder:"LABEL" help:"The pull request label that accepts its regressions."`
	DryRun          *bool  `name:"dry-run" setting:"local" negatable:"" help:"Write nothing to GitHub. Without it: dry under act only."`
	AttachToRelease bool   `name:"attach-to-release" setting:"" negatable:"" default:"false" help:"On a release event, attach the report to the release."`
}

// Target is a named revision, for baseline, candidate and comparisons to refer to.
type Target struct {
	Label    string
	Revision string
	// Source is another repository: a URL, owner/repo or an absolute path.
	Source string
	// Version stands for the package's own in a suite's version windows.
	Version string
	// Julia is the executable for this target; empty for the run's.
	Julia string
}

// Provider is an external command that is measured as a workload.
type Provider struct {
	Name    string
	Command []string
}
