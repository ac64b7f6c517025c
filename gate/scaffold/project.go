package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

// project is a Julia package and its place in a Git repository.
type project struct {
	Package string
	// Subdir leads from root to dir, with forward slashes; empty when they are the same.
	Subdir    string
	root, dir string
}

func findProject(dir string) (p project, err error) {
	if p.dir, err = filepath.Abs(dir); err != nil {
		return p, err
	}
	p.dir = config.PackageIn(p.dir)
	if p.Package, err = packageName(p.dir); err != nil {
		return p, err
	}
	// A package that is not in Git yet is its own root.
	p.root = p.dir
	for above := p.dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		if files.Taken(filepath.Join(above, ".git")) {
			p.root = above
			break
		}
	}
	p.Subdir = strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(p.dir, p.root)), "/")
	return p, nil
}

func packageName(dir string) (string, error) {
	for _, name := range []string{"JuliaProject.toml", "Project.toml"} {
		file := filepath.Join(dir, name)
		data, err := files.Read(file, files.MaxSettingsBytes)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var declared struct{ Name string }
		if err == nil {
			_, err = files.DecodeTOML(file, data, &declared)
		}
		if err != nil {
			return "", err
		}
		if declared.Name != "" {
			return declared.Name, nil
		}
	}
	return "", fmt.Errorf("%s holds no Julia package (a Project.toml with a name); --repo names the package's folder", dir)
}

// hasWorkloads looks for a declaration of any kind, without running Julia.
func (p project) hasWorkloads() bool {
	settings := config.Default()
	settings.Repo = p.dir
	if settings.LoadFile() == nil && (settings.Suite != "" || settings.Script != "" || len(settings.Providers) > 0) {
		return true
	}
	if files.Taken(filepath.Join(p.dir, suite.CatalogFile)) || files.Taken(filepath.Join(p.dir, suite.FeatureFile)) {
		return true
	}
	// A suite that cannot be read is still the package's own.
	formats, err := suite.Find(p.dir, suite.Options{Root: p.root})
	return err != nil || slices.ContainsFunc(formats, func(f suite.Format) bool { return f.Unfit == "" })
}
