package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/advisor/patch"
	"github.com/perfgate-jl/perfgate/gate/config"
)

// proposalFolder is below the report folder, so that the report which the
// agent worked from stays.
func proposalFolder(settings *config.Settings) string { return filepath.Join(settings.Out, "proposal") }

type advisorApplyVerb struct {
	Proposal string `arg:"" optional:"" type:"path" help:"The folder that implement wrote. Without it: proposal in the folder of --out."`
	config.Common
}

func (*advisorApplyVerb) Help() string {
	return "It refuses if any file has changed since implement copied the tree. It stages and commits nothing.\n\n" +
		"Examples:\n\n  perfgate advisor apply"
}

func (v *advisorApplyVerb) Run(ctx context.Context, c *console) error {
	if os.Getenv("GITHUB_ACTIONS") == "true" || os.Getenv("CI") == "true" {
		return errors.New("in CI (CI or GITHUB_ACTIONS is true) a patch is only an artifact: download it, review it and apply it on your own machine")
	}
	settings, err := config.FromFlags(c.Line)
	if err != nil {
		return err
	}
	proposal, err := advisor.OpenProposal(cmp.Or(v.Proposal, proposalFolder(settings)))
	if err != nil {
		return err
	}
	paths, err := patch.Apply(ctx, settings.Repo, proposal.Patch)
	if err != nil {
		return err
	}
	printPaths(c, "Changed", paths)
	printAssessment(c, proposal.Assessment)
	fmt.Fprintln(c.Stdout, "To undo it: perfgate advisor restore")
	return nil
}

type advisorRestoreVerb struct {
	config.Common
}

func (*advisorRestoreVerb) Help() string {
	return "It refuses if a patched file has been edited since.\n\nExamples:\n\n  perfgate advisor restore"
}

func (*advisorRestoreVerb) Run(ctx context.Context, c *console) error {
	settings, err := config.FromFlags(c.Line)
	if err != nil {
		return err
	}
	paths, err := patch.Restore(ctx, settings.Repo)
	printPaths(c, "Restored", paths)
	return err
}

func printPaths(c *console, heading string, paths []string) {
	if len(paths) > 0 {
		fmt.Fprintf(c.Stdout, "%s: %s\n", heading, strings.Trim(fmt.Sprintf("%q", paths), "[]"))
	}
}

func printAssessment(c *console, a advisor.Assessment) {
	fmt.Fprint(c.Stdout, advisor.Visible(fmt.Sprintf("Still correct?     %s\nMeasurably faster? %s\n", a.Correct, a.Faster)))
}
