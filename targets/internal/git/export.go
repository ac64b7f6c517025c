package git

import (
	"bufio"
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

	"github.com/perfgate-jl/perfgate/targets/internal/cache"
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
	return readAll(ctx, wanted, func(i int, content io.Reader) error {
		write := r.writeFile
		if wanted[i].Mode == filemode.Symlink {
			write = r.writeLink
		}
		if err := write(ctx, dir, names[i], wanted[i], content); err != nil {
			return fmt.Errorf("exporting %s: %w", names[i], err)
		}
		return nil
	})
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
		if err := cache.RemoveAll(full); err != nil || !item.IsDir() {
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

// readAll passes each file's content to visit once.
func readAll(ctx context.Context, all []File, visit visitor) error {
	type origin struct {
		repo   *Repository
		commit string
	}
	stored := map[origin][]int{}
	for i, file := range all {
		if file.disk == "" {
			from := origin{file.repo, file.commit}
			stored[from] = append(stored[from], i)
			continue
		}
		content, err := os.Open(file.disk)
		if err != nil {
			return err
		}
		if err := errors.Join(visit(i, content), content.Close(), ctx.Err()); err != nil {
			return err
		}
	}
	done := make([]bool, len(all))
	for from, indexes := range stored {
		err := from.repo.orFetch(ctx, from.commit, func() error {
			indexes = slices.DeleteFunc(indexes, func(i int) bool { return done[i] })
			hashes := make([]string, len(indexes))
			for n, i := range indexes {
				hashes[n] = all[i].Hash
			}
			return from.repo.visit(ctx, hashes, func(n int, content io.Reader) error {
				done[indexes[n]] = true
				return visit(indexes[n], content)
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Repository) writeFile(ctx context.Context, dir, name string, file File, content io.Reader) error {
	full := filepath.Join(dir, name)
	out, err := os.OpenFile(full, os.O_WRONLY|os.O_CREATE|os.O_EXCL, file.permissions())
	if err != nil {
		return err
	}
	buffered := bufio.NewReaderSize(content, maxPointerBytes)
	if pointer := peekPointer(buffered); pointer != nil && !isPointer(filepath.Join(r.Root, name)) {
		err = file.repo.copyLarge(ctx, pointer, out)
	} else {
		_, err = buffered.WriteTo(out)
	}
	return errors.Join(err, out.Chmod(file.permissions()), out.Close(), os.Chtimes(full, exportTime, exportTime))
}

// writeLink keeps a link's meaning. One that leads into the user's tree leads
// into the export, or both sides would read the same file; one that leads out
// of the tree leads where it does for the user.
func (r *Repository) writeLink(_ context.Context, dir, name string, _ File, content io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(content, 4096))
	if err != nil {
		return err
	}
	target := filepath.FromSlash(string(text))
	if filepath.IsAbs(target) || !filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
		target = Relocate(r.Root, dir, filepath.Join(r.Root, filepath.Dir(name)), target)
	}
	err = os.Symlink(target, filepath.Join(dir, name))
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
