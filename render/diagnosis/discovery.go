package diagnosis

import (
	"fmt"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

// OfDiscovery lays out the declared workloads, the proposed ones and what changed.
func OfDiscovery(d *saved.Discovery) *View {
	v := &View{}
	s := v.Chapter("Discovery")
	v.Package = d.Package
	if declared := counted(len(d.Declared), "declared workload"); d.Ran {
		s.Text(declared + ", " + counted(len(d.Candidates), "proposal") + ".")
	} else {
		s.Text(declared + ". None of the package's code was run.")
	}
	s.List(d.Warnings)
	var declared, proposed, changes [][]string
	for _, w := range d.Declared {
		declared = append(declared, []string{w.ID, string(w.Kind), w.Origin.String()})
	}
	for _, c := range d.Candidates {
		proposed = append(proposed, []string{
			c.ID, render.Value(c.Time, report.UnitNanoseconds), c.Origin.String(), fmt.Sprintf("%.100s", c.Operation),
		})
	}
	for _, c := range d.Changes {
		changes = append(changes, []string{c.Status, c.Kind, c.Name})
	}
	if declared != nil {
		v.Chapter("Declared").Table([]string{"Workload", "Kind", "Place"}, declared)
	}
	if proposed != nil {
		v.Chapter("Proposed from tests").Table([]string{"Proposal", "About", "Place", "Call"}, proposed)
	}
	if d.Changes != nil {
		s = v.Chapter("Since the earlier discovery")
		s.Table([]string{"Change", "Kind", "Name"}, changes)
		if changes == nil {
			s.Text("Nothing changed.")
		}
	}
	return v
}

// OfTools lays out the collectors and the analyzers.
func OfTools(t *saved.Tools) *View {
	v := &View{}
	list := func(title string, tools []saved.Tool) {
		var rows [][]string
		var reasons []string
		for _, tool := range tools {
			status := "available"
			if !tool.Available {
				status, reasons = saved.StatusUnavailable, append(reasons, tool.Name+": "+tool.Reason)
			}
			rows = append(rows, []string{tool.Name, status, tool.Scope})
		}
		s := v.Chapter(title)
		s.Table([]string{"Name", "Here", "Purpose"}, rows)
		s.List(reasons)
	}
	list("Collectors", t.Collectors)
	list("Analyzers", t.Analyzers)
	return v
}
