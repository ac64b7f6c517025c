// Package perfchecker reads PerfChecker.jl's formats into plain data: a feature
// suite's declaration, saved configuration, providers' results and run bundles.
// It runs nothing.
package perfchecker

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// Suite is a feature suite, as the stand-in module declares it.
type Suite struct {
	ID          string
	Packages    []Package
	Comparisons []Policy
}

// Package is the features of one Julia package, and the versions to run them on.
type Package struct {
	ID   string
	Name string `json:"package"`
	// Environment is the folder of the workers' project, and Source that of the package.
	Environment, Source string
	Versions            Versions
	// VersionsGiven is false when Versions is only the default.
	VersionsGiven bool     `json:"versions_given"`
	IncludeDev    bool     `json:"include_dev"`
	DevSources    []string `json:"dev_sources"`
	// ReleasePins is keyed by version.
	ReleasePins map[string][]Pin `json:"release_pins"`
	Candidates  []Target
	Features    []Feature
}

// Pin fixes one dependency, with the meaning of Pkg.PackageSpec's keywords.
type Pin struct{ Name, UUID, Version, URL, Rev, Subdir, Path string }

// Feature is one piece of work, with a file for each range of versions.
type Feature struct {
	// Workload is a second name, which features that measure the same work share.
	ID, Workload string
	Collector    string `json:"backend"`
	Variants     []Variant
	JuliaWindow  Window `json:"julia_window"`
	Probes       []Probe
	Oracle       Oracle
	// Given holds the options that its variants inherit.
	Given map[string]json.RawMessage `json:"options"`
}

// Variant is a feature's file for some versions of the package.
type Variant struct {
	Window     Window
	Entrypoint string
	// Key is the same for variants whose results can be compared.
	Key   string                     `json:"comparison_key"`
	Given map[string]json.RawMessage `json:"options"`
	// Options are the feature's under the variant's own.
	Options Options `json:"-"`
}

// Probe is a check that the machine can run a feature.
type Probe struct {
	ID       string
	Function string `json:"function_name"`
	Blocking bool
}

// Oracle is the check of a feature's answer. Its zero value stands for none.
type Oracle struct {
	Function string `json:"function_name"`
	Required bool
}

// Options are those of a feature that perfgate acts on.
type Options struct {
	StatePolicy     string `json:"state_policy"`
	Tags            []string
	ExtraPackages   []Pin `json:"extra_pkgs"`
	Threads         float64
	Samples         float64
	TimeTolerance   *float64 `json:"time_tolerance"`
	MemoryTolerance *float64 `json:"memory_tolerance"`
	ProfileSeconds  float64  `json:"profile_seconds"`
	ProfileDelay    float64  `json:"profile_delay"`
	SampleRate      float64  `json:"sample_rate"`
	Repetitions     float64  `json:"network_repetitions"`
	Interface       string   `json:"network_interface"`

	ProcessResources bool               `json:"process_resources"`
	RequireProcess   bool               `json:"require_process_resources"`
	ExternalProbe    string             `json:"external_memory_probe"`
	RequireExternal  bool               `json:"external_memory_required"`
	RequireBalance   bool               `json:"require_external_balance"`
	UpperLimits      map[string]float64 `json:"resource_upper_limits"`
}

// ParseSuite reads and checks the stand-in's account of a suite.
func ParseSuite(data []byte) (*Suite, error) {
	var s Suite
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, err
	}
	for _, p := range s.Packages {
		for _, f := range p.Features {
			if err := f.complete(); err != nil {
				return nil, fmt.Errorf("the feature %s: %w", f.ID, err)
			}
		}
	}
	return &s, CheckPolicies(s.Comparisons)
}

// complete fills in what the variants inherit.
func (f Feature) complete() error {
	for i := range f.Variants {
		v := &f.Variants[i]
		v.Key = cmp.Or(v.Key, f.ID)
		merged := map[string]json.RawMessage{}
		maps.Copy(merged, f.Given)
		maps.Copy(merged, v.Given)
		text, err := json.Marshal(merged)
		if err == nil {
			err = files.DecodeJSON(text, &v.Options)
		}
		if err != nil {
			return err
		}
		if o := v.Options; min(o.SampleRate, o.ProfileDelay) < 0 || max(o.SampleRate, o.ProfileDelay) > 1 {
			return fmt.Errorf("sample_rate is %g and profile_delay %g, and each must be from 0 to 1", o.SampleRate, o.ProfileDelay)
		}
	}
	return nil
}

// Package returns the package with that name or ID, or nil.
func (s *Suite) Package(name string) *Package {
	if i := slices.IndexFunc(s.Packages, func(p Package) bool { return p.Is(name) }); i >= 0 {
		return &s.Packages[i]
	}
	return nil
}

// Is reports whether that is the package's name or ID.
func (p *Package) Is(name string) bool { return p.Name == name || p.ID == name }

// Name is a feature's ID, after its package's where another package has the same.
func (s *Suite) Name(p *Package, f *Feature) string {
	for _, other := range s.Packages {
		if other.ID != p.ID && slices.ContainsFunc(other.Features, func(twin Feature) bool { return twin.ID == f.ID }) {
			return p.ID + "/" + f.ID
		}
	}
	return f.ID
}

// WorkloadID is a feature's identity in reports.
func WorkloadID(packageID, featureID string) string {
	return fmt.Sprintf("feature %q %q", packageID, featureID)
}

// Variant returns the feature's variant for a version of its package, or nil if it has none.
func (f *Feature) Variant(version string) (*Variant, error) {
	var found *Variant
	for i := range f.Variants {
		if !f.Variants[i].Window.Holds(version) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("two variants of the feature %s are for version %s", f.ID, version)
		}
		found = &f.Variants[i]
	}
	return found, nil
}

// Relocate replaces every path in the suite.
func (s *Suite) Relocate(move func(path string) string) {
	at := func(path *string) {
		if *path != "" {
			*path = move(*path)
		}
	}
	pins := func(pins []Pin) {
		for i := range pins {
			at(&pins[i].Path)
		}
	}
	for i := range s.Packages {
		p := &s.Packages[i]
		at(&p.Environment)
		at(&p.Source)
		for j := range p.DevSources {
			at(&p.DevSources[j])
		}
		for _, release := range p.ReleasePins {
			pins(release)
		}
		for j := range p.Candidates {
			at(&p.Candidates[j].Source)
			pins(p.Candidates[j].Dependencies)
		}
		for _, f := range p.Features {
			for j := range f.Variants {
				at(&f.Variants[j].Entrypoint)
				pins(f.Variants[j].Options.ExtraPackages)
			}
		}
	}
}
