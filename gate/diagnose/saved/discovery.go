package saved

import "github.com/perfgate-jl/perfgate/gate/report"

// The schema of a [Discovery], and its file in a report folder.
const (
	DiscoverySchema = "perfchecker-discovery/1"
	DiscoveryFile   = "discovery.json"
)

// Discovery is the workloads that a package declares, and those that its tests suggest.
type Discovery struct {
	Head
	Root     string     `json:"root"`
	Package  string     `json:"package"`
	Declared []Declared `json:"declared"`
	// Ran is true when the tests were run for Candidates.
	Ran        bool        `json:"ran_tests"`
	Candidates []Candidate `json:"candidates"`
	Warnings   []string    `json:"warnings"`
	// Fingerprints holds the SHA-256 of each file that was read, by its path in the package.
	Fingerprints map[string]string `json:"fingerprints"`
	// Changes is nil when there was no earlier discovery to compare with.
	Changes []Change `json:"changes"`
}

// Declared is a workload that a run would measure.
type Declared struct {
	// ID is its name.
	ID     string      `json:"id"`
	Kind   report.Kind `json:"kind"`
	Origin Place       `json:"origin"`
}

// Candidate is a call in the tests that has been written out as a scenario.
type Candidate struct {
	ID string `json:"id"`
	// Status is always "proposed": only a table in the catalog makes it a workload.
	Status string `json:"status"`
	Origin Place  `json:"origin"`
	// Operation is the call, and Time a rough figure for it in nanoseconds.
	Operation string  `json:"operation_candidate"`
	Time      float64 `json:"time"`
	// Definition identifies the call wherever it moves in its file.
	Definition string `json:"definition_sha256"`
}

// Change is one difference from an earlier discovery.
type Change struct {
	// Kind is file, workload or proposal, and Status added, removed or changed.
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Status string `json:"status"`
}

// ToolsSchema is that of [Tools].
const ToolsSchema = "perfchecker-tool-catalog/1"

// Tools lists the ways of measuring and of analysing.
type Tools struct {
	Head
	Collectors []Tool `json:"tools"`
	Analyzers  []Tool `json:"analyzers"`
}

// Tool is a collector or an analyzer.
type Tool struct {
	Name string `json:"tool"`
	// Package is the Julia package that it needs, if any.
	Package   string `json:"package,omitempty"`
	Scope     string `json:"scope"`
	Available bool   `json:"available"`
	// Reason says why it is not available.
	Reason string `json:"reason,omitempty"`
}
