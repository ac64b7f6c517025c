package deliver

import (
	"context"
	"path/filepath"
	"time"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/github"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

// HostPlots commits a report's plots to a branch, and returns the address of each.
func HostPlots(ctx context.Context, client *github.Client, branch string, r *report.Report) (func(render.Plot) string, error) {
	var images [][]byte
	for _, plot := range render.Plots(r) {
		images = append(images, plot.SVG)
	}
	if len(images) == 0 {
		return nil, nil
	}
	urls, err := client.CommitImages(ctx, branch, images, time.Now())
	if err != nil {
		return nil, err
	}
	byContent := map[string]string{}
	for i, image := range images {
		byContent[string(image)] = urls[i]
	}
	return func(plot render.Plot) string { return byContent[string(plot.SVG)] }, nil
}

// Attach adds the report in dir to the release of a tag, as NAME.html, NAME.md and NAME.json.
func Attach(ctx context.Context, client *github.Client, tag, dir, name string) error {
	for _, file := range []string{HTMLFile, MarkdownFile, JSONFile} {
		content, err := files.Read(filepath.Join(dir, file), report.MaxBytes)
		if err != nil {
			return err
		}
		if err := client.Attach(ctx, tag, name+filepath.Ext(file), content); err != nil {
			return err
		}
	}
	return nil
}
