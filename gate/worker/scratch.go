package worker

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// Scratch is a run's folder for temporary files. It is also the TMPDIR of the
// run's Julia processes, by which their daemons are known.
type Scratch struct {
	Dir        string
	lock       *flock.Flock
	endDaemons func()
}

// NewScratch makes a folder in the cache, and removes those of runs that were
// killed. The caller must keep it until it calls [Scratch.Remove].
func NewScratch(cacheDir string) (*Scratch, error) {
	parent, err := filepath.Abs(filepath.Join(cacheDir, "scratch"))
	if err == nil {
		err = os.MkdirAll(parent, 0o700)
	}
	if err != nil {
		return nil, err
	}
	// This keeps another run from sweeping the new folder before it is locked.
	sweeping := flock.New(parent + ".lock")
	if err := sweeping.Lock(); err != nil {
		return nil, err
	}
	defer func() { _ = sweeping.Unlock() }()
	leftovers, _ := os.ReadDir(parent)
	for _, entry := range leftovers {
		if old, err := claimScratch(filepath.Join(parent, entry.Name())); err == nil {
			old.Remove()
		}
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	return claimScratch(dir)
}

func claimScratch(dir string) (*Scratch, error) {
	lock := flock.New(filepath.Join(dir, ".lock"))
	switch free, err := lock.TryLock(); {
	case err != nil:
		return nil, err
	case !free:
		return nil, &fs.PathError{Op: "lock", Path: dir, Err: fs.ErrExist}
	}
	endDaemons, err := guardMarked("TMPDIR=" + dir)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return &Scratch{Dir: dir, lock: lock, endDaemons: endDaemons}, nil
}

// Remove ends the daemons that the run's workers left, and deletes the folder.
func (s *Scratch) Remove() {
	s.endDaemons()
	_ = s.lock.Unlock()
	_ = files.RemoveAll(s.Dir)
}

// temporary are the variables that name the folder for temporary files.
func temporary(dir string) []string { return []string{"TMPDIR=" + dir, "TMP=" + dir, "TEMP=" + dir} }
