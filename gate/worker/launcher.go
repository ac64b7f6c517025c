package worker

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
)

// Home is the folder above the executable's, once links are followed. In an installation it holds share/julia.
func (j Julia) Home() string {
	exe, _ := filepath.EvalSymlinks(j.Exe)
	return filepath.Dir(filepath.Dir(exe))
}

// pastLauncher is the executable to run from now on. A launcher such as juliaup's chooses a Julia by the current
// folder, and workers start in other folders, so its choice for this one is fixed. Any other wrapper stays, since
// it may set flags or variables that Julia needs.
func (j Julia) pastLauncher(ctx context.Context) string {
	if _, err := os.Stat(filepath.Join(j.Home(), "share", "julia", "stdlib")); err == nil {
		return j.Exe
	}
	here := j.startedIn(ctx, "")
	if here != "" && (j.isKnownLauncher() || here != j.startedIn(ctx, os.TempDir())) {
		return here
	}
	return j.Exe
}

// isKnownLauncher recognises juliaup, and the shims of asdf and mise. These also go by files that a checkout may hold.
func (j Julia) isKnownLauncher() bool {
	exe, err := filepath.EvalSymlinks(j.Exe)
	if err != nil {
		exe = j.Exe
	}
	_, err = exec.LookPath(filepath.Join(filepath.Dir(exe), "juliaup"))
	return err == nil || filepath.Base(filepath.Dir(j.Exe)) == "shims"
}

// startedIn is the executable that runs when Julia is started in a folder; empty if it does not say.
func (j Julia) startedIn(ctx context.Context, dir string) string {
	bin, _ := j.Script(ctx, Script{Source: "print(Sys.BINDIR)", Flags: []string{"--compile=min"}, Dir: dir})
	if !filepath.IsAbs(string(bin)) {
		return ""
	}
	exe, _ := exec.LookPath(filepath.Join(string(bin), "julia"))
	return exe
}
