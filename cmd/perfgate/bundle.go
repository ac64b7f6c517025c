package main

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
)

func openNewestBundle(ctx context.Context, c *console, v *reportVerb, path string, _ []byte) error {
	dir, err := perfchecker.NewestBundle(filepath.Dir(path))
	if err != nil {
		return err
	}
	return openBundle(ctx, c, v, filepath.Join(dir, perfchecker.BundleFile), nil)
}

func openBundle(_ context.Context, c *console, v *reportVerb, path string, _ []byte) error {
	r, err := perfchecker.OpenBundle(filepath.Dir(path))
	if err != nil {
		return err
	}
	if _, err := c.amendPolicy(r); err != nil {
		return err
	}
	policy.Judge(r)
	for i := range r.Comparisons {
		if r.Comparisons[i].Status == report.StatusInconclusive {
			r.Comparisons[i].Reason = perfchecker.OneProcess
		}
	}
	if r.Verdict == report.VerdictNotCompared {
		r.Reason = cmp.Or(r.Reason, "the bundle has no workload that ran on two targets")
	}
	return v.present(c, r)
}
