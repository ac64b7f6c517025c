package suite

import (
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
)

func TestATwinDoesNotBringInAWorkloadThatIsLeftOut(t *testing.T) {
	feature := &report.Workload{ID: "f", Name: "f", Kind: report.KindFeature}
	item := &report.Workload{ID: "i", Name: "i", Kind: report.KindTestItem, Tags: []string{"slow"}}
	without := Selection{Features: map[string]bool{"g": true}, ItemExcludeTags: []string{"slow"}}
	if without.Needs(feature) || without.Needs(item) {
		t.Error("a workload that is left out is needed")
	}
	twin := Selection{IDs: []string{feature.FirstCall().ID}}
	if !twin.Needs(feature) || twin.Selects(feature) {
		t.Error("a twin must need its workload, and not select it")
	}
}
