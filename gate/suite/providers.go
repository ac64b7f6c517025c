package suite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// maxWarnings bounds the notes that one run of a provider adds.
const maxWarnings = 5

// Provider is an external command that measures something and writes the result to a file.
type Provider struct {
	Name    string
	Command []string
}

func findProviders(_ string, options Options) (*Format, error) {
	if len(options.Providers) == 0 {
		return nil, nil
	}
	list := func(context.Context, *Session, string) (Listing, error) {
		var listing Listing
		for _, p := range options.Providers {
			task := Task{Workload: report.Workload{ID: fmt.Sprintf("provider %q", p.Name), Name: p.Name, Kind: report.KindProvider}}
			measureAlone(&task, p.run)
			listing.Tasks = append(listing.Tasks, task)
		}
		return listing, nil
	}
	return &Format{Name: "providers", Entry: "providers", Kind: report.KindProvider, Project: options.Project, Static: true, List: list}, nil
}

func (p Provider) run(ctx context.Context, site worker.Site, seed uint32) (perfchecker.Result, error) {
	folder, err := os.MkdirTemp(site.Scratch, "provider")
	if err != nil {
		return perfchecker.Result{}, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	output := filepath.Join(folder, "result.json")
	err = site.Command(ctx, site.Timeout, p.Command, "PERFCHECKER_OUTPUT="+output, "PERFCHECKER_CASE_ID="+p.Name,
		fmt.Sprint("PERFGATE_SEED=", seed))
	if err != nil {
		return perfchecker.Result{}, err
	}
	var result perfchecker.Result
	data, err := files.ReadText(output, perfchecker.MaxResultBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return result, site.Problem(report.CauseThrew, "the provider wrote no file at $PERFCHECKER_OUTPUT")
	}
	if err == nil {
		result, err = perfchecker.ParseResult(data, p.Name)
	}
	if err != nil {
		return result, site.Problem(report.CauseThrew, "the provider's result cannot be used: "+err.Error())
	}
	return result, nil
}

// measureAlone makes a task take each sample with run, whose first result says what its metrics are.
func measureAlone(task *Task, run func(context.Context, worker.Site, uint32) (perfchecker.Result, error)) {
	var metrics map[report.Metric]report.CustomMetric
	task.Preview = func(ctx context.Context, site worker.Site, seed uint32, task *Task) error {
		result, err := run(ctx, site, seed)
		if err != nil {
			return err
		}
		metrics, task.Custom = result.Metrics, result.Metrics
		for _, warning := range result.Warnings[:min(len(result.Warnings), maxWarnings)] {
			task.Note(fmt.Sprintf("On %s it warns: %.400s", site.Target.Label, warning))
		}
		return nil
	}
	task.Standalone = func(ctx context.Context, site worker.Site, seed uint32) (map[report.Metric]float64, error) {
		result, err := run(ctx, site, seed)
		for metric, first := range metrics {
			if now, ok := result.Metrics[metric]; err == nil && (!ok || now != first) {
				err = site.Problem(report.CauseThrew,
					fmt.Sprintf("it reported %.80s in one run and not, or differently, in another", metric))
			}
		}
		return result.Values, err
	}
}
