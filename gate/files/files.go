// Package files reads what users wrote and writes what they will keep.
package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSettingsBytes bounds a file that is written by hand.
const MaxSettingsBytes = 4 << 20

// Read returns the bytes of a regular file of at most limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, syscall.ENOTDIR):
		// A script named perf is no reason to refuse a package that has no perf/scenarios.toml.
		return nil, &fs.PathError{Op: "stat", Path: path, Err: fs.ErrNotExist}
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s has %d bytes, over the limit of %d MiB", path, info.Size(), limit>>20)
	}
	return os.ReadFile(path)
}

// Text decodes a file's bytes to UTF-8, as its byte-order mark says.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// ReadText is [Read] followed by [Text].
func ReadText(path string, limit int64) ([]byte, error) {
	data, err := Read(path, limit)
	if err != nil {
		return nil, err
	}
	return Text(data)
}

// Write replaces the file, making its folder if need be. A reader sees the old
// content or the new, never a part.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(path), ".perfgate-draft-"+rand.Text())
	err := os.WriteFile(draft, data, 0o644)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// Exists reports whether the joined path leads to a file or folder.
func Exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// Taken reports whether anything has that name, even a link that leads nowhere.
func Taken(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// RemoveAll is [os.RemoveAll] for a tree in which a workload may have made
// folders read-only.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, item fs.DirEntry, err error) error {
		if err == nil && item.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
