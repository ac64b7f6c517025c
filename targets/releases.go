package targets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/version"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets/internal/git"
	"github.com/perfgate-jl/perfgate/targets/internal/registry"
)

// ErrNoRelease means that the package has no release, or not the one asked for.
var ErrNoRelease = errors.New("no such release in an installed registry or among the version tags")

// Release is a published version. Its label is such as v1.2.0.
type Release struct {
	// Version is such as 1.2.0.
	Version string
	Revision
}

// Releases lists the package's releases, lowest first: the registered versions
// that are not yanked, or for an unregistered package its version tags.
// Pre-releases are left out.
func (s *Store) Releases(ctx context.Context) ([]Release, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	releases, err := s.allReleases(ctx)
	return slices.Clone(releases), err
}

// BeforeListingReleases has the store call f if and when it needs the releases. f must not use the store.
func (s *Store) BeforeListingReleases(f func(context.Context)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.beforeReleases = f
}

// InstallRegistry has Pkg install the default registries, unless one is installed or Pkg is offline.
func InstallRegistry(ctx context.Context, julia worker.Julia) error {
	return registry.Install(ctx, julia, "")
}

// UserDepot is the depot into which Pkg installs.
func UserDepot() string { return registry.Depots()[0] }

// release finds one version, or with an empty one the highest.
func (s *Store) release(ctx context.Context, number string) (Revision, error) {
	releases, err := s.allReleases(ctx)
	for _, release := range slices.Backward(releases) {
		if number == "" || release.Version == number {
			return release.Revision, nil
		}
	}
	if number != "" {
		// A version that is tagged and not yet registered can still be named.
		if tagged, _ := s.taggedReleases(ctx); tagged[number].Commit != "" {
			return tagged[number], nil
		}
	}
	return Revision{}, cmp.Or(err, ErrNoRelease)
}

func (s *Store) allReleases(ctx context.Context) ([]Release, error) {
	if s.releases != nil {
		return s.releases, nil
	}
	if s.beforeReleases != nil {
		s.beforeReleases(ctx)
	}
	found, err := s.taggedReleases(ctx)
	if s.own != nil {
		switch entry, readErr := registry.Find(ctx, s.own.Name, s.own.UUID); {
		case entry != nil:
			found, err = s.registeredReleases(ctx, entry, found), ctx.Err()
		case readErr != nil:
			err = readErr
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the releases: %w", err)
	}
	s.releases = []Release{}
	for _, number := range slices.SortedFunc(maps.Keys(found), version.CompareBuilds) {
		s.releases = append(s.releases, Release{Version: number, Revision: found[number]})
	}
	return s.releases, nil
}

// registeredReleases trusts a tag only if it has the registered content.
func (s *Store) registeredReleases(ctx context.Context, entry *registry.Package, tagged map[string]Revision) map[string]Revision {
	found := map[string]Revision{}
	for number, registered := range entry.Versions {
		if registered.Yanked || version.Stable(number) != number {
			continue
		}
		revision, ok := tagged[number]
		if !ok || s.repo.Subtree(ctx, revision.Tree, s.Subdir()) != registered.Tree {
			revision = asRelease(Revision{Tree: registered.Tree, registered: cmp.Or(entry.Repo, s.Root())}, number)
		}
		found[number] = revision
	}
	return found
}

func asRelease(revision Revision, number string) Revision {
	revision.Label, revision.Kind, revision.Version = "v"+number, report.TargetRelease, number
	return revision
}

// taggedReleases maps versions to their tags' commits. A shallow clone, or one
// without version tags, takes the remote's.
func (s *Store) taggedReleases(ctx context.Context) (map[string]Revision, error) {
	local, err := s.repo.Tags(ctx)
	if err != nil {
		return nil, err
	}
	tags, shared := s.versionTags(local)
	if len(tags) == 0 || s.repo.Shallow() {
		remote, err := s.repo.RemoteTags(ctx)
		if err != nil && !errors.Is(err, git.ErrNoRemote) && s.repo.Shallow() {
			return nil, err
		}
		tags, shared = s.versionTags(append(remote, local...))
	}
	commits, err := s.repo.TagCommits(ctx, slices.Sorted(maps.Values(tags)))
	if err != nil {
		return nil, err
	}
	found := map[string]Revision{}
	for number, tag := range tags {
		commit, ok := commits[tag]
		revision := asRelease(fromCommit(commit, ""), number)
		if ok && (!shared || s.declaredVersion(ctx, revision) == number) {
			found[number] = revision
		}
	}
	return found, ctx.Err()
}

// versionTags maps versions to tags. Tags with the package's name, such as
// Name-v1.2.3, come first. shared says that the tags may be another package's.
func (s *Store) versionTags(all []string) (tags map[string]string, shared bool) {
	named, plain := map[string]string{}, map[string]string{}
	for _, tag := range slices.Sorted(slices.Values(all)) {
		if number := version.Stable(tag); number != "" {
			plain[number] = tag
		} else if s.own != nil && strings.HasPrefix(tag, s.own.Name+"-") {
			named[version.Stable(tag[len(s.own.Name)+1:])] = tag
		}
	}
	delete(named, "")
	if s.Subdir() != "" && len(named) > 0 {
		return named, false
	}
	maps.Copy(plain, named)
	return plain, s.Subdir() != ""
}

// Version is the version in the package's project file at a revision; empty
// when there is none or it cannot be read.
func (s *Store) Version(ctx context.Context, revision Revision) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.declaredVersion(ctx, revision)
}

func (s *Store) declaredVersion(ctx context.Context, revision Revision) string {
	listing, err := s.list(ctx, revision)
	if err != nil {
		return ""
	}
	if _, file, _ := s.findPackage(ctx, listing); file != nil {
		return file.Version
	}
	return ""
}
