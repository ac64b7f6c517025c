// Package cache hands out folders that outlive a run, and is the only code that
// sweeps them. Only a folder that was handed back is trusted again, so whatever
// a killed run left is discarded. A folder without the cache's mark is somebody
// else's, whatever its name, and is never used or deleted.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// receipt is the file that marks an entry as handed back. It holds the entry's
// size, and its time orders entries for eviction.
const receipt = "released"

const (
	// mark is the file, in every entry, which shows that the cache made it.
	mark = ".perfgate-cache-entry"
	// lockSuffix follows an entry's name in that of its lock file.
	lockSuffix = ".perfgate-lock"
)

// Cache is a folder of entries with a limit on their total size.
type Cache struct {
	dir   string
	limit int64
}

// Entry is a folder that is safe from sweeping until it is released.
type Entry struct {
	// Dir has the same length for every entry of a cache.
	Dir  string
	lock *flock.Flock
}

// Open makes the cache's folder if need be, and then has Git ignore it.
func Open(dir string, limit int64) (*Cache, error) {
	if !files.Exists(dir) {
		if err := files.Write(filepath.Join(dir, ".gitignore"), []byte("*\n")); err != nil {
			return nil, err
		}
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return &Cache{dir: dir, limit: limit}, err
}

// Key digests the things that decide an entry's content.
func Key(parts ...string) string {
	digest := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(digest, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// Claim returns a folder as the last holder of the key left it, or an empty
// one. It never waits: while a key's folder is held, the key has another.
func (c *Cache) Claim(key string) (*Entry, error) {
	entry, err := c.take(key, (*flock.Flock).TryLock)
	if err != nil {
		return nil, err
	}
	if os.Remove(filepath.Join(entry.Dir, receipt)) != nil {
		if err := entry.empty(); err != nil {
			return nil, errors.Join(err, entry.lock.Close())
		}
	}
	return entry, nil
}

// Share returns a folder that others may be using too, in whatever state they left it.
func (c *Cache) Share(key string) (*Entry, error) { return c.take(key, (*flock.Flock).TryRLock) }

type locker func(*flock.Flock) (bool, error)

// take locks the first of the key's folders that is free and is not a stranger's.
func (c *Cache) take(key string, try locker) (*Entry, error) {
	for slot := 0; ; slot++ {
		entry, err := c.tryLock(Key(key, strconv.Itoa(slot))[:16], try)
		if err != nil {
			return nil, err
		}
		if entry == nil {
			continue
		}
		if !files.Taken(entry.Dir) {
			err = errors.Join(os.MkdirAll(entry.Dir, 0o700), os.WriteFile(filepath.Join(entry.Dir, mark), nil, 0o600))
		}
		if err == nil && marked(entry.Dir) {
			return entry, nil
		}
		if err := errors.Join(err, entry.lock.Close()); err != nil {
			return nil, err
		}
	}
}

// marked is false for a link, even one that leads to an entry.
func marked(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && files.Exists(dir, mark)
}

// tryLock returns nil when the entry is in use.
func (c *Cache) tryLock(name string, try locker) (*Entry, error) {
	dir := filepath.Join(c.dir, name)
	lock := flock.New(dir + lockSuffix)
	if locked, err := try(lock); !locked {
		return nil, err
	}
	// The previous holder may have deleted the file between our opening and locking it.
	held, heldErr := lock.Stat()
	named, namedErr := os.Stat(lock.Path())
	if heldErr != nil || namedErr != nil || !os.SameFile(held, named) {
		return nil, lock.Close()
	}
	return &Entry{Dir: dir, lock: lock}, nil
}

// Release keeps the entry for a later claim.
func (e *Entry) Release() error {
	var size int64
	_ = filepath.WalkDir(e.Dir, func(_ string, item fs.DirEntry, err error) error {
		if err == nil {
			if info, err := item.Info(); err == nil && !info.IsDir() {
				size += info.Size()
			}
		}
		return nil
	})
	// An entry left without a receipt, as on a full disk, goes at the next trimming.
	_ = files.Write(filepath.Join(e.Dir, receipt), strconv.AppendInt(nil, size, 10))
	return e.lock.Close()
}

// empty deletes all but the mark, so that what an interruption leaves is still known as the cache's.
func (e *Entry) empty() error {
	items, err := os.ReadDir(e.Dir)
	for _, item := range items {
		if item.Name() != mark {
			err = errors.Join(err, files.RemoveAll(filepath.Join(e.Dir, item.Name())))
		}
	}
	return err
}

// Discard deletes an entry that was claimed.
func (e *Entry) Discard() error {
	err := e.empty()
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = os.RemoveAll(e.Dir)
	}
	return errors.Join(err, e.dropLock())
}

func (e *Entry) dropLock() error {
	// Windows cannot delete an open file. A lock file left there is empty and harmless.
	_ = os.Remove(e.lock.Path())
	return e.lock.Close()
}

// Trim deletes what killed runs left, then the least recently used entries
// until the rest fit the limit. Entries in use are left alone.
func (c *Cache) Trim() error {
	items, err := os.ReadDir(c.dir)
	if err != nil {
		return err
	}
	var all []usage
	for _, item := range items {
		name, isLock := strings.CutSuffix(item.Name(), lockSuffix)
		// An entry is listed by its folder, or by its lock if that is all that is left.
		if isLock != marked(filepath.Join(c.dir, name)) {
			all = append(all, c.usage(name))
		}
	}
	slices.SortFunc(all, func(a, b usage) int { return b.released.Compare(a.released) })
	var total int64
	for _, u := range all {
		// An entry that could never fit must not push out the rest.
		if u.size <= c.limit {
			total += u.size
		}
		if max(total, u.size) > c.limit || u.released.IsZero() {
			err = errors.Join(err, c.evict(u))
		}
	}
	return err
}

func (c *Cache) evict(u usage) error {
	entry, err := c.tryLock(u.name, (*flock.Flock).TryLock)
	switch {
	case entry == nil:
		return err
	case !marked(entry.Dir):
		return entry.dropLock()
	case c.usage(u.name).released.After(u.released):
		return entry.lock.Close()
	default:
		return entry.Discard()
	}
}

// usage is what an entry's receipt says; released is zero without a sound one.
type usage struct {
	name     string
	size     int64
	released time.Time
}

func (c *Cache) usage(name string) usage {
	path := filepath.Join(c.dir, name, receipt)
	text, readErr := files.Read(path, 32)
	size, parseErr := strconv.ParseUint(string(text), 10, 56)
	info, statErr := os.Stat(path)
	if errors.Join(readErr, parseErr, statErr) != nil {
		return usage{name: name}
	}
	return usage{name: name, size: int64(size), released: info.ModTime()}
}
