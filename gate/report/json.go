package report

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// FileName is that of the JSON form in a report folder.
const FileName = "report.json"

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

// Load reads a saved run, given as its file or as the folder that holds it.
func Load(path string) (*Report, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, FileName)
	}
	data, err := files.ReadText(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	r, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if !slices.Contains(RunVerdicts, r.Verdict) {
		return nil, fmt.Errorf("%s is not a whole report: its verdict is %.80q", path, r.Verdict)
	}
	return r, nil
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
	if lack := r.lack(); lack != "" {
		return nil, fmt.Errorf("not a whole report: it has %s", lack)
	}
	for i := range r.Workloads {
		if w := &r.Workloads[i]; w.largestRound() > maxWorkers {
			return nil, fmt.Errorf("a round of %.80q has more workers a side than the limit of %d", w.Name, maxWorkers)
		}
	}
	return &r, nil
}

// lack names the first entry that is without the field that identifies it, if there is one.
func (r *Report) lack() string {
	switch {
	case slices.ContainsFunc(r.Comparisons, func(c Comparison) bool { return c.Status == "" }):
		return "a comparison with no status"
	case slices.ContainsFunc(r.Workloads, func(w Workload) bool { return w.ID == "" }):
		return "a workload with no id"
	case slices.ContainsFunc(r.Targets, func(t Target) bool { return t.Label == "" }):
		return "a target with no label"
	case slices.ContainsFunc(r.Pairings, func(p Pairing) bool { return p.Candidate == "" }):
		return "a pairing with no candidate"
	}
	return ""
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
