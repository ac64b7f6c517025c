package render

import (
	"fmt"
	"io"
	"strconv"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Calibration writes what a revision measured against itself says about this machine.
func Calibration(w io.Writer, found []report.Calibration, r *report.Report) {
	s := &screen{}
	rows := [][]string{{"workload", "builds differ", "workers differ", "resolves", "cost", "limit", "suggested"}}
	var loose []report.Calibration
	for _, c := range found {
		resolves, suggested := "too few workers", missing
		if c.Resolution != nil {
			resolves, suggested = percent(*c.Resolution), percent(*c.Suggested)
			if *c.Suggested > c.Limit {
				loose = append(loose, c)
			}
		}
		rows = append(rows, []string{
			plain(c.Workload), signedPercent(c.Bias), percent(c.Spread), resolves,
			Value(c.Seconds*1e9, report.UnitNanoseconds), percent(c.Limit), suggested,
		})
	}
	s.line(fmt.Sprintf("Calibrated %s against a second build of the same code in %s: %s a wider limit on this machine.",
		counted(len(found), "workload"), seconds(r.Run.Seconds), needs(len(loose))))
	s.heading("Time, noisiest first")
	s.table(rows)
	if len(loose) > 0 {
		s.heading("For perfgate.toml, if you agree; nothing was changed")
	}
	for _, c := range loose {
		s.line("[[rule]]")
		s.line("workload = " + strconv.Quote(report.Literal(plain(c.Workload))))
		s.line(fmt.Sprintf(`limit = { time = "%.0f%%" }`, 100**c.Suggested))
	}
	s.notes(r.Notes)
	s.show(w)
}

func needs(n int) string {
	switch n {
	case 0:
		return "none needs"
	case 1:
		return "1 needs"
	default:
		return number(n) + " need"
	}
}
