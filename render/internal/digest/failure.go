package digest

import "github.com/perfgate-jl/perfgate/gate/report"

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

// Problem says why a row's candidate gave no evidence, and where to look.
func (d *Digest) Problem(c Row) report.Problem {
	problem := report.Problem{Message: c.Reason}
	if t := d.Target(c.Candidate); t != nil && t.Problem != nil {
		return *t.Problem
	}
	if w := d.ByID[c.WorkloadID]; w != nil {
		if own, ok := w.Problems[c.Candidate]; ok {
			problem = own
		}
		if problem.Location == nil {
			problem.Location = w.Location
		}
	}
	return problem
}
