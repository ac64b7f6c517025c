// Package version reads and orders the versions of Julia packages.
package version

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// read takes a version as Julia prints it, where 1.2.0- comes before every pre-release.
func read(text string) (*semver.Version, error) {
	if strings.HasSuffix(text, "-") {
		text += "0"
	}
	return semver.NewVersion(strings.TrimSuffix(text, "+"))
}

// Parse puts a package with no version, or an unreadable one, at 0.0.0.
func Parse(text string) *semver.Version {
	version, err := read(text)
	if err != nil {
		return semver.New(0, 0, 0, "", "")
	}
	return version
}

// Valid reports whether a text is a version, whole or short, such as 1.2.
func Valid(text string) bool {
	_, err := read(text)
	return err == nil
}

// Compare orders two versions. Builds of one version, such as 1.0.0 and 1.0.0+2, are equal.
func Compare(a, b string) int { return Parse(a).Compare(Parse(b)) }

// CompareBuilds orders builds too, as Julia does: 1.0.0, 1.0.0+2, 1.0.0+10.
func CompareBuilds(a, b string) int {
	return cmp.Or(Compare(a, b), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// Compatible reports whether two versions are of one series, such as 1.x or 0.3.x.
func Compatible(a, b string) bool {
	x, y := Parse(a), Parse(b)
	return x.Major() == y.Major() && (x.Major() > 0 || x.Minor() == y.Minor())
}

// Release is 1.2.0 for the label 1.2.0 or v1.2.0, and empty for a label that is no whole version.
func Release(label string) string {
	version := strings.TrimPrefix(label, "v")
	if _, err := semver.StrictNewVersion(version); err != nil {
		return ""
	}
	return version
}

// Stable is like [Release], and also empty for a pre-release.
func Stable(label string) string {
	if Parse(label).Prerelease() != "" {
		return ""
	}
	return Release(label)
}

var packagePrefix = regexp.MustCompile(`^.+-v`)

// InTag is like [Release], and also reads the tag of a package in a subfolder, such as Name-v1.2.3.
func InTag(tag string) string {
	return cmp.Or(Release(tag), Release(packagePrefix.ReplaceAllString(tag, "")))
}
