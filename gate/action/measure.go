package action

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

// Measure runs the gate, or merges the shards of one, and writes the report
// folder. Whatever the verdict it succeeds, so that the report is delivered.
func (s *Step) Measure(ctx context.Context) error {
	j, err := s.loadJob()
	if err != nil || j.Mode == modePublish || j.Mode == modeHistory {
		return err
	}
	if err := s.writeReport(ctx, j); err != nil {
		j.Verdict, j.Reason = report.VerdictError, err.Error()
	} else {
		j.Written = true
		s.setOutput("files", strings.Join(deliver.Paths(j.Out), "\n"))
	}
	return errors.Join(j.save(), ctx.Err())
}

func (s *Step) writeReport(ctx context.Context, j *job) error {
	folder, err := deliver.Open(j.Out)
	if err != nil {
		return err
	}
	r, from := s.earlierMeasurement(j)
	measured := r == nil
	var keepErr error
	deliver.Verbatim(s.runner, func() {
		if measured {
			r = s.measurement(ctx, j, folder)
		}
		keepErr = s.keep(j, r, from)
		s.judge(j, r)
		render.Terminal(s.log, r, s.runner.Getenv("NO_COLOR") == "")
	})
	s.warn("keep the measurement, so a change of labels will measure again", "", keepErr)
	// A depot that was never filled must not become the newest cache.
	if r.Run.Workers > 0 && measured {
		s.digestCaches(j)
	}
	return errors.Join(folder.Write(r), folder.Close())
}

func (s *Step) measurement(ctx context.Context, j *job, folder *deliver.Folder) *report.Report {
	r, err := s.gather(ctx, j, folder)
	if err != nil {
		return s.unmeasured(report.VerdictError, err.Error())
	}
	return r
}

// judge adds to a measurement what this job knows: its notes, and what the label accepts.
func (s *Step) judge(j *job, r *report.Report) {
	if j.sharded() && r.Run.Shard == nil {
		r.Run.Shard = &j.Shard
	}
	r.Run.SourceURL = s.event.RepoURL()
	for _, note := range j.Notes {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
	j.accept(r)
}

func (s *Step) gather(ctx context.Context, j *job, folder *deliver.Folder) (*report.Report, error) {
	switch {
	case j.Verdict != "":
		return s.unmeasured(j.Verdict, j.Reason), nil
	case j.Mode == modeMerge:
		return j.mergeShards()
	}
	settings, err := j.load(j.File)
	if err == nil && j.Saved {
		err = settings.LoadSaved()
	}
	if err != nil {
		return nil, err
	}
	settings.Baseline, settings.Candidate, settings.Reference = j.Baselines, j.Candidates, j.References
	// The advisor is asked when the report is published, where its key is.
	settings.Remote, settings.Version, settings.AdvisorConfig = s.remote(), s.version, ""
	progress := render.NewProgress(s.log, false)
	r := gate.Run(ctx, settings, folder.Saving(progress.Update))
	progress.Close()
	return r, nil
}

// mergeShards joins the reports in the folders below dir, as
// actions/download-artifact leaves them.
func (j *job) mergeShards() (*report.Report, error) {
	dir := j.Shards
	entries, _ := os.ReadDir(dir)
	// A lone artifact is unpacked into the folder itself.
	folders := []string{dir}
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	var shards []*report.Report
	for _, folder := range folders {
		r, err := report.Load(folder)
		if errors.Is(err, os.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		// The labels as they are now decide. With no comment, only the shards know which commit a label was given to.
		j.Grant.Whole = j.Grant.Whole || acceptsWhole(r) && len(j.Grant.Pulls) > 0 && len(j.Grant.Ledgers) == 0
		r.Policy.Accepted = append([]report.Acceptance(nil), slices.DeleteFunc(r.Policy.Accepted, byLabel)...)
		shards = append(shards, r)
	}
	if len(shards) == 0 {
		return nil, fmt.Errorf("no shard's %s is in %s or a folder of it; download the artifacts perfgate-shard-* there", deliver.JSONFile, dir)
	}
	return policy.Merge(shards)
}
