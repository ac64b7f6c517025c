// Package prepare turns a lineup into sites: revisions that are checked out around
// the leading candidate's suite, have their dependencies and are precompiled.
package prepare

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets"
)

// Workspace owns the folders that a run prepares, from [Open] to [Workspace.Close].
type Workspace struct {
	Settings *config.Settings
	Store    *targets.Store
	// Seed is for workers that are in no round.
	Seed uint32

	cancelled <-chan struct{}
	scratch   *worker.Scratch
	runtime   *cache.Entry
	// julias are keyed as the settings name them. compiling waits for one, by its path, to have compiled the runtime.
	julias    map[string]worker.Julia
	compiling map[string]func() error
	// sources are keyed by label.
	sources map[string]*source
	// donor is the one whose suites run on every target, and todaysSuite makes that the working tree.
	donor       *source
	todaysSuite bool
	// others are the stores of a feature suite's other packages.
	others []*targets.Store
	// depots gives the label of the target whose compiled code each one holds.
	depots  map[string]string
	watched watch

	mu    sync.Mutex
	notes []string
}

// Open opens the repository and the cache.
func Open(ctx context.Context, s *config.Settings, seed uint32) (*Workspace, error) {
	store, err := targets.Open(ctx, targets.Options{
		Repo: s.Repo, CacheDir: s.CacheDir, CacheSize: int64(s.CacheSize), Logs: logs(s), Remote: s.Remote,
	})
	if err != nil {
		return nil, err
	}
	return &Workspace{
		Settings: s, Store: store, Seed: seed, cancelled: ctx.Done(), julias: map[string]worker.Julia{},
		compiling: map[string]func() error{}, sources: map[string]*source{}, depots: map[string]string{},
	}, nil
}

// openOther opens the repository of another package, which stays open until [Workspace.Close].
func (w *Workspace) openOther(ctx context.Context, folder string) (*targets.Store, error) {
	s := w.Settings
	store, err := targets.Open(ctx, targets.Options{Repo: folder, CacheDir: s.CacheDir, CacheSize: int64(s.CacheSize)})
	if err == nil {
		w.others = append(w.others, store)
	}
	return store, err
}

func logs(s *config.Settings) string { return filepath.Join(s.Out, "logs") }

// Close removes what the run left behind and hands its checkouts back to the cache.
// Failing to trim the cache does not touch the verdict.
func (w *Workspace) Close() {
	for _, wait := range w.compiling {
		_ = wait()
	}
	if w.scratch != nil {
		w.scratch.Remove()
	}
	if w.runtime != nil {
		_ = w.runtime.Release()
	}
	for depot := range w.depots {
		worker.DropDrafts(depot)
	}
	for _, store := range append(w.others, w.Store) {
		_ = store.Close()
	}
}

// Note adds a fact about the whole run. Any goroutine may call it.
func (w *Workspace) Note(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.notes = append(w.notes, text)
}

// Notes are those so far.
func (w *Workspace) Notes() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.notes)
}

// findJulia also has it start compiling the runtime, which goes on beside the checkouts.
func (w *Workspace) findJulia(ctx context.Context, exe string) (worker.Julia, error) {
	if julia, found := w.julias[exe]; found {
		return julia, nil
	}
	julia, err := worker.Find(ctx, exe)
	if err == nil && w.runtime == nil {
		w.runtime, err = worker.Install(w.Settings.CacheDir)
	}
	if err == nil && w.scratch == nil {
		w.watched.add(inRuntime, "perfgate", filepath.Join(w.runtime.Dir, "PerfgateWorker"))
		w.scratch, err = worker.NewScratch(w.Settings.CacheDir)
	}
	if err != nil {
		return julia, err
	}
	julia.Withhold, julia.Scratch = w.Settings.Withheld, w.scratch.Dir
	w.julias[exe] = julia
	if caveat := julia.Caveat(); caveat != "" {
		w.Note(caveat)
	}
	if w.compiling[julia.Exe] == nil {
		compile := sync.OnceValue(func() error { return julia.Compile(ctx, w.runtime.Dir) })
		w.compiling[julia.Exe] = compile
		go func() { _ = compile() }()
	}
	return julia, nil
}

var notInFileNames = regexp.MustCompile(`[^\w.-]+`)

// site is a source in an environment. purpose names its log.
func (w *Workspace) site(s *source, purpose string, env worker.Env) worker.Site {
	settings, target := w.Settings, s.Target.Target
	target.Version = cmp.Or(s.PosesAs, target.Version)
	log := fmt.Sprintf("%s-%d-%.40s", purpose, s.number, notInFileNames.ReplaceAllString(s.Label, "_")) + report.LogSuffix
	return worker.Site{
		Target: target, Env: env, Runtime: w.runtime.Dir, Scratch: w.scratch.Dir, Log: filepath.Join(logs(settings), log),
		Threads: settings.Threads, Flags: strings.Fields(strings.Join(settings.JuliaFlags, " ")),
		Timeout: settings.Timeout, Grace: settings.Grace, Cancelled: w.cancelled, Warn: w.Note,
	}
}

// Bare is a target's own files with no environment, which is enough to list a static format.
func (w *Workspace) Bare(ctx context.Context, t *lineup.Target) (worker.Site, error) {
	s, err := w.source(ctx, t)
	if err != nil {
		return worker.Site{}, err
	}
	c, err := w.ownCheckout(ctx, s)
	if err != nil {
		return worker.Site{}, err
	}
	return w.site(s, "listing", worker.Env{
		Julia: s.julia, Project: w.scratch.Dir, Depot: w.scratch.Dir,
		Root: c.Root, Dir: c.Dir, Package: c.Package, UUID: c.UUID,
	}), nil
}

// InSession runs do in a fresh worker, and tells a problem of the user's code, in that step, from an error.
func (w *Workspace) InSession(
	ctx context.Context, site worker.Site, step report.Step, do func(*suite.Session) error,
) (*report.Problem, error) {
	if err := w.compiling[site.Env.Julia.Exe](); err != nil {
		return nil, err
	}
	session, err := suite.Open(ctx, site, w.Seed)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return report.AsProblem(do(session), step)
}

// list finds the tasks that a format declares at dir.
func (w *Workspace) list(
	ctx context.Context, format suite.Format, site worker.Site, dir string,
) (listing suite.Listing, problem *report.Problem, err error) {
	problem, err = Twice(func() (*report.Problem, error) {
		return w.InSession(ctx, site, report.StepSuite, func(session *suite.Session) (err error) {
			listing, err = format.List(ctx, session, dir)
			return err
		})
	})
	return listing, problem, err
}

// Twice tries again what goes wrong, since anything may kill a process once.
func Twice(try func() (*report.Problem, error)) (*report.Problem, error) {
	if problem, err := try(); problem == nil || !problem.Cause.Broken() {
		return problem, err
	}
	return try()
}
