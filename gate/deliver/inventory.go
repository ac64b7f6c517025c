package deliver

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
)

const (
	inventoryFile = stateDir + "/inventory.json"
	// shelfDir holds the previous report's logs while a run is under way.
	shelfDir = stateDir + "/shelf/"
)

// inventory says which files of a folder are perfgate's.
type inventory struct {
	// Run is the [identity] of the report in the folder.
	Run string `json:"run"`
	// Files holds the digests under which each file is ours.
	Files map[string][]string `json:"files"`
	// Logs are ours. Workers name them as they go, so while Running every log
	// is ours except OtherLogs.
	Logs      []string `json:"logs"`
	OtherLogs []string `json:"other_logs,omitempty"`
	Running   bool     `json:"running,omitempty"`
	// Saved is true once the run that holds the folder has saved a report, which refers to its logs.
	Saved bool `json:"saved,omitempty"`
}

// identity is the same for every rendering and judging of one run.
func identity(r *report.Report) string {
	return fmt.Sprint(r.Run.Started.UnixNano(), "/", r.Run.Seed)
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (f *Folder) unedited(name string) bool {
	data, err := files.Read(f.path(name), report.MaxBytes)
	return err == nil && slices.Contains(f.own.Files[name], digest(data))
}

func (f *Folder) record() error {
	data, err := json.Marshal(f.own)
	if err != nil {
		return err
	}
	return files.Write(f.path(inventoryFile), data)
}

// takeStock learns which files are ours, and refuses to replace any other.
func (f *Folder) takeStock() error {
	f.own = inventory{}
	data, err := files.Read(f.path(inventoryFile), report.MaxBytes)
	if err != nil || json.Unmarshal(data, &f.own) != nil || f.own.Files == nil {
		f.own = f.recognise()
	}
	maps.DeleteFunc(f.own.Files, func(name string, _ []string) bool { return !filepath.IsLocal(name) })
	for _, name := range f.documents {
		// A document says who wrote it, which serves where the inventory does not know it.
		data, _ := files.Read(f.path(name), report.MaxBytes)
		if f.own.Files[name] == nil && bytes.Contains(data, []byte(saved.Producer)) {
			f.own.Files[name] = []string{digest(data)}
		}
	}
	for _, name := range slices.Concat(fixedNames, f.documents) {
		if _, ours := f.own.Files[name]; !ours && files.Taken(f.path(name)) {
			return fmt.Errorf("it holds a %s that perfgate did not write", name)
		}
	}
	return nil
}

// recognise rebuilds the inventory of a folder that has lost it, as a
// downloaded artifact has.
func (f *Folder) recognise() inventory {
	own := inventory{Files: map[string][]string{}}
	data, err := files.Read(f.path(JSONFile), report.MaxBytes)
	if err != nil {
		return own
	}
	r, err := report.Decode(data)
	if err != nil {
		return own
	}
	own.Run, own.Files[JSONFile] = identity(r), []string{digest(data)}
	rendered, _ := views(r)
	for name, content := range rendered {
		own.Files[name] = []string{digest(content)}
	}
	return own
}

// logsIn lists the logs below dir, as logs/NAME.
func logsIn(dir string) []string {
	var names []string
	_ = fs.WalkDir(os.DirFS(dir), logsDir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Ext(name) == ".log" {
			names = append(names, name)
		}
		return nil
	})
	return names
}

func (f *Folder) ownLogs() []string {
	return slices.DeleteFunc(logsIn(f.dir), func(name string) bool {
		if f.own.Running {
			return slices.Contains(f.own.OtherLogs, name) || !strings.HasSuffix(name, report.LogSuffix)
		}
		return !slices.Contains(f.own.Logs, name)
	})
}

// shelveLogs clears the way for new logs. The old ones are not removed yet,
// since the caller may only render the same run again.
func (f *Folder) shelveLogs() error {
	for _, name := range f.ownLogs() {
		var err error
		if f.own.Running && !f.own.Saved {
			// A killed run left it, and no report refers to it.
			err = os.Remove(f.path(name))
		} else {
			err = move(f.path(name), f.path(shelfDir+name))
		}
		if err != nil {
			return err
		}
	}
	f.own.Logs, f.own.OtherLogs, f.own.Running, f.own.Saved = nil, logsIn(f.dir), true, false
	return errors.Join(os.MkdirAll(f.path(logsDir), 0o755), f.record())
}

// settleLogs empties the shelf, putting its logs back if they belong to run.
func (f *Folder) settleLogs(run string) error {
	for _, name := range logsIn(f.path(shelfDir)) {
		if run == f.own.Run && !files.Taken(f.path(name)) {
			if err := move(f.path(shelfDir+name), f.path(name)); err != nil {
				return err
			}
		}
	}
	f.own.Run = run
	return os.RemoveAll(f.path(shelfDir))
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.Rename(from, to)
}
