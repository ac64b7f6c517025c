// Package cache hands out folders that outlive a run. A folder has one user at
// a time, and only one that was handed back is trusted again, so whatever a
// killed run left is discarded.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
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

const lockSuffix = ".lock"

// entryName keeps eviction away from anything that the cache did not make.
var entryName = regexp.MustCompile(`^[0-9a-f]{16}$`)

// Cache is a folder of entries with a limit on their total size.
type Cache struct {
	dir   string
	limit int64
}

// Entry is a folder that its holder alone may use until it is released.
type Entry struct {
	// Dir has the same length for every entry of a cache.
	Dir  string
	lock *flock.Flock
}

// Open makes the cache's folder if need be. Git ignores it, wherever it is.
func Open(dir string, limit int64) (*Cache, error) {
	// On a full disk the cache must still open, to be trimmed.
	if ignore := filepath.Join(dir, ".gitignore"); !files.Exists(ignore) {
		if err := files.Write(ignore, []byte("*\n")); err != nil {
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
	for slot := 0; ; slot++ {
		entry, err := c.tryLock(Key(key, strconv.Itoa(slot))[:16])
		if err != nil {
			return nil, err
		}
		if entry == nil {
			continue
		}
		if os.Remove(filepath.Join(entry.Dir, receipt)) != nil {
			err = errors.Join(files.RemoveAll(entry.Dir), os.MkdirAll(entry.Dir, 0o700))
		}
		if err != nil {
			return nil, errors.Join(err, entry.lock.Close())
		}
		return entry, nil
	}
}

// tryLock returns nil when the entry is in use.
func (c *Cache) tryLock(name string) (*Entry, error) {
	dir := filepath.Join(c.dir, name)
	lock := flock.New(dir + lockSuffix)
	if locked, err := lock.TryLock(); !locked {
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
	if files.Write(filepath.Join(e.Dir, receipt), strconv.AppendInt(nil, size, 10)) != nil {
		// On a full disk, giving the space back is the best that can be done.
		return e.Discard()
	}
	return e.lock.Close()
}

// Discard deletes the entry.
func (e *Entry) Discard() error {
	err := files.RemoveAll(e.Dir)
	// Windows cannot delete an open file. A lock file left there is empty and harmless.
	_ = os.Remove(e.lock.Path())
	return errors.Join(err, e.lock.Close())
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
		if name := strings.TrimSuffix(item.Name(), lockSuffix); entryName.MatchString(name) {
			if len(all) == 0 || all[len(all)-1].name != name {
				all = append(all, c.usage(name))
			}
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
	entry, err := c.tryLock(u.name)
	switch {
	case entry == nil:
		return err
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
