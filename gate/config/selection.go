package config

import (
	"fmt"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// SelectionVersion names the JSON form of a saved selection.
const SelectionVersion = "perfgate-selection/1"

type selection struct {
	SchemaVersion string   `json:"schema_version"`
	Workloads     []string `json:"workloads"`
	Baselines     []string `json:"baselines"`
	Candidates    []string `json:"candidates"`
	References    []string `json:"references"`
}

// applySelection reads the saved selection. Its targets outrank those of
// perfgate.toml, and yield to flags and inputs.
func (s *Settings) applySelection() error {
	if s.Selection == "" {
		return nil
	}
	data, err := files.ReadText(s.Selection, files.MaxSettingsBytes)
	if err != nil {
		return fmt.Errorf("selection: %w", err)
	}
	var saved selection
	if err := files.DecodeJSON(data, &saved); err != nil {
		return fmt.Errorf("%s is not a selection: %w", s.Selection, err)
	}
	if saved.SchemaVersion != SelectionVersion {
		return fmt.Errorf("%s: schema_version is %.80q, and a selection has %q", s.Selection, saved.SchemaVersion, SelectionVersion)
	}
	// A misspelt key would quietly widen the selection.
	keys := []string{"schema_version", "workloads", "baselines", "candidates", "references"}
	if err := files.CheckJSONKeys(data, keys); err != nil {
		return fmt.Errorf("%s: %w", s.Selection, err)
	}
	if saved.Workloads != nil && len(saved.Workloads) == 0 {
		return fmt.Errorf("%s selects no workloads; leave the key out to select all", s.Selection)
	}
	s.SelectedIDs = saved.Workloads
	for name, targets := range map[string][]string{
		"baseline": saved.Baselines, "candidate": saved.Candidates, "reference": saved.References,
	} {
		if len(targets) == 0 || s.given[name].direct() {
			continue
		}
		d, _ := lookup(name)
		if err := d.parse(s, targets); err != nil {
			return fmt.Errorf("%s: %ss: %w", s.Selection, name, err)
		}
		s.given[name] = given{targets, filepath.Base(s.Selection)}
	}
	return nil
}
