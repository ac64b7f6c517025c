package main

import (
	"context"
	"os"

	"github.com/perfgate-jl/perfgate/gate/action"
	"github.com/perfgate-jl/perfgate/gate/config"
)

type publishVerb struct {
	config.Publishing
	Repo          string `name:"repo" setting:"" default:"." placeholder:"DIR" help:"The package's folder in the checkout of the default branch."`
	AdvisorConfig string `name:"advisor-config" setting:"" placeholder:"FILE" help:"An advisor's configuration, as the default branch has it."`
	CommentAuthor string `placeholder:"LOGIN" help:"The login of the token's comments, when the token is an app's."`
}

func (*publishVerb) Help() string {
	return `It downloads the finished run's artifact, checks that the report in it is about the pull request's head, and renders it anew. ` +
		`GITHUB_TOKEN needs actions: read, contents: read and pull-requests: write. The Action does the same with mode: publish.

Examples:

  perfgate publish
  perfgate publish --comment-key linux --dry-run`
}

func (v *publishVerb) Run(ctx context.Context, c *console) error {
	flags, err := config.FromFlags(c.Line)
	if err != nil {
		return err
	}
	step, err := action.NewStep(os.Getenv, c.Stdout, c.Version)
	if err != nil {
		return err
	}
	return step.Relay(ctx, flags, os.Getenv("GITHUB_TOKEN"), v.CommentAuthor)
}
