package config

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Units, by their lower-case names.
var (
	timeUnits = map[string]float64{"ns": 1, "us": 1e3, "µs": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9, "m": 60e9, "min": 60e9}
	sizeUnits = map[string]float64{
		"": 1, "b": 1, "bytes": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	}
	countUnits = map[string]float64{"": 1, "allocation": 1, "allocations": 1}
	noUnit     = map[string]float64{"": 1}
)

var quantityPattern = regexp.MustCompile(`^\+?((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[\s\p{Zs}]*(\S*)$`)

// splitQuantity takes a finite number that is not negative off the front of its unit.
func splitQuantity(text string) (number float64, unit string, ok bool) {
	parts := quantityPattern.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, "", false
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	return number, strings.ToLower(parts[2]), err == nil
}

// parseQuantity reads a number in one of the units. Zero needs no unit.
func parseQuantity(text string, units map[string]float64, expected string) (float64, error) {
	number, unit, ok := splitQuantity(text)
	scale, known := units[unit]
	if !ok || !known && (number != 0 || unit != "") || math.IsInf(number*scale, 0) {
		return 0, fmt.Errorf("%q is not %s", text, expected)
	}
	return number * scale, nil
}

// parseFraction reads "5%", "5 %" or "0.05".
func parseFraction(text string) (float64, error) {
	number, unit, ok := splitQuantity(text)
	switch {
	case ok && unit == "%":
		// Moving the decimal point, unlike dividing, makes 0.7% exactly 0.007.
		return strconv.ParseFloat(strconv.FormatFloat(number, 'f', -1, 64)+"e-2", 64)
	case !ok || unit != "":
		return 0, fmt.Errorf("%q is not a percentage such as 5%%", text)
	case number >= 1:
		return 0, fmt.Errorf("%q is ambiguous: write %g%% or %.6g%%", text, number, number*100)
	}
	return number, nil
}

// Bytes is a size, written as a number with a unit such as MiB or GB.
type Bytes int64

// UnmarshalText reads a size.
func (b *Bytes) UnmarshalText(text []byte) error {
	size, err := parseQuantity(string(text), sizeUnits, "a size such as 500MiB or 2GiB")
	*b = Bytes(min(size, 1<<62))
	return err
}

// Shard is part Index of Count, counting from 1. Count is 0 for a whole run.
type Shard struct {
	Index, Count int
}

// UnmarshalText reads "I/N".
func (s *Shard) UnmarshalText(text []byte) error {
	before, after, _ := strings.Cut(string(text), "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(before))
	count, countErr := strconv.Atoi(strings.TrimSpace(after))
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return fmt.Errorf("%q is not a shard such as 1/4, counting from 1", text)
	}
	*s = Shard{index, count}
	return nil
}

// String is the inverse of UnmarshalText.
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
