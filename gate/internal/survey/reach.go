package survey

// Scouts also trace what each workload reaches. Those that the change cannot reach are
// timed briefly in the scouts, and are left out of the image, since no round will run them.

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/measure"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/reach"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// mostCompared is the number of a suite's scouts that may be alive at once, to time untouched workloads in turn.
const mostCompared = 4

// pair is a baseline and a candidate, by their labels.
type pair struct{ baseline, candidate string }

// tracing is what the scouts of one suite share.
type tracing struct {
	all scouts
	// read is closed once trees and edits are known, or will not be.
	read  chan struct{}
	trees map[string]*reach.Tree
	edits map[pair][]reach.Edit
	// compares is true when every scout traces, and waits for the others. Otherwise only the leading one traces.
	compares bool
}

func (p *Plan) newTracing(all scouts) *tracing {
	return &tracing{
		all: all, read: make(chan struct{}), trees: map[string]*reach.Tree{}, edits: map[pair][]reach.Edit{},
		compares: (p.Policy.Skips() || p.onlyTraces) && len(all) <= mostCompared,
	}
}

// headline is the pair of which a report says how much of the change was measured.
// It has no labels when nothing gates the leading candidate.
func (p *Plan) headline() pair {
	l := p.prepared.Lineup
	if baseline := l.GatingBaseline(); baseline != nil {
		return pair{baseline.Label, l.Lead().Label}
	}
	return pair{}
}

// tolerate makes a note of a fault in tracing, which only leaves workloads touched.
func (p *Plan) tolerate(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		p.prepared.Note("What the workloads reach could not be traced, so they are measured in full: " + err.Error())
	}
}

// readEdits has the leading candidate's scout parse the checkouts.
func (t *tracing) readEdits(ctx context.Context, lead *scout) error {
	p := lead.plan
	subdir := p.prepared.Store.Subdir()
	// The package itself may be in a folder, such as examples, that is usually beside the point.
	needed := slices.Clone(lead.listing.Included)
	for _, dir := range slices.Concat(lead.suite.Dirs, []string{"src", "ext", "Project.toml"}) {
		needed = append(needed, path.Join(subdir, dir))
	}
	parser, sites := reach.NewParser(lead.session), map[string]int{}
	for i, site := range lead.suite.Sites {
		if site.Target.Problem == nil {
			sites[site.Target.Label] = i
		}
	}
	wanted := p.headline()
	for _, pairing := range p.prepared.Lineup.Pairings {
		for _, baseline := range pairing.Baselines {
			sides := pair{baseline, pairing.Candidate}
			before, hasBefore := sites[baseline]
			after, hasAfter := sites[pairing.Candidate]
			if !hasBefore || !hasAfter || !t.compares && sides != wanted {
				continue
			}
			was, is := lead.suite.Sites[before], lead.suite.Sites[after]
			for label, root := range map[string]string{baseline: was.Env.Root, pairing.Candidate: is.Env.Root} {
				if t.trees[label] != nil {
					continue
				}
				tree, err := parser.Read(ctx, os.DirFS(root), needed...)
				if err != nil {
					return err
				}
				t.trees[label] = tree
			}
			t.edits[sides] = append(reach.Compare(t.trees[baseline], t.trees[pairing.Candidate]), reach.CompareSites(was, is)...)
		}
	}
	return nil
}

// startGraph reads the code that the scout has loaded, if its workloads are to be traced.
func (sc *scout) startGraph(ctx context.Context, ids []string) {
	t := sc.tracing
	if sc.graph = nil; t == nil || !sc.leads && !t.compares {
		return
	}
	select {
	case <-t.read:
	case <-ctx.Done():
		return
	}
	tree := t.trees[sc.host.Label()]
	if tree == nil {
		return
	}
	var known []string
	for _, id := range ids {
		// A worker that follows one which died has declared nothing yet. Trying the workload will say what is wrong.
		if _, err := sc.session.Ready(ctx, sc.host.Tasks[id]); err == nil {
			known = append(known, sc.host.Tasks[id].ID)
		}
	}
	var err error
	sc.graph, err = reach.NewGraph(ctx, sc.session, sc.host.Site.Env, tree, known)
	sc.plan.tolerate(ctx, err)
}

// trace gives the graph up at the first step that fails.
func (sc *scout) trace(ctx context.Context, step func(*reach.Graph) error) {
	if sc.graph == nil || !sc.session.Alive() {
		sc.graph = nil
	} else if err := step(sc.graph); err != nil {
		sc.graph = nil
		sc.plan.tolerate(ctx, err)
	}
}

// reach is nil for a workload that the scout has not both traced and paced.
func (sc *scout) reach(id string) *reach.Reach {
	if sc.graph == nil || sc.host.Evals(id) == 0 {
		return nil
	}
	r := sc.graph.Reach(sc.host.Tasks[id].ID)
	if sc.host.Waits(id) {
		r.Unknown = cmp.Or(r.Unknown, "it waits for something, which may be another process")
	}
	return r
}

// touchedFirst orders workloads by a first guess, so that the budget goes to those that the change reaches.
func (sc *scout) touchedFirst(ids []string) []string {
	if sc.graph == nil {
		return ids
	}
	var edits []reach.Edit
	for sides, some := range sc.tracing.edits {
		if label := sc.host.Label(); sides.baseline == label || sides.candidate == label {
			edits = append(edits, some...)
		}
	}
	// Those that reach an edited method come before those that are only in doubt.
	var first, rest []string
	for _, id := range ids {
		if sc.graph.Reach(sc.host.Tasks[id].ID).Runs(edits) {
			first = append(first, id)
		} else {
			rest = append(rest, id)
		}
	}
	return append(first, rest...)
}

// compareReach notes what the change touches, once all scouts have tried their workloads.
// It returns the workloads that no round will run.
func (p *Plan) compareReach(ctx context.Context, t *tracing) (spared []string, err error) {
	lead := t.all[0]
	p.noteEdits(t)
	for _, id := range slices.Sorted(maps.Keys(lead.host.Tasks)) {
		reaches := map[string]*reach.Reach{}
		for _, sc := range t.all {
			reaches[sc.host.Label()] = sc.reach(id)
		}
		p.noteMeasured(id, lead, reaches[lead.host.Label()])
		found := &report.Reach{}
		for _, sides := range t.pairs() {
			if was, is := reaches[sides.baseline], reaches[sides.candidate]; was != nil && is != nil {
				reason := cmp.Or(is.Touched(t.edits[sides]), was.Touched(t.edits[sides]))
				found.Pairs = append(found.Pairs, report.Touch{
					Baseline: sides.baseline, Candidate: sides.candidate, Untouched: reason == "", Reason: reason,
				})
			}
		}
		if found.Pairs == nil {
			continue
		}
		p.reaches[id] = found
		if err := p.timeBriefly(ctx, t, id, found); err != nil {
			return nil, err
		}
		needed := func(sides pair) bool { return !policy.Untouched(p.Policy, found, sides.baseline, sides.candidate) }
		if !slices.ContainsFunc(t.pairs(), needed) && len(policy.Ceilings(p.Policy, &lead.host.Tasks[id].Workload)) == 0 {
			spared = append(spared, id)
		}
	}
	return spared, nil
}

func (t *tracing) pairs() []pair {
	return slices.SortedFunc(maps.Keys(t.edits), func(a, b pair) int {
		return cmp.Or(cmp.Compare(a.candidate, b.candidate), cmp.Compare(a.baseline, b.baseline))
	})
}

// timeBriefly times a workload briefly on the targets between which it is untouched.
func (p *Plan) timeBriefly(ctx context.Context, t *tracing, id string, found *report.Reach) (err error) {
	var hosts []*measure.Host
	var workers []measure.Worker
	for _, sc := range t.all {
		involved := func(touch report.Touch) bool {
			return touch.Untouched && (touch.Baseline == sc.host.Label() || touch.Candidate == sc.host.Label())
		}
		if slices.ContainsFunc(found.Pairs, involved) && sc.waiting && sc.session.Alive() {
			hosts, workers = append(hosts, sc.host), append(workers, sc.session)
		}
	}
	// The touched workloads must keep the rest of the budget.
	if len(hosts) > 1 && !p.onlyTraces && measure.Remaining(ctx) > p.reserve {
		found.BriefTimings, err = p.meter.TimeBriefly(ctx, hosts, workers, id, p.prepared.Seed)
	}
	return err
}

// noteEdits takes the plan's edits from the first suite that has them.
func (p *Plan) noteEdits(t *tracing) {
	sides := p.headline()
	if edits, known := t.edits[sides]; known && p.measured == nil {
		p.Edits, p.measured = edits, make([]report.EditedMethod, len(edits))
	}
}

func (p *Plan) noteMeasured(id string, lead *scout, r *reach.Reach) {
	if r == nil {
		return
	}
	p.tracers[id] = lead
	for i, e := range p.Edits {
		r.Cover(&p.measured[i], e, id)
	}
}

// Reach is that of a workload on the leading candidate, or nil if it was not traced.
func (p *Plan) Reach(id string) *reach.Reach {
	if sc := p.tracers[id]; sc != nil {
		return sc.reach(id)
	}
	return nil
}

// describeChange gives the workloads their reach, and says how much of the change they measure.
func (p *Plan) describeChange() {
	untraced := 0
	for i := range p.Workloads {
		w := &p.Workloads[i]
		_, failed := w.Problems[p.prepared.Lineup.Lead().Label]
		if w.Reach = p.reaches[w.ID]; p.suites[w.ID] != nil && p.tracers[w.ID] == nil && !failed && w.Call == nil {
			untraced++
		}
	}
	if sides := p.headline(); p.measured != nil {
		p.Change = &report.Change{
			Baseline: sides.baseline, Candidate: sides.candidate,
			Functions: reach.EditedFunctions(p.Edits, p.measured), Untraced: untraced,
		}
	}
}
