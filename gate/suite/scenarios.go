package suite

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/BurntSushi/toml"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

func findScenarios(dir string, options Options) (*Format, error) {
	file := catalogPath(cmp.Or(options.Catalog, CatalogFile))
	found, err := file.read(dir)
	if len(found.Scenarios) == 0 {
		return nil, err
	}
	format := &Format{
		Name: "perf", Entry: string(file), Kind: report.KindScenario, Dirs: holding(dir, nil, string(file)),
		Project: cmp.Or(options.Project, options.ScenarioProject), Static: true, List: file.list,
	}
	for _, project := range []string{"perf", "perf/controller"} {
		if format.Project == "" && projectFile(filepath.Join(dir, project)) != "" {
			format.Project = project
		}
	}
	for _, s := range found.Scenarios {
		for _, named := range slices.Concat([]string{s.Source}, s.Fixtures) {
			if !files.Exists(file.resolve(dir, named)) {
				return nil, file.errorAt(s.Line, "the scenario %q names %s, which does not exist", s.ID, named)
			}
		}
	}
	return format, nil
}

// resolve finds a file that the catalog of the package at dir names.
func (file catalogPath) resolve(dir, named string) string {
	return within(filepath.Dir(within(dir, string(file))), named)
}

func (file catalogPath) list(_ context.Context, session *Session, dir string) (Listing, error) {
	found, err := file.read(dir)
	if err != nil {
		return Listing{}, &report.Problem{Cause: report.CauseThrew, Message: err.Error()}
	}
	implementations := map[string]int{}
	for _, s := range found.Scenarios {
		implementations[s.ID]++
	}
	listing := Listing{Notes: found.notes}
	env := session.Site.Env
	for _, s := range found.Scenarios {
		parameters, err := toml.Marshal(s.Parameters)
		if err != nil {
			return Listing{}, err
		}
		id, name := fmt.Sprintf("scenario %q %q", s.ID, s.Implementation), s.ID
		if implementations[s.ID] > 1 {
			name += "/" + s.Implementation
		}
		request := worker.Request{"scenario", id, file.resolve(env.Dir, s.Source), s.Factory, string(parameters)}
		listing.Tasks = append(listing.Tasks, Task{
			Workload: report.Workload{
				ID: id, Name: name, Kind: report.KindScenario, Verified: true,
				Location: env.Locate(within(env.Dir, string(file)), s.Line),
			},
			Declare:    []worker.Request{append(request, s.Requirements...)},
			FreshState: true,
		})
	}
	return listing, nil
}
