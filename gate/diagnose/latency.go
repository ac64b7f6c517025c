package diagnose

// Loading and first calls happen once in a process, so each explanation needs profilers that have done nothing yet.

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// ExplainLoad names the packages and the __init__ functions that take longer to load on the candidate.
func ExplainLoad(ctx context.Context, baseline, candidate Side) ([]report.Culprit, error) {
	sides := [2]Side{baseline, candidate}
	var parts [2]map[string]float64
	if err := onBoth(func(i int) (err error) {
		parts[i], err = sides[i].Profiler.timeImports(ctx)
		return err
	}); err != nil {
		return nil, err
	}
	code, err := readChange(ctx, sides, map[string]bool{})
	if err != nil {
		return nil, err
	}
	culprits := slowerParts(parts[0], parts[1])
	for i, c := range culprits {
		const initializer = "__init__"
		own := strings.HasPrefix(c.Function, candidate.Profiler.session.Site.Env.Package+".")
		if at := code.head(initializer); own && at.Line > 0 {
			culprits[i].Location, culprits[i].Touched = at, code.touches(at)
			culprits[i].Edits = code.editsBehind(nil, at, initializer)
		}
	}
	return culprits, nil
}

func (p *Profiler) timeImports(ctx context.Context) (map[string]float64, error) {
	dir, err := os.MkdirTemp("", "perfgate-imports")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := extend(ctx, p.session, "latency.jl"); err != nil {
		return nil, err
	}
	var reply struct{ Printed string }
	request := worker.Request{"time-imports", filepath.Join(dir, "printed")}
	err = p.session.Call(ctx, p.session.Site.TimeToLoad(), request, &reply)
	return loadingParts(reply.Printed), err
}

// importLine matches the milliseconds of a package, an extension or an __init__ in what @time_imports prints.
var importLine = regexp.MustCompile(`(?m)^[ ┌├]*([\d.]+) ms +(?:\S+ → )?(\S+)`)

// loadingParts gives the nanoseconds of each __init__, and those of each package without them.
func loadingParts(printed string) map[string]float64 {
	parts, initializing := map[string]float64{}, 0.0
	for _, line := range importLine.FindAllStringSubmatch(printed, -1) {
		milliseconds, _ := strconv.ParseFloat(line[1], 64)
		if name, isInit := strings.CutSuffix(line[2], "()"); isInit {
			parts[name] += milliseconds * 1e6
			initializing += milliseconds
		} else {
			parts["using "+name] += max(milliseconds-initializing, 0) * 1e6
			initializing = 0
		}
	}
	return parts
}

// slowerParts lists those that hold a large share of all the added time, the largest first.
func slowerParts(before, after map[string]float64) (culprits []report.Culprit) {
	added := 0.0
	for name, cost := range after {
		added += max(cost-before[name], 0)
	}
	for name, cost := range after {
		if share := (cost - before[name]) / added; share >= leastShare {
			culprits = append(culprits, report.Culprit{Function: name, Before: before[name], After: cost, Share: share})
		}
	}
	slices.SortFunc(culprits, func(a, b report.Culprit) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Function, b.Function))
	})
	return culprits[:min(len(culprits), maxCulprits)]
}

// compilation is how far a worker has come in compiling the package.
type compilation struct {
	Functions []string
	// Recompiling is the nanoseconds spent on code that had been invalidated.
	Recompiling float64
}

func (p *Profiler) compilation(ctx context.Context) (c compilation, err error) {
	if err = extend(ctx, p.session, "latency.jl"); err == nil {
		err = p.call(ctx, worker.Request{"compilation"}, &c)
	}
	return c, err
}

// ExplainFirstCall profiles the first call of each side's task, and says whether
// the time went to code that was invalidated, or that is no longer precompiled.
func ExplainFirstCall(ctx context.Context, baseline, candidate Side) ([]report.Culprit, error) {
	sides := [2]Side{baseline, candidate}
	var loaded [2]compilation
	if err := onBoth(func(i int) (err error) {
		cold := *sides[i].Task
		cold.Cold, cold.Evals, sides[i].Task = true, 1, &cold
		if _, err = sides[i].Profiler.session.Ready(ctx, &cold); err == nil {
			loaded[i], err = sides[i].Profiler.compilation(ctx)
		}
		return err
	}); err != nil {
		return nil, err
	}
	_, culprits, err := Explain(ctx, sides[0], sides[1], report.MetricTime)
	var called [2]compilation
	if err == nil {
		err = onBoth(func(i int) (err error) {
			called[i], err = sides[i].Profiler.compilation(ctx)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	whole := report.Culprit{Function: candidate.Task.Name, Before: baseline.Time, After: candidate.Time, Share: 1}
	lost := slices.DeleteFunc(called[1].Functions, func(name string) bool {
		return slices.Contains(loaded[1].Functions, name) || !slices.Contains(loaded[0].Functions, name)
	})
	recompiling := func(i int) float64 { return called[i].Recompiling - loaded[i].Recompiling }
	switch {
	case recompiling(1)-recompiling(0) > (candidate.Time-baseline.Time)/2:
		whole.Activity = report.ActivityRecompile
	case len(lost) > 0 && (len(culprits) == 0 || culprits[0].Activity == report.ActivityCompile):
		whole.Function, whole.Activity = lost[0], report.ActivityNotPrecompiled
	default:
		return culprits, nil
	}
	code, err := readChange(ctx, sides, map[string]bool{})
	if err == nil {
		whole.Location = code.head(whole.Function)
	}
	return []report.Culprit{whole}, err
}
