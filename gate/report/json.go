package report

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// MaxBytes is the size of the largest saved report that is read.
const MaxBytes = 256 << 20

// maxWorkers bounds those of one side in a round, since judging sets each against every one of the other side.
const maxWorkers = 1000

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
	if err := files.DecodeJSON(data, &r); err != nil {
		return nil, fmt.Errorf("not a perfgate report: %w", err)
	}
	if r.SchemaVersion != SchemaVersion {
		return nil, fmt.Errorf("schema_version is %.80q, and this perfgate reads %q", r.SchemaVersion, SchemaVersion)
	}
	for i := range r.Workloads {
		if w := &r.Workloads[i]; w.largestRound() > maxWorkers {
			return nil, fmt.Errorf("a round of %.80q has more workers a side than the limit of %d", w.Name, maxWorkers)
		}
	}
	return &r, nil
}

func (w *Workload) largestRound() (workers int) {
	for _, round := range w.Rounds {
		for _, readings := range round.Readings {
			for _, values := range readings {
				workers = max(workers, len(values))
			}
		}
	}
	return workers
}
