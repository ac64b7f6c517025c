package survey

import (
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

func TestOnlyAGuessesWorkloadsThatFailEverywhereAreDropped(t *testing.T) {
	sites := []worker.Site{{Target: report.Target{Label: "new"}}, {Target: report.Target{Label: "old"}}}
	guess := &prepare.Suite{Format: suite.Format{Guessed: true}, Sites: sites}
	p := &Plan{
		prepared: &prepare.Prepared{Workspace: &prepare.Workspace{}, Lineup: &lineup.Lineup{}},
		suites:   map[string]*prepare.Suite{"rotten": guess, "broken": guess, "named": {Sites: sites}},
	}
	threw := report.Problem{Cause: report.CauseThrew, Message: "no such function"}
	everywhere := map[string]report.Problem{"new": threw, "old": threw}
	p.Workloads = []report.Workload{
		{ID: "rotten", Name: "rotten", Problems: everywhere},
		{ID: "broken", Problems: map[string]report.Problem{"new": threw}},
		{ID: "named", Problems: everywhere},
	}
	p.dropRottenWorkloads()
	notes := strings.Join(p.prepared.Notes(), "\n")
	if len(p.Workloads) != 2 || p.Workloads[0].ID != "broken" || !strings.Contains(notes, "rotten: no such function") {
		t.Errorf("%+v are left, with the notes %q", p.Workloads, notes)
	}
}
