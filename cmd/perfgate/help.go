package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const description = `Tells whether a change made a Julia package slower.

Examples:

  perfgate run                        the working tree against the default branch
  perfgate run --baseline v1.2.0      against a release
  perfgate plan                       what a run would do
  perfgate report perfgate-report     a saved run, with no Julia

Exit status: 0 nothing regressed, 1 regressed or failed, 2 could not check, 130 cancelled.`

func newParser(c *console, options ...kong.Option) (*kong.Kong, error) {
	for _, v := range verbs {
		options = append(options, kong.DynamicCommand(v.name, v.summary, "", v.flags(), v.tags...))
	}
	var root struct {
		Version kong.VersionFlag `help:"Show the version."`
	}
	return kong.New(&root, append(options,
		kong.Name("perfgate"), kong.Description(description), kong.Writers(c.Stdout, c.Stderr),
		kong.Vars{"version": "perfgate " + c.Version}, kong.ValueFormatter(helpWithDefault),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 120}),
	)...)
}

// helpWithDefault adds the default that a placeholder would hide.
func helpWithDefault(value *kong.Value) string {
	help := kong.DefaultHelpValueFormatter(value)
	hidden := value.Flag != nil && (value.Flag.PlaceHolder != "" || value.IsBool())
	if !hidden || value.Default == "" || value.Default == "false" {
		return help
	}
	return fmt.Sprintf("%s Default: %s", help, strings.ReplaceAll(value.Default, "\n", ", "))
}

// helpAsFlag turns "help VERB", and no arguments at all, into --help.
func helpAsFlag(args []string) []string {
	if len(args) > 0 && args[0] != "help" {
		return args
	}
	return slices.Concat(args[min(len(args), 1):], []string{"--help"})
}

func usageError(err error) error {
	command := "perfgate"
	if failed, ok := errors.AsType[*kong.ParseError](err); ok && failed.Context != nil && failed.Context.Selected() != nil {
		command = failed.Context.Selected().FullPath()
	}
	return fmt.Errorf("%w\nRun %q for usage", err, command+" --help")
}
