package diagnose

// The analyzers that ask the compiler, or a package of the user's environment.

import (
	"cmp"
	"context"
	"fmt"

	"github.com/perfgate-jl/perfgate/gate/diagnose/advice"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// maxFindings bounds those of one record.
const maxFindings = 50

// found is the reply of a verb that analyses code.
type found struct {
	Findings []struct {
		Rule, Message, File string
		Line                int
	}
	// Partial is true when the search stopped after that many methods.
	Partial bool
	Methods int
}

// ask adds the findings of a verb to the record.
func (a *analysis) ask(ctx context.Context, verb string) error {
	var reply found
	if err := a.call(ctx, &reply, verb, a.job.Task.ID); err != nil {
		return err
	}
	for _, f := range reply.Findings {
		if len(a.Findings) == maxFindings {
			a.Limitations = append(a.Limitations, fmt.Sprintf("Only the first %d findings are listed.", maxFindings))
			break
		}
		a.find(f.Rule, f.Message, *cmp.Or(a.job.Site.Env.Locate(f.File, f.Line), &report.Location{}))
	}
	if reply.Partial {
		a.Limitations = append(a.Limitations, fmt.Sprintf("The search stopped after %d methods.", reply.Methods))
	}
	return nil
}

func inference(ctx context.Context, a *analysis) error {
	if err := extend(ctx, a.session, "inference.jl"); err != nil {
		return err
	}
	return a.ask(ctx, "inference")
}

func (a *analysis) loadPackage(ctx context.Context, name string) error {
	if err := extend(ctx, a.session, "packages.jl"); err != nil {
		return err
	}
	var loaded struct{ Version string }
	err := a.call(ctx, &loaded, "load-analyzer", name, a.job.Analyzer.Package)
	a.ToolVersion = loaded.Version
	return err
}

func byPackage(name, verb string) func(context.Context, *analysis) error {
	return func(ctx context.Context, a *analysis) error {
		if err := a.loadPackage(ctx, name); err != nil {
			return err
		}
		return a.ask(ctx, verb)
	}
}

func aqua(ctx context.Context, a *analysis) error {
	if _, err := a.session.Load(ctx); err != nil {
		return err
	}
	if err := byPackage("Aqua", "aqua")(ctx, a); err != nil {
		return err
	}
	if a.Quality = report.OutcomePassed; len(a.Findings) > 0 {
		a.Quality = report.OutcomeFailed
	}
	return nil
}

func snoop(ctx context.Context, a *analysis) error {
	if err := a.loadPackage(ctx, "SnoopCompileCore"); err != nil {
		return err
	}
	if err := a.load(ctx); err != nil {
		return err
	}
	var inferring struct{ Seconds float64 }
	if err := a.exercise(ctx, &inferring, "snoopcompile"); err != nil {
		return err
	}
	a.Measurements = saved.Values{"inference_seconds": inferring.Seconds}
	a.findHere(advice.Inference, fmt.Sprintf("Inference took %.3g s of the first lifecycle.", inferring.Seconds))
	return nil
}
