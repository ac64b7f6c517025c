package worker

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Scratch is a run's folder for temporary files. It is also the workers' TMPDIR.
type Scratch struct {
	Dir  string
	lock *flock.Flock
}

// NewScratch makes a folder in the cache, and removes those of runs that were killed.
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
		old := scratchAt(filepath.Join(parent, entry.Name()))
		if free, _ := old.lock.TryLock(); free {
			old.Remove()
		}
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	scratch := scratchAt(dir)
	return scratch, scratch.lock.Lock()
}

func scratchAt(dir string) *Scratch {
	return &Scratch{Dir: dir, lock: flock.New(filepath.Join(dir, ".lock"))}
}

// Remove ends the daemons that the run's workers left, and deletes the folder.
func (s *Scratch) Remove() {
	killMarked("TMPDIR=" + s.Dir)
	_ = s.lock.Unlock()
	_ = os.RemoveAll(s.Dir)
}
