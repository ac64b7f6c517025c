package saved

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// The schema of a [Diagnosis], and its file in a report folder.
const (
	DiagnosisSchema = "perfchecker-diagnosis/1"
	DiagnosisFile   = "diagnosis.json"
)

// Diagnosis is what analyzers found on one revision.
type Diagnosis struct {
	Head
	Records    []Record    `json:"records"`
	Provenance *Provenance `json:"source_provenance"`
}

// Provenance says which source was analysed.
type Provenance struct {
	CaptureScope string  `json:"capture_scope"`
	Path         string  `json:"path"`
	Captured     bool    `json:"captured"`
	Revision     *string `json:"revision"`
	Branch       *string `json:"branch"`
	Dirty        *bool   `json:"dirty"`
	DirtyState   *string `json:"dirty_state_sha256"`
}

// The statuses of a [Record]. Findings do not affect them.
const (
	StatusComplete    = "complete"
	StatusUnavailable = "unavailable"
	// StatusInvalid means that the workload threw or gave a wrong answer.
	StatusInvalid   = "invalid"
	StatusError     = "error"
	StatusTimeout   = "timeout"
	StatusCancelled = "cancelled"
)

// WholePackage is the scenario and the implementation of a record about no one workload.
const WholePackage = "package"

// Record is one analyzer's work on one workload.
type Record struct {
	// Package is the name of the Julia package.
	Package string `json:"package,omitempty"`
	Tool    string `json:"tool"`
	// Scenario is the workload's name, whatever its kind.
	Scenario       string `json:"scenario"`
	Implementation string `json:"implementation"`
	Status         string `json:"status"`
	WorkloadID     string `json:"workload_id,omitempty"`
	// Optional marks an analyzer that was not asked for by name, so that its absence calls for nothing.
	Optional bool `json:"optional,omitempty"`

	Correctness report.Outcome `json:"correctness,omitempty"`
	Quality     report.Outcome `json:"quality,omitempty"`
	Performance report.Outcome `json:"performance,omitempty"`

	Findings     []Finding `json:"findings"`
	Measurements Values    `json:"measurements,omitempty"`

	MeasurementScope string   `json:"measurement_scope,omitempty"`
	AnalysisScope    string   `json:"analysis_scope,omitempty"`
	Limitations      []string `json:"limitations,omitempty"`
	Summary          string   `json:"summary,omitempty"`
	// Message says why the record is not complete, and Location where that arose.
	Message  string `json:"message,omitempty"`
	Location *Place `json:"location,omitempty"`

	// Source is the file that declares the workload.
	Source        string  `json:"source,omitempty"`
	Configuration Values  `json:"configuration,omitempty"`
	Runtime       Values  `json:"runtime,omitempty"`
	ToolVersion   string  `json:"tool_version,omitempty"`
	WorkerSeconds float64 `json:"worker_elapsed_seconds,omitempty"`
}

// Workload names the record's workload, with its implementation unless that is the only kind.
func (r *Record) Workload() string {
	if r.Implementation == "default" || r.Implementation == r.Scenario {
		return r.Scenario
	}
	return r.Scenario + "/" + r.Implementation
}

// Failed reports whether the record is missing something that was asked for.
func (r *Record) Failed() bool {
	return r.Status != StatusComplete && (r.Status != StatusUnavailable || !r.Optional)
}

// Finding is one thing that an analyzer noticed.
type Finding struct {
	Rule     string `json:"rule_id"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Location Place  `json:"location"`
	Evidence Values `json:"evidence"`
}

// Import is a diagnosis with the file that it was read from.
type Import struct {
	Diagnosis
	Path, Text string
	// SHA256 is that of the file's bytes.
	SHA256 string
}

// ReadDiagnosis reads a saved diagnosis, and leaves the file as it is.
func ReadDiagnosis(path string) (*Import, error) {
	data, err := files.Read(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	text, err := files.Text(data)
	var d *Diagnosis
	if err == nil {
		d, err = DecodeDiagnosis(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid diagnosis: %w", path, err)
	}
	return &Import{Diagnosis: *d, Path: path, Text: string(text), SHA256: fmt.Sprintf("%x", sha256.Sum256(data))}, nil
}

// DecodeDiagnosis reads and checks the text of one.
func DecodeDiagnosis(text []byte) (*Diagnosis, error) {
	var d Diagnosis
	if err := Decode(text, DiagnosisSchema, &d); err != nil {
		return nil, err
	}
	if d.Records == nil {
		return nil, errors.New("it has no records")
	}
	for i, r := range d.Records {
		if r.Tool == "" || r.Scenario == "" || r.Implementation == "" || r.Status == "" {
			return nil, fmt.Errorf("record %d needs a tool, a scenario, an implementation and a status", i+1)
		}
	}
	return &d, nil
}
