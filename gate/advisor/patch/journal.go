package patch

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// step is what it takes to undo one applied patch. The journal is a list of them.
type step struct {
	// Before holds the touched files as they were; nil for one that did not exist.
	Before map[string]*savedFile `json:"before"`
	// After holds their fingerprints once patched.
	After map[string]string `json:"after"`
	// NewFolders did not exist before. A folder comes after those inside it.
	NewFolders []string `json:"new_folders"`
}

type savedFile struct {
	Mode    fs.FileMode `json:"mode"`
	Content []byte      `json:"content"`
}

// journalPath is in Git's folder, where cleaning the tree or the report folder leaves it alone.
func (t tree) journalPath() string {
	return filepath.Join(t.gitDir, "perfgate-applied", "journal.json")
}

func (t tree) readJournal() (journal []step, err error) {
	data, err := os.ReadFile(t.journalPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &journal)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", t.journalPath(), err)
	}
	return journal, nil
}

func (t tree) writeJournal(journal []step) error {
	folder := filepath.Dir(t.journalPath())
	if len(journal) == 0 {
		return os.RemoveAll(folder)
	}
	data, err := json.Marshal(journal)
	if err != nil {
		return err
	}
	// The journal copies files that others may not be allowed to read.
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return files.Write(t.journalPath(), data)
}

// save reads the files at the paths.
func (t tree) save(paths []string) (map[string]*savedFile, error) {
	saved := map[string]*savedFile{}
	for _, path := range paths {
		name := filepath.Join(t.root, path)
		info, err := os.Lstat(name)
		if err != nil || info.IsDir() {
			saved[path] = nil
			continue
		}
		content, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		saved[path] = &savedFile{info.Mode().Perm(), content}
	}
	return saved, nil
}

func fingerprints(saved map[string]*savedFile) map[string]string {
	prints := map[string]string{}
	for path, file := range saved {
		if file != nil {
			prints[path] = fmt.Sprintf("%o %x", file.Mode, sha256.Sum256(file.Content))
		}
	}
	return prints
}

// missingFolders lists the folders that would have to be made for the paths.
func (t tree) missingFolders(paths []string) []string {
	missing := map[string]bool{}
	for _, path := range paths {
		for folder := filepath.Dir(path); folder != "."; folder = filepath.Dir(folder) {
			if info, err := os.Stat(filepath.Join(t.root, folder)); err != nil || !info.IsDir() {
				missing[folder] = true
			}
		}
	}
	folders := slices.Sorted(maps.Keys(missing))
	slices.Reverse(folders)
	return folders
}

// undo puts the files back. It removes first, as a file may have become a folder.
func (t tree) undo(s step) error {
	current, err := t.save(slices.Collect(maps.Keys(s.Before)))
	if err != nil {
		return err
	}
	for path, file := range s.Before {
		if file == nil && current[path] != nil {
			if err := os.Remove(filepath.Join(t.root, path)); err != nil {
				return err
			}
		}
	}
	for _, folder := range s.NewFolders {
		// One that the user has put files in since stays.
		_ = os.Remove(filepath.Join(t.root, folder))
	}
	for path, file := range s.Before {
		if file == nil {
			continue
		}
		name := filepath.Join(t.root, path)
		if err := files.Write(name, file.Content); err != nil {
			return err
		}
		if err := os.Chmod(name, file.Mode); err != nil {
			return err
		}
	}
	return nil
}
