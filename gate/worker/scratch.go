package worker

import (
	"crypto/rand"
	"errors"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate/cache"
)

// Scratch is a run's folder for temporary files. It is also the TMPDIR of the
// run's Julia processes, by which their daemons are known.
type Scratch struct {
	*cache.Entry
	endDaemons func()
}

// NewScratch makes a folder in the cache, and removes those of runs that were
// killed. The caller must keep it until it calls [Scratch.Remove].
func NewScratch(cacheDir string) (*Scratch, error) {
	scratches, err := cache.Open(filepath.Join(cacheDir, "scratch"), 0)
	if err != nil {
		return nil, err
	}
	// A leftover that cannot be deleted does this run no harm.
	_ = scratches.Trim()
	entry, err := scratches.Claim(rand.Text())
	if err != nil {
		return nil, err
	}
	endDaemons, err := guardMarked("TMPDIR=" + entry.Dir)
	if err != nil {
		return nil, errors.Join(err, entry.Discard())
	}
	return &Scratch{entry, endDaemons}, nil
}

// Remove ends the daemons that the run's workers left, and deletes the folder.
func (s *Scratch) Remove() {
	s.endDaemons()
	_ = s.Discard()
}

// temporary are the variables that name the folder for temporary files.
func temporary(dir string) []string { return []string{"TMPDIR=" + dir, "TMP=" + dir, "TEMP=" + dir} }
