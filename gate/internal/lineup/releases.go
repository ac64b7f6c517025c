package lineup

import (
	"cmp"
	"context"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/version"
	"github.com/perfgate-jl/perfgate/targets"
)

// addReleases adds those of the run's profile that came before the leading candidate.
func (d *declared) addReleases(ctx context.Context) error {
	profile := d.settings.Profile
	if profile == "" || profile == perfchecker.ProfileQuick && d.pkg.IncludeDev {
		return nil
	}
	releases, err := d.store.Releases(ctx)
	if err != nil {
		return err
	}
	var published, later []string
	for _, release := range releases {
		if d.precedes(ctx, release) {
			published = append(published, release.Version)
		} else {
			later = append(later, release.Version)
		}
	}
	for _, version := range d.pkg.Releases(profile, published) {
		if !slices.Contains(later, version) {
			d.releases = append(d.releases, d.findRelease(ctx, version))
		}
	}
	return nil
}

// gatingReleases are the newest, or all of them where they are to form a group.
func (d *declared) gatingReleases() []string {
	if d.settings.Aggregate != "" {
		return d.releases
	}
	return d.releases[max(len(d.releases)-1, 0):]
}

// precedes is false for the leading candidate's own release, and for a later one, as when a fix is backported.
func (d *declared) precedes(ctx context.Context, release targets.Release) bool {
	lead := d.Lead()
	order := version.Compare(release.Version, d.Version)
	switch {
	case order < 0 && release.Commit != lead.Commit:
		return true
	case d.isLead(ctx, release.Revision):
		d.note("%s is the release %s itself, so it is compared with those before.", lead.Label, release.Label)
		return false
	case order <= 0:
		return true
	}
	// History outranks a version that was never raised.
	base, err := d.store.MergeBase(ctx, release.Revision, lead.Revision)
	return err == nil && base.Commit == release.Commit
}

// isLead reports whether a revision has the leading candidate's files.
func (d *declared) isLead(ctx context.Context, revision targets.Revision) bool {
	changed, err := d.store.Changed(ctx, revision, d.Lead().Revision)
	return err == nil && len(changed) == 0
}

// findRelease returns the label of a release, adding it if need be.
func (d *declared) findRelease(ctx context.Context, version string) string {
	exe := cmp.Or(d.settings.BaselineJulia, d.settings.Julia)
	for _, t := range d.Targets {
		if t.Release == version && t.Exe == exe {
			return t.Label
		}
	}
	revision, err := d.resolveRelease(ctx, version)
	if err == nil {
		// This fetches a release that only the registry knows.
		_, err = d.store.Changed(ctx, revision, d.Lead().Revision)
	}
	lead := d.Lead()
	switch {
	case err != nil:
		return d.addMissing(report.Target{Label: "v" + version, Kind: report.TargetRelease, Version: version}, err)
	case exe == lead.Exe && d.isLead(ctx, revision):
		return lead.Label
	}
	t := d.AddRevision(revision, exe, nil)
	t.Release = version
	return t.Label
}

// resolveRelease prefers what is registered to a tag of the same name.
func (d *declared) resolveRelease(ctx context.Context, version string) (targets.Revision, error) {
	releases, _ := d.store.Releases(ctx)
	if i := slices.IndexFunc(releases, func(r targets.Release) bool { return r.Version == version }); i >= 0 {
		return releases[i].Revision, nil
	}
	return d.store.Resolve(ctx, "v"+version)
}
