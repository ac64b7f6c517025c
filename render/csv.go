package render

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"strconv"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// CSV is every comparison, with values in their base units. No cell is read by
// a spreadsheet as a formula.
func CSV(r *report.Report) []byte {
	// Excel reads UTF-8 only after a byte-order mark.
	text := bytes.NewBufferString("\ufeff")
	w := csv.NewWriter(text)
	// Writing to memory cannot fail.
	_ = w.Write([]string{
		"workload", "metric", "baseline", "candidate", "status", "gated", "baseline_value", "candidate_value",
		"unit", "ratio", "interval_low", "interval_high", "limit", "workers", "note", "workload_id",
	})
	for i := range r.Comparisons {
		c := &r.Comparisons[i]
		var low, high *float64
		if c.Interval != nil {
			low, high = &c.Interval[0], &c.Interval[1]
		}
		_ = w.Write([]string{
			textField(c.Workload), textField(string(c.Metric)), textField(c.Baseline), textField(c.Candidate),
			textField(string(c.Status)), strconv.FormatBool(c.Gated), numberField(c.BaselineValue), numberField(c.CandidateValue),
			textField(c.Unit), numberField(c.Ratio), numberField(low), numberField(high), numberField(&c.Limit),
			strconv.Itoa(c.Workers), textField(cmp.Or(c.Accepted, c.Reason)), textField(c.WorkloadID),
		})
	}
	w.Flush()
	return text.Bytes()
}

// textField puts an apostrophe where a formula could start: at the start of the
// cell, and after a semicolon, at which some locales split the line.
func textField(text string) string {
	parts := strings.Split(plain(text), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

func numberField(v *float64) string {
	if v == nil {
		return ""
	}
	return strconv.FormatFloat(*v, 'g', -1, 64)
}
