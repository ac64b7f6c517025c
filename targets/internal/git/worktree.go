package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// WorkingTree lists the files on disk that Git does not ignore: those of HEAD,
// with a copy of each one that was edited or added. What a sparse checkout
// leaves out stays as committed. dirty says whether any differs from head.
func (r *Repository) WorkingTree(ctx context.Context) (head Commit, listing Listing, dirty bool, err error) {
	committed := Listing{}
	if hash := r.Head(ctx); hash != "" {
		if head, err = r.Commit(ctx, hash); err == nil {
			committed, err = r.List(ctx, head.Hash, head.Tree)
		}
		if err != nil {
			return head, nil, false, err
		}
	}
	touched, err := r.touched(ctx)
	if err != nil {
		return head, nil, false, err
	}
	trustModes, _ := r.user().Run(ctx, "config", "--type=bool", "core.fileMode")
	listing = maps.Clone(committed)
	for _, name := range touched {
		if err := r.take(ctx, listing, name); err != nil {
			return head, nil, false, fmt.Errorf("reading %s: %w", name, err)
		}
		if now, ok := listing[name]; ok && trustModes == "false" && now.Mode.IsFile() && now.Hash == committed[name].Hash {
			listing[name] = committed[name]
		}
	}
	return head, listing, !maps.EqualFunc(listing, committed, File.Same), nil
}

// touched lists the paths that may differ from HEAD.
func (r *Repository) touched(ctx context.Context) ([]string, error) {
	status, err := r.user().Records(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
		"--ignore-submodules=none")
	if err != nil {
		return nil, err
	}
	var names []string
	for _, record := range status {
		names = append(names, strings.TrimSuffix(record[len("XY "):], "/"))
	}
	// Status skips files marked assume-unchanged or skip-worktree, and Julia does not.
	index, err := r.user().Records(ctx, "ls-files", "-v", "-z")
	for _, record := range index {
		if tag, name, _ := strings.Cut(record, " "); tag != "H" {
			if _, err := os.Lstat(filepath.Join(r.Root, name)); err == nil || tag == "h" {
				names = append(names, name)
			}
		}
	}
	return names, err
}

// Ignores reports whether Git ignores a file in the working tree. It may be
// called concurrently.
func (r *Repository) Ignores(ctx context.Context, path string) bool {
	_, err := r.user().Run(ctx, "check-ignore", "--quiet", "--", path)
	return err == nil
}

// take makes the listing agree with the disk about one path.
func (r *Repository) take(ctx context.Context, listing Listing, name string) error {
	delete(listing, name)
	source := filepath.Join(r.Root, name)
	// A folder that became a link has lost its files, whatever the link leads to.
	if parent, err := filepath.EvalSymlinks(filepath.Dir(source)); err != nil || parent != filepath.Dir(source) {
		return ctx.Err()
	}
	info, err := os.Lstat(source)
	switch {
	case err != nil:
		if errors.Is(err, fs.ErrPermission) {
			return err
		}
		return nil
	case info.IsDir():
		inner, err := r.nested(ctx, name)
		if inner == nil {
			return err
		}
		_, files, _, err := inner.WorkingTree(ctx)
		listing.Remove(name)
		listing.Graft(name, files)
		return err
	case info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0:
		listing[name], err = r.snapshot(source, info)
	}
	return errors.Join(err, ctx.Err())
}

// snapshot copies a file, so that an edit during the run changes nothing.
func (r *Repository) snapshot(source string, info fs.FileInfo) (File, error) {
	kept, err := os.CreateTemp(r.folders.Scratch, "file-")
	if err != nil {
		return File{}, err
	}
	file := File{Mode: modeOf(info), repo: r, disk: kept.Name()}
	file.Hash, err = r.hashFile(source, info, kept)
	return file, errors.Join(err, kept.Close())
}

func modeOf(info fs.FileInfo) filemode.FileMode {
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		return filemode.Symlink
	case info.Mode()&0o100 != 0:
		return filemode.Executable
	default:
		return filemode.Regular
	}
}

// hashFile is the Git hash of a file or link, whose content it copies to also.
func (r *Repository) hashFile(name string, info fs.FileInfo, also io.Writer) (string, error) {
	var content io.Reader
	size := info.Size()
	if modeOf(info) == filemode.Symlink {
		target, err := os.Readlink(name)
		if err != nil {
			return "", err
		}
		content, size = strings.NewReader(filepath.ToSlash(target)), int64(len(target))
	} else {
		file, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
		content = file
	}
	digest := sha1.New()
	if r.format == "sha256" {
		digest = sha256.New()
	}
	_, _ = fmt.Fprintf(digest, "blob %d\x00", size)
	buffer := make([]byte, min(size+1, 64<<10))
	_, err := io.CopyBuffer(io.MultiWriter(digest, also), io.LimitReader(content, size), buffer)
	return hex.EncodeToString(digest.Sum(nil)), err
}
