package files

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown is the error for a name that is not among the valid ones. It offers the nearest.
func Unknown(what, name string, valid []string) error {
	name = fmt.Sprintf("%.80s", name)
	nearest := slices.MinFunc(valid, func(a, b string) int { return distance(name, a) - distance(name, b) })
	const fewEnoughToList = 10
	if len(valid) > fewEnoughToList {
		return fmt.Errorf("unknown %s %q; the nearest is %q", what, name, nearest)
	}
	return fmt.Errorf("unknown %s %q; the nearest is %q (of %s)", what, name, nearest, strings.Join(valid, ", "))
}

// distance favours a name that is an abbreviation or a longer form of a valid one.
func distance(name, valid string) int {
	name = strings.ToLower(name)
	edits := 2 * levenshtein.ComputeDistance(name, valid)
	if stem := strings.TrimSuffix(name, "s"); len(stem) >= 3 && (strings.HasPrefix(valid, stem) || strings.HasPrefix(name, valid)) {
		return min(edits, 3)
	}
	return edits
}
