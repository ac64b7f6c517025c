package perfchecker

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/version"
)

const savedVersion = "perfchecker-ui-config/1"

// Saved is the configuration that PerfChecker's editor keeps in perfchecker-ui.json.
type Saved struct {
	// RunIDs are the selected runs; none selects all.
	RunIDs   []string
	Targets  []Target
	Policies []Policy
	// Ignored lists the file's other keys.
	Ignored []string
}

// ParseSaved reads the JSON of a saved configuration.
func ParseSaved(data []byte) (Saved, error) {
	var file struct {
		SchemaVersion string `json:"schema_version"`
		Selection     struct {
			RunIDs []string `json:"run_ids"`
		}
		Targets     []Target
		Comparisons []Policy
	}
	if err := files.DecodeJSON(data, &file); err != nil {
		return Saved{}, err
	}
	if err := checkVersion(file.SchemaVersion, savedVersion); err != nil {
		return Saved{}, err
	}
	saved := Saved{RunIDs: file.Selection.RunIDs, Targets: file.Targets, Policies: file.Comparisons}
	// Both are objects, or absent, since the file has decoded.
	var keys, selection map[string]json.RawMessage
	_ = json.Unmarshal(data, &keys)
	_ = json.Unmarshal(keys["selection"], &selection)
	for key := range selection {
		keys["selection."+key] = nil
	}
	used := []string{"schema_version", "selection", "selection.run_ids", "targets", "comparisons"}
	saved.Ignored = slices.DeleteFunc(slices.Sorted(maps.Keys(keys)), func(key string) bool { return slices.Contains(used, key) })
	if err := CheckTargets(saved.Targets); err != nil {
		return Saved{}, err
	}
	return saved, CheckPolicies(saved.Policies)
}

func checkVersion(found, wanted string) error {
	if found != wanted {
		return fmt.Errorf("schema_version is %.80q, and must be %q", found, wanted)
	}
	return nil
}

// quote writes a string as PerfChecker's canonical JSON does.
func quote(text string) []byte {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return bytes.TrimSpace(quoted.Bytes())
}

// runID digests the parts of a run's identity, which are quoted already.
func runID(parts ...[]byte) string {
	sum := sha256.Sum256(slices.Concat([]byte("["), bytes.Join(parts, []byte(",")), []byte("]")))
	return hex.EncodeToString(sum[:10])
}

// RunID is PerfChecker's name for one feature on one target.
func RunID(suite, packageID, feature, label, key string) string {
	return runID(quote(suite), quote(packageID), quote(feature), quote(label), quote(key))
}

// Run is one feature on the target with that label.
type Run struct {
	Package *Package
	Feature *Feature
	Label   string
}

// Runs finds what run IDs stand for, and counts those that stand for nothing.
// An ID is a digest that takes in a target's label, and so the version of the
// day on which it was saved. Besides the labels given, it is therefore tried
// with each package's version, which versionOf gives, and the ones before.
func (s *Suite) Runs(ids, labels []string, versionOf func(*Package) string) (runs []Run, unknown int) {
	wanted := map[string]bool{}
	for _, id := range ids {
		wanted[id] = true
	}
	// Old versions are many, so they come last, and only while some ID is unknown.
	for _, old := range []bool{false, true} {
		for i := range s.Packages {
			p := &s.Packages[i]
			tried := slices.Values(slices.Concat(labels, p.labels(versionOf(p))))
			if old {
				tried = earlierLabels(versionOf(p))
			}
			runs = append(runs, s.match(p, tried, wanted)...)
		}
	}
	return runs, len(wanted)
}

func (p *Package) labels(version string) []string {
	labels := append([]string{"dev@" + version}, p.Versions.List...)
	for _, candidate := range p.Candidates {
		labels = append(labels, candidate.Label)
	}
	return labels
}

// match takes the IDs of the package's runs on those labels out of wanted.
func (s *Suite) match(p *Package, labels iter.Seq[string], wanted map[string]bool) (runs []Run) {
	type identity struct {
		feature *Feature
		id, key []byte
	}
	var identities []identity
	for i := range p.Features {
		f := &p.Features[i]
		// A run that was unavailable has an empty key.
		keys := map[string]bool{"": true}
		for _, v := range f.Variants {
			keys[v.Key] = true
		}
		for key := range keys {
			identities = append(identities, identity{f, quote(f.ID), quote(key)})
		}
	}
	suite, pkg := quote(s.ID), quote(p.ID)
	for label := range labels {
		if len(wanted) == 0 {
			break
		}
		quoted := quote(label)
		for _, of := range identities {
			if id := runID(suite, pkg, of.id, quoted, of.key); wanted[id] {
				delete(wanted, id)
				runs = append(runs, Run{p, of.feature, label})
			}
		}
	}
	return runs
}

// The search for an old version goes this far into each earlier series, and back this many major versions.
const (
	searchedMinors  = 40
	searchedPatches = 25
	searchedMajors  = 3
)

// earlierLabels yields the labels that a package now at that version may have had, the newest first.
func earlierLabels(current string) iter.Seq[string] {
	now := version.Parse(current)
	return func(yield func(string) bool) {
		minors, patches := int(min(now.Minor(), 10*searchedMinors)), int(min(max(now.Patch(), searchedPatches), 10*searchedPatches))
		for back := range min(now.Major(), searchedMajors) + 1 {
			for minor := minors; minor >= 0; minor-- {
				for patch := patches; patch >= 0; patch-- {
					old := fmt.Sprintf("%d.%d.%d", now.Major()-back, minor, patch)
					if !yield("dev@"+old) || !yield("dev@"+old+"-DEV") || !yield(old) {
						return
					}
				}
				patches = searchedPatches
			}
			minors = searchedMinors
		}
	}
}
