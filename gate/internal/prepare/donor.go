package prepare

// One revision gives its suite to all the targets of a run. That is the leading candidate,
// unless it is an old commit without the workloads that are asked for.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/targets"
)

// NoWorkloads is the error of a revision that has none, or none that the settings select.
type NoWorkloads string

func (reason NoWorkloads) Error() string { return string(reason) }

// UseTodaysSuite makes the working tree's suites run on every target. It must come before any are read.
func (w *Workspace) UseTodaysSuite() { w.todaysSuite = true }

// DiffersFromToday reports whether a target's files are not those of the working tree.
func (w *Workspace) DiffersFromToday(ctx context.Context, t *lineup.Target) bool {
	today, err := w.Store.Resolve(ctx, report.WorkingTree)
	return err == nil && today.Tree != t.Tree
}

// chooseDonor returns the source whose suites are to run, which it has read.
func (w *Workspace) chooseDonor(ctx context.Context, lead *source) (*source, error) {
	if !w.todaysSuite {
		if err := w.readSuites(ctx, lead); err != nil || !w.DiffersFromToday(ctx, lead.Target) {
			return lead, err
		}
		if len(lead.formats) > 0 {
			w.noteNewerSuites(lead)
			return lead, nil
		}
	}
	revision, err := w.Store.Resolve(ctx, report.WorkingTree)
	if err != nil {
		return nil, err
	}
	// The working tree may be a target as well, under its usual label.
	revision.Label = "today's suite"
	today, err := w.source(ctx, &lineup.Target{Revision: revision, Exe: lead.Exe})
	if err == nil {
		err = w.readSuites(ctx, today)
	}
	if errors.Is(err, targets.ErrNoPackage) || err == nil && len(today.formats) == 0 {
		return lead, w.readSuites(ctx, lead)
	}
	w.Note(fmt.Sprintf("%s lacks the workloads that were asked for, so the working tree's suite ran on every side.",
		lead.Label))
	return today, err
}

// noteNewerSuites names the working tree's suites of a format that the leading candidate does not have.
func (w *Workspace) noteNewerSuites(lead *source) {
	// A fault in the working tree's suites is no concern of a run that does not use them.
	todays, _ := w.FindSuites(w.Store.Root(), w.Settings.Repo, nil)
	for _, format := range todays {
		same := func(own suite.Format) bool { return own.Kind == format.Kind }
		if format.Unfit == "" && !slices.ContainsFunc(lead.formats, same) {
			w.Note(fmt.Sprintf(
				"%s ran its own suite, which lacks the working tree's %s; name workloads with --only to run those.",
				lead.Label, format.Entry))
		}
	}
}

// lent reports whether the suites are not the leading candidate's own. No target's change has then edited them.
func (p *Prepared) lent() bool { return p.donor != p.ready[0] }
