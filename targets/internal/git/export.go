package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// exportTime is the time of every exported file. Julia 1.10 trusts compiled
// code by its sources' times, so a restored file must get its old time back.
var exportTime = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// Export makes dir hold exactly the listing. It keeps the files there that
// have the right content, so it also undoes what a workload or a fault did to
// an earlier export.
func (r *Repository) Export(ctx context.Context, listing Listing, dir string) error {
	folders := map[string]bool{".": true}
	for name := range listing {
		for parent := path.Dir(name); !folders[parent]; parent = path.Dir(parent) {
			folders[parent] = true
		}
	}
	missing, err := prune(ctx, listing, folders, dir)
	if err != nil {
		return err
	}
	// With every folder made first, nothing is ever written through a link.
	for folder := range folders {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o755); err != nil {
			return err
		}
	}
	names := slices.Sorted(maps.Keys(missing))
	wanted := make([]File, len(names))
	for i, name := range names {
		wanted[i] = missing[name]
	}
	// Objects are read one at a time; the file system's share of the work goes on meanwhile.
	var writers errgroup.Group
	writers.SetLimit(4 * runtime.NumCPU())
	err = readAll(ctx, wanted, func(i int, content io.Reader) error {
		name, file := names[i], wanted[i]
		head, err := io.ReadAll(io.LimitReader(content, bufferedBytes))
		full := filepath.Join(dir, name)
		switch pointer := parsePointer(head); {
		case err != nil:
		case file.Mode == filemode.Symlink:
			err = r.writeLink(dir, name, head)
		case pointer != nil && !isPointer(filepath.Join(r.Root, name)):
			err = file.create(full, func(out io.Writer) error { return file.repo.copyLarge(ctx, pointer, out) })
		case len(head) == bufferedBytes:
			err = file.create(full, copying(io.MultiReader(bytes.NewReader(head), content)))
		default:
			writers.Go(func() error { return file.create(full, copying(bytes.NewReader(head))) })
		}
		if err != nil {
			return fmt.Errorf("exporting %s: %w", name, err)
		}
		return nil
	})
	return errors.Join(err, writers.Wait())
}

// bufferedBytes is the size from which a file is streamed.
const bufferedBytes = 1 << 20

func copying(content io.Reader) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := io.Copy(out, content)
		return err
	}
}

// prune deletes from dir all that is not as listed, and returns what it then lacks.
func prune(ctx context.Context, listing Listing, folders map[string]bool, dir string) (Listing, error) {
	missing := maps.Clone(listing)
	return missing, filepath.WalkDir(dir, func(full string, item fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		name, _ := filepath.Rel(dir, full)
		name = filepath.ToSlash(name)
		if item.IsDir() && folders[name] {
			return os.Chmod(full, 0o755)
		}
		if file, ok := listing[name]; ok && item.Type().IsRegular() && file.isAt(full) {
			delete(missing, name)
			return nil
		}
		if err := files.RemoveAll(full); err != nil || !item.IsDir() {
			return err
		}
		return fs.SkipDir
	})
}

func (f File) permissions() fs.FileMode {
	if f.Mode == filemode.Executable {
		return 0o755
	}
	return 0o644
}

// isAt reports whether a regular file is an untouched export of f.
func (f File) isAt(name string) bool {
	info, err := os.Lstat(name)
	if err != nil || !info.ModTime().Equal(exportTime) || runtime.GOOS != "windows" && info.Mode().Perm() != f.permissions() {
		return false
	}
	hash, err := f.repo.hashFile(name, info, io.Discard)
	return err == nil && hash == f.Hash
}

// create writes the file's content under a name that must be free.
func (f File) create(name string, write func(io.Writer) error) error {
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.permissions())
	if err != nil {
		return err
	}
	return errors.Join(write(out), out.Chmod(f.permissions()), out.Close(), os.Chtimes(name, exportTime, exportTime))
}

// writeLink keeps a link's meaning. One that leads into the user's tree leads
// into the export, or both sides would read the same file; one that leads out
// of the tree leads where it does for the user.
func (r *Repository) writeLink(dir, name string, text []byte) error {
	target := filepath.FromSlash(string(text))
	if filepath.IsAbs(target) || !filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
		target = Relocate(r.Root, dir, filepath.Join(r.Root, filepath.Dir(name)), target)
	}
	err := os.Symlink(target, filepath.Join(dir, name))
	if err != nil && runtime.GOOS == "windows" {
		// Links need a privilege there. Without it, Git too writes the target as text.
		return os.WriteFile(filepath.Join(dir, name), text, 0o644)
	}
	return err
}

// Relocate gives the absolute meaning, for an export, of a path that was
// written in the folder from, of the user's live tree.
func Relocate(live, export, from, target string) string {
	if !filepath.IsAbs(target) {
		target = filepath.Join(from, target)
	}
	physical, _ := filepath.EvalSymlinks(target)
	for _, spelling := range []string{target, physical} {
		if inside, err := filepath.Rel(live, spelling); err == nil && filepath.IsLocal(inside) {
			return filepath.Join(export, inside)
		}
	}
	return filepath.Clean(target)
}
