package gate_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate"
	past "github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestHistoryFindsAnUndoneSlowdownAfterAnInterruption(t *testing.T) {
	t.Parallel()
	repo := history(t,
		map[string]string{"body": "", "src/db": "db.queries lower 10\n"},
		map[string]string{"src/db": "db.queries lower 20\n"},
		map[string]string{"body": "not ( julia"},
		map[string]string{"body": "", "src/db": "db.queries lower 10\n"})
	// Only the working tree has the suite.
	repo.Write(map[string]string{"perf/provider.sh": providerScript})
	s := withProviders(t, repo, []string{"db.queries=5%"}, "db")
	s.Only, s.Explain = []string{"db"}, false
	ctx, interrupt := context.WithCancel(t.Context())
	h := &gate.Historian{Settings: s}
	h.Save = func(_ *past.History, state []byte) { h.Earlier = state; interrupt() }
	found, err := h.Run(ctx, "HEAD~3..")
	if !errors.Is(err, context.Canceled) || found.Unfinished == "" || len(found.Totals) != 1 {
		t.Fatalf("an interrupted search gives %+v: %v", found, err)
	}

	if found, err = h.Run(t.Context(), "HEAD~3.."); err != nil {
		t.Fatal(err)
	}
	var steps []string
	for _, step := range found.Steps {
		steps = append(steps, fmt.Sprintf("%s by %s, of %d: %.1f", step.Subject, step.Author, step.Span, *step.Ratio))
	}
	if want := []string{"commit 1 by test, of 1: 2.0", "commit 3 by test, of 2: 0.5"}; !slices.Equal(steps, want) {
		t.Errorf("the steps are %q, want %q", steps, want)
	}
	if found.Commits[2].Skipped == "" || *found.Totals[0].Ratio != 1 || !strings.Contains(found.Notes[0], "went on") {
		t.Errorf("the history is %+v", found)
	}
	data, _ := json.Marshal(found)
	testkit.Validate(t, "history.schema.json", data)

	for span, want := range map[string]string{
		"..HEAD": "not a range", "HEAD~1...HEAD": "not a range", "HEAD..HEAD~1": "older",
		"nothing": "cannot resolve", "releases": "fewer than two",
	} {
		if _, err := h.Run(t.Context(), span); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", span, err)
		}
	}
}
