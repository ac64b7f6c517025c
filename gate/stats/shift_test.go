package stats

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"
)

// The promise rests on this: over all the ways of dealing values out, the e-value averages exactly 1.
func TestWealthIsFairOverEveryDeal(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {3, 3}, {5, 5}, {2, 6}, {6, 4}} {
		n, m := size[0], size[1]
		var total, deals float64
		for mask := range uint(1) << (n + m) {
			if bits.OnesCount(mask) != m {
				continue
			}
			var block Block
			for i := range n + m {
				if mask>>i&1 == 1 {
					block.Other = append(block.Other, float64(i))
				} else {
					block.Base = append(block.Base, float64(i))
				}
			}
			shift, disorder := NewShift([]Block{block}), 0
			for _, difference := range shift.differences {
				if difference <= 0 {
					disorder++
				}
			}
			total += math.Exp(shift.logWealth(disorder))
			deals++
		}
		if mean := total / deals; math.Abs(mean-1) > 1e-9 {
			t.Errorf("%d against %d: the mean e-value is %v", n, m, mean)
		}
	}
}

func TestBoundsOfOneCleanRound(t *testing.T) {
	shift := NewShift([]Block{{Base: []float64{0, 1, 2, 3, 4}, Other: []float64{10, 11, 12, 13, 14}}})
	if got := shift.Estimate(); got != 10 {
		t.Errorf("estimate %v, want 10", got)
	}
	if lower, upper := shift.Bounds(100); lower != 6 || upper != 14 {
		t.Errorf("99%% bounds are %v and %v, want 6 and 14", lower, upper)
	}
	// There are only 252 deals, so no evidence can be stronger than that.
	if lower, upper := shift.Bounds(253); !math.IsInf(lower, -1) || !math.IsInf(upper, 1) {
		t.Errorf("bounds beyond the evidence are %v and %v", lower, upper)
	}
}

func TestBlocksAreNotComparedWithEachOther(t *testing.T) {
	shift := NewShift([]Block{{Base: []float64{0}, Other: []float64{1}}, {Base: []float64{100, 100}, Other: []float64{101}}})
	if shift.Estimate() != 1 || shift.Spread() != 0 {
		t.Errorf("estimate %v and spread %v, want 1 and 0", shift.Estimate(), shift.Spread())
	}
}

func TestIntervalHoldsAtEveryLookAtOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const runs, truth = 2000, 0.3
	missed := 0
	for range runs {
		var blocks []Block
		for range 10 {
			var block Block
			for range 4 {
				// The ratio of two normals has no mean at all.
				block.Base = append(block.Base, random.NormFloat64()/random.NormFloat64())
				block.Other = append(block.Other, truth+random.NormFloat64()/random.NormFloat64())
			}
			blocks = append(blocks, block)
			if lower, upper := NewShift(blocks).Bounds(40); lower > truth || upper < truth {
				missed++
				break
			}
		}
	}
	if missed == 0 || missed > runs/20 {
		t.Errorf("%d of %d sequences of 95%% intervals missed the truth", missed, runs)
	}
}
