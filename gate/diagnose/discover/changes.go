package discover

import (
	"maps"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
)

// Earlier is the part of a saved discovery that a new one is compared with.
type Earlier struct {
	Declared   []struct{ ID string }
	Candidates []struct {
		Operation  string `json:"operation_candidate"`
		Definition string `json:"definition_sha256"`
	}
	Fingerprints map[string]string
}

// Changes lists the files, workloads and proposals that differ. A proposal that only moved in its file does not.
func Changes(earlier *Earlier, d *saved.Discovery) []saved.Change {
	changes := []saved.Change{}
	// compare takes maps from an identity to a value, and names a change by one of the two.
	compare := func(kind string, before, after map[string]string, byValue bool) {
		all := map[string]string{}
		maps.Copy(all, before)
		maps.Copy(all, after)
		for _, key := range slices.Sorted(maps.Keys(all)) {
			was, existed := before[key]
			is, exists := after[key]
			change := saved.Change{Kind: kind, Name: key, Status: "changed"}
			switch {
			case !existed:
				change.Status = "added"
			case !exists:
				change.Status = "removed"
			case was == is:
				continue
			}
			if byValue {
				change.Name = all[key]
			}
			changes = append(changes, change)
		}
	}
	compare("file", earlier.Fingerprints, d.Fingerprints, false)

	before, after := map[string]string{}, map[string]string{}
	for _, w := range earlier.Declared {
		before[w.ID] = ""
	}
	for _, w := range d.Declared {
		after[w.ID] = ""
	}
	compare("workload", before, after, false)

	before, after = map[string]string{}, map[string]string{}
	for _, c := range earlier.Candidates {
		before[c.Definition] = c.Operation
	}
	for _, c := range d.Candidates {
		after[c.Definition] = c.Operation
	}
	if d.Ran {
		compare("proposal", before, after, true)
	}
	return changes
}
