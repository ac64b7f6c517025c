package diagnose

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// collectors are the ways of measuring. perfgate's own runtime does the work of all.
var collectors = []saved.Tool{
	{Name: "benchmark", Scope: "Time, bytes and allocations, in fresh workers"},
	{Name: "chairmark", Scope: "The same as benchmark"},
	{Name: "profile", Scope: "Where the processor's time goes, with Julia's Profile"},
	{Name: "wall_profile", Scope: "The same, with the time spent waiting"},
	{Name: "profile_alloc", Scope: "Where the bytes are allocated, with Julia's Profile"},
}

// Tools says which collectors and analyzers the package at dir can use with
// that Julia, which is nil when there is none. It reads only project files.
func Tools(dir string, formats []suite.Format, julia *worker.Julia) (*saved.Tools, error) {
	packages, err := listedPackages(dir, formats)
	if err != nil {
		return nil, err
	}
	tools := &saved.Tools{Head: saved.NewHead(saved.ToolsSchema)}
	noJulia := ""
	if julia == nil {
		noJulia = "Julia was not found"
	}
	for _, c := range collectors {
		c.Available, c.Reason = julia != nil, noJulia
		tools.Collectors = append(tools.Collectors, c)
	}
	for _, a := range Analyzers {
		reason := noJulia
		if julia != nil {
			reason = a.Lacks(julia.Minor(), packages)
		}
		tools.Analyzers = append(tools.Analyzers, saved.Tool{Name: a.Name, Package: a.Package, Scope: a.Purpose, Available: reason == "", Reason: reason})
	}
	return tools, nil
}

// listedPackages are those that the projects of the package and of its suites depend on.
func listedPackages(dir string, formats []suite.Format) (map[string]string, error) {
	projects, tested := []string{dir}, false
	for _, format := range formats {
		switch tested = tested || format.Test; {
		case filepath.IsAbs(format.Project):
			projects = append(projects, format.Project)
		case format.Project != "":
			projects = append(projects, filepath.Join(dir, format.Project))
		case format.Test:
			projects = append(projects, filepath.Join(dir, "test"))
		}
	}
	packages := map[string]string{}
	for _, folder := range projects {
		for _, name := range []string{"JuliaProject.toml", "Project.toml"} {
			var project struct {
				Deps    map[string]string
				Targets struct{ Test []string }
			}
			path := filepath.Join(folder, name)
			data, err := files.Read(path, files.MaxSettingsBytes)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err == nil {
				_, err = files.DecodeTOML(path, data, &project)
			}
			if err != nil {
				return nil, err
			}
			maps.Copy(packages, project.Deps)
			for _, extra := range project.Targets.Test {
				if tested {
					packages[extra] = ""
				}
			}
		}
	}
	return packages, nil
}
