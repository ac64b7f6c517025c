package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// The files in which PerfChecker's editor saves its configuration.
const (
	EditorFile = ".vscode/settings.json"
	SavedFile  = "perf/perfchecker-ui.json"
)

const (
	editorPrefix = "perfchecker."
	// Bounds on the sample counts, of which a test item's each take a process.
	maxSamples     = 1_000_000
	maxItemSamples = 1000
)

// Saved is the configuration of PerfChecker's editor that has no setting of ours.
type Saved struct {
	// File is where RunIDs, the selection of features, is from.
	File     string
	RunIDs   []string
	Targets  []perfchecker.Target
	Policies []perfchecker.Policy

	ItemTags, ItemExcludeTags []string
	// ItemSamples and ScenarioSamples are minimums.
	ItemSamples, ScenarioSamples int
	// ScenarioProject and ScenarioCatalog are absolute, or empty for the usual places.
	ScenarioProject, ScenarioCatalog string
}

// unused is the reason for which a key has no effect.
type unused string

func (reason unused) Error() string { return string(reason) }

const (
	outranked = unused("a flag, an input or " + FileName + " outranks it")
	needless  = unused("perfgate has no use for it")
)

// editorKeys applies each key that is used. An applier returns the value to show, if it is not shown as a setting.
var editorKeys = map[string]func(*Settings, json.RawMessage) (string, error){
	"suite":           asSetting("suite", "", func(s *Settings, file string) bool { return files.Exists(absolute(s.Repo, file)) }),
	"factory":         asSetting("factory", "", nil),
	"profile":         asSetting("profile", "", nil),
	"scenarioThreads": asSetting("threads", "", nil),
	"analysisTimeout": asSetting("timeout", "s", nil),
	"juliaExecutable": asSetting("julia", "", func(s *Settings, exe string) bool {
		_, err := exec.LookPath(program(s.Repo, exe))
		return err == nil
	}),
	"uiConfiguration": func(s *Settings, raw json.RawMessage) (string, error) {
		file, err := editorPath(raw)
		s.Saved.File = file
		return file, err
	},
	"scenarioProject": func(s *Settings, raw json.RawMessage) (string, error) {
		folder, err := editorPath(raw)
		// The default, perf, leaves the choice between perf and perf/controller open.
		if filepath.Clean(folder) != "perf" {
			s.Saved.ScenarioProject = absolute(s.Repo, folder)
		}
		return folder, err
	},
	"scenarioCatalog": func(s *Settings, raw json.RawMessage) (string, error) {
		file, err := editorPath(raw)
		switch {
		case err != nil || filepath.Clean(file) == filepath.FromSlash("perf/scenarios.toml"):
		case file == "" || !files.Exists(absolute(s.Repo, file)):
			err = unused(strconv.Quote(file) + " is not on this machine")
		default:
			s.Saved.ScenarioCatalog = absolute(s.Repo, file)
		}
		return file, err
	},
	"testItemTags":        asTags(func(s *Saved) *[]string { return &s.ItemTags }),
	"testItemExcludeTags": asTags(func(s *Saved) *[]string { return &s.ItemExcludeTags }),
	"testItemSamples":     asMinimum(func(s *Saved) *int { return &s.ItemSamples }, maxItemSamples),
	"scenarioSamples":     asMinimum(func(s *Saved) *int { return &s.ScenarioSamples }, maxSamples),
	"gitTargets": func(s *Settings, raw json.RawMessage) (string, error) {
		err := files.DecodeJSON(raw, &s.Saved.Targets)
		return targetLabels(s.Saved.Targets), cmp.Or(err, perfchecker.CheckTargets(s.Saved.Targets))
	},
	"comparisonPolicies": func(s *Settings, raw json.RawMessage) (string, error) {
		err := files.DecodeJSON(raw, &s.Saved.Policies)
		return policyIDs(s.Saved.Policies), cmp.Or(err, perfchecker.CheckPolicies(s.Saved.Policies))
	},
}

// editorPath reads text that may be a path, as the editor saves it on any system.
func editorPath(raw json.RawMessage) (string, error) {
	var path string
	err := files.DecodeJSON(raw, &path)
	return strings.Replace(strings.ReplaceAll(path, `\`, "/"), "${workspaceFolder}", ".", 1), err
}

// asSetting takes a key for one of our settings. Since the file travels from one
// machine to another, a path for which here is false is passed over.
func asSetting(name, unit string, here func(*Settings, string) bool) func(*Settings, json.RawMessage) (string, error) {
	return func(s *Settings, raw json.RawMessage) (string, error) {
		word, err := editorPath(raw)
		if err != nil {
			var number float64
			if files.DecodeJSON(raw, &number) != nil {
				return "", err
			}
			word = strconv.FormatFloat(number, 'f', -1, 64) + unit
		}
		switch {
		case word == "":
			return "", unused("it is empty")
		case s.Source(name) != SourceDefault:
			return "", outranked
		case here != nil && !here(s, word):
			return "", unused(word + " is not on this machine")
		}
		d, _ := lookup(name)
		return "", s.adopt(d, []string{word}, EditorFile)
	}
}

func asTags(field func(*Saved) *[]string) func(*Settings, json.RawMessage) (string, error) {
	return func(s *Settings, raw json.RawMessage) (string, error) {
		if s.choosesWorkloads() {
			return "", outranked
		}
		err := files.DecodeJSON(raw, field(&s.Saved))
		return cmp.Or(strings.Join(*field(&s.Saved), ", "), "none"), err
	}
}

func asMinimum(field func(*Saved) *int, most int) func(*Settings, json.RawMessage) (string, error) {
	return func(s *Settings, raw json.RawMessage) (string, error) {
		count := field(&s.Saved)
		err := files.DecodeJSON(raw, count)
		return fmt.Sprint("at least ", *count), cmp.Or(err, require(*count >= 1 && *count <= most, "it must be from 1 to %d", most))
	}
}

// choosesWorkloads reports whether a setting of ours does, which a saved selection then leaves to it.
func (s *Settings) choosesWorkloads() bool { return len(s.Only)+len(s.SelectedIDs)+len(s.Tags) > 0 }

func targetLabels(targets []perfchecker.Target) string {
	return listed(targets, func(t perfchecker.Target) string { return t.Label })
}

func policyIDs(policies []perfchecker.Policy) string {
	return listed(policies, func(p perfchecker.Policy) string { return p.ID })
}

func listed[T any](items []T, name func(T) string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// LoadSaved applies what PerfChecker's editor has saved in Repo, under every
// other setting. It is called at most once, after any [Settings.ApplyFile].
func (s *Settings) LoadSaved() error {
	if err := s.loadEditor(); err != nil {
		return fmt.Errorf("%s: %w", EditorFile, err)
	}
	s.Saved.File = cmp.Or(s.Saved.File, SavedFile)
	if err := s.loadSelection(); err != nil {
		return fmt.Errorf("%s: %w", s.Saved.File, err)
	}
	return nil
}

// readSaved returns nil for a file that is not there.
func (s *Settings) readSaved(name string) ([]byte, error) {
	text, err := files.ReadText(absolute(s.Repo, name), files.MaxSettingsBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// Bounds on a saved file, whose parser recurses into each array and object, and takes 300 bytes a value.
const (
	maxContainers = 20_000
	maxValues     = 200_000
)

// standardJSON takes out the comments and trailing commas that the editor allows.
func standardJSON(text []byte) ([]byte, error) {
	if opened := bytes.Count(text, []byte("[")) + bytes.Count(text, []byte("{")); opened > maxContainers {
		return nil, fmt.Errorf("%d arrays and objects are over the limit of %d", opened, maxContainers)
	}
	if values := bytes.Count(text, []byte(",")); values > maxValues {
		return nil, fmt.Errorf("%d values are over the limit of %d", values, maxValues)
	}
	// A comment may be the file's last line, with no line end.
	standard, err := hujson.Standardize(append(text, '\n'))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return standard, nil
}

func (s *Settings) loadEditor() error {
	text, err := s.readSaved(EditorFile)
	// Other extensions' settings are not ours to judge.
	if err != nil || !bytes.Contains(text, []byte(`"`+editorPrefix)) {
		return err
	}
	var keys map[string]json.RawMessage
	if text, err = standardJSON(text); err == nil {
		err = files.DecodeJSON(text, &keys)
	}
	if err != nil {
		return err
	}
	for _, key := range sortedKeys(keys) {
		name, ours := strings.CutPrefix(key, editorPrefix)
		if !ours {
			continue
		}
		shown, err := "", error(needless)
		if apply := editorKeys[name]; apply != nil && string(keys[key]) != "null" {
			shown, err = apply(s, keys[key])
		} else if strings.HasPrefix(name, "advisor") || strings.HasPrefix(name, "codex") {
			err = unused("only advisor-config enables an advisor")
		}
		if err := s.account(EditorFile, key, shown, err); err != nil {
			return err
		}
	}
	return nil
}

// account lists a key for the plan, as used or as ignored, and returns any real error.
func (s *Settings) account(file, key, shown string, err error) error {
	if reason, ok := errors.AsType[unused](err); ok {
		shown, err = "ignored: "+string(reason), nil
	}
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	if shown != "" {
		s.fromFile = append(s.fromFile, report.Setting{Name: key, Value: shown, Source: file})
	}
	return nil
}

func (s *Settings) loadSelection() error {
	file := s.Saved.File
	text, err := s.readSaved(file)
	if err != nil || text == nil {
		return err
	}
	if text, err = standardJSON(text); err != nil {
		return err
	}
	saved, err := perfchecker.ParseSaved(text)
	if err != nil {
		return err
	}
	var selection error = outranked
	if !s.choosesWorkloads() {
		s.Saved.RunIDs, selection = saved.RunIDs, nil
	}
	// The editor writes its targets and policies to both files.
	s.Saved.Targets = slices.Concat(saved.Targets, slices.DeleteFunc(s.Saved.Targets, func(t perfchecker.Target) bool {
		return slices.ContainsFunc(saved.Targets, func(twin perfchecker.Target) bool { return twin.Label == t.Label && twin.Package == t.Package })
	}))
	s.Saved.Policies = slices.Concat(saved.Policies, slices.DeleteFunc(s.Saved.Policies, func(p perfchecker.Policy) bool {
		return slices.ContainsFunc(saved.Policies, func(twin perfchecker.Policy) bool { return twin.ID == p.ID })
	}))
	err = errors.Join(
		s.account(file, "selection.run_ids", fmt.Sprint(len(saved.RunIDs), " selected"), selection),
		s.account(file, "targets", targetLabels(saved.Targets), nil),
		s.account(file, "comparisons", policyIDs(saved.Policies), nil))
	for _, key := range saved.Ignored {
		err = errors.Join(err, s.account(file, key, "", needless))
	}
	return err
}
