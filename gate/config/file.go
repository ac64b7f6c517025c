package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// FileName is the optional file of settings, beside Project.toml.
const FileName = "perfgate.toml"

// LoadFile applies the perfgate.toml in Repo, if there is one, then calls [Settings.LoadSaved].
func (s *Settings) LoadFile() error {
	data, err := files.Read(filepath.Join(s.Repo, FileName), files.MaxSettingsBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return s.LoadSaved()
	}
	if err == nil {
		err = s.ApplyFile(data)
	}
	if err != nil {
		return err
	}
	return s.LoadSaved()
}

// ApplyFile applies the bytes of a perfgate.toml under the flags or inputs.
// Its relative paths start from Repo. It is called at most once.
func (s *Settings) ApplyFile(data []byte) error {
	doc, err := parseDocument(data)
	if err != nil {
		return err
	}
	for _, name := range sortedKeys(doc.values) {
		if _, ok := tables[name]; ok {
			continue
		}
		if err := s.applyKey(name, doc.values[name]); err != nil {
			return doc.at(toml.Key{name}, err)
		}
	}
	for _, name := range sortedKeys(tables) {
		if err := s.applyTables(doc, name); err != nil {
			return err
		}
	}
	return s.applySelection()
}

func (s *Settings) applyKey(name string, value any) error {
	d, ok := lookup(name)
	if !ok {
		valid := sortedKeys(tables)
		for _, d := range settings {
			valid = append(valid, d.name)
		}
		return files.Unknown("key", name, valid)
	}
	if d.is("local") {
		return fmt.Errorf("%s belongs to one machine or job: give it as --%[1]s or as an input", name)
	}
	if err := s.applyValue(d, value); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (s *Settings) applyValue(d setting, value any) error {
	words, err := d.fileWords(value)
	if err != nil {
		return err
	}
	// An outranked value is checked too, so that the file is valid for everyone.
	if err := d.parse(&Settings{}, words); err != nil {
		return err
	}
	if d.is("metrics") {
		rules, err := parseRules(words, bounds[d.name])
		s.Rules = append(s.Rules, rules...)
		s.describe(d.name, strings.Join(words, ", "))
		return err
	}
	if s.given[d.name].direct() {
		return nil
	}
	return s.adopt(d, words, FileName)
}

// adopt puts a file's value for a setting in force.
func (s *Settings) adopt(d setting, words []string, source string) error {
	if err := d.parse(s, words); err != nil {
		return err
	}
	d.anchor(s, s.Repo)
	if s.given == nil {
		s.given = map[string]given{}
	}
	s.given[d.name] = given{words, source}
	return nil
}

func (s *Settings) describe(name, value string) {
	s.fromFile = append(s.fromFile, report.Setting{Name: name, Value: value, Source: FileName})
}

func (d setting) fileWords(value any) ([]string, error) {
	switch {
	case d.is("metrics"):
		return metricEntries(value)
	case d.isList():
		return textList(value)
	case d.Type.Kind() == reflect.String:
		word, err := text(value)
		if err == nil && word == "" {
			err = errors.New("it is empty; leave the key out for the default")
		}
		return []string{word}, err
	default:
		word, err := scalar(value)
		return []string{word}, err
	}
}
