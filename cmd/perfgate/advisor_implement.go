package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/render"
)

type advisorImplementVerb struct {
	evidenceFlags
	AgentConfig string `type:"path" xor:"agent" placeholder:"FILE" help:"The configuration of an MCP tool or a command that may edit files."`
	Agent       string `xor:"agent" placeholder:"COMMAND" help:"A local program, with its arguments, that reads a prompt on standard input and edits the folder that it runs in."`
	config.Common
	config.Selecting `group:"Which workloads:"`
	config.Judging   `group:"How to judge:"`
	config.Measuring `group:"How to measure:"`
	config.Workers   `group:"Workers:"`
}

func (*advisorImplementVerb) Help() string {
	return "The working tree is only read. The patch and the gate's report on it go to proposal, in the folder of --out. " +
		"The exit status is the gate's.\n\nExamples:\n\n" +
		"  perfgate advisor implement --agent-config perf/agent.json\n" +
		`  perfgate advisor implement perfgate-report --agent "my-agent --yes"`
}

func (v *advisorImplementVerb) agent() (*advisor.Agent, error) {
	switch {
	case v.AgentConfig != "":
		return advisor.LoadAgent(v.AgentConfig)
	case v.Agent != "":
		return advisor.CommandAgent(v.Agent)
	}
	return nil, errors.New("name the agent with --agent-config or --agent; an advisor's configuration does not allow edits")
}

func (v *advisorImplementVerb) Run(ctx context.Context, c *console) error {
	agent, err := v.agent()
	if err != nil {
		return err
	}
	settings, err := c.Settings()
	if err != nil {
		return err
	}
	advice, err := v.advice(settings)
	if err != nil {
		return err
	}
	if v.ShowRequest {
		return showRequest(c, agent.Request(advice, "CHECKOUT"))
	}
	if err := readyToMeasure(ctx, settings); err != nil {
		return err
	}
	var proposal *advisor.Proposal
	out := proposalFolder(settings)
	ended := c.deliver(out, func(*deliver.Folder) (r *report.Report, err error) {
		fmt.Fprintf(c.Stderr, "Giving a copy of the working tree to %s.\n%s", agent.Destination(), agent.Caveat())
		proposal, err = agent.Implement(ctx, advisor.Job{
			Package: settings.Repo, Advice: advice,
			Protected: []string{settings.Script, settings.Suite, settings.Project},
			Proposed: func(p *advisor.Proposal) error {
				printProposal(c, p)
				return p.Save(out)
			},
			Gate: func(ctx context.Context, dir, baseline, candidate string) *report.Report {
				// The agent has finished, and the code that it wrote is about to run.
				_ = os.Unsetenv(agent.KeyVariable())
				progress := render.NewProgress(c.Stderr, c.Interactive)
				defer progress.Close()
				r = gate.Run(ctx, settings.ForCopy(dir, out, baseline, candidate), progress.Update)
				return r
			},
		})
		if err != nil {
			return nil, err
		}
		return r, proposal.Save(out)
	})
	switch {
	case errors.Is(ended, advisor.ErrNoChange):
		printProposal(c, proposal)
	case proposal != nil:
		fmt.Fprintln(c.Stdout)
		printAssessment(c, proposal.Assessment)
		fmt.Fprintf(c.Stdout, "Your files are unchanged. The patch is %s; perfgate advisor apply applies it.\n", filepath.Join(out, advisor.PatchFile))
	}
	return ended
}

// readyToMeasure finds a missing Julia before an agent spends minutes on a patch.
func readyToMeasure(ctx context.Context, settings *config.Settings) error {
	if _, err := worker.Find(ctx, settings.Julia); err != nil {
		return err
	}
	if _, err := os.Stat(settings.Out); err == nil {
		return nil
	}
	// Made as a run makes it, the report folder stays hidden from Git when a run fills it.
	folder, err := deliver.Open(settings.Out)
	if err != nil {
		return err
	}
	return folder.Close()
}

func printProposal(c *console, p *advisor.Proposal) {
	if p.Summary != "" {
		fmt.Fprintln(c.Stdout, "The agent says (unverified):")
		printUnverified(c, p.Summary)
	}
	printPaths(c, "Left out of the patch, as checks, links or files of another package", p.LeftOut)
	fmt.Fprintln(c.Stdout, advisor.Visible(string(p.Diff)))
}
