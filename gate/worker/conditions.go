package worker

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/klauspost/cpuid/v2"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/gate/files"
)

// conditionsFile is where a depot keeps the digest of the conditions under which its code was compiled.
const conditionsFile = "conditions"

// sessionVariable matches the variables that only tell one job, login or shell from the next.
var sessionVariable = regexp.MustCompile(`^(GITHUB_\w+|RUNNER_\w+|PERFGATE_\w+|SSH_\w+|XDG_SESSION_\w+|DBUS_\w+|` +
	`TERM\w*|TMUX\w*|VSCODE_\w+|WINDOWID|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|HOSTNAME|` +
	`TMPDIR|TMP|TEMP|PWD|OLDPWD|SHLVL|_)=`)

// conditions digests what can change compiled code without Julia noticing: it
// accepts code for any processor that this one includes, and a package may read
// any variable as it is compiled. Julia itself checks preferences and dependencies.
func (s Site) conditions() string {
	julia := s.Env.Julia
	variables := slices.DeleteFunc(julia.environment(false), sessionVariable.MatchString)
	slices.Sort(variables)
	machine := append(cpuid.CPU.FeatureSet(), cpuid.CPU.BrandName, julia.Exe, julia.Version, alignment)
	return cache.Key(slices.Concat(machine, s.Flags, variables)...)
}

// DropForeignCode empties the site's depot of code that was compiled under
// other conditions than today's, so that all sides are built alike.
func (s Site) DropForeignCode() error {
	record, now := filepath.Join(s.Env.Depot, conditionsFile), s.conditions()
	if before, _ := os.ReadFile(record); string(before) == now {
		return nil
	}
	if err := files.RemoveAll(filepath.Join(s.Env.Depot, "compiled")); err != nil {
		return err
	}
	return files.Write(record, []byte(now))
}
