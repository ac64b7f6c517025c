package gate

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// Lab is the state of one run. Its stages are called in the order Resolve,
// Prepare, Survey, and each fills in more of the report.
type Lab struct {
	Settings *config.Settings
	Report   *report.Report
	// Store is open after Resolve.
	Store *targets.Store
	// Groups holds, after Survey, where and how each workload runs on each target.
	Groups []*measure.Group

	// sides are the targets, the leading candidate first. Its suite runs on all.
	sides   []*side
	suites  []*preparedSuite
	bench   *measure.Bench
	scratch *worker.Scratch
	runtime string
	home    *cache.Entry
	// compiling is the runtime's compilation by each Julia, which goes on beside the checkouts.
	compiling map[string]func() error
	// furnished are all stands that were made, and prepared all files that workers rely on.
	furnished []*stand
	prepared  watch
	// cancelled is closed when the run is.
	cancelled <-chan struct{}

	progress   func(report.Progress)
	phaseStart time.Time
	mu         sync.Mutex
}

// NewLab starts a run. The caller must close it. progress may be nil.
func NewLab(settings *config.Settings, progress func(report.Progress)) *Lab {
	if progress == nil {
		progress = func(report.Progress) {}
	}
	run := report.Run{
		Version: settings.Version, Started: time.Now(), Seed: settings.Seed, Threads: settings.Threads, Flags: settings.Flags(),
		OS: runtime.GOOS, Arch: runtime.GOARCH, CPU: cpuid.CPU.BrandName, Cores: runtime.NumCPU(),
	}
	if run.Seed == 0 {
		run.Seed = 1 + rand.Uint32N(1<<31)
	}
	if shard := settings.Shard; shard.Count > 0 {
		run.Shard = &report.Shard{Index: shard.Index, Count: shard.Count}
	}
	return &Lab{
		Settings: settings, progress: progress, compiling: map[string]func() error{},
		Report: &report.Report{SchemaVersion: report.SchemaVersion, Run: run, Policy: settings.Policy(), Notes: slices.Clone(settings.Notes)},
	}
}

// Close removes what the run left behind and hands its checkouts back to the cache.
func (l *Lab) Close() {
	for _, wait := range l.compiling {
		_ = wait()
	}
	if l.scratch != nil {
		l.scratch.Remove()
	}
	if l.home != nil {
		_ = l.home.Release()
	}
	for depot := range l.depots() {
		worker.DropDrafts(depot)
	}
	if l.Store != nil {
		// Failing to trim the cache does not touch the verdict.
		_ = l.Store.Close()
	}
}

// depots gives the label of the target whose compiled code each one holds.
func (l *Lab) depots() map[string]string {
	owners := map[string]string{}
	for _, st := range l.furnished {
		if depot := st.site.Env.Depot; depot != "" {
			owners[depot] = st.side.label()
		}
	}
	return owners
}

// budget is the time for all that follows preparation.
func (l *Lab) budget() time.Duration {
	if l.Settings.Budget > 0 {
		return l.Settings.Budget
	}
	return 5 * time.Minute * time.Duration(max(len(l.sides), 2))
}

// StartBudget returns a context that ends with the budget.
func (l *Lab) StartBudget(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, l.budget(), measure.ErrBudget)
}

// phase ends the current stage and starts the one named, if any.
func (l *Lab) phase(name string) {
	run := &l.Report.Run
	if !l.phaseStart.IsZero() {
		run.Phases[len(run.Phases)-1].Seconds = time.Since(l.phaseStart).Seconds()
	}
	if l.phaseStart = (time.Time{}); name != "" {
		l.phaseStart = time.Now()
		run.Phases = append(run.Phases, report.Phase{Name: name})
		l.progress(report.Progress{Phase: name})
	}
}

// note adds a fact about the whole run, once.
func (l *Lab) note(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Contains(l.Report.Notes, text) {
		l.Report.Notes = append(l.Report.Notes, text)
	}
}
