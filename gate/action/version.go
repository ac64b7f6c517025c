package action

import (
	"context"
	"path"
	"regexp"

	"github.com/BurntSushi/toml"
	"github.com/Masterminds/semver/v3"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/targets"
)

// versionInTag also matches the tags of a package in a subfolder, such as Name-v1.2.3.
var versionInTag = regexp.MustCompile(`^(?:v|.+-v)?(\d+\.\d+\.\d+.*)$`)

// tagVersion is nil for a tag that names no version.
func tagVersion(tag string) *semver.Version {
	parts := versionInTag.FindStringSubmatch(tag)
	if parts == nil {
		return nil
	}
	version, _ := semver.NewVersion(parts[1])
	return version
}

// projectVersion is nil when a revision declares none. A project file that
// cannot be read is reported when the revision is prepared.
func projectVersion(ctx context.Context, store *targets.Store, revision targets.Revision) *semver.Version {
	for _, file := range []string{"JuliaProject.toml", "Project.toml"} {
		data, err := store.ReadFile(ctx, revision, path.Join(store.Subdir(), file))
		if err != nil {
			continue
		}
		var project struct{ Version string }
		if text, err := files.Text(data); err == nil && toml.Unmarshal(text, &project) == nil {
			return tagVersion(project.Version)
		}
	}
	return nil
}

// bumpsVersion reports whether a change raises the package's version.
func bumpsVersion(ctx context.Context, store *targets.Store, c change) bool {
	before, after := projectVersion(ctx, store, c.baseline), projectVersion(ctx, store, c.candidate)
	return before != nil && after != nil && before.LessThan(after)
}
