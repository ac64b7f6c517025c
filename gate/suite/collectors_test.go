package suite

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

func TestAFeaturesOptionsReachItsTask(t *testing.T) {
	declared, err := perfchecker.ParseSuite([]byte(`{"packages":[{"features":[{"id":"f","backend":"profile","variants":[{}],
		"options":{"memory_tolerance":0.01,"time_tolerance":1e308,"profile_delay":0.002,"sample_rate":0.5,"targets":["Demo"]}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	f := &declared.Packages[0].Features[0]
	task := featureTask(worker.Site{}, "f", f, &f.Variants[0])
	want := []any{
		map[report.Metric]float64{"time": unlimited, "bytes": 0.01, "allocations": 0.01},
		2 * time.Millisecond, 0.5, []string{"Its option targets has no effect."},
	}
	if diff := cmp.Diff(want, []any{task.Tolerances, task.StacksDelay, task.StacksRate, task.Notes}); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
