package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/history/search"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Historian finds every step of every workload in a range of commits, with the working tree's suite.
type Historian struct {
	Settings *config.Settings
	// Samples is the number of commits that are measured even where nothing seems to change; 0 suits the range.
	Samples int
	// Earlier is what Save was last given as state, or nil. The search goes on from it if it was of the same things.
	Earlier []byte
	// Progress may be nil. Save is told what has been found after each run, and the state of the search.
	Progress func(report.Progress)
	Save     func(found *history.History, state []byte)
}

// searchState is all that an unfinished search needs in order to go on.
type searchState struct {
	// Key digests the commits, the suite, Julia and the settings.
	Key       string
	Workloads map[string]string
	Search    *search.Search
}

// Run searches a range. With an error it returns what it has found, which is nil if it could not start.
func (h *Historian) Run(ctx context.Context, span string) (*history.History, error) {
	settings := *h.Settings
	if settings.Source("derive") == config.SourceDefault && settings.Derive != config.DeriveOff {
		// The edits from end to end leave out whatever was undone.
		settings.Derive = config.DeriveAll
	}
	c := &comparer{settings: &settings, progress: h.Progress, today: true}
	state, whole, err := h.start(ctx, c, span)
	if err != nil {
		return nil, err
	}
	var earlier searchState
	if json.Unmarshal(h.Earlier, &earlier) == nil && earlier.Key == state.Key && earlier.Search != nil {
		state = earlier
		whole.Notes = append(whole.Notes, "The search went on from where an earlier one stopped.")
	}
	c.workloads = state.Workloads
	result := func(unfinished string) *history.History {
		found := state.Search.Result(whole.Commits)
		found.Package, found.SourceURL, found.Unfinished = whole.Package, whole.SourceURL, unfinished
		found.Notes = append(found.Notes, whole.Notes...)
		c.countReleases(found)
		return found
	}
	const interrupted = "the search was interrupted"
	err = state.Search.Run(ctx, c, func() {
		saved, _ := json.Marshal(state)
		h.Save(result(interrupted), saved)
	})
	if err == nil && len(result("").Totals) == 0 {
		err = errors.New("no workload could be compared; a run of the range's two ends says why")
	}
	switch {
	case ctx.Err() != nil:
		return result(interrupted), ctx.Err()
	case err != nil:
		return result(err.Error()), err
	}
	if unseen := state.Search.Unseen(); unseen > 0 {
		whole.Notes = append(whole.Notes, fmt.Sprintf(
			"A slowdown that was undone within %d commits may have been missed. More --samples narrow that.", unseen))
	}
	return result(""), nil
}

// start lists the commits, and returns a new search of them and a history with no findings.
func (h *Historian) start(
	ctx context.Context, c *comparer, span string,
) (state searchState, whole *history.History, err error) {
	s := h.Settings
	rec := newRecord(s, h.Progress)
	defer rec.close()
	if err := rec.open(ctx); err != nil {
		return state, nil, err
	}
	store := rec.workspace.Store
	if c.commitLine, err = rangeOf(ctx, store, s, span); err != nil {
		return state, nil, err
	}
	today, err := store.Resolve(ctx, report.WorkingTree)
	if err != nil {
		return state, nil, err
	}
	julia, err := worker.Find(ctx, s.Julia)
	if err != nil {
		return state, nil, err
	}
	// Releases only label the commits.
	releases, _ := store.Releases(ctx)
	whole = &history.History{Package: store.Name(), Commits: c.describe(releases), SourceURL: store.WebURL(ctx)}

	state = searchState{Workloads: map[string]string{}, Search: search.New(c.last())}
	state.Search.Undone = c.undone(s)
	if h.Samples > 0 {
		state.Search.Samples = h.Samples
	}
	key := []string{s.Version, julia.Version, today.Tree, strconv.Itoa(h.Samples)}
	for _, setting := range s.Sources() {
		// A search that ran out of time goes on with more.
		if setting.Name != "budget" {
			key = append(key, setting.Name, setting.Value)
		}
	}
	for _, revision := range c.revisions {
		key = append(key, revision.Tree)
	}
	state.Key = cache.Key(key...)
	return state, whole, ctx.Err()
}
