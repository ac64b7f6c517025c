package version

import (
	"slices"
	"testing"
)

func TestVersionsAreOrderedAsJuliaOrdersThem(t *testing.T) {
	want := []string{"", "0.9.0", "0.10.0", "1.0.0-", "1.0.0-rc1", "1.0.0", "1.0.0+2", "1.0.0+10", "1.2"}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, CompareBuilds)
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNamesOfVersions(t *testing.T) {
	for name, want := range map[string][3]string{
		"v1.2.0":         {"1.2.0", "1.2.0", "1.2.0"},
		"1.2.0+3":        {"1.2.0+3", "1.2.0+3", "1.2.0+3"},
		"v1.2.0-rc1":     {"1.2.0-rc1", "", "1.2.0-rc1"},
		"Name.jl-v1.2.0": {"", "", "1.2.0"},
		"v1.2":           {},
		"main":           {},
	} {
		if got := [3]string{Release(name), Stable(name), InTag(name)}; got != want {
			t.Errorf("Release, Stable and InTag of %s: got %q, want %q", name, got, want)
		}
	}
}
