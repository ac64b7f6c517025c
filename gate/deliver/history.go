package deliver

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/page"
)

const (
	historyJSON  = "history.json"
	historyHTML  = "history.html"
	historyBadge = "badge.svg"
	// searchFile holds the state of a search that is not finished.
	searchFile = stateDir + "/search.json"
)

// HistoryFiles are the documents that [Folder.WriteHistory] writes.
var HistoryFiles = []string{historyJSON, historyHTML, historyBadge}

// WriteHistory replaces the folder's history.
func (f *Folder) WriteHistory(h *history.History) error {
	data, err := json.Marshal(h)
	html, pageErr := page.Dashboard(h)
	if err = errors.Join(err, pageErr); err != nil {
		return err
	}
	return f.Put(map[string][]byte{historyJSON: append(data, '\n'), historyHTML: html, historyBadge: render.Badge(h)})
}

// SaveSearch keeps the state of a search for a later command. With nil, it drops what was kept.
func (f *Folder) SaveSearch(state []byte) error {
	if state == nil {
		return os.RemoveAll(f.path(searchFile))
	}
	return files.Write(f.path(searchFile), state)
}

// SavedSearch is what was kept, or nil.
func (f *Folder) SavedSearch() []byte {
	state, _ := files.Read(f.path(searchFile), report.MaxBytes)
	return state
}
