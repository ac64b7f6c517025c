package worker

import (
	"math"
	"testing"
)

func TestOnlyWaitsWithinEvaluationsAreTakenOut(t *testing.T) {
	for name, c := range map[string]struct {
		timing Timing
		own    float64
	}{
		"no wait":                {Timing{Wall: 7e5, Timed: 6e5}, 6e5},
		"a wait in set-up":       {Timing{Wall: 37e5, Timed: 6e5, Waited: 30e5}, 6e5},
		"a wait in an operation": {Timing{Wall: 36e5, Timed: 36e5, Waited: 30e5}, 6e5},
		"a shared processor":     {Timing{Wall: 4e9, Timed: 2e9, Waited: 2e9}, 1e9},
	} {
		if got := c.timing.Own(c.timing.Timed); math.Abs(got-c.own) > 1 || c.timing.Running() < got {
			t.Errorf("with %s, %v of a turn of %v is its own", name, got, c.timing.Running())
		}
	}
}
