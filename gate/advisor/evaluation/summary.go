package evaluation

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/perfgate-jl/perfgate/gate/advisor"
)

// Summary is a table of each mode's totals, then each mistake, then the caveat.
func (e *Evaluation) Summary() string {
	var text, mistakes strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "mode\tcases\tfound\tomitted\tunsupported\texperiments\tfailed requests\tseconds")
	for _, mode := range []Mode{Deterministic, Writer, Investigator} {
		var cases, found, omitted, unsupported, experiments, failures int
		var seconds float64
		for _, r := range e.Results {
			if r.Mode != mode {
				continue
			}
			cases, experiments, seconds = cases+1, experiments+r.Experiments, seconds+r.Seconds
			found, omitted, unsupported, failures = found+len(r.Found), omitted+len(r.Omitted), unsupported+len(r.Unsupported), failures+len(r.Failures)
			mistakes.WriteString(r.note("omitted", r.Omitted) + r.note("unsupported", r.Unsupported) + r.note("failed", without(r.Failures, nil)))
		}
		if cases > 0 {
			fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%.1f\n", mode, cases, found, omitted, unsupported, experiments, failures, seconds)
		}
	}
	_ = table.Flush()
	return advisor.Visible(text.String() + mistakes.String() + "\n" + e.Caveat + "\n")
}

func (r Result) note(kind string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return fmt.Sprintf("  %s on %s, %s: %s\n", r.Mode, r.Case, kind, strings.Join(items, "; "))
}
