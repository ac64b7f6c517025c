package prepare

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"unique"
)

// watch notices when files that a run has prepared are changed or deleted. Files that are added do not count.
type watch struct {
	mu      sync.Mutex
	folders []watched
	altered []Alteration
}

type watched struct {
	dir string
	// kind says what the folder is, and owner which target's.
	kind, owner string
	files       []stamp
}

// stamp is small, since fifty releases of a large repository have a million.
type stamp struct {
	name           unique.Handle[string]
	size, modified int64
}

// Alteration is a prepared file that is no longer as it was.
type Alteration struct{ kind, owner, name string }

// add notes the files below dir as they are now. It leaves out the folders named in skip.
func (w *watch) add(kind, owner, dir string, skip ...string) {
	folder := watched{dir: dir, kind: kind, owner: owner}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && slices.Contains(skip, name):
			return fs.SkipDir
		case !entry.IsDir():
			if info, err := entry.Info(); err == nil {
				folder.files = append(folder.files, stampOf(unique.Make(name), info))
			}
		}
		return nil
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	w.folders = append(slices.DeleteFunc(w.folders, func(known watched) bool { return known.dir == dir }), folder)
}

func stampOf(name unique.Handle[string], info fs.FileInfo) stamp {
	return stamp{name, info.Size(), info.ModTime().UnixNano()}
}

// check looks at the folders of one kind, or of any when that is empty, and returns all that it has ever found.
func (w *watch) check(kind string) []Alteration {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, folder := range w.folders {
		if kind != "" && folder.kind != kind {
			continue
		}
		for _, file := range folder.files {
			if info, err := os.Lstat(filepath.Join(folder.dir, file.name.Value())); err != nil || stampOf(file.name, info) != file {
				w.altered = append(w.altered, Alteration{folder.kind, folder.owner, file.name.Value()})
			}
		}
	}
	slices.SortFunc(w.altered, func(a, b Alteration) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.owner, b.owner), cmp.Compare(a.name, b.name))
	})
	w.altered = slices.Compact(w.altered)
	return slices.Clone(w.altered)
}
