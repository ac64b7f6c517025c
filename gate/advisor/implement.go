package advisor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/advisor/patch"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// checks are the places in a package that say what is measured and what is
// correct. An agent that could edit them could pass by weakening them.
var checks = []string{"test", "benchmark", "benchmarks", "bench", "perf", "perfgate.toml", ".github"}

// ErrNoChange means that the agent left nothing to propose.
var ErrNoChange = errors.New("the agent changed no source file")

// Job is one attempt at a patch.
type Job struct {
	// Package is the folder of the user's package. It is only read.
	Package string
	Advice  []report.Recommendation
	// Protected adds files and folders to those whose changes are discarded.
	// Like Package, they are absolute.
	Protected []string
	// Proposed is called with the patch, before it is measured.
	Proposed func(*Proposal) error
	// Gate compares two branches of the package in dir.
	Gate func(ctx context.Context, dir, baseline, candidate string) *report.Report
}

// Implement has the agent edit an isolated checkout, and runs the gate on the
// result. With [ErrNoChange] the proposal holds only what the agent said and
// what was left out.
func (a *Agent) Implement(ctx context.Context, job Job) (*Proposal, error) {
	w, err := patch.Checkout(ctx, job.Package)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if err := files.Write(filepath.Join(w.Root, adviceFile), []byte(encode(job.Advice))); err != nil {
		return nil, err
	}
	p := &Proposal{Assessment: unmeasured}
	if p.Summary, err = a.edit(ctx, job.Advice, w.Dir); err != nil {
		return nil, fmt.Errorf("the agent failed: %w", err)
	}
	if p.Patch, err = w.Diff(ctx, job.protects); err != nil {
		return nil, err
	}
	if len(p.Files) == 0 {
		return p, ErrNoChange
	}
	if key := a.key(); key != "" && bytes.Contains(p.Diff, []byte(key)) {
		return nil, fmt.Errorf("the patch holds the value of $%s, so it was discarded", a.keyVariable)
	}
	if err := job.Proposed(p); err != nil {
		return nil, err
	}
	dir, err := w.Candidate(ctx)
	if err != nil {
		return nil, err
	}
	p.Assessment = assess(job.Gate(ctx, dir, patch.Before, patch.Patched), p.Files)
	return p, nil
}

// protects ignores case, as the user's file system may.
func (j Job) protects(path string) bool {
	places := slices.Clone(checks)
	for _, place := range j.Protected {
		if relative, err := filepath.Rel(j.Package, place); err == nil {
			places = append(places, relative)
		}
	}
	return slices.ContainsFunc(places, func(place string) bool {
		return strings.HasPrefix(strings.ToLower(path)+"/", strings.ToLower(filepath.ToSlash(place))+"/")
	})
}
