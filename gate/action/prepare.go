package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/github"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/targets"
)

// outVariable stands in for the input out. act deletes its workspace, so a dry
// run names a folder that lasts without an edit to the workflow.
const outVariable = "PERFGATE_OUT"

// Prepare does all that needs the token before any of the package's code runs.
// What stops a run is saved with the job, for the later steps to report.
func (s *Step) Prepare(ctx context.Context) error {
	dir, err := os.MkdirTemp(s.runner.Getenv("RUNNER_TEMP"), "perfgate-job-")
	if err != nil {
		return err
	}
	j := &job{path: filepath.Join(dir, "job.json"), Out: filepath.Join(dir, "report")}
	switch err := s.prepare(ctx, j); {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, targets.ErrNoBaseline), errors.Is(err, errNoRelease), errors.Is(err, errDeleted):
		j.Verdict, j.Reason = report.VerdictNotCompared, err.Error()
	case err != nil:
		j.Verdict, j.Reason = report.VerdictError, err.Error()
	}
	if err := j.save(); err != nil {
		return err
	}
	s.setOutput("job", j.path)
	s.setOutput("artifact", j.reportName())
	s.setOutput("upload", j.Artifact && !j.Dry)
	return nil
}

var (
	errDeleted = errors.New("the ref was deleted")
	errFork    = errors.New("this event has secrets and a token that can write, so it must not run a fork's code; " +
		"measure under pull_request, and comment from a workflow_run job with mode: publish")
)

func (s *Step) prepare(ctx context.Context, j *job) error {
	inputErr := j.readInputs(s.runner.GetInput)
	j.Inputs["out"] = cmp.Or(j.Inputs["out"], s.runner.Getenv(outVariable))
	settings, err := j.load(nil)
	if err != nil {
		// With the key unknown, another job's comment or artifact could be replaced.
		j.Comment, j.Artifact = false, false
		return errors.Join(inputErr, err)
	}
	j.adopt(settings, s.underAct())
	switch e := s.event; {
	case inputErr != nil:
		return inputErr
	case j.Mode == modePublish:
		return s.trustDefaultBranch(ctx, j, settings)
	case j.Mode == modeHistory:
		// It runs none of the package's code, so the last step does it all.
		return nil
	case e.Name == "pull_request_target" && (e.Pull == nil || e.Pull.Fork), e.Trigger != nil && e.Trigger.Fork:
		j.Comment = false
		return fmt.Errorf("refused under %s: %w", e.Name, errFork)
	case e.Deleted:
		return errDeleted
	}
	store, err := s.openStore(ctx, settings)
	if err != nil {
		return fmt.Errorf("%w; run actions/checkout first", err)
	}
	return errors.Join(s.plan(ctx, j, store), store.Close())
}

// openStore never trims the cache: the measuring step could not fetch again what was dropped.
func (s *Step) openStore(ctx context.Context, settings *config.Settings) (*targets.Store, error) {
	return targets.Open(ctx, targets.Options{
		Repo: settings.Repo, CacheDir: settings.CacheDir, CacheSize: math.MaxInt64, Remote: s.remote(), Token: s.token,
	})
}

// remote is where missing commits come from; empty for the clone's own remote.
func (s *Step) remote() string {
	if s.localTrial() {
		return ""
	}
	return s.event.RepoURL()
}

// plan decides what is compared, and under which configuration and acceptance.
func (s *Step) plan(ctx context.Context, j *job, store *targets.Store) error {
	c, err := s.change(ctx, store)
	if err != nil {
		return err
	}
	// An unsound file on the base must not stop the label that lets a repair through.
	settings, fileErr := s.trust(ctx, j, store, c.trusted)
	if !c.proposed && fileErr != nil {
		return fileErr
	}
	if fileErr == nil {
		s.provideRegistry(store, settings)
	}
	if !c.proposed && wantsBaseline(settings) {
		if c.baseline, err = s.baseline(ctx, store, c.candidate); err != nil {
			return err
		}
	}
	s.consult(ctx, j, store, c)
	var changed []string
	if c.hasBaseline() {
		if changed, err = store.Changed(ctx, c.baseline, c.candidate); err != nil {
			return err
		}
	}
	if c.proposed {
		if settings, err = j.proposedSettings(ctx, store, c, changed); err != nil {
			return err
		}
	}
	if err := j.readAdvisor(ctx, store, c.trusted, settings); err != nil {
		return err
	}
	if c.proposed {
		s.readTrends(ctx, j, store)
	}
	if j.Mode == modeMerge {
		return nil
	}
	j.Saved = settings.Profile != "" && (!c.proposed || j.trustsSaved(store.Subdir(), changed))
	s.chooseTargets(ctx, j, store, c, settings)
	l, needless := j.preview(ctx, store, settings)
	if needless {
		return nil
	}
	s.addAnchor(ctx, j, store, c)
	s.setOutput("install-julia", s.juliaToInstall(ctx, settings))
	s.requestCaches(j, store, c, settings)
	s.keepMeasurement(j, store.Subdir())
	return prefetch(ctx, store, l, settings)
}

// wantsBaseline is false when the settings choose the baselines themselves.
func wantsBaseline(settings *config.Settings) bool {
	return len(settings.Baseline) == 0 && settings.BaselineJulia == "" && settings.Profile != "release" && settings.Profile != "historical"
}

// consult reads what maintainers have accepted, and marks the comment as out of date.
func (s *Step) consult(ctx context.Context, j *job, store *targets.Store, c change) {
	switch {
	case s.event.Pull != nil:
		live := s.livePull(ctx)
		j.Grant = s.pullGrant(ctx, j, live)
		if !j.Comment || j.Dry || j.Shard.Index > 1 || j.Mode == modeMerge {
			return
		}
		// A token that cannot write is reported once, when the report is published.
		if err := s.markOutdated(ctx, j, live, s.claim()); !github.Refused(err) {
			s.warn("mark the comment as out of date", "", err)
		}
	case s.token != "" && s.event.Tag() == "" && !s.localTrial():
		pulls, err := s.pullsIn(ctx, store, c)
		if err != nil {
			s.runner.Infof("No acceptance carries over from a pull request. Reading one needs `permissions: pull-requests: read`: %v", err)
		}
		j.Grant = s.carriedGrant(ctx, j, pulls)
	}
}

// chooseTargets fills in the sides that the settings leave open.
func (s *Step) chooseTargets(ctx context.Context, j *job, store *targets.Store, c change, settings *config.Settings) {
	j.Baselines, j.Candidates, j.References = settings.Baseline, settings.Candidate, settings.Reference
	if len(j.Candidates) == 0 {
		j.Candidates = []string{name(c.candidate)}
	}
	if len(j.Baselines) > 0 || settings.BaselineJulia != "" || !c.hasBaseline() {
		return
	}
	j.Baselines = []string{name(c.baseline)}
	if shown := s.event.Name == "schedule" || c.proposed && bumpsVersion(ctx, store, c); !shown || settings.Profile != "" {
		return
	}
	release, err := releaseBefore(ctx, store, c.candidate, "")
	switch {
	case errors.Is(err, errNoRelease):
	case err != nil:
		j.note("The last release is not shown: %v.", err)
	case !slices.Contains(j.References, name(release)):
		j.References = append(slices.Clone(j.References), name(release))
	}
}

// preview makes the measuring step's lineup, less what a profile adds, which takes Julia to know.
// It also says whether that step will find nothing to measure. Any other fault is for that step to report.
func (j *job) preview(ctx context.Context, store *targets.Store, settings *config.Settings) (*lineup.Lineup, bool) {
	plain := *settings
	plain.Baseline, plain.Candidate, plain.Reference, plain.Profile = j.Baselines, j.Candidates, j.References, ""
	// The change may have named this program, so it must not run in the step that has the token.
	plain.BaselineJulia = ""
	l, err := lineup.Candidates(ctx, store, &plain)
	if err == nil {
		err = l.Complete(ctx, lineup.Declaration{})
	}
	if err == nil {
		err = l.SkipIgnored(ctx)
	}
	_, nothing := errors.AsType[lineup.NothingToCompare](err)
	return l, nothing && settings.BaselineJulia == "" && !lineup.NeedsDeclaration(settings)
}

// prefetch brings in what the measuring step will ask for, since that has no
// token. The run itself reports a target that cannot be had.
func prefetch(ctx context.Context, store *targets.Store, l *lineup.Lineup, settings *config.Settings) error {
	if settings.Profile != "" {
		_, _ = store.Releases(ctx)
	}
	// A suite's own policies may name these.
	for _, target := range settings.Targets {
		_, _ = l.Add(ctx, target, settings.Julia, nil)
	}
	for _, target := range l.Targets {
		if target.Problem == nil {
			// The files of a partial clone, and those in Git LFS, come only with a checkout.
			_, _ = store.Checkout(ctx, target.Revision, targets.Overlay{})
		}
	}
	return ctx.Err()
}
