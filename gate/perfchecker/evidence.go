package perfchecker

// A bundle's observations become a report's evidence.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
	"github.com/perfgate-jl/perfgate/gate/version"
)

// OneProcess is why a bundle's comparisons cannot be settled.
const OneProcess = "a bundle has one process for each target, which cannot tell a change from noise; `perfgate run` can"

// Bounds on a bundle, each of whose targets is set against every workload.
const (
	maxTargets = 500
	maxCells   = 200_000
)

var (
	builtIn = map[string]report.Metric{
		"julia.wall.time": report.MetricTime, "julia.gc.time": report.MetricGCTime,
		"julia.alloc.bytes": report.MetricBytes, "julia.alloc.count": report.MetricAllocations,
	}
	nanoseconds = map[string]float64{"s": 1e9, "seconds": 1e9, "ms": 1e6, "us": 1e3}
	frameLabel  = regexp.MustCompile(`^(.*) \((.*):(-?\d+)\)$`)
)

// cell is what a bundle has on one workload and one target.
type cell struct {
	key     string
	problem *report.Problem
	// samples are whole evaluations, and sites the parts of one.
	samples map[report.Metric][]float64
	sites   map[report.Metric]float64
	profile report.Profile
	frames  map[string]int
}

// sheet is one workload, with a cell for each target's label.
type sheet struct {
	report.Workload
	run   plannedRun
	cells map[string]*cell
}

type evidence struct {
	sheets  []*sheet
	byCase  map[string]*sheet
	targets []report.Target
	// explained is true once a workload has an error of its own.
	explained bool
}

func (e *evidence) checkSize() error {
	switch {
	case len(e.targets) > maxTargets:
		return fmt.Errorf("its targets are over the limit of %d", maxTargets)
	case len(e.targets)*len(e.sheets) > maxCells:
		return fmt.Errorf("its workloads times its targets are over the limit of %d", maxCells)
	}
	return nil
}

func (e *evidence) cell(caseID, label string) (*sheet, *cell) {
	s := e.byCase[caseID]
	if s == nil {
		s = &sheet{Workload: report.Workload{ID: caseID, Name: caseID, Kind: report.KindFeature}, cells: map[string]*cell{}}
		e.byCase[caseID], e.sheets = s, append(e.sheets, s)
	}
	if s.cells[label] == nil {
		s.cells[label] = &cell{samples: map[report.Metric][]float64{}, sites: map[report.Metric]float64{}, frames: map[string]int{}}
		if !slices.ContainsFunc(e.targets, func(t report.Target) bool { return t.Label == label }) {
			e.targets = append(e.targets, report.Target{Label: label, Kind: report.TargetCommit})
		}
	}
	return s, s.cells[label]
}

func (b *bundle) report() (*report.Report, error) {
	e := &evidence{byCase: map[string]*sheet{}}
	r := &report.Report{
		SchemaVersion: report.SchemaVersion, Package: b.Suite, Notes: []string{"This is a PerfChecker run bundle, and its digests match."},
		Run: report.Run{Threads: b.Runtime.Threads, OS: strings.ToLower(b.Environment.OS), Arch: b.Environment.Architecture},
	}
	if !b.verified {
		r.Notes[0] = "This is a PerfChecker run bundle with no " + integrityFile + ", so nothing shows that it is as it was written."
	}
	const stamp = "2006-01-02T15:04:05"
	r.Run.Started, _ = time.Parse(stamp, b.Started)
	if finished, err := time.Parse(stamp, b.Finished); err == nil && !r.Run.Started.IsZero() {
		r.Run.Seconds = finished.Sub(r.Run.Started).Seconds()
	}
	kinds := map[string]string{}
	for _, run := range b.Plan.Runs {
		s, c := e.cell(b.Suite+"/"+run.PackageID+"/"+run.Feature, run.Label)
		s.run, s.Name, s.Package, s.Collector, c.key, kinds[run.Label] = run, run.Feature, run.Package, run.Backend, run.Key, run.Kind
		if err := e.checkSize(); err != nil {
			return nil, err
		}
	}
	if err := eachRecord(observationsFile, b.observations, func(o sample) error {
		return cmp.Or(e.observe(b.definitions, o), e.checkSize())
	}); err != nil {
		return nil, err
	}
	if err := eachRecord(diagnosticsFile, b.diagnostics, func(d diagnostic) error {
		e.diagnose(r, d)
		return e.checkSize()
	}); err != nil {
		return nil, err
	}
	r.Targets = describeTargets(e.targets, kinds, b.Runtime.Version)
	for _, s := range e.sheets {
		s.enter(r)
	}
	r.Pairings = e.pairings(r.Targets, b.Plan.Comparisons)
	if b.State != "complete" {
		r.Notes = append(r.Notes, fmt.Sprintf("PerfChecker recorded the state of the run as %.80q.", b.State))
		if !e.explained {
			r.Verdict, r.Reason = report.VerdictError, "the run in the bundle did not complete"
		}
	}
	return r, nil
}

func (e *evidence) observe(index definitions, o sample) error {
	d, err := index.of(o.observation)
	if err != nil {
		return err
	}
	s, c := e.cell(o.Case, o.Target)
	metric, known := builtIn[d.Metric]
	value := *o.Value
	if known && metric.Unit() == report.UnitNanoseconds {
		value *= cmp.Or(nanoseconds[d.Unit], 1)
	}
	switch site := o.Attributes; {
	case site.File != "" || site.Stack != nil:
		// Samples of the processor are not counted by evaluation, so only allocations add up.
		if known {
			c.sites[metric] += value
		}
		if metric == report.MetricBytes {
			c.addStack(site.Stack, fmt.Sprintf("? (%s:%d)", site.File, site.Line), value)
		}
		return nil
	case !known:
		if metric = report.Metric(d.Metric); s.Custom == nil {
			s.Custom = map[report.Metric]report.CustomMetric{}
		}
		s.Custom[metric], err = d.custom()
	}
	c.samples[metric] = append(c.samples[metric], value)
	return err
}

func (c *cell) addStack(labels []string, otherwise string, bytes float64) {
	if len(labels) == 0 {
		labels = []string{otherwise}
	}
	stack := report.Stack{Value: bytes}
	for _, label := range labels {
		if _, known := c.frames[label]; !known {
			frame := report.Frame{Function: label}
			if parts := frameLabel.FindStringSubmatch(label); parts != nil {
				line, _ := strconv.Atoi(parts[3])
				frame = report.Frame{Function: parts[1], Location: report.Location{File: parts[2], Line: max(line, 0)}}
			}
			c.frames[label], c.profile.Frames = len(c.profile.Frames), append(c.profile.Frames, frame)
		}
		stack.Frames = append(stack.Frames, c.frames[label])
	}
	c.profile.Stacks = append(c.profile.Stacks, stack)
}

func (e *evidence) diagnose(r *report.Report, d diagnostic) {
	e.explained = e.explained || d.Severity == "error" && d.Case != ""
	cause := report.CauseThrew
	switch {
	case d.Rule == "feature.unavailable":
		cause = report.CauseSkipped
	case d.Severity != "error":
		return
	case d.Case == "":
		r.Notes = append(r.Notes, d.Message)
		return
	case d.Rule == "feature.capability_blocked":
		cause = report.CauseUnavailable
	case d.Rule == "feature.correctness_failed":
		cause = report.CauseWrong
	}
	_, c := e.cell(d.Case, d.Target)
	c.problem = &report.Problem{Cause: cause, Message: d.Message}
}

// describeTargets orders the releases by version, then the Git targets, then the working tree.
func describeTargets(targets []report.Target, kinds map[string]string, julia string) []report.Target {
	for i := range targets {
		t := &targets[i]
		if t.Julia = julia; kinds[t.Label] == "release" {
			t.Kind, t.Version = report.TargetRelease, t.Label
		} else if IsDev(t.Label) {
			t.Kind, t.Version = report.TargetWorkingTree, strings.TrimPrefix(t.Label, "dev@")
		}
	}
	rank := map[report.TargetKind]int{report.TargetCommit: 1, report.TargetWorkingTree: 2}
	slices.SortStableFunc(targets, func(a, b report.Target) int {
		return cmp.Or(cmp.Compare(rank[a.Kind], rank[b.Kind]), version.Compare(a.Version, b.Version))
	})
	return targets
}

// enter adds the workload to the report. A target's one process gives one value for each metric.
func (s *sheet) enter(r *report.Report) {
	round, seen := report.Round{Readings: map[string]report.Readings{}}, map[report.Metric]bool{}
	for _, target := range slices.Backward(r.Targets) {
		c, readings := s.cells[target.Label], report.Readings{}
		if c == nil {
			s.SetProblem(target.Label, report.Problem{Cause: report.CauseAbsent, Message: "the bundle has no such run"})
			continue
		}
		for metric, total := range c.sites {
			readings[metric], seen[metric] = []float64{total}, true
		}
		for metric, values := range c.samples {
			readings[metric], seen[metric] = []float64{stats.Median(values)}, true
		}
		switch s.Key = cmp.Or(s.Key, c.key); {
		case c.problem != nil:
			s.SetProblem(target.Label, *c.problem)
		case c.key != s.Key:
			s.SetProblem(target.Label, report.OtherKey(c.key, s.Key))
		case len(readings) == 0:
			s.SetProblem(target.Label, report.Problem{Cause: report.CauseSkipped, Message: "the bundle has no time, memory or counter for it"})
		default:
			round.Readings[target.Label] = readings
			r.Run.Workers++
		}
		if p := c.profile; p.Stacks != nil {
			p.WorkloadID, p.Target, p.Kind, p.Samples = s.ID, target.Label, report.ProfileAllocations, len(p.Stacks)
			r.Profiles = append(r.Profiles, p)
		}
	}
	s.Metrics = slices.DeleteFunc(slices.Clone(report.Metrics), func(m report.Metric) bool { return !seen[m] })
	if len(round.Readings) > 0 {
		s.Rounds = []report.Round{round}
	}
	r.Workloads = append(r.Workloads, s.Workload)
}

// pairings follows the policies, and sets each package's last target against the
// others. The newest release gates, or with none the target just before.
func (e *evidence) pairings(targets []report.Target, policies []Policy) []report.Pairing {
	var pairings []report.Pairing
	var packages []string
	present := map[[2]string]bool{}
	for _, s := range e.sheets {
		for label := range s.cells {
			present[[2]string{s.Package, label}] = true
		}
		if !slices.Contains(packages, s.Package) {
			packages = append(packages, s.Package)
		}
		for _, policy := range policies {
			if policy.Covers(&Package{ID: s.run.PackageID, Name: s.Package}, &Feature{ID: s.run.Feature, Workload: s.run.Workload}, s.Key) {
				p := policy.Pairing(report.Selector{Workload: report.Literal(s.Name), Package: s.Package})
				p.Baselines, p.Gated = policy.Baselines, true
				for _, p.Candidate = range policy.Candidates {
					pairings = append(pairings, p)
				}
			}
		}
	}
	for _, name := range packages {
		own := slices.DeleteFunc(slices.Clone(targets), func(t report.Target) bool { return !present[[2]string{name, t.Label}] })
		older, p := own[:len(own)-1], report.Pairing{Selector: report.Selector{Package: name}, Candidate: own[len(own)-1].Label}
		if len(older) == 0 {
			p.Baselines, p.Gated = []string{}, true
			pairings = append(pairings, p)
		}
		gating := len(older) - 1
		if releases := slices.IndexFunc(older, func(t report.Target) bool { return t.Kind != report.TargetRelease }); releases > 0 {
			gating = releases - 1
		}
		for i, baseline := range older {
			p.Baselines, p.Gated = []string{baseline.Label}, i == gating
			pairings = append(pairings, p)
		}
	}
	return pairings
}
