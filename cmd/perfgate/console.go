package main

import (
	"io"
	"os"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/config"
)

// console is what a verb has besides its own flags.
type console struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Colour says whether Stdout takes colour.
	Colour bool
	// Interactive says whether Stderr, where progress goes, can be redrawn.
	Interactive bool
	// Version is that of perfgate.
	Version string
	// Line is the parsed command line.
	Line *kong.Context
}

func newConsole(stdin io.Reader, stdout, stderr io.Writer) *console {
	return &console{
		Stdin: stdin, Stdout: stdout, Stderr: stderr, Version: buildVersion(),
		Colour:      isTerminal(stdout) && os.Getenv("NO_COLOR") == "",
		Interactive: isTerminal(stderr),
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Settings returns the verb's flags over perfgate.toml over the defaults.
func (c *console) Settings() (*config.Settings, error) {
	settings, err := config.FromFlags(c.Line)
	if err != nil {
		return nil, err
	}
	settings.Version = c.Version
	if err := settings.LoadFile(); err != nil {
		return nil, err
	}
	if settings.AdvisorConfig != "" {
		configured, err := advisor.Load(settings.AdvisorConfig)
		if err != nil {
			return nil, err
		}
		settings.Withheld = []string{configured.KeyVariable()}
	}
	return settings, nil
}
