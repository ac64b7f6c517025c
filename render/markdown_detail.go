package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// detailSections are the folded parts, which a reviewer seldom needs.
func detailSections(d *digest.Digest) []*section {
	return []*section{
		foldedRows("Improved", comparisonTable(d, "improvement", keepPlot, d.Improved)),
		foldedRows("Not compared", uncomparedTable(d)),
		foldedRows("Unchanged, within the limit", comparisonTable(d, "unchanged row", keepDetail, d.Unchanged)),
		foldedRows("Unchanged memory", comparisonTable(d, "unchanged memory row", keepDetail, d.UnchangedMemory)),
		foldedRows("Untouched by the change", untouchedTable(d)),
		foldedRows("Shown but not gated", comparisonTable(d, "ungated row", keepDetail, d.Ungated)),
		folded("Dependencies that differ", dependencySection(d)),
		folded("Caveats", caveatSection(d)),
		folded("Targets that could not be prepared", brokenTargetSection(d)),
		folded("About this run", paragraph("run description", keepPlot, about(d)+key(d))),
	}
}

func dependencySection(d *digest.Digest) *section {
	titles := []string{"Package"}
	for _, t := range d.Targets {
		titles = append(titles, Cell(brief(t.Label)))
	}
	return &section{noun: "dependency row", keep: keepPlot, head: tableHead(titles...), count: len(d.Dependencies), item: func(i int) string {
		cells := []string{Cell(d.Dependencies[i].Name)}
		for _, t := range d.Targets {
			cells = append(cells, Cell(cmp.Or(d.Dependencies[i].Versions[t.Label], missing)))
		}
		return tableRow(cells...)
	}}
}

func caveatSection(d *digest.Digest) *section {
	var noted []*report.Workload
	for i := range d.Workloads {
		if len(d.Workloads[i].Notes) > 0 {
			noted = append(noted, &d.Workloads[i])
		}
	}
	return &section{noun: "caveat", keep: keepDetail, count: len(noted), item: func(i int) string {
		return "- " + Code(noted[i].Name) + ": " + prose(strings.Join(noted[i].Notes, "; ")) + "\n"
	}}
}

// brokenTargets are those with a problem that no failure already shows.
func brokenTargets(d *digest.Digest) []report.Target {
	return slices.DeleteFunc(slices.Clone(d.Targets), func(t report.Target) bool {
		return t.Problem == nil || slices.ContainsFunc(d.Failures, func(f digest.Failure) bool { return f.Candidate == t.Label })
	})
}

func brokenTargetSection(d *digest.Digest) *section {
	broken := brokenTargets(d)
	return &section{noun: "unprepared target", keep: keepUnsettled, count: len(broken), item: func(i int) string {
		return problemBlock(d, Code(broken[i].Label)+" is unavailable", broken[i].Label, *broken[i].Problem) + "\n"
	}}
}

func about(d *digest.Digest) string {
	if len(d.Targets) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString(tableHead("Target", "Version", "Julia"))
	cells := voice{name: Cell, text: prose}
	for _, t := range d.Targets {
		b.WriteString(tableRow(targetName(d, t.Label, cells), prose(cmp.Or(t.Version, missing)), prose(cmp.Or(t.Julia, missing))))
	}
	run := d.Run
	fmt.Fprintf(&b, "\n- %s with %s each, in %s; seed %d.\n", counted(run.Workers, "fresh worker"), counted(run.Threads, "thread"), seconds(run.Seconds), run.Seed)
	fmt.Fprintf(&b, "- %s, %s.\n", prose(strings.TrimSpace(run.OS+" "+run.Arch+", "+run.CPU)), counted(run.Cores, "core"))
	var phases []string
	for _, phase := range run.Phases {
		phases = append(phases, phase.Name+" "+seconds(phase.Seconds))
	}
	if len(phases) > 0 {
		b.WriteString("- Time spent: " + prose(strings.Join(phases, ", ")) + ".\n")
	}
	if !run.Started.IsZero() {
		b.WriteString("- Started " + run.Started.UTC().Format("2006-01-02 15:04 MST") + ".\n")
	}
	if run.Shard != nil {
		fmt.Fprintf(&b, "- This is shard %d of %d, and not the whole suite.\n", run.Shard.Index, run.Shard.Count)
	}
	return b.String()
}

// key says how to read the tables.
func key(d *digest.Digest) string {
	if len(d.Comparisons) == 0 {
		return ""
	}
	text := "- In a bar, `│` is no change, `●` the estimate and `─` its 95% interval, with worse to the right; `«` and `»` are off the scale.\n"
	if len(d.Quiet) > 0 {
		text += "- `report.html` also has " + counted(len(d.Quiet), "ungated row") + " with no confirmed change, such as GC and compile time.\n"
	}
	return text
}
