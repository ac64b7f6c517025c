package report

import (
	"encoding/json"
	"fmt"
	"io"
)

// MaxBytes is the size of the largest saved report that is read.
const MaxBytes = 256 << 20

// Encode writes the report's JSON form.
func (r *Report) Encode(w io.Writer) error {
	whole := *r
	whole.SchemaVersion = SchemaVersion
	// Readers iterate over these, so none is ever null.
	whole.Comparisons = append([]Comparison{}, r.Comparisons...)
	whole.Targets = append([]Target{}, r.Targets...)
	whole.Pairings = append([]Pairing{}, r.Pairings...)
	whole.Workloads = append([]Workload{}, r.Workloads...)
	return json.NewEncoder(w).Encode(&whole)
}

// Decode reads a report's JSON form.
func Decode(data []byte) (*Report, error) {
	var r Report
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("not a perfgate report: %w", err)
	}
	if r.SchemaVersion != SchemaVersion {
		return nil, fmt.Errorf("schema_version is %q, and this perfgate reads %q", r.SchemaVersion, SchemaVersion)
	}
	return &r, nil
}
