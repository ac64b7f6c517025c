package worker

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// CompilesOnlyItself reports whether the package is all that was compiled for this site alone.
func (s Site) CompilesOnlyItself() bool {
	compiled, _ := fs.Glob(os.DirFS(s.Env.Depot), "compiled/*/*/*.ji")
	return !slices.ContainsFunc(compiled, func(file string) bool { return path.Base(path.Dir(file)) != s.Env.Package })
}

// Rebuilt returns the site with a depot of its own, in which the package has been precompiled anew.
func (s Site) Rebuilt(ctx context.Context) (Site, error) {
	depot, err := os.MkdirTemp(s.Scratch, "depot")
	if err != nil {
		return s, err
	}
	// A build script may have left files there that the package needs.
	if spaces := filepath.Join(s.Env.Depot, "scratchspaces"); files.Exists(spaces) {
		if err := os.CopyFS(filepath.Join(depot, "scratchspaces"), os.DirFS(spaces)); err != nil {
			return s, err
		}
	}
	s.Env.Depot = depot
	w, err := Start(ctx, s, 0)
	if err != nil {
		return s, err
	}
	defer w.Close()
	return s, w.Build(ctx, BuildTime)
}
