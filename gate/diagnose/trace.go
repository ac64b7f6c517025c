package diagnose

import (
	"encoding/binary"
	"math"
	"slices"
)

// trace is one raw sample.
type trace struct {
	// addresses are ordered root first.
	addresses []uint64
	// allocation is true for one, of that size.
	allocation bool
	size       float64
	// asleep is true when the thread was waiting.
	asleep bool
}

func wordsOf(data []byte) []uint64 {
	words := make([]uint64, len(data)/8)
	_, _ = binary.Decode(data, binary.NativeEndian, words)
	return words
}

// timeTraces splits the buffer of Julia's sampler. Each block is a backtrace,
// then its thread, task, clock and state of sleep, none of which is 0, then two zeros.
func timeTraces(words []uint64) []trace {
	const trailer, sleeping = 6, 2
	var traces []trace
	for start, end := 0, trailer; end <= len(words); end++ {
		if end-start < trailer || words[end-1] != 0 || words[end-2] != 0 || slices.Contains(words[end-trailer:end-2], 0) {
			continue
		}
		traces = append(traces, trace{addresses: rootFirst(words[start : end-trailer]), asleep: words[end-3] == sleeping})
		start = end
	}
	return traces
}

// allocationTraces splits what write_allocations wrote.
func allocationTraces(words []uint64) []trace {
	var traces []trace
	for len(words) >= 2 && words[1] <= uint64(len(words)-2) {
		end := 2 + words[1]
		traces = append(traces, trace{addresses: rootFirst(words[2:end]), allocation: true, size: float64(words[0])})
		words = words[end:]
	}
	return traces
}

// rootFirst reverses a backtrace, leaving out the interpreter's entries: a
// marker, a header that holds two counts, and that many words.
func rootFirst(backtrace []uint64) []uint64 {
	addresses := make([]uint64, 0, len(backtrace))
	for i := 0; i < len(backtrace); i++ {
		switch word := backtrace[i]; {
		case word == math.MaxUint64 && i+1 < len(backtrace):
			header := backtrace[i+1]
			i += 1 + int(header&7) + int(header>>3&7)
		case word != 0 && word <= math.MaxInt64:
			addresses = append(addresses, word)
		}
	}
	slices.Reverse(addresses)
	return addresses
}
