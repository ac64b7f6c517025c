package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Subject is a workload, and where it can run.
type Subject struct {
	Site worker.Site
	// Task has a Problem when it cannot run.
	Task *suite.Task
}

// Job is one analyzer's work on one subject.
type Job struct {
	Subject
	Analyzer *Analyzer
	// Optional is true when the analyzer was not asked for by name.
	Optional bool
	// Samples is the number of operations that counters are read around.
	Samples int
	// lack says what keeps the analyzer from running in the subject's environment, or nothing.
	lack string
}

// Jobs crosses analyzers with subjects, one analyzer after another.
func Jobs(analyzers []*Analyzer, subjects []Subject, optional bool, samples int) []Job {
	projects := map[string]map[string]string{}
	lack := func(s Subject, a *Analyzer) string {
		env := s.Site.Env
		if _, read := projects[env.Project]; !read {
			// A project that cannot be read has stopped the workload too, which is reported.
			projects[env.Project], _ = listedPackages(env.Project, nil)
		}
		return a.lacks(env.Julia.Minor(), projects[env.Project])
	}
	var jobs []Job
	for _, a := range analyzers {
		chosen := subjects
		if a.whole && len(subjects) > 0 {
			at := max(slices.IndexFunc(subjects, func(s Subject) bool { return lack(s, a) == "" }), 0)
			whole := &suite.Task{Workload: report.Workload{Name: saved.WholePackage}}
			chosen = []Subject{{subjects[at].Site, whole}}
		}
		for _, s := range chosen {
			jobs = append(jobs, Job{s, a, optional, samples, lack(s, a)})
		}
	}
	return jobs
}

// obstacle is what is known, without a worker, to keep the job from running; nil if nothing is.
func (j Job) obstacle() *report.Problem {
	lack := j.lack
	switch {
	case j.Task.Problem != nil:
		return j.Task.Problem
	case j.Task.Standalone != nil:
		lack = "the workload is a process of its own"
	case lack == "":
		return nil
	}
	return &report.Problem{Cause: report.CauseUnavailable, Message: lack}
}

var errDeadline = errors.New("the deadline passed")

// Run does the job in a fresh worker, within the site's timeout.
func (j Job) Run(ctx context.Context, seed uint32) saved.Record {
	started, a := time.Now(), j.begin(nil)
	if problem := j.obstacle(); problem != nil {
		a.inWorkload = true
		return a.conclude(ctx, problem)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, j.Site.Timeout, fmt.Errorf("%w after %v (--timeout)", errDeadline, j.Site.Timeout))
	defer cancel()
	var err error
	if a.session, err = suite.Open(ctx, j.Site, seed); err == nil {
		defer a.session.Close()
		err = a.perform(ctx)
	}
	a.WorkerSeconds = time.Since(started).Seconds()
	return a.conclude(ctx, err)
}

// analysis is a job under way, and its record so far.
type analysis struct {
	saved.Record
	job     Job
	session *suite.Session
	// first is the lifecycle that comes before an analyzer.
	first lived
	// inWorkload is true while an error would be the workload's, and not the analyzer's.
	inWorkload bool
}

func (j Job) begin(session *suite.Session) *analysis {
	spec := j.Site
	a := &analysis{job: j, session: session, Record: saved.Record{
		Tool: j.Analyzer.Name, Scenario: j.Task.Name, Implementation: "default", WorkloadID: j.Task.ID, Optional: j.Optional,
		Correctness: report.OutcomeNotChecked, Quality: report.OutcomeNotChecked, Performance: report.OutcomeNotCompared,
		Package: spec.Env.Package, Findings: []saved.Finding{},
		Configuration: saved.Values{"os": runtime.GOOS, "arch": runtime.GOARCH, "threads": spec.Threads},
		Runtime:       saved.Values{"language": "julia", "version": spec.Env.Julia.Version, "threads": spec.Threads},
	}}
	if j.Analyzer.whole {
		a.Implementation = saved.WholePackage
	}
	if at := j.Task.Location; at != nil {
		a.Source, a.Location = at.File, (*saved.Place)(at)
	}
	return a
}

func (a *analysis) call(ctx context.Context, reply any, request ...string) error {
	return a.session.Call(ctx, a.job.Site.Timeout, request, reply)
}

// perform runs the analyzer, after one lifecycle has shown the workload to be right.
func (a *analysis) perform(ctx context.Context) error {
	if err := extend(ctx, a.session, "analysis.jl"); err != nil {
		return err
	}
	if analyzer := a.job.Analyzer; !analyzer.cold && !analyzer.whole {
		if err := a.session.Track(ctx); err != nil {
			return err
		}
		if err := a.load(ctx); err != nil {
			return err
		}
		var err error
		if a.first, err = a.lifecycle(ctx); err != nil {
			return err
		}
	}
	return a.job.Analyzer.run(ctx, a)
}

// load loads the package and the workload's source, and calls its factory.
func (a *analysis) load(ctx context.Context) error {
	a.inWorkload = true
	if _, err := a.session.Ready(ctx, a.job.Task); err != nil {
		return err
	}
	_, err := a.session.Take(ctx, a.job.Site.Timeout, a.job.Task.ID, worker.Turn{Evals: 1})
	return err
}

// lived is the cost of a lifecycle.
type lived struct {
	worker.Timing
	// Compiling is the part of Wall that went to the compiler.
	Compiling float64
}

// lifecycle prepares, runs and verifies the workload once.
func (a *analysis) lifecycle(ctx context.Context) (l lived, err error) {
	err = a.exercise(ctx, &l, "compiling-lifecycle")
	return l, err
}

// exercise calls a verb that runs the workload and checks its answer.
func (a *analysis) exercise(ctx context.Context, reply any, verb string) error {
	task := a.job.Task
	a.inWorkload = true
	err := a.repeated(a.call(ctx, reply, verb, task.ID))
	if a.inWorkload = err != nil; err == nil && task.Verified {
		a.Correctness = report.OutcomePassed
	}
	return err
}

// repeated excuses a test item that passed once and fails when it is run again, which it need not survive.
func (a *analysis) repeated(err error) error {
	if problem, ok := errors.AsType[*report.Problem](err); ok && a.job.Task.Cold && a.Correctness == report.OutcomePassed && a.session.Alive() {
		return &report.Problem{Cause: report.CauseUnavailable, Message: "the test item cannot run twice in one process: " + problem.Message}
	}
	return err
}

func (a *analysis) find(rule, message string, at report.Location) {
	f := saved.Finding{Rule: rule, Severity: "warning", Message: message, Location: saved.Place(at), Evidence: saved.Values{}}
	if !slices.ContainsFunc(a.Findings, func(g saved.Finding) bool { return g.Rule == rule && g.Location == f.Location && g.Message == message }) {
		a.Findings = append(a.Findings, f)
	}
}

// findHere adds a finding about the workload as a whole.
func (a *analysis) findHere(rule, message string) {
	a.find(rule, message, *cmp.Or(a.job.Task.Location, &report.Location{}))
}

// conclude gives the record the status that goes with how the work ended.
func (a *analysis) conclude(ctx context.Context, err error) saved.Record {
	problem, _ := errors.AsType[*report.Problem](err)
	switch {
	case err == nil:
		a.Status, a.Limitations = saved.StatusComplete, append(a.Limitations, a.job.Analyzer.limits...)
		if a.job.Analyzer.static {
			a.AnalysisScope = a.job.Analyzer.scope
		} else {
			a.MeasurementScope = a.job.Analyzer.scope
		}
		return a.Record
	case errors.Is(err, errDeadline) || problem != nil && problem.Cause == report.CauseTimeout:
		a.Status = saved.StatusTimeout
	case problem == nil && ctx.Err() != nil:
		a.Status = saved.StatusCancelled
	case problem != nil && !problem.Cause.Broken():
		a.Status = saved.StatusUnavailable
	case problem != nil && a.inWorkload:
		a.Status, a.Correctness = saved.StatusInvalid, report.OutcomeFailed
	default:
		a.Status = saved.StatusError
	}
	a.Message, a.Measurements = err.Error(), nil
	if problem != nil && problem.Location != nil {
		a.Location = (*saved.Place)(problem.Location)
	}
	return a.Record
}
