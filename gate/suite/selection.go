package suite

import (
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// testOnly is the tag of test items that are not measured unless it is asked for.
const testOnly = "test_only"

// Selection chooses the workloads of a run. Its zero value takes all but those tagged test_only.
type Selection struct {
	// Only holds patterns for names, and IDs identities; either may be empty.
	Only, IDs         []string
	Tags, ExcludeTags []string
	// ItemTags and ItemExcludeTags are for test items alone.
	ItemTags, ItemExcludeTags []string
	// Features holds the IDs of the features that are chosen, or is nil for all.
	Features map[string]bool
}

// Selects reports whether the workload is chosen.
func (s Selection) Selects(w *report.Workload) bool { return s.admits(w) && s.names(w) }

// Needs reports whether the workload is chosen, or has a twin that is. A twin is
// of another kind, so what is asked of one kind is asked of the workload itself.
func (s Selection) Needs(w *report.Workload) bool {
	return s.admits(w) && slices.ContainsFunc(w.WithTwins(), s.names)
}

func (s Selection) names(w *report.Workload) bool {
	matches := func(pattern string) bool { return report.Match(pattern, w.Name) }
	return (len(s.Only) == 0 || slices.ContainsFunc(s.Only, matches)) && (len(s.IDs) == 0 || slices.Contains(s.IDs, w.ID))
}

// admits applies all but the names and IDs.
func (s Selection) admits(w *report.Workload) bool {
	switch w.Kind {
	case report.KindTestItem:
		s.Tags, s.ExcludeTags = slices.Concat(s.Tags, s.ItemTags), slices.Concat(s.ExcludeTags, s.ItemExcludeTags)
	case report.KindFeature:
		if s.Features != nil && !s.Features[strings.TrimSuffix(w.ID, resourcesSuffix)] {
			return false
		}
	default:
	}
	tagged := func(tag string) bool {
		return slices.ContainsFunc(w.Tags, func(has string) bool { return canonicalTag(has) == canonicalTag(tag) })
	}
	return (len(s.Tags) == 0 || slices.ContainsFunc(s.Tags, tagged)) &&
		!slices.ContainsFunc(s.ExcludeTags, tagged) &&
		(!tagged(testOnly) || slices.Contains(s.Tags, testOnly))
}

// canonicalTag merges PerfChecker's two names for an item that is only measured.
func canonicalTag(tag string) string {
	if tag == "perf_only" {
		return "check_only"
	}
	return tag
}
