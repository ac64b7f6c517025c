package gate

import (
	"math/bits"
	"math/rand/v2"
	"testing"
)

func TestSearchEndsAtTheFirstSlowCommit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		length := 1 + random.IntN(200)
		culprit, share := 1+random.IntN(length), float64(random.IntN(3))/4
		broken := map[int]bool{}
		for i := 1; i < length; i++ {
			broken[i] = random.Float64() < share
		}
		s, tries := &search{slow: length, skipped: map[int]bool{}}, 0
		for i, ok := s.next(); ok; i, ok = s.next() {
			switch tries++; {
			case broken[i]:
				s.skipped[i] = true
			case i >= culprit:
				s.slow = i
			default:
				s.fast = i
			}
		}
		fast, slow := culprit-1, culprit
		for broken[fast] {
			fast--
		}
		for broken[slow] {
			slow++
		}
		if s.fast != fast || s.slow != slow || share == 0 && tries > bits.Len(uint(length)) {
			t.Fatalf("of %d commits, %d tries end at %d..%d, want %d..%d", length, tries, s.fast, s.slow, fast, slow)
		}
	}
}
