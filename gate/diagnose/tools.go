package diagnose

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// collectorPurposes describe the ways of measuring. perfgate's own runtime does the work of all.
var collectorPurposes = map[string]string{
	"benchmark":     "Time, bytes and allocations, in fresh workers",
	"chairmark":     "The same as benchmark",
	"profile":       "Those, and where the processor's time goes",
	"wall_profile":  "Those, and where the time goes, waiting included",
	"profile_alloc": "Those, and where the bytes are allocated",
	"alloc":         "The same as profile_alloc, on one state",
	"network":       "The network traffic that a feature reports",

	"network_interface": "The traffic on one network interface while a feature runs, on Linux",
	"network_isolated":  "The traffic of a feature in a network of its own, on Linux",
}

// Tools says which collectors and analyzers the package at dir can use with
// that Julia, which is nil when there is none. It reads only project files.
func Tools(dir string, formats []suite.Format, julia *worker.Julia) (*saved.Tools, error) {
	packages, err := listedPackages(dir, formats)
	if err != nil {
		return nil, err
	}
	tools := &saved.Tools{Head: saved.NewHead(saved.ToolsSchema)}
	describe := func(a *Analyzer) saved.Tool {
		reason := "Julia was not found"
		if julia != nil {
			reason = a.lacks(julia.Minor(), packages)
		}
		return saved.Tool{Name: a.Name, Package: a.Package, Scope: a.Purpose, Available: reason == "", Reason: reason}
	}
	since := suite.Collectors()
	for _, name := range slices.Sorted(maps.Keys(since)) {
		tools.Collectors = append(tools.Collectors, describe(&Analyzer{Name: name, Purpose: collectorPurposes[name], minor: since[name]}))
	}
	for _, a := range Analyzers {
		tools.Analyzers = append(tools.Analyzers, describe(a))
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
			// Julia reads only the first that exists.
			break
		}
	}
	return packages, nil
}
