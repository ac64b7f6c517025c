// Package stats weighs evidence that one set of values lies above another. It
// assumes nothing about their distribution, and its answers hold however often
// they are asked for as evidence accumulates. docs/method.md gives the proofs.
package stats

import (
	"math"
	"slices"
	"sort"
)

// Block is two samples gathered under the same conditions: were there no
// shift between them, every way of dealing the values out would be as likely.
type Block struct {
	Base, Other []float64
	// Paired is true when the nth values of both had something in common that the others did not.
	Paired bool
}

// Each bet multiplies its stake by odds for every pair of values that is out
// of order. Small odds win most on samples that are cleanly apart, and large
// ones survive outliers and overlap. The stakes add up to 1.
var bets = [...]struct{ odds, stake float64 }{{0.05, 0.35}, {0.35, 0.2}, {0.55, 0.25}, {0.75, 0.15}, {0.9, 0.05}}

// Shift is the evidence on how far Other lies above Base.
type Shift struct {
	// differences holds Other minus Base for every pair within a block, in ascending order.
	differences []float64
	// best is the logarithm of what each bet returns when no pair is out of order.
	best [len(bets)]float64
	// pairs is the evidence when only the values of a pair are set against each other. It may be nil.
	pairs *Shift
}

// pairsShare is the part of any chance of error that goes to the pairs. They
// need more values, and decide where what a pair has in common is most of the noise.
const pairsShare = 0.1

// NewShift gathers the evidence of independent blocks.
func NewShift(blocks []Block) Shift {
	s := rank(blocks)
	var pairs []Block
	for _, block := range blocks {
		if !block.Paired || len(block.Base) != len(block.Other) {
			return s
		}
		for i := range block.Base {
			pairs = append(pairs, Block{Base: block.Base[i : i+1], Other: block.Other[i : i+1]})
		}
	}
	s.pairs = new(rank(pairs))
	return s
}

func rank(blocks []Block) Shift {
	s := Shift{differences: make([]float64, 0, 32*len(blocks))}
	for i, bet := range bets {
		s.best[i] = math.Log(bet.stake)
	}
	for _, block := range blocks {
		for _, other := range block.Other {
			for _, base := range block.Base {
				s.differences = append(s.differences, other-base)
			}
		}
		for i, bet := range bets {
			s.best[i] -= logFairPrice(bet.odds, len(block.Base), len(block.Other))
		}
	}
	slices.Sort(s.differences)
	return s
}

// logFairPrice is log E[odds^U], where U counts the pairs out of order in
// samples of n and m dealt at random: a Gaussian binomial over a plain one.
func logFairPrice(odds float64, n, m int) float64 {
	price, above, below := 1.0, math.Pow(odds, float64(n)), 1.0
	for i := 1; i <= m; i++ {
		above, below = above*odds, below*odds
		price *= (1 - above) / (1 - below) * float64(i) / float64(n+i)
	}
	return math.Log(price)
}

// Empty reports whether no block had values on both sides.
func (s Shift) Empty() bool { return len(s.differences) == 0 }

// steadier is the pairs where they vary far less than the values do, and otherwise s itself.
func (s Shift) steadier() Shift {
	if s.pairs != nil && len(s.pairs.differences) > 3 && spread(s.pairs.differences) < spread(s.differences)/3 {
		return *s.pairs
	}
	return s
}

// Estimate is the median of the differences, the Hodges-Lehmann estimate.
func (s Shift) Estimate() float64 { return quantile(s.steadier().differences, 0.5) }

// Spread is a robust standard deviation of the differences.
func (s Shift) Spread() float64 { return spread(s.steadier().differences) }

// logWealth is the logarithm of the e-value when that many pairs are out of order.
func (s Shift) logWealth(disorder int) float64 {
	wealth := s.best
	for i, bet := range bets {
		wealth[i] += float64(disorder) * math.Log(bet.odds)
	}
	most, sum := slices.Max(wealth[:]), 0.0
	for _, each := range wealth {
		sum += math.Exp(each - most)
	}
	return most + math.Log(sum)
}

// Bounds returns the limits beyond which the evidence against a shift reaches
// the e-value given. The true shift ever falls below lower with probability at
// most 1/evidence, and likewise above upper. They are infinite while there is
// too little evidence.
func (s Shift) Bounds(evidence float64) (lower, upper float64) {
	if s.pairs == nil {
		return s.bounds(evidence)
	}
	lower, upper = s.bounds(evidence / (1 - pairsShare))
	low, high := s.pairs.bounds(evidence / pairsShare)
	return max(lower, low), min(upper, high)
}

func (s Shift) bounds(evidence float64) (lower, upper float64) {
	needed := math.Log(evidence)
	tolerated := sort.Search(len(s.differences)/2+1, func(disorder int) bool { return s.logWealth(disorder) < needed }) - 1
	if tolerated < 0 || s.Empty() {
		return math.Inf(-1), math.Inf(1)
	}
	return s.differences[tolerated], s.differences[len(s.differences)-1-tolerated]
}

// SampleSize estimates how many values a side would give that much evidence
// against a shift that is gap away from the estimate.
func (s Shift) SampleSize(gap, evidence float64) float64 {
	s = s.steadier()
	estimate := s.Estimate()
	below := sort.SearchFloat64s(s.differences, estimate-gap)
	above := len(s.differences) - sort.SearchFloat64s(s.differences, estimate+gap)
	margin := 0.5 - float64(below+above)/float64(2*len(s.differences))
	// The normal approximation to the rank sum, allowing a factor of ten for the stakes on other bets.
	return math.Log(10*evidence) / (3 * margin * margin)
}
