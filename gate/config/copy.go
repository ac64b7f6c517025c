package config

import (
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// ForCopy returns the settings that compare two branches of a copy of the
// package, which is at dir, and that write the report to out.
func (s *Settings) ForCopy(dir, out, baseline, candidate string) *Settings {
	c := *s
	for _, path := range []*string{&c.Script, &c.Suite, &c.Project} {
		relative, err := filepath.Rel(s.Repo, *path)
		if err == nil && files.Exists(dir, relative) {
			*path = filepath.Join(dir, relative)
		}
	}
	c.Repo, c.Out = dir, out
	c.Revisions = Revisions{Baseline: []string{baseline}, Candidate: []string{candidate}, Ignore: s.Ignore}
	c.Targets, c.Comparisons, c.Accepted = nil, nil, nil
	return &c
}
