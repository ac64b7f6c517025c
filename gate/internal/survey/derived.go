package survey

// Calls from the package's tests stand in for the workloads that nobody wrote.

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/derive"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/reach"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// unboundedDeriving is the time for deriving where there is no budget, as in a shell.
const unboundedDeriving = 10 * time.Minute

// named lists the patterns with which the selection asks for derived workloads by their names.
func (p *Plan) named() (patterns []string) {
	selection := p.prepared.Lineup.Selection
	patterns = slices.Clone(selection.Only)
	for _, id := range selection.IDs {
		patterns = append(patterns, report.Literal(id))
	}
	return slices.DeleteFunc(patterns, func(pattern string) bool { return !strings.HasPrefix(pattern+"/", derive.Prefix) })
}

// mayDerive reports whether the settings leave room for any derived workload.
func (p *Plan) mayDerive() bool {
	s, selection := p.prepared.Settings, p.prepared.Lineup.Selection
	open := func(pattern string) bool { return strings.HasPrefix(pattern, "*") }
	switch {
	case s.Derive == config.DeriveOff || len(selection.Tags) > 0:
		return false
	case len(p.named()) > 0:
		return true
	default:
		return p.tries() && len(selection.IDs) == 0 && (len(selection.Only) == 0 || slices.ContainsFunc(selection.Only, open))
	}
}

// addDerived adds the derived workloads, and only then refuses a selection that may have been meant for them.
func (p *Plan) addDerived(ctx context.Context) error {
	added, err := p.deriveWorkloads(ctx)
	// A shard has only its own workloads by now, and so cannot tell.
	if err != nil || !p.selectionWaits || p.Shard != nil {
		return err
	}
	return p.checkSelection(p.selected + added)
}

// deriveWorkloads runs the tests, if there is code to cover that they may reach, and adds the calls that it finds.
// They are the first shard's, since two recordings need not choose the same calls.
func (p *Plan) deriveWorkloads(ctx context.Context) (added int, err error) {
	lead := p.prepared.Suites[0].Sites[0]
	if !p.mayDerive() || p.prepared.Settings.Shard.Index > 1 || lead.Target.Problem != nil {
		return 0, nil
	}
	goals, named := p.gaps(), p.named()
	all := p.prepared.Settings.Derive == config.DeriveAll || len(named) > 0
	if len(goals) == 0 && !all || !derive.HasTests(lead.Env.Dir) {
		return 0, nil
	}
	if p.onlyTraces && len(named) == 0 {
		p.prepared.Note("A run would also measure calls from the tests; `perfgate plan --only derived` lists them.")
		return 0, nil
	}
	s, result, err := p.recordCalls(ctx, goals, named, all)
	if err != nil && ctx.Err() == nil {
		// The declared workloads must not lose their verdict to the tests.
		p.prepared.Note("No calls could be recorded from the tests: " + err.Error())
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	for _, note := range result.Notes {
		p.prepared.Note(note)
	}
	if len(result.Tasks) == 0 {
		return 0, nil
	}
	s.List = func(_ context.Context, session *suite.Session, _ string) (suite.Listing, error) {
		return suite.Listing{Tasks: slices.Clone(result.Tasks[session.Site.Target.Label])}, nil
	}
	if p.tries() {
		p.scoutUntil = time.Now().Add(measure.Remaining(ctx) * 2 / 5)
	}
	scouted, err := p.scoutSuite(ctx, s)
	for _, task := range result.Tasks[lead.Target.Label] {
		p.add(scouted, p.completed(&task).Workload)
	}
	p.meter.Record(byID(p.Workloads))
	for i, edit := range p.Edits {
		if !result.Measures(edit) {
			continue
		}
		// The result does not say which of its workloads that is.
		for _, task := range result.Tasks[lead.Target.Label] {
			p.measured[i].Workloads = append(p.measured[i].Workloads, task.ID)
		}
	}
	p.describeChange()
	return len(result.Tasks[lead.Target.Label]), err
}

// recordCalls prepares the tests and derives workloads from them, all in half of the time that is left.
func (p *Plan) recordCalls(
	ctx context.Context, goals []derive.Goal, named []string, all bool,
) (*prepare.Suite, *derive.Result, error) {
	allowed := unboundedDeriving
	if p.tries() {
		allowed = measure.Remaining(ctx) / 2
	}
	ctx, cancel := context.WithTimeoutCause(ctx, allowed, errors.New("half of --budget was not enough"))
	defer cancel()
	s, err := p.prepared.ForTests(ctx)
	if err != nil {
		return nil, nil, err
	}
	if problem := s.Sites[0].Target.Problem; problem != nil {
		return nil, nil, problem
	}
	if all {
		rest, err := everything(ctx, p.prepared, s.Sites[0])
		if err != nil {
			return nil, nil, err
		}
		goals = append(goals, rest...)
	}
	unready := func(site worker.Site) bool { return site.Target.Problem != nil }
	sides := p.headline()
	// What is under way when its time is up gets the rest to end in.
	request := derive.Request{
		Sites: slices.DeleteFunc(slices.Clone(s.Sites), unready), Baseline: sides.baseline,
		Goals: goals, Selects: p.prepared.Lineup.Selects, Allowed: measure.Remaining(ctx) * 9 / 10,
	}
	if len(named) > 0 {
		request.Named = named
	}
	defer p.prepared.LetTestsWrite()()
	result, err := derive.Derive(ctx, request)
	return s, result, err
}

// gaps are the edits to the package's source that no declared workload measures.
func (p *Plan) gaps() (goals []derive.Goal) {
	sides := p.headline()
	sites := p.prepared.Suites[0].Sites
	at := slices.IndexFunc(sites, func(s worker.Site) bool { return s.Target.Label == sides.baseline })
	for i, edit := range p.Edits {
		// What has no lines that run, such as a constant, is covered by any workload that depends on it.
		covered := len(p.measured[i].Workloads) > 0
		for id := range p.tracers {
			runs := edit.Kind == reach.KindMethod && edit.Action != reach.Removed
			covered = covered || !runs && p.Reach(id).Touched(p.Edits[i:i+1]) != ""
		}
		if !covered && at >= 0 && derive.Covers(sites[0].Env, edit) {
			before, _ := files.ReadText(filepath.Join(sites[at].Env.Root, edit.File), files.MaxSettingsBytes)
			goals = append(goals, derive.Goal{Edit: edit, Before: string(before)})
		}
	}
	return goals
}

// WriteCalls runs the tests of a lineup's one target for at most that time, and returns their best calls as a suite.
func WriteCalls(ctx context.Context, prepared *prepare.Prepared, allowed time.Duration) (*derive.Suite, error) {
	s, err := prepared.ForTests(ctx)
	if err != nil {
		return nil, err
	}
	if problem := s.Sites[0].Target.Problem; problem != nil {
		return nil, problem
	}
	goals, err := everything(ctx, prepared, s.Sites[0])
	if err != nil {
		return nil, err
	}
	return derive.Write(ctx, derive.Request{Sites: s.Sites, Goals: goals, Allowed: allowed})
}

// everything has a goal for each of the package's methods.
func everything(ctx context.Context, prepared *prepare.Prepared, site worker.Site) (goals []derive.Goal, err error) {
	_, err = prepared.InSession(ctx, site, report.StepSuite, func(session *suite.Session) error {
		// The package may be in a folder, such as examples, that is usually beside the point.
		tree, err := reach.NewParser(session).Read(ctx, os.DirFS(site.Env.Root), prepared.Store.Subdir())
		if err == nil {
			goals = derive.Everything(site.Env, tree)
		}
		return err
	})
	return goals, err
}
