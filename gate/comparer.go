package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/history/search"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// comparer answers a search's questions with runs of the pipeline. The commits of one run share its workers.
type comparer struct {
	*commitLine
	settings *config.Settings
	progress func(report.Progress)
	// today is true when the working tree's suite runs on every commit, and false when the last commit's does.
	today bool
	// workloads has each one's name, by its ID.
	workloads map[string]string
}

// Compare implements [search.Comparer].
func (c *comparer) Compare(ctx context.Context, questions []search.Question, firm bool) (search.Answer, error) {
	var answer search.Answer
	batches := [][]search.Question{questions}
	if firm && c.settings.Explain {
		batches = apart(questions)
	}
	for _, batch := range batches {
		settings := *c.settings
		settings.Rough, settings.Explain = !firm, firm && settings.Explain
		found := c.run(ctx, &settings, batch)
		if err := c.read(ctx, found, batch, &answer); err != nil {
			return answer, err
		}
		if batch[0].Workloads == nil {
			answer.Hints = c.hints(ctx, found)
		}
	}
	return answer, nil
}

// apart parts the questions so that no run has a workload twice, since a run explains each only once.
func apart(questions []search.Question) (batches [][]search.Question) {
	for _, q := range questions {
		asked := func(id string) bool { return slices.Contains(q.Workloads, id) }
		clashes := func(other search.Question) bool { return slices.ContainsFunc(other.Workloads, asked) }
		at := slices.IndexFunc(batches, func(b []search.Question) bool { return !slices.ContainsFunc(b, clashes) })
		if at < 0 {
			at, batches = len(batches), append(batches, nil)
		}
		batches[at] = append(batches[at], q)
	}
	return batches
}

// comparison is one run, and the labels of its commits.
type comparison struct {
	*record
	labels map[int]string
}

// run measures what the questions ask.
func (c *comparer) run(ctx context.Context, settings *config.Settings, questions []search.Question) comparison {
	var ids []string
	// The last commit leads, even where it is not measured, since it is known to build.
	commits := []int{c.last()}
	for _, q := range questions {
		ids, commits = append(ids, q.Workloads...), append(commits, q.From, q.To)
	}
	slices.Sort(ids)
	slices.Sort(commits)
	ids, commits = slices.Compact(ids), slices.Compact(commits)
	if ids != nil {
		settings.Only, settings.SelectedIDs = nil, ids
	}
	labels := map[int]string{}
	progress := c.announce(settings.Rough, questions)
	rec := run(ctx, settings, progress, func(ctx context.Context, w *prepare.Workspace) (*lineup.Lineup, error) {
		l := lineup.New(w.Store, settings)
		for _, commit := range slices.Backward(commits) {
			t, err := l.Add(ctx, c.names[commit], settings.Julia, nil)
			if err != nil {
				return l, err
			}
			t.Borrows, labels[commit] = true, t.Label
			t.Candidate = commit == c.last() || len(questions) == 1 && commit == questions[0].To
		}
		if c.today && w.DiffersFromToday(ctx, l.Lead()) {
			w.UseTodaysSuite()
		}
		for _, q := range questions {
			pairing := report.Pairing{Baselines: []string{labels[q.From]}, Candidate: labels[q.To], Gated: true}
			if len(q.Workloads) == len(ids) {
				l.Pairings = append(l.Pairings, pairing)
				continue
			}
			for _, id := range q.Workloads {
				pairing.Workload = report.Literal(c.workloads[id])
				l.Pairings = append(l.Pairings, pairing)
			}
		}
		return l, nil
	})
	return comparison{rec, labels}
}

// announce has a run's progress say what the run is for.
func (c *comparer) announce(rough bool, questions []search.Question) func(report.Progress) {
	purpose := "confirming"
	if questions[0].Workloads == nil {
		purpose = "the two ends"
	} else if rough {
		purpose = "searching"
	}
	if len(questions) > 1 {
		purpose += fmt.Sprintf(" %d spans", len(questions))
	}
	return func(p report.Progress) {
		if p.Phase = purpose + ": " + p.Phase; c.progress != nil {
			c.progress(p)
		}
	}
}

// read adds what a run showed to an answer. It is an error if no further run can be expected to work.
func (c *comparer) read(ctx context.Context, found comparison, asked []search.Question, answer *search.Answer) error {
	r, failures := found.report, len(answer.Failures)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, commit := range slices.Sorted(maps.Keys(found.labels)) {
		answer.Failures = append(answer.Failures, failuresAt(r, commit, found.labels[commit])...)
	}
	for _, f := range answer.Failures[failures:] {
		if f.Commit == c.last() && f.Workload == "" {
			return fmt.Errorf("%s, where the search ends, cannot be measured: %s", found.labels[f.Commit], f.Reason)
		}
	}
	if r.Verdict == report.VerdictError && !r.NothingSettled && len(answer.Failures) == failures {
		return errors.New(r.Reason)
	}
	type key struct{ baseline, candidate, id string }
	changes := map[key][]history.Change{}
	for i := range r.Comparisons {
		row := &r.Comparisons[i]
		switch k := (key{row.Baseline, row.Candidate, row.WorkloadID}); {
		case !row.Gated && !row.TradeOff:
		case row.BaselineValue != nil && row.CandidateValue != nil:
			changes[k] = append(changes[k], history.NewChange(r, row))
		case row.Status == report.StatusInconclusive:
			// Time ran out. A reading with no changes has the search say so.
			changes[k] = slices.Clip(changes[k])
		}
	}
	for _, w := range r.Workloads {
		c.workloads[w.ID] = w.Name
		for _, q := range asked {
			known, tried := changes[key{found.labels[q.From], found.labels[q.To], w.ID}]
			if tried && (q.Workloads == nil || slices.Contains(q.Workloads, w.ID)) {
				answer.Readings = append(answer.Readings, search.Reading{Span: q.Span, Workload: w.ID, Changes: known})
			}
		}
	}
	return nil
}

// failuresAt lists the workloads that do not run at a commit, or says that none does.
func failuresAt(r *report.Report, commit int, label string) (failures []search.Failure) {
	firstLine := func(p *report.Problem) string {
		line, _, _ := strings.Cut(strings.TrimSpace(p.Message), "\n")
		if line = cmp.Or(strings.TrimSuffix(line, ":"), string(p.Cause)); p.Location != nil {
			line += fmt.Sprintf(" at %s:%d", p.Location.File, p.Location.Line)
		}
		return line
	}
	if t := r.Target(label); t != nil && t.Problem != nil {
		return []search.Failure{{Commit: commit, Reason: firstLine(t.Problem)}}
	}
	for _, w := range r.Workloads {
		switch problem, failed := w.Problems[label]; {
		case !failed:
		case problem.Step == report.StepPackage:
			return []search.Failure{{Commit: commit, Reason: firstLine(&problem)}}
		default:
			reason := w.Name + ": " + firstLine(&problem)
			failures = append(failures, search.Failure{Commit: commit, Workload: w.ID, Reason: reason})
		}
	}
	return failures
}
