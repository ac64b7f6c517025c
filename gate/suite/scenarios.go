package suite

import (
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
	found, err := readCatalog(dir)
	if len(found.Scenarios) == 0 {
		return nil, err
	}
	format := &Format{
		Name: "perf", Entry: CatalogFile, Kind: report.KindScenario, Dirs: []string{"perf"},
		Project: options.Project, Static: true, List: listScenarios,
	}
	for _, project := range []string{"perf", "perf/controller"} {
		if format.Project == "" && projectFile(filepath.Join(dir, project)) != "" {
			format.Project = project
		}
	}
	for _, s := range found.Scenarios {
		for _, file := range slices.Concat([]string{s.Source}, s.Fixtures) {
			if !files.Exists(inCatalog(dir, file)) {
				return nil, catalogError(s.Line, "the scenario %q names %s, which does not exist", s.ID, file)
			}
		}
	}
	return format, nil
}

func inCatalog(dir, file string) string {
	return within(filepath.Join(dir, filepath.Dir(CatalogFile)), file)
}

func listScenarios(_ context.Context, session *Session, dir string) (Listing, error) {
	found, err := readCatalog(dir)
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
		request := worker.Request{"scenario", id, inCatalog(env.Dir, s.Source), s.Factory, string(parameters)}
		listing.Tasks = append(listing.Tasks, Task{
			Workload: report.Workload{
				ID: id, Name: name, Kind: report.KindScenario, Verified: true,
				Location: env.Locate(filepath.Join(env.Dir, CatalogFile), s.Line),
			},
			Declare:    []worker.Request{append(request, s.Requirements...)},
			FreshState: true,
		})
	}
	return listing, nil
}
