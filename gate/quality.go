package gate

import (
	"context"
	"fmt"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/diagnose"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

// checkQuality gives every workload Aqua's verdict on the leading candidate, if the project of a suite lists Aqua.
// A test environment does not count: it has Aqua for the package's own tests, which run it already.
func checkQuality(ctx context.Context, rec *record) {
	aqua, err := diagnose.Choose([]string{"aqua"})
	if err != nil || rec.lineup.Lead().Borrows {
		return
	}
	var subjects []diagnose.Subject
	for _, s := range rec.prepared.Suites {
		if site := s.Sites[0]; !s.Test && site.Target.Problem == nil {
			subjects = append(subjects, diagnose.Subject{Site: site, Task: &suite.Task{}})
		}
	}
	for _, job := range diagnose.Jobs(aqua, subjects, true, 1) {
		record := job.Run(ctx, rec.report.Run.Seed)
		for i := range rec.report.Workloads {
			rec.report.Workloads[i].Verdicts.Quality = record.Quality
		}
		if note := qualityNote(record); note != "" {
			rec.report.Note(note)
		}
	}
}

func qualityNote(record saved.Record) string {
	var failures []string
	for _, finding := range record.Findings {
		failures = append(failures, finding.Message)
	}
	switch {
	case record.Quality == report.OutcomeFailed:
		return fmt.Sprintf("Quality, which gates nothing: %s.", strings.Join(failures, "; "))
	case record.Status != saved.StatusComplete && record.Status != saved.StatusUnavailable:
		return fmt.Sprintf("Aqua could not check the package's quality: %.300s", record.Message)
	}
	return ""
}
