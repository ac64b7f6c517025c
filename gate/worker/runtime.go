package worker

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/perfgate-jl/perfgate/gate/files"
)

//go:embed julia/*.jl
var sources embed.FS

const (
	// onPaths makes Julia look in the runtime's folder, which is first in ARGS and
	// is also the depot for its compiled code. What uses it takes the folder off again.
	onPaths = `pushfirst!(LOAD_PATH, ARGS[1]); pushfirst!(DEPOT_PATH, ARGS[1]); `
	// theRuntime is an expression for its module.
	theRuntime = `Base.require(Base.PkgId("PerfgateWorker"))`
	serve      = onPaths + `Core._call_latest(Core._call_latest(getglobal, ` + theRuntime + `, :serve))`
)

// Install writes the Julia runtime into the cache, if it is not there as it
// should be, and returns its folder.
func Install(cacheDir string) (string, error) {
	names, err := fs.Glob(sources, "julia/*.jl")
	if err != nil {
		return "", err
	}
	texts, digest := make([][]byte, len(names)), sha256.New()
	for i, name := range names {
		if texts[i], err = sources.ReadFile(name); err != nil {
			return "", err
		}
		digest.Write(texts[i])
	}
	home, err := filepath.Abs(filepath.Join(cacheDir, "runtime", fmt.Sprintf("%x", digest.Sum(nil)[:8])))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(home, 0o755); err != nil {
		return "", err
	}
	// Of two runs that start at once, the second must not replace the first one's files.
	writing := flock.New(filepath.Join(home, "writing.lock"))
	if err := writing.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = writing.Unlock() }()
	for i, name := range names {
		path := filepath.Join(home, "PerfgateWorker", "src", filepath.Base(name))
		// Rewriting an intact file would make Julia compile it again.
		if found, _ := os.ReadFile(path); !bytes.Equal(found, texts[i]) {
			if err := files.Write(path, texts[i]); err != nil {
				return "", err
			}
		}
	}
	pruneRuntimes(home)
	return home, nil
}

// pruneRuntimes deletes the runtimes of other versions of perfgate that have not run for a week.
func pruneRuntimes(current string) {
	now := time.Now()
	_ = os.Chtimes(current, now, now)
	others, _ := os.ReadDir(filepath.Dir(current))
	for _, other := range others {
		if info, err := other.Info(); err == nil && now.Sub(info.ModTime()) > 7*24*time.Hour {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(current), other.Name()))
		}
	}
}

// Compile has Julia compile the runtime now, and not when the first worker starts.
func (j Julia) Compile(ctx context.Context, runtime string) error {
	compiling := flock.New(filepath.Join(runtime, "compiling.lock"))
	if _, err := compiling.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = compiling.Unlock() }()
	DropDrafts(runtime)
	load := func() error {
		cmd := j.command("--threads=1", "-e", serve, runtime)
		cmd.Env = j.environment(false, "JULIA_LOAD_PATH=@stdlib")
		return run(ctx, cmd, nil, "")
	}
	err := load()
	// Julia gives up on some kinds of damage to its compiled files.
	if err != nil && ctx.Err() == nil && os.RemoveAll(filepath.Join(runtime, "compiled")) == nil {
		err = load()
	}
	if err != nil {
		return fmt.Errorf("compiling perfgate's runtime with %s: %w", j.Exe, err)
	}
	return nil
}
