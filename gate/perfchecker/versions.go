package perfchecker

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/version"
)

// The profiles, which say how many past releases a run measures.
const (
	ProfileQuick      = "quick"
	ProfileCI         = "ci"
	ProfileHistorical = "historical"
	ProfileRelease    = "release"
)

// recentReleases is how many the release profile takes when nothing names any.
const recentReleases = 5

// IsDev reports whether a label is PerfChecker's for the working tree, at whatever version.
func IsDev(label string) bool { return strings.HasPrefix(label, "dev@") }

// Window is a range of versions, its ends included. An empty end is open.
type Window struct {
	Since, Until string
	Excluded     []string
}

// Holds reports whether the version is in the window.
func (w Window) Holds(v string) bool {
	return (w.Since == "" || version.Compare(v, w.Since) >= 0) && (w.Until == "" || version.Compare(v, w.Until) <= 0) &&
		!slices.ContainsFunc(w.Excluded, func(excluded string) bool { return version.Compare(v, excluded) == 0 })
}

// Versions are the releases that a suite declares: "all", "latest" or else a list.
type Versions struct {
	Keyword string
	List    []string
}

// UnmarshalJSON reads a keyword or a list.
func (v *Versions) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &v.Keyword) == nil {
		return nil
	}
	return json.Unmarshal(data, &v.List)
}

// Undeclared is the declaration of a package that has none.
var Undeclared = Package{Versions: Versions{Keyword: "all"}, IncludeDev: true}

// Releases returns the versions that a profile measures, lowest first, given
// those that are published, also lowest first.
func (p *Package) Releases(profile string, published []string) []string {
	declared := slices.Compact(slices.SortedFunc(slices.Values(p.Versions.List), version.Compare))
	switch p.Versions.Keyword {
	case "all":
		declared = published
	case "latest":
		declared = last(published, 1)
	}
	switch {
	case profile == ProfileRelease && (!p.VersionsGiven || len(declared) == 0):
		return last(published, recentReleases)
	case profile == ProfileRelease || profile == ProfileHistorical:
		return declared
	case profile == ProfileCI:
		return endsOfSeries(declared)
	case profile == ProfileQuick && !p.IncludeDev:
		return last(declared, 1)
	default:
		return nil
	}
}

func last(versions []string, n int) []string { return versions[max(len(versions)-n, 0):] }

// endsOfSeries keeps the oldest and the newest of each run of compatible versions.
func endsOfSeries(versions []string) []string {
	compatible := func(i, j int) bool {
		return j >= 0 && j < len(versions) && version.Compatible(versions[i], versions[j])
	}
	var ends []string
	for i, v := range versions {
		if !compatible(i, i-1) || !compatible(i, i+1) {
			ends = append(ends, v)
		}
	}
	return ends
}
