package digest

import (
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Failure is one thing that went wrong on a candidate. When a package cannot
// load, all of its workloads share one.
type Failure struct {
	report.Problem
	Candidate string
	// Rows has one row for each workload that failed in this way.
	Rows []Row
}

func (d *Digest) failures(rows []Row) []Failure {
	var failures []Failure
	places, seen := map[[2]string]int{}, map[[2]string]bool{}
	for _, c := range rows {
		workload := [2]string{c.Candidate, c.WorkloadID}
		if seen[workload] {
			continue
		}
		seen[workload] = true
		problem := d.Problem(c)
		// Only a target's own problem is shared: two workloads with the same
		// message still have their own lines and logs.
		if t := d.Target(c.Candidate); t != nil && t.Problem != nil {
			key := [2]string{c.Candidate, problem.Message}
			if i, ok := places[key]; ok {
				failures[i].Rows = append(failures[i].Rows, c)
				continue
			}
			places[key] = len(failures)
		}
		failures = append(failures, Failure{problem, c.Candidate, []Row{c}})
	}
	return failures
}

// Problem says why a row's candidate gave no evidence, and where to look. Its
// message holds both the row's reason and Julia's own words.
func (d *Digest) Problem(c Row) report.Problem {
	var problem report.Problem
	if t := d.Target(c.Candidate); t != nil && t.Problem != nil {
		problem = *t.Problem
	} else if w := d.ByID[c.WorkloadID]; w != nil {
		problem = w.Problems[c.Candidate]
		if problem.Location == nil {
			problem.Location = w.Location
		}
	}
	switch {
	case strings.Contains(c.Reason, problem.Message):
		problem.Message = c.Reason
	case !strings.Contains(problem.Message, c.Reason):
		problem.Message = c.Reason + "\n" + problem.Message
	}
	return problem
}

// Obstacles groups the unavailable rows by their reason, with one row for each workload.
func (d *Digest) Obstacles() [][]Row {
	groups := Group(d.Unavailable, func(c Row) string { return c.Reason })
	for i, rows := range groups {
		groups[i] = Leads(rows, len(rows))
	}
	return groups
}
