package main

import "github.com/perfgate-jl/perfgate/gate/scaffold"

type initVerb struct {
	Repo   string `default:"." placeholder:"DIR" help:"The package's folder, which may be below the Git root."`
	Uses   string `default:"OWNER/perfgate@REF" placeholder:"ACTION" help:"The Action's address, for the workflows."`
	VSCode bool   `name:"vscode" help:"Also add tasks for Visual Studio Code."`
}

func (*initVerb) Help() string {
	return `It writes a workflow for pull requests, one that comments for forks, a commented perfgate.toml and, ` +
		`if the package has no workloads, a first one. It changes no file that exists.

Examples:

  perfgate init --uses acme/perfgate@v1
  perfgate init --repo lib/Parser --vscode`
}

func (v *initVerb) Run(c *console) error {
	return scaffold.Init(scaffold.Options(*v), c.Stdout)
}
