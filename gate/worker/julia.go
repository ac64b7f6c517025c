// Package worker starts, talks to and stops Julia. Every process has its own
// process group, a bounded log and an environment without secrets.
package worker

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Julia is a Julia executable.
type Julia struct {
	// Exe is an absolute path.
	Exe string
	// Version is such as "1.10.4".
	Version string
	// Withhold names variables to keep from its processes, beyond those that
	// look like secrets.
	Withhold []string
	// Scratch is the folder for its temporary files. When it is empty, that is the system's.
	Scratch string
}

// The versions of Julia that perfgate is written for are 1.oldestMinor to 1.NewestMinor.
const (
	oldestMinor = 10
	NewestMinor = 13
)

var versionLine = regexp.MustCompile(`version (1\.(\d+)\.\d+\S*)`)

// Find locates a Julia executable, by path or on PATH, and checks its version.
func Find(ctx context.Context, exe string) (Julia, error) {
	path, err := exec.LookPath(exe)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return Julia{}, fmt.Errorf("cannot find Julia: %w; install Julia 1.%d or later, or name it with --julia", err, oldestMinor)
	}
	julia := Julia{Exe: path}
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.Env = julia.environment(true)
	out, err := cmd.Output()
	if err != nil {
		return Julia{}, fmt.Errorf("%s --version: %w", path, err)
	}
	found := versionLine.FindSubmatch(out)
	if found == nil {
		return Julia{}, fmt.Errorf("%s is not Julia: its version is %.80q", path, bytes.TrimSpace(out))
	}
	julia.Version = string(found[1])
	if julia.Minor() < oldestMinor {
		return Julia{}, fmt.Errorf("%s is Julia %s, and perfgate needs 1.%d or later", path, julia.Version, oldestMinor)
	}
	julia.Exe = julia.pastLauncher(ctx)
	return julia, nil
}

// Caveat is a sentence for the report of a run on a Julia that is newer than any known, and otherwise empty.
func (j Julia) Caveat() string {
	if j.Minor() <= NewestMinor {
		return ""
	}
	return fmt.Sprintf("Julia %s is newer than 1.%d, the last that this perfgate is written for. "+
		"If the check fails for no cause of the package's, use a newer perfgate or an older Julia.", j.Version, NewestMinor)
}

// Minor is the second part of the version: 10 for Julia 1.10.4.
func (j Julia) Minor() int {
	minor, _, _ := strings.Cut(strings.TrimPrefix(j.Version, "1."), ".")
	n, _ := strconv.Atoi(minor)
	return n
}

// Env is a ready Julia environment around one checkout.
type Env struct {
	Julia Julia
	// Project is the folder of the project file and manifest to activate.
	Project string
	// Depot goes in front of the user's depots and receives what is compiled
	// from this checkout.
	Depot string
	// Root is the copy of the Git root, and Dir the package's folder in it.
	// Workers start in Dir and must load the package from there.
	Root, Dir     string
	Package, UUID string
}

// command is Julia with none of the user's start-up files.
func (j Julia) command(args ...string) *exec.Cmd {
	return exec.Command(j.Exe, append([]string{"--startup-file=no", "--history-file=no", "--color=no"}, args...)...)
}
