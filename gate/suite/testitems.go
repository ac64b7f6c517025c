package suite

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

func findTestItems(dir string, options Options) (*Format, error) {
	found, err := testItemFiles(dir)
	declares := func(file string) bool { return declaresItem(filepath.Join(dir, file)) }
	if err != nil || !slices.ContainsFunc(found, declares) {
		return nil, err
	}
	// PerfChecker's tags mark the items that a package's own tests leave out so that they are only measured.
	wanted := wantedTags(slices.Concat(options.Tags, []string{"perf_only", "check_only"}))
	return &Format{
		Name: "test", Entry: "test items", Kind: report.KindTestItem, Dirs: []string{"test"},
		Project: options.Project, Test: true, Static: true, List: wanted.list,
	}, nil
}

// wantedTags are those whose items are measured even if the package's own tests filter them out.
type wantedTags []string

// list reads the items from dir and runs them as if they stood in the
// session's checkout, so that items beside the source follow the suite too.
func (wanted wantedTags) list(ctx context.Context, session *Session, dir string) (Listing, error) {
	found, err := testItemFiles(dir)
	if err != nil {
		return Listing{}, &report.Problem{Cause: report.CauseThrew, Message: err.Error()}
	}
	var listing Listing
	runner := worker.Request{"item-runner", filepath.Join(dir, runtestsFile), strconv.FormatBool(usesReTestItems(dir))}
	setups := []worker.Request{append(runner, wanted...)}
	env := session.Site.Env
	for _, file := range found {
		request := worker.Request{"items", filepath.Join(dir, file), filepath.Join(env.Dir, file), fmt.Sprintf("testitem %q ", file)}
		var declared struct {
			Items []struct {
				ID, Name string
				Line     int
				Tags     []string
				Verified bool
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
					ID: item.ID, Name: item.Name, Kind: report.KindTestItem, Tags: item.Tags, Verified: item.Verified,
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
