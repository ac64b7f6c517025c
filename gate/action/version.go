package action

import (
	"context"
	"regexp"

	"github.com/Masterminds/semver/v3"

	"github.com/perfgate-jl/perfgate/targets"
)

// versionInTag also matches the tags of a package in a subfolder, such as Name-v1.2.3.
var versionInTag = regexp.MustCompile(`^(?:v|.+-v)?(\d+\.\d+\.\d+.*)$`)

// tagVersion reads a tag or a bare version. It is nil for any other text.
func tagVersion(tag string) *semver.Version {
	parts := versionInTag.FindStringSubmatch(tag)
	if parts == nil {
		return nil
	}
	version, _ := semver.NewVersion(parts[1])
	return version
}

// bumpsVersion reports whether a change raises the package's version.
func bumpsVersion(ctx context.Context, store *targets.Store, c change) bool {
	before, after := tagVersion(store.Version(ctx, c.baseline)), tagVersion(store.Version(ctx, c.candidate))
	return before != nil && after != nil && before.LessThan(after)
}
