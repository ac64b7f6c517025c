package diagnose

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"
)

func FuzzSamplersBuffers(f *testing.F) {
	for _, words := range [][]uint64{
		{7, 8, 1, 2, 3, 1, 0, 0}, {64, 2, 7, 8, 16, math.MaxUint64}, {7, math.MaxUint64, 63, 1, 2, 3, 2, 0, 0, 9},
	} {
		data, _ := binary.Append(nil, binary.NativeEndian, words)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		words := wordsOf(data)
		for _, trace := range slices.Concat(timeTraces(words), allocationTraces(words)) {
			for _, address := range trace.addresses {
				// The worker parses each as an Int.
				if address == 0 || address > math.MaxInt64 || !slices.Contains(words, address) {
					t.Fatalf("%#x is no address", address)
				}
			}
		}
	})
}

func FuzzLinesKeepTheirOrder(f *testing.F) {
	f.Add(" one\n two\n three\nend", " new\r\n one\r\n TWO\r\n three\r\nend # f")
	f.Add("", "é\xff\n\n#")
	f.Add(strings.Repeat("a\nb\n", 12), "b\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\na")
	f.Fuzz(func(t *testing.T, before, after string) {
		side := func(body string) *source {
			s := newSource()
			s.add("src/a.jl", "function f\n"+body, []start{{1, "f"}})
			return s
		}
		c, last := newChange(side(before), side(after)), 0
		for i, place := range c.before.methods["f"][0].places {
			to := c.moved(place)
			if !c.edits("f") && to != c.after.methods["f"][0].places[i] || to.Line != 0 && to.Line <= last {
				t.Fatalf("line %d moved to %d, after one moved to %d", place.Line, to.Line, last)
			}
			last = max(last, to.Line)
		}
	})
}
