package cache

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func claim(t *testing.T, c *Cache, key string) *Entry {
	t.Helper()
	entry, err := c.Claim(key)
	check(t, err)
	return entry
}

// fill claims an entry and puts 100 bytes in it.
func fill(t *testing.T, c *Cache, key string) (*Entry, string) {
	t.Helper()
	entry := claim(t, c, key)
	path := filepath.Join(entry.Dir, "data")
	check(t, os.WriteFile(path, make([]byte, 100), 0o644))
	return entry, path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	c, err := Open(t.TempDir(), 250)
	check(t, err)
	paths := map[string]string{}
	for age, key := range []string{"c", "b", "a"} {
		entry, path := fill(t, c, key)
		check(t, entry.Release())
		when := time.Now().Add(-time.Duration(age+1) * time.Hour)
		check(t, os.Chtimes(filepath.Join(entry.Dir, receipt), when, when))
		paths[key] = path
	}
	check(t, claim(t, c, "a").Release())
	check(t, c.Trim())
	for key, want := range map[string]bool{"a": true, "b": false, "c": true} {
		if exists(paths[key]) != want {
			t.Errorf("entry %s kept: %v", key, !want)
		}
	}
}

func TestWhatAKilledRunLeftIsNeitherUsedNorKept(t *testing.T) {
	c, err := Open(t.TempDir(), 1<<20)
	check(t, err)
	own := filepath.Join(c.dir, "notes.lock")
	check(t, os.WriteFile(own, nil, 0o644))
	wanted, wantedData := fill(t, c, "wanted again")
	forgotten, _ := fill(t, c, "forgotten")
	// All that the end of a process does is to drop its locks.
	check(t, wanted.lock.Close())
	check(t, forgotten.lock.Close())

	again := claim(t, c, "wanted again")
	if again.Dir != wanted.Dir || exists(wantedData) {
		t.Error("the half-made entry was not made anew in its place")
	}
	check(t, c.Trim())
	if exists(forgotten.Dir) || exists(forgotten.lock.Path()) {
		t.Error("the leftover was kept")
	}
	if !exists(again.Dir) || !exists(own) {
		t.Error("an entry in use or a stranger's file was deleted")
	}
	check(t, again.Release())
}

func TestAStrangersFolderIsNeitherUsedNorDeleted(t *testing.T) {
	dir := t.TempDir()
	c, err := Open(dir, 0)
	check(t, err)
	// It has the very name that the key leads to, a receipt, and a lock file of the usual kind.
	theirs := filepath.Join(c.dir, Key("wanted", "0")[:16])
	check(t, os.Mkdir(theirs, 0o755))
	kept := []string{filepath.Join(theirs, "data"), filepath.Join(theirs, receipt), theirs + ".lock"}
	for _, path := range kept {
		check(t, os.WriteFile(path, []byte("100"), 0o644))
	}
	entry, _ := fill(t, c, "wanted")
	check(t, entry.Release())
	check(t, c.Trim())
	left, err := os.ReadDir(dir)
	check(t, err)
	if entry.Dir == theirs || len(left) != 2 || !exists(kept[0]) || !exists(kept[1]) || !exists(kept[2]) {
		t.Errorf("the entry was %s, and the folder holds %v", entry.Dir, left)
	}
}

func TestASharedEntryLastsUntilItsLastUserHasGone(t *testing.T) {
	c, err := Open(t.TempDir(), 0)
	check(t, err)
	first, err := c.Share("key")
	check(t, err)
	second, err := c.Share("key")
	check(t, err)
	check(t, os.WriteFile(filepath.Join(first.Dir, "data"), []byte("1"), 0o644))
	for i, entry := range []*Entry{first, second} {
		check(t, entry.Release())
		check(t, c.Trim())
		if kept := exists(filepath.Join(second.Dir, "data")); kept != (i == 0) {
			t.Errorf("after %d of 2 have gone, kept is %v", i+1, kept)
		}
	}
}
