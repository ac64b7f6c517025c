package diagnosis

import (
	"fmt"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
)

// OfDiscovery lays out the declared workloads, the proposed ones and what changed.
func OfDiscovery(d *saved.Discovery) *View {
	v := &View{}
	s := v.section("Discovery: " + d.Package)
	s.text("%s, %s. None of the package's code was run.", counted(len(d.Declared), "declared workload"), counted(len(d.Candidates), "proposal"))
	if len(d.Warnings) > 0 {
		s.add(block{List: d.Warnings})
	}
	var declared, proposed, changes [][]string
	for _, w := range d.Declared {
		declared = append(declared, []string{w.ID, string(w.Kind), w.Origin.String()})
	}
	for _, c := range d.Candidates {
		proposed = append(proposed, []string{c.ID, fmt.Sprint(c.Origin.Line), fmt.Sprintf("%.100s", strings.Join(strings.Fields(c.Operation), " "))})
	}
	for _, c := range d.Changes {
		changes = append(changes, []string{c.Status, c.Kind, c.Name})
	}
	if declared != nil {
		v.section("Declared").table([]string{"Workload", "Kind", "Place"}, declared)
	}
	if proposed != nil {
		s = v.section("Proposed from tests")
		s.table([]string{"Proposal", "Line", "Operation"}, proposed)
		s.text("A proposal is measured only once it has a factory and an oracle in the catalog. --skeleton PROPOSAL writes a start.")
	}
	if d.Changes != nil {
		s = v.section("Since the earlier discovery")
		if s.table([]string{"Change", "Kind", "Name"}, changes); changes == nil {
			s.text("Nothing changed.")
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
		s := v.section(title)
		if s.table([]string{"Name", "Here", "Purpose"}, rows); reasons != nil {
			s.add(block{List: reasons})
		}
	}
	list("Collectors", t.Collectors)
	list("Analyzers", t.Analyzers)
	return v
}
