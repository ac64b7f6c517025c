package config

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// PackageIn returns dir, unless that is the top of a repository which is no package
// itself and has exactly one in a folder, or in a folder of a folder. It then returns that.
func PackageIn(dir string) string {
	if !files.Taken(filepath.Join(dir, ".git")) || isPackage(dir) {
		return dir
	}
	for _, pattern := range []string{"*/*Project.toml", "*/*/*Project.toml"} {
		projects, _ := fs.Glob(os.DirFS(dir), pattern)
		var found []string
		for _, project := range projects {
			folder := filepath.Join(dir, path.Dir(project))
			if !strings.HasPrefix(project, ".") && isPackage(folder) && files.Exists(folder, "src") {
				found = append(found, folder)
			}
		}
		switch found = slices.Compact(found); {
		case len(found) == 1:
			return found[0]
		case len(found) > 1:
			return dir
		}
	}
	return dir
}

// isPackage is also true of a project file that cannot be read, so that its error is the one reported.
func isPackage(dir string) bool {
	return slices.ContainsFunc([]string{"JuliaProject.toml", "Project.toml"}, func(name string) bool {
		var project struct{ Name string }
		text, err := files.Read(filepath.Join(dir, name), files.MaxSettingsBytes)
		if err == nil {
			_, err = files.DecodeTOML(name, text, &project)
		}
		return project.Name != "" || err != nil && files.Exists(dir, name)
	})
}
