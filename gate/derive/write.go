package derive

// The best calls, written out as scenarios for those who want to keep and edit them.

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// SourceFile is the name of a [Suite]'s Julia file, which stands beside the catalog.
const SourceFile = "from_tests.jl"

// Suite is calls from the tests as ordinary scenarios, the costliest first.
type Suite struct {
	Scenarios []Scenario
	Notes     []string
}

// Scenario is one call. Each has been run as it is written, and its check has passed.
type Scenario struct {
	ID, Expression string
	Location       report.Location
	// Time is a rough figure for one evaluation, in nanoseconds.
	Time float64

	// Imports, Definitions and Factory are its Julia code, and Packages
	// those that it needs besides the package and Julia's own.
	Imports, Definitions, Packages []string
	Factory                        string
}

// Write records the tests at the request's one site, and writes out the calls that their assertions check.
func Write(ctx context.Context, r Request) (*Suite, error) {
	// A quicker call would mostly time the loop around it.
	const most, leastTime = 12, 20
	r.ownSizes = true
	d, err := begin(r)
	if err == nil {
		err = d.record(ctx)
	}
	if err != nil {
		return nil, err
	}
	d.calls = slices.DeleteFunc(d.calls, func(c *call) bool { return !c.Asserted })
	t := &trial{derivation: d, calls: d.shortlist()}
	defer t.close()
	s, served := &Suite{}, map[int]bool{}
	for _, c := range t.calls {
		if served[c.goal] || len(s.Scenarios) == most {
			continue
		}
		if err := t.try(ctx, c, d.until(1)); err != nil {
			return nil, err
		}
		own := c.sides[0]
		if own.omitted != "" || own.holds == nil || !*own.holds || own.growth[0].Time < leastTime {
			continue
		}
		scenario := Scenario{ID: s.newID(r.Goals[c.goal].Name), Expression: c.Expression, Time: own.growth[0].Time}
		scenario.Location = *cmp.Or(r.Sites[0].Env.Locate(c.File, c.Line), &report.Location{})
		request := worker.Request{"write-out", own.recording, scenario.ID + "_case"}
		problem, err := report.AsProblem(t.session.Call(ctx, r.Sites[0].Timeout, request, &scenario), report.StepRun)
		if err != nil {
			return nil, err
		}
		if problem == nil && len(scenario.Packages) == 0 {
			s.Scenarios, served[c.goal] = append(s.Scenarios, scenario), true
		} else {
			c.sides[0].omitted = notWritable
		}
	}
	slices.SortStableFunc(s.Scenarios, func(a, b Scenario) int { return cmp.Compare(b.Time, a.Time) })
	s.Notes = slices.Concat(d.notes, d.leftOut())
	return s, nil
}

var notInIDs = regexp.MustCompile(`^[^A-Za-z]+|[^A-Za-z0-9_]+`)

// newID names a scenario after the function that it is for.
func (s *Suite) newID(function string) string {
	stem := cmp.Or(notInIDs.ReplaceAllString(function, ""), "call")
	id := stem
	for n := 2; slices.ContainsFunc(s.Scenarios, func(known Scenario) bool { return known.ID == id }); n++ {
		id = fmt.Sprint(stem, "_", n)
	}
	return id
}

// module is the one in which a scenario keeps the tests' definitions apart from those of others, or empty.
func (s Scenario) module() string {
	if len(s.Definitions) == 0 {
		return ""
	}
	return "Case_" + s.ID
}

// Source is the text of [SourceFile].
func (s *Suite) Source() string {
	var imports, cases []string
	for _, scenario := range s.Scenarios {
		text := scenario.Factory
		if module := scenario.module(); module != "" {
			head := strings.Join(slices.Concat(scenario.Imports, scenario.Definitions), "\n")
			text = "module " + module + "\n" + head + "\n\n" + text + "end\n"
		} else {
			imports = append(imports, scenario.Imports...)
		}
		cases = append(cases, fmt.Sprintf("# From %q, line %d.\n%s", scenario.Location.File, scenario.Location.Line, text))
	}
	return "# Calls from the tests, each checked by the test's own assertion. This file is yours to edit.\n" +
		"# Only `operation` is timed, and each call gets a new state from `prepare`.\n\n" +
		strings.Join(slices.Compact(slices.Sorted(slices.Values(imports))), "\n") + "\n\n" + strings.Join(cases, "\n")
}

// Tables declare the scenarios in a catalog.
func (s *Suite) Tables() (text string) {
	for _, scenario := range s.Scenarios {
		factory := strings.TrimPrefix(scenario.module()+"."+scenario.ID+"_case", ".")
		text += fmt.Sprintf("\n[[scenarios]]\nid = %q\nsource = %q\nfactory = %q\n", scenario.ID, SourceFile, factory)
	}
	return text
}
