package gate

// Beyond the two sides of a change, a run has an agenda: the releases of its
// profile, and the targets and policies of its suite and configuration.

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// agenda holds labels of targets that are enrolled.
type agenda struct {
	// own are the run's own candidates, and candidates those that are declared besides.
	own, candidates []string
	// releases are the profile's, oldest first. shown has those and any others that are only to be seen.
	releases, shown []string

	// declared are the targets that a policy can name.
	declared []perfchecker.Target
}

// followAgenda enrols its targets and adds the pairings of its policies.
func (l *Lab) followAgenda(ctx context.Context, own []string) (*agenda, error) {
	s, a := l.Settings, &agenda{own: own}
	// With no profile, a run that names its baseline is of those two sides alone.
	saved := s.Profile != "" || len(s.Baseline) == 0 && s.BaselineJulia == ""
	if s.Profile != "" || len(s.Saved.RunIDs) > 0 || saved && len(s.Saved.Targets)+len(s.Saved.Policies) > 0 {
		if err := l.openLead(ctx); err != nil {
			return nil, err
		}
	}
	declaration, pkg := l.declaration()
	a.declared = slices.Concat(l.ownTargets(s.Saved.Targets), pkg.Candidates)
	var joining []perfchecker.Target
	var policies []perfchecker.Policy
	if s.Profile != "" {
		joining, policies = pkg.Candidates, declaration.Comparisons
	}
	if saved {
		joining, policies = slices.Concat(joining, l.ownTargets(s.Saved.Targets)), slices.Concat(policies, s.Saved.Policies)
	}
	if err := cmp.Or(perfchecker.CheckTargets(joining), perfchecker.CheckPolicies(policies)); err != nil {
		return nil, fmt.Errorf("between the suite and the saved configuration, %w", err)
	}
	selected, err := l.chooseSaved(ctx, a)
	if err != nil {
		return nil, err
	}
	if err := l.enrolReleases(ctx, a, pkg); err != nil {
		return nil, err
	}
	if a.shown = slices.Clone(a.releases); saved {
		for _, version := range selected {
			a.shown = append(a.shown, l.find(ctx, a, version))
		}
	}
	for _, t := range joining {
		label := l.find(ctx, a, t.Label)
		isBaseline := slices.ContainsFunc(policies, func(p perfchecker.Policy) bool { return slices.Contains(p.Baselines, t.Label) })
		if !isBaseline || slices.ContainsFunc(policies, func(p perfchecker.Policy) bool { return slices.Contains(p.Candidates, t.Label) }) {
			l.nominate(a, label)
		}
	}
	for _, policy := range policies {
		l.followPolicy(ctx, a, declaration, policy)
	}
	for _, comparison := range s.Comparisons {
		l.followComparison(ctx, a, comparison)
	}
	return a, ctx.Err()
}

// declaration is the feature suite and the measured package's part of it. Neither is nil.
func (l *Lab) declaration() (*perfchecker.Suite, *perfchecker.Package) {
	declared := &perfchecker.Suite{}
	if features := l.lead().features; features != nil && features.Suite != nil {
		declared = features.Suite
	}
	return declared, cmp.Or(declared.Package(l.Report.Package), &perfchecker.Undeclared)
}

// isOwn reports whether a name or ID in PerfChecker's configuration stands for the measured package.
func (l *Lab) isOwn(name string) bool {
	_, pkg := l.declaration()
	return name == "" || name == l.Report.Package || pkg.Is(name)
}

func (l *Lab) ownTargets(all []perfchecker.Target) []perfchecker.Target {
	return slices.DeleteFunc(slices.Clone(all), func(t perfchecker.Target) bool {
		if !l.isOwn(t.Package) && l.Report.Package != "" {
			l.note(fmt.Sprintf("The target %s is left out: it is of %s, and this run's targets are revisions of %s.", t.Label, t.Package, l.Report.Package))
		}
		return !l.isOwn(t.Package)
	})
}

// nominate makes a target a candidate.
func (l *Lab) nominate(a *agenda, label string) {
	if s := l.side(label); s != nil {
		s.gated = true
	}
	if !slices.Contains(a.own, label) && !slices.Contains(a.candidates, label) {
		a.candidates = append(a.candidates, label)
	}
}

func (l *Lab) followPolicy(ctx context.Context, a *agenda, declaration *perfchecker.Suite, policy perfchecker.Policy) {
	selectors := declaration.Selectors(policy)
	if policy.Key == "" && len(declaration.Packages) == 0 {
		// With no feature suite, a saved policy can be for a workload of any kind.
		selectors = []report.Selector{{Workload: report.Literal(policy.Feature)}}
	}
	switch {
	case !l.isOwn(policy.Package):
		l.note(fmt.Sprintf("The policy %s is left out: it is for %s, and this run's targets are revisions of %s.", policy.ID, policy.Package, l.Report.Package))
		return
	case len(selectors) == 0:
		l.note(fmt.Sprintf("The policy %s is for no feature of the suite, so it gates nothing.", policy.ID))
		return
	}
	baselines := l.findAll(ctx, a, policy.Baselines)
	for _, name := range policy.Candidates {
		candidates := a.own
		if !perfchecker.IsDev(name) {
			candidates = []string{l.find(ctx, a, name)}
		}
		for _, candidate := range candidates {
			// No change can mend a past release, so it never gates. A candidate that cannot be found does.
			gated := slices.Contains(a.own, candidate) || slices.Contains(a.candidates, candidate) || !l.isRelease(candidate)
			if s := l.side(candidate); s != nil && gated {
				s.gated = true
			}
			for _, selector := range selectors {
				p := policy.Pairing(selector)
				p.Baselines, p.Candidate, p.Gated = baselines, candidate, gated
				l.pair(p)
			}
		}
	}
}

func (l *Lab) isRelease(label string) bool {
	s := l.side(label)
	return s != nil && s.release != ""
}

// followComparison adds one of the configuration's own comparisons.
func (l *Lab) followComparison(ctx context.Context, a *agenda, p report.Pairing) {
	candidates := a.own
	if p.Candidate != "" {
		candidates = []string{l.find(ctx, a, p.Candidate)}
	}
	p.Baselines = l.findAll(ctx, a, p.Baselines)
	for _, p.Candidate = range candidates {
		if s := l.side(p.Candidate); s != nil && p.Gated {
			s.gated = true
		}
		l.pair(p)
	}
}

func (l *Lab) findAll(ctx context.Context, a *agenda, names []string) []string {
	var labels []string
	for _, name := range names {
		if label := l.find(ctx, a, name); !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// find returns the label of the target that a policy names, enrolling it if need
// be. One that cannot be had is in the report all the same, as unavailable.
func (l *Lab) find(ctx context.Context, a *agenda, name string) string {
	if perfchecker.IsDev(name) {
		return l.lead().label()
	}
	target, version := l.configured(name), perfchecker.ReleaseVersion(name)
	var pins []perfchecker.Pin
	if i := slices.IndexFunc(a.declared, func(t perfchecker.Target) bool { return t.Label == name }); i >= 0 {
		declared := a.declared[i]
		target = config.Target{Label: name, Revision: declared.Revision, Source: l.repository(declared.Source), Version: declared.Version}
		pins = declared.Dependencies
	} else if l.Report.Target(name) != nil {
		return name
	} else if target.Label == "" && version != "" {
		return l.findRelease(ctx, version)
	}
	known := len(l.sides)
	label, err := l.enrolTarget(ctx, target, l.Settings.Julia, nil)
	if err != nil {
		return l.lack(report.Target{Label: name, Kind: report.TargetCommit}, err)
	}
	if len(l.sides) > known {
		l.side(label).pins = pins
	}
	return label
}

// repository is a declared target's source as a name can hold it, and empty for the package's own.
func (l *Lab) repository(source string) string {
	if source == "" || filepath.IsAbs(source) || !files.Exists(filepath.Join(l.Settings.Repo, source)) {
		return source
	}
	folder := filepath.Join(l.Settings.Repo, source)
	if files.Exists(filepath.Join(folder, ".git")) && filepath.Clean(source) != "." {
		return folder
	}
	return ""
}

// lack lists a target that cannot be had, and returns its label.
func (l *Lab) lack(target report.Target, err error) string {
	if l.Report.Target(target.Label) == nil {
		target.Problem = &report.Problem{Cause: report.CauseUnavailable, Message: err.Error()}
		l.Report.Targets = append(l.Report.Targets, target)
	}
	return target.Label
}
