package registry

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

func inGzip(registry, name string) map[string]folder {
	file, err := os.Open(registry)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return nil
	}
	return inTar(plain, name)
}

// inZstd reads a registry as Julia 1.13 stores it. The Go library for the format is a download of 40 MB,
// more than all the others together, so this runs the program, as Pkg does.
func inZstd(ctx context.Context, registry, name string) (map[string]folder, error) {
	zstd, err := findZstd(ctx)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, zstd, "--decompress", "--stdout", "--force", "--", registry)
	plain, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	found := inTar(bufio.NewReader(plain), name)
	_ = plain.Close()
	_ = cmd.Wait()
	return found, ctx.Err()
}

// findZstd looks on PATH, and then in the Julia on PATH.
func findZstd(ctx context.Context) (string, error) {
	if zstd, err := exec.LookPath("zstd"); err == nil {
		return zstd, nil
	}
	if julia, err := worker.Find(ctx, "julia"); err == nil {
		for _, dir := range []string{"libexec/julia", "libexec", "bin"} {
			if zstd, err := exec.LookPath(filepath.Join(julia.Home(), dir, "zstd")); err == nil {
				return zstd, nil
			}
		}
	}
	return "", errors.New("put zstd, or a Julia of 1.13 or later, on PATH")
}

// inTar takes every folder of the package's name, since the index may come
// last and a second pass is slow.
func inTar(plain io.Reader, name string) map[string]folder {
	found := map[string]folder{}
	for archive := tar.NewReader(plain); ; {
		header, err := archive.Next()
		if err != nil {
			return found
		}
		if dir := path.Dir(header.Name); path.Base(dir) == name {
			if found[dir] == nil {
				found[dir] = folder{}
			}
			found[dir][path.Base(header.Name)], _ = io.ReadAll(io.LimitReader(archive, files.MaxSettingsBytes))
		}
	}
}
