package suite

import (
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// projectFile is the one that Julia would read in a folder, or empty.
func projectFile(dir string) string {
	for _, name := range []string{"JuliaProject.toml", "Project.toml"} {
		if files.Exists(dir, name) {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

func readProject(dir string) (project struct{ Name, Version string }) {
	readTOML(projectFile(dir), &project)
	return project
}

// readTOML leaves v as it is when the file is missing or unsound, which Pkg reports.
func readTOML(name string, v any) {
	if text, err := files.Read(name, files.MaxSettingsBytes); err == nil {
		_, _ = files.DecodeTOML(name, text, v)
	}
}
