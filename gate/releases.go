package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/targets"
)

// enrolReleases adds those of the run's profile that came before the leading candidate.
func (l *Lab) enrolReleases(ctx context.Context, a *agenda, pkg *perfchecker.Package) error {
	profile := l.Settings.Profile
	if profile == "" || profile == perfchecker.ProfileQuick && pkg.IncludeDev {
		return nil
	}
	releases, err := l.Store.Releases(ctx)
	if err != nil {
		return err
	}
	var published, later []string
	for _, release := range releases {
		if l.precedes(ctx, release) {
			published = append(published, release.Version)
		} else {
			later = append(later, release.Version)
		}
	}
	for _, version := range pkg.Releases(profile, published) {
		if !slices.Contains(later, version) {
			a.releases = append(a.releases, l.findRelease(ctx, version))
		}
	}
	return nil
}

// precedes is false for the leading candidate's own release, and for a later one, as when a fix is backported.
func (l *Lab) precedes(ctx context.Context, release targets.Release) bool {
	lead := l.lead()
	order := perfchecker.CompareVersions(release.Version, lead.checkout.Version)
	switch {
	case order < 0 && release.Commit != lead.revision.Commit:
		return true
	case l.isLead(ctx, release.Revision):
		l.note(fmt.Sprintf("%s is the release %s itself, so it is compared with those before.", lead.label(), release.Label))
		return false
	case order <= 0:
		return true
	}
	// History outranks a version that was never raised.
	base, err := l.Store.MergeBase(ctx, release.Revision, lead.revision)
	return err == nil && base.Commit == release.Commit
}

// isLead reports whether a revision has the leading candidate's files.
func (l *Lab) isLead(ctx context.Context, revision targets.Revision) bool {
	changed, err := l.Store.Changed(ctx, revision, l.lead().revision)
	return err == nil && len(changed) == 0
}

// findRelease returns the label of a release, enrolling it if need be.
func (l *Lab) findRelease(ctx context.Context, version string) string {
	exe := cmp.Or(l.Settings.BaselineJulia, l.Settings.Julia)
	if i := slices.IndexFunc(l.sides, func(s *side) bool { return s.release == version && s.exe == exe }); i >= 0 {
		return l.sides[i].label()
	}
	revision, err := l.resolveRelease(ctx, version)
	if err == nil {
		// This fetches a release that only the registry knows.
		_, err = l.Store.Changed(ctx, revision, l.lead().revision)
	}
	lead := l.lead()
	switch {
	case err != nil:
		return l.lack(report.Target{Label: "v" + version, Kind: report.TargetRelease, Version: version}, err)
	case exe == lead.exe && l.isLead(ctx, revision):
		return lead.label()
	}
	s := l.side(l.add(revision, exe, nil))
	s.release = version
	return s.label()
}

// resolveRelease prefers what is registered to a tag of the same name.
func (l *Lab) resolveRelease(ctx context.Context, version string) (targets.Revision, error) {
	releases, _ := l.Store.Releases(ctx)
	if i := slices.IndexFunc(releases, func(r targets.Release) bool { return r.Version == version }); i >= 0 {
		return releases[i].Revision, nil
	}
	return l.Store.Resolve(ctx, "v"+version)
}
