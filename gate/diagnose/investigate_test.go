package diagnose

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/perfgate-jl/perfgate/gate/diagnose/advice"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// spend takes ten seconds of the test's own clock.
func spend(ctx context.Context) error {
	select {
	case <-time.After(10 * time.Second):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// threeExperiments takes ten seconds to prepare and for each experiment. Only b finds anything.
func threeExperiments(ctx context.Context) ([]Experiment, error) {
	if err := spend(ctx); err != nil {
		return nil, err
	}
	var menu []Experiment
	for _, id := range []string{"a", "b", "c"} {
		menu = append(menu, Experiment{saved.Experiment{ID: id}, func(ctx context.Context) saved.Record {
			record := saved.Record{Tool: id, Status: saved.StatusComplete}
			if spend(ctx) != nil {
				record.Status = saved.StatusTimeout
			} else if id == "b" {
				record.Findings = []saved.Finding{{Rule: advice.Dispatch}}
			}
			return record
		}})
	}
	return menu, nil
}

func TestInvestigationKeepsToItsBudgets(t *testing.T) {
	answer := func(id string, err error) Chooser {
		return func(context.Context, []report.Recommendation, []saved.Experiment) (string, error) { return id, err }
	}
	untilAdvised := func(_ context.Context, known []report.Recommendation, _ []saved.Experiment) (string, error) {
		if len(known) > 0 {
			return Stop, nil
		}
		return "b", nil
	}
	slow := func(ctx context.Context, _ []report.Recommendation, menu []saved.Experiment) (string, error) {
		return menu[len(menu)-1].ID, spend(ctx)
	}
	for name, c := range map[string]struct {
		most, seconds, cancelAt int
		choose                  Chooser
		want                    string
	}{
		"all":             {4, 300, 0, nil, "complete in 40 s, advice at 30: a order complete, b order complete, c order complete, left"},
		"count":           {1, 300, 0, nil, "budget_exhausted in 20 s: a order complete, left b c"},
		"time":            {4, 25, 0, nil, "budget_exhausted in 25 s: a order complete, b order incomplete, left c"},
		"time in last":    {4, 35, 0, nil, "budget_exhausted in 35 s, advice at 30: a order complete, b order complete, c order incomplete, left"},
		"start-up":        {4, 5, 0, nil, "budget_exhausted in 5 s: left"},
		"interrupted":     {4, 300, 15, nil, "cancelled in 15 s: a order incomplete, left b c"},
		"advisor stops":   {4, 300, 0, untilAdvised, "advisor_stopped in 20 s, advice at 20: b advisor complete, left a c"},
		"advisor fails":   {1, 300, 0, answer(Stop, errors.New("down")), "budget_exhausted in 20 s: a fallback complete, left b c"},
		"advisor invents": {1, 300, 0, answer("z", nil), "budget_exhausted in 20 s: a fallback complete, left b c"},
		"advisor is slow": {4, 35, 0, slow, "budget_exhausted in 35 s: c advisor complete, left a b"},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if c.cancelAt > 0 {
				time.AfterFunc(time.Duration(c.cancelAt)*time.Second, cancel)
			}
			inv, err := Investigate(ctx, Inquiry{MaxExperiments: c.most, Budget: time.Duration(c.seconds) * time.Second, Choose: c.choose}, threeExperiments)
			check(t, err)
			got := fmt.Sprintf("%s in %v s", inv.Status, inv.ElapsedSeconds)
			if inv.FirstAdviceSeconds != nil {
				got += fmt.Sprint(", advice at ", *inv.FirstAdviceSeconds)
			}
			got += ":"
			for i, e := range inv.Experiments {
				got += fmt.Sprintf(" %s %s %s,", e.ID, inv.Decisions[i].Source, e.Status)
			}
			got += " left"
			for _, e := range inv.Unexecuted {
				got += " " + e.ID
			}
			if got != c.want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
			}
		})
	}
}
