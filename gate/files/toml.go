package files

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// Bounds on a TOML file. The parser copies a key's whole path for each key, so
// a small file of deep or long keys could take gigabytes.
const (
	// MaxTOMLDepth bounds the nesting of arrays, inline tables and dotted keys.
	MaxTOMLDepth = 32
	maxTOMLKeys  = 100_000
	maxKeyBytes  = 512
)

// tomlText matches comments and the four kinds of string. One that is never
// closed matches too, or the search would go over the same text again and again.
var tomlText = regexp.MustCompile(`#.*|"""(?s:\\.|[^\\])*?(?:"{3,5}|\\?\z)|'''(?s:.)*?(?:'{3,5}|\z)|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?`)

// DecodeTOML decodes a file's bytes into v. An error begins with name and the line.
func DecodeTOML(name string, data []byte, v any) (toml.MetaData, error) {
	if len(data) > MaxSettingsBytes {
		return toml.MetaData{}, fmt.Errorf("%s has %d bytes, over the limit of %d MiB", name, len(data), MaxSettingsBytes>>20)
	}
	text, err := Text(data)
	if err != nil {
		return toml.MetaData{}, fmt.Errorf("%s: %w", name, err)
	}
	if line, err := checkTOMLShape(text); err != nil {
		return toml.MetaData{}, fmt.Errorf("%s:%d: %w", name, line, err)
	}
	// The parser would keep a carriage return in a string of several lines.
	meta, err := toml.Decode(strings.ReplaceAll(string(text), "\r\n", "\n"), v)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return meta, fmt.Errorf("%s:%d: %s", name, syntax.Position.Line, syntax.Message)
	}
	if err != nil {
		return meta, fmt.Errorf("%s: %w", name, err)
	}
	return meta, nil
}

// checkTOMLShape finds the first line that passes a bound.
func checkTOMLShape(text []byte) (line int, err error) {
	structure := tomlText.ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '#' {
			return nil
		}
		return append(bytes.Repeat([]byte("x"), len(match)), bytes.Repeat([]byte("\n"), bytes.Count(match, []byte("\n")))...)
	})
	// opened holds the depth inside each open bracket. The word in hand is a
	// key or a value, and begins at start.
	opened, start, dots, keys, inValue := []int{0}, 0, 0, 0, false
	for i, c := range structure {
		switch c {
		case '.':
			dots++
		case '=':
			keys, inValue = keys+dots+1, true
		case '[', '{':
			opened = append(opened, opened[len(opened)-1]+dots+1)
		case ']', '}':
			// Each part of a header is a table, as each part of a dotted key is.
			keys += dots + 1
			opened = opened[:max(len(opened)-1, 1)]
		case '\n':
			inValue = inValue && len(opened) > 1
		}
		wordEnds := strings.IndexByte("[]{},\n", c) >= 0
		if wordEnds {
			dots = 0
		}
		switch {
		case opened[len(opened)-1]+dots > MaxTOMLDepth:
			err = fmt.Errorf("nested deeper than the limit of %d levels", MaxTOMLDepth)
		case keys > maxTOMLKeys:
			err = fmt.Errorf("more keys, tables and arrays than the limit of %d", maxTOMLKeys)
		case i-start > maxKeyBytes && (c == '=' || c == ']' && !inValue):
			err = fmt.Errorf("a key is longer than the limit of %d bytes", maxKeyBytes)
		case wordEnds:
			start = i + 1
		}
		if err != nil {
			return lineAt(structure, i), err
		}
	}
	return 0, nil
}

// refusal fails to decode from anything.
type refusal struct{}

// UnmarshalTOML always fails.
func (*refusal) UnmarshalTOML(any) error { return errors.ErrUnsupported }

// TOMLLine finds the last line that sets a key, or 0, in text that [DecodeTOML]
// has taken. The parser tells where a key is only in the error for failing to decode it.
func TOMLLine(text string, key toml.Key) int {
	var top map[string]toml.Primitive
	meta, err := toml.Decode(text, &top)
	if err != nil {
		return 0
	}
	// A dotted key has a position only under its full name.
	keys := slices.Clone(meta.Keys())
	if len(key) > 1 {
		slices.Reverse(keys)
	}
	if !slices.ContainsFunc(keys, func(full toml.Key) bool { return slices.Equal(full, key) }) {
		if i := slices.IndexFunc(keys, func(full toml.Key) bool { return slices.Equal(full[:min(len(full), len(key))], key) }); i >= 0 {
			key = keys[i]
		}
	}
	value, ok := top[key[0]]
	if !ok {
		return 0
	}
	for _, part := range key[1:] {
		rows := make([]map[string]toml.Primitive, 1)
		if meta.PrimitiveDecode(value, &rows) != nil && meta.PrimitiveDecode(value, &rows[0]) != nil {
			return 0
		}
		for _, row := range rows {
			if inner, ok := row[part]; ok {
				value = inner
			}
		}
	}
	failure, _ := errors.AsType[toml.ParseError](meta.PrimitiveDecode(value, &refusal{}))
	return failure.Position.Line
}
