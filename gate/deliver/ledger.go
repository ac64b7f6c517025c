package deliver

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math"

	"github.com/perfgate-jl/perfgate/gate/report"
)

const (
	// maxSizes keeps a ledger within a third of a comment.
	maxSizes = 1200
	// headroom is the part by which a slowdown may grow on another machine and
	// still be the one that was accepted.
	headroom = 0.2
)

// Ledger records the regressions that a maintainer's label accepts, or would
// accept if it were added now. It travels in the comment's hidden line.
type Ledger struct {
	// Head is the commit on which they were measured.
	Head string `json:"head"`
	// Sizes holds, under a hash of workload and metric, the largest slowdown
	// covered, or the largest value where the baseline is zero.
	Sizes map[string]float64 `json:"sizes,omitempty"`
}

// NewLedger records a report's regressions, worst first.
func NewLedger(head string, r *report.Report) *Ledger {
	l := &Ledger{Head: head, Sizes: map[string]float64{}}
	for i := range r.Comparisons {
		c := &r.Comparisons[i]
		switch {
		case !c.Gated || !c.Status.Slower():
		case c.Ratio == nil && c.CandidateValue != nil:
			l.add(sizeKey(c), *c.CandidateValue*(1+headroom))
		case c.Ratio != nil && c.HigherIsBetter:
			l.add(sizeKey(c), (1 / *c.Ratio - 1)*(1+headroom)+c.Limit)
		case c.Ratio != nil:
			l.add(sizeKey(c), (*c.Ratio-1)*(1+headroom)+c.Limit)
		}
	}
	return l
}

func (l *Ledger) add(key string, size float64) {
	if _, known := l.Sizes[key]; (known || len(l.Sizes) < maxSizes) && size >= 0 {
		l.Sizes[key] = max(l.Sizes[key], math.Ceil(min(size, 1e15)*1000)/1000)
	}
}

func sizeKey(c *report.Comparison) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %v", c.WorkloadID, c.Metric, c.Ratio == nil))
	return base64.RawURLEncoding.EncodeToString(sum[:6])
}

// after is the ledger that replaces earlier. A second run on one commit adds
// to the first, since it may have stopped short of some workloads.
func (l *Ledger) after(earlier Ledger) Ledger {
	if earlier.Head == l.Head {
		for key, size := range earlier.Sizes {
			l.add(key, size)
		}
	}
	return *l
}

// Acceptances covers those of a report's regressions that the ledgers record.
// The ledgers are those of changes made one after another, so their sizes compound.
func Acceptances(ledgers []Ledger, r *report.Report, reason string) []report.Acceptance {
	var accepted []report.Acceptance
	for i := range r.Comparisons {
		c := &r.Comparisons[i]
		if !c.Status.Slower() {
			continue
		}
		key, ratio, value := sizeKey(c), 1.0, 0.0
		for _, l := range ledgers {
			ratio, value = ratio*(1+l.Sizes[key]), value+l.Sizes[key]
		}
		acceptance := report.Acceptance{WorkloadID: c.WorkloadID, Metric: c.Metric, Reason: reason}
		switch {
		case value == 0:
			continue
		case c.Ratio == nil:
			acceptance.UpToValue = &value
		default:
			acceptance.UpTo = new(ratio - 1)
		}
		accepted = append(accepted, acceptance)
	}
	return accepted
}
