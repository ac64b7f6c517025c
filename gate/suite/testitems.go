package suite

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

func findTestItems(dir string, options Options) (*Format, error) {
	found, err := itemFiles(dir, nil, nil)
	if len(found) == 0 || err != nil {
		return nil, err
	}
	return &Format{
		Name: "test", Entry: "test items", Kind: report.KindTestItem, Dirs: []string{"test"},
		Project: options.Project, Test: true, Static: true, List: listTestItems,
	}, nil
}

// listTestItems reads the items from dir and runs them as if they stood in the
// session's checkout, so that items beside the source follow the suite too.
func listTestItems(ctx context.Context, session *Session, dir string) (Listing, error) {
	found, err := itemFiles(dir, nil, nil)
	if err != nil {
		return Listing{}, &report.Problem{Cause: report.CauseThrew, Message: err.Error()}
	}
	var listing Listing
	var setups []worker.Request
	env := session.Site.Env
	for _, file := range found {
		request := worker.Request{"items", filepath.Join(dir, file), filepath.Join(env.Dir, file), fmt.Sprintf("testitem %q ", file)}
		var declared struct {
			Items []struct {
				ID, Name string
				Line     int
				Tags     []string
			}
			Setups bool
		}
		if err := session.declare(ctx, request, &declared); err != nil {
			return Listing{}, err
		}
		if declared.Setups {
			setups = append(setups, request)
		}
		for _, item := range declared.Items {
			listing.Tasks = append(listing.Tasks, Task{
				Workload: report.Workload{
					ID: item.ID, Name: item.Name, Kind: report.KindTestItem, Tags: item.Tags, Verified: true,
					Location: env.Locate(request[2], item.Line),
				},
				Declare: []worker.Request{request},
				Evals:   1, Cold: true,
			})
		}
	}
	for i := range listing.Tasks {
		listing.Tasks[i].Declare = slices.Concat(setups, listing.Tasks[i].Declare)
	}
	return listing, nil
}
