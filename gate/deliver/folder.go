// Package deliver puts a report where people read it: in the report folder,
// and on GitHub as a comment, a job summary, annotations and release assets.
package deliver

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// stateDir holds the folder's lock and its record of the files that are ours.
const stateDir = ".perfgate-state"

// Folder is a report folder that one run has claimed. It replaces and removes
// only files that perfgate wrote and nobody has edited since.
type Folder struct {
	dir  string
	lock *flock.Flock
	own  inventory
	// documents are the files, besides a report's, that this run will put.
	documents []string
}

// Open claims dir for one run, making it if need be. It refuses a folder that
// cannot be written, that another run is using, or in which a report or one
// of the named documents would replace somebody else's file.
func Open(dir string, documents ...string) (*Folder, error) {
	f := &Folder{dir: dir, documents: documents, lock: flock.New(filepath.Join(dir, stateDir, "lock"))}
	if err := f.claim(); err != nil {
		_ = f.lock.Unlock()
		return nil, fmt.Errorf("cannot write the report to %s: %w; name another folder with --out", dir, err)
	}
	return f, nil
}

func (f *Folder) claim() error {
	if err := makeIgnored(f.dir); err != nil {
		return err
	}
	if !files.Taken(f.path(stateDir)) {
		// A refusal leaves nothing behind in somebody else's folder.
		if err := f.takeStock(); err != nil {
			return err
		}
	}
	if err := makeIgnored(f.path(stateDir)); err != nil {
		return err
	}
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return err
	case !locked:
		return errors.New("another perfgate run is using it")
	}
	if err := f.takeStock(); err != nil {
		return err
	}
	for _, sub := range []string{".", stateDir, plotsDir, profilesDir, logsDir} {
		if err := sweep(f.path(sub)); err != nil {
			return err
		}
	}
	return f.shelveLogs()
}

// makeIgnored makes a missing folder, and hides what it makes from Git.
func makeIgnored(dir string) error {
	if files.Taken(dir) {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o644)
}

// sweep proves that an existing folder can be written, and removes the drafts
// that a killed run left in it.
func sweep(dir string) error {
	if !files.Taken(dir) {
		return nil
	}
	const draft = ".perfgate-draft-"
	if err := os.WriteFile(filepath.Join(dir, draft+"probe"), []byte{0}, 0o644); err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			return fmt.Errorf("%s: %w", dir, cause.Err)
		}
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draft) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// Write replaces the folder's report with r. Each file is whole or absent, and
// the folder never holds files of two reports.
func (f *Folder) Write(r *report.Report) error {
	if err := f.Checkpoint(r); err != nil {
		return err
	}
	rendered, err := views(r)
	return errors.Join(err, f.Put(rendered))
}

// Checkpoint saves report.json alone, and removes the files of any earlier
// report. All else can be rendered from it after a kill or a full disk.
func (f *Folder) Checkpoint(r *report.Report) error {
	evidence, err := encode(r)
	if err != nil {
		return err
	}
	for name := range f.own.Files {
		if isView(name) {
			err = errors.Join(err, f.vacate(name))
			delete(f.own.Files, name)
		}
	}
	another := f.own.Run != identity(r)
	err = errors.Join(err, f.settleLogs(identity(r)))
	if err == nil {
		f.own.Saved = true
		err = f.Put(map[string][]byte{JSONFile: evidence})
	}
	if err != nil && another && files.Taken(f.path(JSONFile)) {
		// An earlier run's verdict must not be read as this one's. Renaming needs no space.
		_ = setAside(f.path(JSONFile))
	}
	return err
}

// Saving returns a receiver of progress that also saves the evidence so far, so that a run which is
// killed loses little.
func (f *Folder) Saving(show func(report.Progress)) func(report.Progress) {
	return func(p report.Progress) {
		if p.Evidence != nil {
			// If the folder takes no more, writing the report will say so.
			_ = f.Checkpoint(p.Evidence)
		}
		show(p)
	}
}

// Put records files as ours and then writes them. One that was edited is set aside first.
func (f *Folder) Put(contents map[string][]byte) error {
	names := slices.Sorted(maps.Keys(contents))
	for _, name := range names {
		if files.Taken(f.path(name)) && !f.unedited(name) {
			if err := setAside(f.path(name)); err != nil {
				return err
			}
		}
		// Until the new content is in place, the old is ours too.
		old := f.own.Files[name]
		f.own.Files[name] = append([]string{digest(contents[name])}, old[:min(len(old), 1)]...)
	}
	if err := f.record(); err != nil {
		return err
	}
	for _, name := range names {
		if err := files.Write(f.path(name), contents[name]); err != nil {
			return err
		}
	}
	return nil
}

// vacate removes an earlier report's file, or sets it aside if it was edited.
func (f *Folder) vacate(name string) error {
	switch {
	case !files.Taken(f.path(name)):
		return nil
	case f.unedited(name):
		return os.Remove(f.path(name))
	default:
		return setAside(f.path(name))
	}
}

// setAside renames report.md to report.kept-1.md.
func setAside(path string) error {
	ext := filepath.Ext(path)
	for n := 1; ; n++ {
		if kept := fmt.Sprintf("%s.kept-%d%s", strings.TrimSuffix(path, ext), n, ext); !files.Taken(kept) {
			return os.Rename(path, kept)
		}
	}
}

// Close frees the folder for the next run.
func (f *Folder) Close() error {
	if !f.lock.Locked() {
		return nil
	}
	err := f.settleLogs(f.own.Run)
	f.own.Logs, f.own.OtherLogs, f.own.Running = f.ownLogs(), nil, false
	return errors.Join(err, f.record(), f.lock.Unlock())
}

func (f *Folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }
