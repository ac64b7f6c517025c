package gate

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

func (l *Lab) selects(task suite.Task) bool {
	s := l.Settings
	return suite.Selection{
		Only: s.Only, IDs: s.SelectedIDs, Tags: s.Tags, ExcludeTags: s.ExcludeTags,
		ItemTags: s.Saved.ItemTags, ItemExcludeTags: s.Saved.ItemExcludeTags, Features: l.lead().chosen,
	}.Selects(&task.Workload)
}

// narrowed reports whether the settings may leave some workloads out.
func (l *Lab) narrowed() bool {
	s := l.Settings
	return len(s.Only)+len(s.SelectedIDs)+len(s.Tags)+len(s.ExcludeTags)+len(s.Saved.ItemTags)+len(s.Saved.ItemExcludeTags)+len(l.lead().chosen) > 0
}

// share deals the selected tasks out among the shards, and returns this one's by ID.
func (l *Lab) share(tasks []suite.Task) map[string]bool {
	shard, mine, dealt := l.Settings.Shard, map[string]bool{}, 0
	for _, task := range tasks {
		if l.selects(task) {
			mine[task.ID] = shard.Count == 0 || dealt%shard.Count == shard.Index-1
			dealt++
		}
	}
	return mine
}

var absent = report.Problem{Cause: report.CauseAbsent, Message: "its suite does not declare the workload"}

// tabulate puts the selected workloads in the report. former holds those of the baseline's own suite.
func (l *Lab) tabulate(former []suite.Task) error {
	r := l.Report
	// elsewhere marks the workloads that another shard measures.
	elsewhere, first := map[string]bool{}, l.Settings.Shard.Index <= 1
	unlisted := false
	for _, ps := range l.suites {
		lead := ps.stands[0]
		if lead.problem != nil {
			unlisted = true
			r.Workloads = append(r.Workloads, ps.workload(suite.Task{Workload: report.Workload{ID: "suite " + ps.Name, Name: ps.Entry, Kind: ps.Kind, Location: lead.problem.Location}}, nil))
			continue
		}
		for _, note := range lead.listing.Notes {
			l.note(note)
		}
		r.Policy.Rules = slices.Concat(lead.listing.Rules, r.Policy.Rules)
		declared, mine := ps.declared(), l.share(lead.listing.Tasks)
		for _, task := range lead.listing.Tasks {
			if l.selects(task) {
				elsewhere[task.ID] = !mine[task.ID]
				w := ps.workload(task, declared)
				l.reconcile(&w, ps, declared)
				r.Workloads = append(r.Workloads, w)
			}
		}
		for _, st := range ps.stands[1:] {
			former = append(former, st.listing.Tasks...)
		}
	}
	selected := len(r.Workloads)
	l.addLatency()
	l.addRemoved(former)
	for _, w := range r.Workloads[selected:] {
		elsewhere[w.ID] = !first
	}
	if !unlisted {
		if err := l.checkSelection(selected); err != nil {
			return err
		}
	}
	if r.Run.Shard != nil {
		r.Run.Shard.Gated = policy.Hypotheses(r)
		r.Workloads = slices.DeleteFunc(r.Workloads, func(w report.Workload) bool { return elsewhere[w.ID] })
	}
	return nil
}

// declared indexes each stand's tasks by ID.
func (ps *preparedSuite) declared() []map[string]*suite.Task {
	index := make([]map[string]*suite.Task, len(ps.stands))
	for i, st := range ps.stands {
		index[i] = map[string]*suite.Task{}
		for j := range st.listing.Tasks {
			index[i][st.listing.Tasks[j].ID] = &st.listing.Tasks[j]
		}
	}
	return index
}

// workload is the task with what is already known against running it on each side.
func (ps *preparedSuite) workload(task suite.Task, declared []map[string]*suite.Task) report.Workload {
	w := task.Workload
	for i, st := range ps.stands {
		label := st.side.label()
		switch {
		case st.problem != nil:
			w.SetProblem(label, ps.blame(st))
		case declared == nil:
		case declared[i][w.ID] == nil:
			w.SetProblem(label, absent)
		case declared[i][w.ID].Problem != nil:
			w.SetProblem(label, *declared[i][w.ID].Problem)
		case declared[i][w.ID].Key != w.Key:
			w.SetProblem(label, perfchecker.OtherKey(declared[i][w.ID].Key, w.Key))
		}
	}
	return w
}

// blame says what a stand's problem means. A baseline that is not ready is
// missing evidence; a candidate that alone is not ready has been broken.
func (ps *preparedSuite) blame(st *stand) report.Problem {
	problem := *st.problem
	switch {
	case !st.unready:
	case !st.side.gated:
		problem.Cause = report.CauseUnavailable
	case slices.ContainsFunc(ps.stands, func(other *stand) bool { return !other.unready }):
		problem.Cause = report.CauseThrew
	}
	return problem
}

// addLatency times loading and precompiling in the first environment that works.
func (l *Lab) addLatency() {
	at := slices.IndexFunc(l.suites, func(ps *preparedSuite) bool { return ps.stands[0].problem == nil && ps.stands[0].scout != nil })
	if at < 0 {
		return
	}
	for _, task := range suite.Latency(l.Report.Package, l.Settings.Precompile) {
		w := task.Workload
		for _, st := range l.suites[at].stands {
			if st.problem != nil {
				w.SetProblem(st.side.label(), report.Problem{Cause: report.CauseUnavailable, Message: st.problem.Message})
			} else {
				st.scout.Post.Tasks[w.ID] = &task
			}
		}
		l.Report.Workloads = append(l.Report.Workloads, w)
	}
}

// addRemoved adds the former tasks that the candidate lacks, and keeps it from loosening the others' tolerances.
func (l *Lab) addRemoved(former []suite.Task) {
	r := l.Report
	current := map[string]bool{}
	for _, ps := range l.suites {
		for _, task := range ps.stands[0].listing.Tasks {
			current[task.ID] = true
		}
	}
	kept := r.WorkloadsByID()
	var removed []report.Workload
	for _, task := range former {
		if w := kept[task.ID]; w != nil {
			tighten(w, task.Tolerances)
		}
		if !current[task.ID] && l.selects(task) {
			current[task.ID] = true
			w := task.Workload
			w.Location = nil
			for _, s := range l.sides {
				if s != l.gatingBaseline() {
					w.SetProblem(s.label(), absent)
				}
			}
			removed = append(removed, w)
		}
	}
	r.Workloads = append(r.Workloads, removed...)
}

// tighten holds a workload to its former tolerances where the change widens them.
func tighten(w *report.Workload, former map[report.Metric]float64) {
	for metric, tolerance := range maps.Clone(w.Tolerances) {
		before, had := former[metric]
		if tolerance <= before || !had && tolerance <= policy.DefaultLimit {
			continue
		}
		if w.Tolerances[metric] = before; !had {
			delete(w.Tolerances, metric)
		}
		w.Note("The change widens its tolerance, which takes effect once it is in the baseline.")
	}
}

// checkSelection refuses a filter that matches nothing, and a run with nothing in it.
func (l *Lab) checkSelection(selected int) error {
	s, workloads := l.Settings, l.Report.Workloads
	for _, pattern := range s.Only {
		if !slices.ContainsFunc(workloads, func(w report.Workload) bool { return report.Match(pattern, w.Name) }) {
			return fmt.Errorf("--only %q matches no workload; `perfgate plan` lists them", pattern)
		}
	}
	known := l.Report.WorkloadsByID()
	if gone := slices.DeleteFunc(slices.Clone(s.SelectedIDs), func(id string) bool { return known[id] != nil }); len(gone) > 0 {
		l.note(fmt.Sprintf("%d of the selected workloads are not in this run, such as %s.", len(gone), gone[0]))
	}
	switch {
	case selected > 0 || slices.ContainsFunc(workloads, func(w report.Workload) bool {
		return len(s.Only)+len(s.SelectedIDs) > 0 && l.selects(suite.Task{Workload: w})
	}):
		return nil
	case l.narrowed():
		return errors.New("the selection leaves no workload; `perfgate plan` lists them")
	default:
		return errors.New("the package's suites declare no workload to measure")
	}
}
