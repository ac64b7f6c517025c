package worker

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/perfgate-jl/perfgate/gate/cache"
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

// runtimesSize bounds the runtimes that other versions of perfgate have left in the cache.
const runtimesSize = 128 << 20

// Install writes the Julia runtime into the cache, if it is not there as it
// should be. The caller must release the entry when its workers have ended.
func Install(cacheDir string) (*cache.Entry, error) {
	names, err := fs.Glob(sources, "julia/*.jl")
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(names))
	for i, name := range names {
		text, err := sources.ReadFile(name)
		if err != nil {
			return nil, err
		}
		texts[i] = string(text)
	}
	runtimes, err := cache.Open(filepath.Join(cacheDir, "runtime"), runtimesSize)
	if err != nil {
		return nil, err
	}
	home, err := runtimes.Share(cache.Key(texts...))
	if err != nil {
		return nil, err
	}
	// A runtime that cannot be deleted does this run no harm.
	_ = runtimes.Trim()
	if err := writeSources(home.Dir, names, texts); err != nil {
		return nil, errors.Join(err, home.Release())
	}
	return home, nil
}

func writeSources(home string, names, texts []string) error {
	// Of two runs that start at once, the second must not replace the first one's files.
	writing := flock.New(filepath.Join(home, "writing.lock"))
	if err := writing.Lock(); err != nil {
		return err
	}
	defer func() { _ = writing.Unlock() }()
	for i, name := range names {
		path := filepath.Join(home, "PerfgateWorker", "src", filepath.Base(name))
		// Rewriting an intact file would make Julia compile it again.
		if found, _ := os.ReadFile(path); string(found) != texts[i] {
			if err := files.Write(path, []byte(texts[i])); err != nil {
				return err
			}
		}
	}
	return nil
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
