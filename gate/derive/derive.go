// Package derive makes workloads from the calls that a package's tests make.
//
// It records the tests on the leading candidate, chooses the calls that best cover some goals, has each other side
// record the inputs that are the package's own, and tries the calls on every side, also with larger inputs, in
// workers that can have no effect. What comes through is a list of ordinary tasks.
package derive

import (
	"context"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/reach"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Request says what to derive.
type Request struct {
	// Sites begin with the leading candidate's, and Baseline is the label of the one that it is judged against.
	Sites    []worker.Site
	Baseline string
	// Goals are the code that the calls are to cover.
	Goals []Goal
	// Selects leaves calls out. It may be nil.
	Selects func(*report.Workload) bool
	// Named holds the names, or the patterns for them, of calls that are wanted whatever they cover.
	Named []string
	// Allowed is the time for all of it.
	Allowed time.Duration

	// portable has trials stop effects as they do where the system cannot, and ownSizes keeps them from growing inputs.
	portable, ownSizes bool
}

// Result is the calls that can be measured.
type Result struct {
	// Tasks are keyed by target label.
	Tasks map[string][]suite.Task
	// Notes say what was left out, and what there was no time for.
	Notes []string

	// reached holds the first lines of the goals that the tasks run.
	reached map[report.Location]bool
}

// Measures reports whether a task runs what an edit wrote.
func (r *Result) Measures(e reach.Edit) bool { return r.reached[e.Location] }

// call is one of the tests', with the inputs of one visit.
type call struct {
	Label, Expression, File string
	Line                    int
	// Variant counts the sets of types with which its place is visited, and Visit the visits.
	Variant, Visit int
	// Kinds is the same for calls of one function with the same kinds of argument.
	Kinds string
	// Asserted is true for a call in an assertion, and Comparison for an assertion's whole comparison.
	Asserted, Comparison bool
	// Lines holds pairs: one of the wanted lines, as [sources] numbers them, and how often it ran.
	// Work is the number of lines that ran in the whole package.
	Lines []int
	Work  int
	// Recording is its file on the leading candidate. Unless OwnInputs is true, that serves every side.
	Recording string
	OwnInputs bool `json:"own_inputs"`
	Unsaved   bool

	part *part
	// reaches says how much it ran of each goal that it reached, by the goal's index.
	reaches map[int]coverage
	// goal is the one for which it was chosen.
	goal int
	// sides holds what is known of it at each of the request's sites.
	sides []side
	// size is the length of the inputs that are measured, or 0 for the test's own.
	size int
}

func (c *call) name() string {
	name := c.part.prefix() + c.Label
	if c.Variant > 1 {
		name += fmt.Sprintf(" (types %d)", c.Variant)
	}
	return name
}

func (c *call) workload() report.Workload {
	return report.Workload{ID: c.name(), Name: c.name(), Kind: report.KindDerived}
}

// derivation is the state of one [Derive].
type derivation struct {
	Request
	started time.Time
	folder  string
	sources *sources
	// ran are the parts that the leading candidate ran, in their order, and calls those of theirs that reach a goal.
	ran   []*part
	calls []*call
	notes []string
}

// until is the time by which that share of the allowed time is gone.
func (d *derivation) until(share float64) time.Time {
	return d.started.Add(time.Duration(share * float64(d.Allowed)))
}

// The shares of the allowed time that may be gone after each step.
const (
	afterRecording  = 0.4
	afterLeadTrials = 0.6
	afterInputs     = 0.88
)

func begin(r Request) (d *derivation, err error) {
	d = &derivation{Request: r, started: time.Now()}
	if d.folder, err = os.MkdirTemp(r.Sites[0].Scratch, "derived"); err != nil {
		return nil, err
	}
	d.sources = readSources(r.Sites[0].Env, r.Goals)
	return d, nil
}

// Derive runs the package's tests. Whatever goes wrong in them only leaves calls out.
func Derive(ctx context.Context, r Request) (*Result, error) {
	d, err := begin(r)
	if err != nil {
		return nil, err
	}
	if err := d.record(ctx); err != nil {
		return nil, err
	}
	tried, err := d.tryOnLead(ctx, d.shortlist())
	if err != nil {
		return nil, err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 1; i < len(r.Sites) && tried != nil; i++ {
		group.Go(func() error { return d.follow(groupCtx, i, tried) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return d.result(tried), nil
}

// follow has another side make its own inputs, and try the calls that the leading candidate could run.
func (d *derivation) follow(ctx context.Context, site int, calls []*call) error {
	if err := d.recordInputs(ctx, site, calls); err != nil {
		return err
	}
	t := &trial{derivation: d, site: site, calls: calls}
	defer t.close()
	for _, c := range calls {
		if err := t.try(ctx, c, d.until(1)); err != nil {
			return err
		}
	}
	return nil
}

func (d *derivation) result(tried []*call) *Result {
	baseline := slices.IndexFunc(d.Sites, func(s worker.Site) bool { return s.Target.Label == d.Baseline })
	var comparable []*call
	for _, c := range tried {
		if c.settle(baseline) {
			comparable = append(comparable, c)
		}
	}
	result := &Result{Tasks: map[string][]suite.Task{}, reached: map[report.Location]bool{}}
	result.Notes = slices.Concat(d.notes, d.leftOut())
	for _, c := range d.keep(comparable, baseline) {
		for goal, ran := range c.reaches {
			// An edited branch that no test enters is not measured.
			if g := d.Goals[goal]; g.Action != reach.Removed && (ran.edited > 0 || !d.sources.edited[goal]) {
				result.reached[g.Location] = true
			}
		}
		for i, site := range d.Sites {
			result.Tasks[site.Target.Label] = append(result.Tasks[site.Target.Label], d.task(c, i))
		}
	}
	return result
}

func (d *derivation) task(c *call, site int) suite.Task {
	w := c.workload()
	w.Location = d.Sites[0].Env.Locate(c.File, c.Line)
	w.Call = &report.Call{Expression: c.Expression, Size: c.size}
	for i, s := range c.sides {
		if s.omitted == "" && len(s.growth) > 1 {
			w.Call.Growth = append(w.Call.Growth, report.Growth{Target: d.Sites[i].Target.Label, Points: s.growth})
		}
	}
	own := c.sides[site]
	if own.omitted != "" {
		problem := &report.Problem{Cause: report.CauseSkipped, Message: "there it is one of the calls " + string(own.omitted)}
		return suite.Task{Workload: w, Problem: problem}
	}
	mutates := slices.ContainsFunc(c.sides, func(s side) bool { return s.mutates })
	request := worker.Request{"derived", w.ID, own.recording, strconv.Itoa(c.size), strconv.FormatBool(mutates)}
	return suite.Task{Workload: w, Declare: []worker.Request{request}, FreshState: true}
}

// leftOut counts the calls that were wanted and cannot be measured, by the reason.
func (d *derivation) leftOut() []string {
	reasons := map[omission][]*call{}
	for _, c := range d.calls {
		if why := c.sides[0].omitted; why != "" {
			reasons[why] = append(reasons[why], c)
		}
	}
	var parts []string
	for _, why := range slices.Sorted(maps.Keys(reasons)) {
		example := reasons[why][0]
		text := fmt.Sprintf("%d %s, such as %s", len(reasons[why]), why, example.Label)
		if thrown := example.sides[0].error; why == notReplayable && thrown != "" {
			text += fmt.Sprintf(" (%.120s)", thrown)
		}
		parts = append(parts, text)
	}
	if parts == nil {
		return nil
	}
	return []string{"Of the tests' calls, these were left out: " + strings.Join(parts, "; ") + "."}
}
