package measure

// Evals is the number of evaluations that suits a sample of a workload, or 0 if the scout did not find it.
func (p *Post) Evals(id string) int { return p.paces[id].evals }
