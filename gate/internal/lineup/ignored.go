package lineup

import (
	"context"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/perfgate-jl/perfgate/gate/config"
)

// OnlyIgnored reports whether some paths changed and the settings ignore them
// all. The paths are from the Git root. Those in the package, at subdir, are
// matched from its folder, since a package may itself live below an ignored one.
func OnlyIgnored(settings *config.Settings, changed []string, subdir string) bool {
	matters := func(path string) bool {
		return !slices.ContainsFunc(settings.Ignore, func(pattern string) bool {
			inside, ok := strings.CutPrefix(path, subdir+"/")
			if ok {
				return doublestar.MatchUnvalidated(pattern, inside)
			}
			return doublestar.MatchUnvalidated(pattern, path)
		})
	}
	return len(changed) > 0 && !slices.ContainsFunc(changed, matters)
}

// SkipIgnored ends the run when every target differs from the leading one only in ignored paths.
func (l *Lineup) SkipIgnored(ctx context.Context) error {
	var changed []string
	for _, t := range l.Targets[1:] {
		if t.Exe != l.Lead().Exe {
			return nil
		}
		paths, err := l.store.Changed(ctx, t.Revision, l.Lead().Revision)
		if err != nil || !OnlyIgnored(l.settings, paths, l.store.Subdir()) {
			return err
		}
		changed = paths
	}
	if changed == nil {
		return nil
	}
	return NothingToCompare("only ignored paths changed, such as " + changed[0])
}
