package config

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// MaxThreads bounds the threads of a worker.
const MaxThreads = 1024

// Bounds on single settings.
const (
	maxGrace   = 60 * time.Second
	maxEntries = 10_000
)

// setting is one tagged field of [Settings].
type setting struct {
	reflect.StructField
	name string
}

var settings = declared()

func declared() []setting {
	var all []setting
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Settings]()) {
		if _, ok := field.Tag.Lookup("setting"); ok {
			all = append(all, setting{field, field.Tag.Get("name")})
		}
	}
	return all
}

func lookup(name string) (setting, bool) {
	i := slices.IndexFunc(settings, func(d setting) bool { return d.name == name })
	if i < 0 {
		return setting{}, false
	}
	return settings[i], true
}

func (d setting) is(trait string) bool {
	return slices.Contains(strings.Split(d.Tag.Get("setting"), ","), trait)
}

func (d setting) isList() bool { return d.Type.Kind() == reflect.Slice }

func (d setting) isSwitch() bool {
	return d.Type == reflect.TypeFor[bool]() || d.Type == reflect.TypeFor[*bool]()
}

func (d setting) in(s *Settings) reflect.Value {
	return reflect.ValueOf(s).Elem().FieldByIndex(d.Index)
}

func (d setting) defaults() []string { return pieces(d.Tag.Get("default"), "\n") }

// pieces splits a list, trims its items and drops the empty ones.
func pieces(text, separator string) []string {
	var all []string
	for piece := range strings.SplitSeq(text, separator) {
		if piece = strings.TrimSpace(piece); piece != "" {
			all = append(all, piece)
		}
	}
	return all
}

// parse stores a setting's words: any number for a list, else one.
func (d setting) parse(s *Settings, words []string) error {
	field := d.in(s)
	if len(words) > maxEntries {
		return fmt.Errorf("%d entries are over the limit of %d", len(words), maxEntries)
	}
	if d.isList() {
		field.Set(reflect.ValueOf(words))
		return d.check(s)
	}
	if err := parseWord(field, words[0]); err != nil {
		return err
	}
	return d.check(s)
}

func parseWord(field reflect.Value, word string) error {
	switch target := field.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(word))
	case *time.Duration:
		value, err := time.ParseDuration(strings.Join(strings.Fields(word), ""))
		if err != nil {
			return fmt.Errorf("%q is not a duration such as 90s or 10m", word)
		}
		*target = value
	case **bool:
		*target = new(bool)
		return parseWord(field.Elem(), word)
	case *bool:
		value, err := strconv.ParseBool(word)
		if err != nil {
			return fmt.Errorf("%q is neither true nor false", word)
		}
		*target = value
	case *int, *uint32:
		value, err := strconv.ParseUint(word, 10, 32)
		if err != nil {
			return fmt.Errorf("%q is not a whole number from 0 to %d", word, uint32(math.MaxUint32))
		}
		field.Set(reflect.ValueOf(value).Convert(field.Type()))
	default:
		field.SetString(word)
	}
	return nil
}

// words is the inverse of parseWord, for a list too.
func words(field reflect.Value) []string {
	switch value := field.Interface().(type) {
	case []string:
		return value
	case *bool:
		if value == nil {
			return nil
		}
		return []string{strconv.FormatBool(*value)}
	default:
		return []string{fmt.Sprint(value)}
	}
}

// check refuses a value that has the right type and no meaning.
func (d setting) check(s *Settings) error {
	field := d.in(s)
	if choices := pieces(d.Tag.Get("choices"), ","); choices != nil && !slices.Contains(choices, field.String()) {
		return files.Unknown("value", field.String(), choices)
	}
	if list, ok := field.Interface().([]string); ok && slices.Contains(list, "") {
		return errors.New("an entry is empty")
	}
	var err error
	switch field.Addr().Interface() {
	case &s.Limit:
		_, err = parseRules(s.Limit, setLimit)
	case &s.Ceiling:
		_, err = parseRules(s.Ceiling, setCeiling)
	case &s.Budget:
		err = require(s.Budget >= 0, "it cannot be negative")
	case &s.Timeout:
		err = require(s.Timeout > 0, "it must be more than 0s")
	case &s.Grace:
		err = require(s.Grace >= 0 && s.Grace <= maxGrace, "it must be from 0s to %.0fs", maxGrace.Seconds())
	case &s.Threads:
		err = require(s.Threads >= 1 && s.Threads <= MaxThreads, "it must be from 1 to %d", MaxThreads)
	case &s.Ignore:
		for _, glob := range s.Ignore {
			err = errors.Join(err, require(doublestar.ValidatePattern(glob), "%q is not a valid glob", glob))
		}
	}
	return err
}

func require(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// anchor makes a path setting absolute, from the folder dir.
func (d setting) anchor(s *Settings, dir string) {
	field := d.in(s)
	switch {
	case d.is("program"):
		field.SetString(program(dir, field.String()))
	case d.is("inside") && files.Exists(absolute(s.Repo, field.String())):
		field.SetString(absolute(s.Repo, field.String()))
	case d.is("path"):
		field.SetString(absolute(dir, field.String()))
	}
}

func absolute(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func program(dir, name string) string {
	if filepath.Base(name) == name {
		return name
	}
	return absolute(dir, name)
}
