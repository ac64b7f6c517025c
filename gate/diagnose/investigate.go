package diagnose

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/perfgate-jl/perfgate/gate/diagnose/advice"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// Stop is a [Chooser]'s answer when no more experiments are needed.
const Stop = "stop"

// Chooser picks the ID of the next experiment from a menu, or [Stop], given the
// advice so far. After an error, the first of the menu is run.
type Chooser func(ctx context.Context, advice []report.Recommendation, menu []saved.Experiment) (string, error)

// Inquiry is what an investigation may do.
type Inquiry struct {
	// Tools names the analyzers; none stands for all that are available.
	Tools          []string
	MaxExperiments int
	// Budget is the wall time for everything: preparing, choosing and experiments.
	Budget time.Duration
	// Choose may be nil, for the fixed order.
	Choose Chooser
}

// Experiment is an entry of an investigation's menu, with the way to run it.
type Experiment struct {
	saved.Experiment
	Run func(context.Context) saved.Record
}

// Menu lists the jobs as experiments. An analyzer that is missing and was not asked for is none.
func Menu(jobs []Job, seed uint32) []Experiment {
	var menu []Experiment
	for _, job := range jobs {
		if problem := job.obstacle(); job.Optional && problem != nil && !problem.Cause.Broken() {
			continue
		}
		menu = append(menu, Experiment{
			saved.Experiment{ID: fmt.Sprintf("experiment-%d", len(menu)+1), Tool: job.Analyzer.Name, Workload: job.Task.Name, Purpose: job.Analyzer.Purpose},
			func(ctx context.Context) saved.Record { return job.Run(ctx, seed) },
		})
	}
	return menu
}

// Investigate calls prepare for the menu, and runs experiments from it until a budget is spent.
func Investigate(ctx context.Context, inquiry Inquiry, prepare func(context.Context) ([]Experiment, error)) (*saved.Investigation, error) {
	started, spent := time.Now(), fmt.Errorf("%w: the budget of %v is spent", errDeadline, inquiry.Budget)
	ctx, cancel := context.WithTimeoutCause(ctx, inquiry.Budget, spent)
	defer cancel()
	menu, err := prepare(ctx)
	if err != nil && !errors.Is(context.Cause(ctx), spent) {
		return nil, err
	}
	inv := saved.NewInvestigation(saved.Limits{MaxExperiments: inquiry.MaxExperiments, BudgetSeconds: inquiry.Budget.Seconds()})
	var recommendations []report.Recommendation
	stopped, cut := false, err != nil
	for len(menu) > 0 && len(inv.Experiments) < inquiry.MaxExperiments && ctx.Err() == nil {
		decision := decide(ctx, inquiry.Choose, recommendations, entries(menu))
		inv.Decisions = append(inv.Decisions, decision)
		if stopped = decision.Choice == Stop; stopped || ctx.Err() != nil {
			break
		}
		at := slices.IndexFunc(menu, func(e Experiment) bool { return e.ID == decision.Choice })
		experiment, began := menu[at], time.Now()
		record := experiment.Run(ctx)
		experiment.Status, experiment.Seconds = saved.StatusComplete, time.Since(began).Seconds()
		if record.Status != saved.StatusComplete {
			experiment.Status, cut = saved.StatusIncomplete, ctx.Err() != nil
		}
		menu, inv.Experiments, inv.Records = slices.Delete(menu, at, at+1), append(inv.Experiments, experiment.Experiment), append(inv.Records, record)
		recommendations = advice.ForRecords(inv.Records)
		if inv.FirstAdviceSeconds == nil && slices.ContainsFunc(recommendations, isUseful) {
			inv.FirstAdviceSeconds = new(time.Since(started).Seconds())
		}
	}
	inv.Unexecuted, inv.Advice, inv.ElapsedSeconds = entries(menu), saved.NewAdvice(recommendations), time.Since(started).Seconds()
	switch {
	case stopped:
		inv.Status, inv.Reason = saved.StatusAdvisorStopped, "The advisor chose to stop."
	case len(menu) == 0 && !cut:
		inv.Status = saved.StatusComplete
	case ctx.Err() == nil:
		inv.Status, inv.Reason = saved.StatusBudgetExhausted, fmt.Sprintf("The limit on experiments, %d, was reached (--max-experiments).", inquiry.MaxExperiments)
	case err != nil:
		inv.Status, inv.Reason = saved.StatusBudgetExhausted, fmt.Sprintf("The budget of %v was spent before the workloads were listed (--budget).", inquiry.Budget)
	case errors.Is(context.Cause(ctx), spent):
		inv.Status, inv.Reason = saved.StatusBudgetExhausted, fmt.Sprintf("The budget of %v was spent (--budget).", inquiry.Budget)
	default:
		inv.Status, inv.Reason = saved.StatusCancelled, "It was interrupted."
	}
	return inv, nil
}

// isUseful is true of advice about the workload, and false of advice about missing evidence.
func isUseful(r report.Recommendation) bool {
	return r.Rule == advice.Correctness || !strings.HasPrefix(r.Rule, "evidence.")
}

func entries(menu []Experiment) []saved.Experiment {
	list := make([]saved.Experiment, len(menu))
	for i, e := range menu {
		list[i] = e.Experiment
	}
	return list
}

func decide(ctx context.Context, choose Chooser, recommendations []report.Recommendation, menu []saved.Experiment) saved.Decision {
	if choose == nil {
		return saved.Decision{Source: saved.ByOrder, Choice: menu[0].ID}
	}
	began := time.Now()
	id, err := choose(ctx, recommendations, menu)
	if err == nil && id != Stop && !slices.ContainsFunc(menu, func(e saved.Experiment) bool { return e.ID == id }) {
		err = fmt.Errorf("%.80q is not on the menu", id)
	}
	if err != nil {
		return saved.Decision{Source: saved.ByFallback, Choice: menu[0].ID, Reason: err.Error(), Seconds: time.Since(began).Seconds()}
	}
	return saved.Decision{Source: saved.ByAdvisor, Choice: id, Seconds: time.Since(began).Seconds()}
}
