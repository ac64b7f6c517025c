package files

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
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

// tomlText matches comments and the four kinds of string.
var tomlText = regexp.MustCompile(`#.*|"""(?s:\\.|[^\\])*?"{3,5}|'''(?s:.)*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'`)

// DecodeTOML decodes a file's bytes into v. An error begins with name and the line.
func DecodeTOML(name string, data []byte, v any) (toml.MetaData, error) {
	if len(data) > MaxSettingsBytes {
		return toml.MetaData{}, fmt.Errorf("%s has %d bytes, over the limit of %d MiB", name, len(data), MaxSettingsBytes>>20)
	}
	text, err := Text(data)
	if err != nil {
		return toml.MetaData{}, fmt.Errorf("%s: %w", name, err)
	}
	if line, err := checkShape(text); err != nil {
		return toml.MetaData{}, fmt.Errorf("%s:%d: %w", name, line, err)
	}
	meta, err := toml.Decode(string(text), v)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return meta, fmt.Errorf("%s:%d: %s", name, syntax.Position.Line, syntax.Message)
	}
	if err != nil {
		return meta, fmt.Errorf("%s: %w", name, err)
	}
	return meta, nil
}

// checkShape finds the first line that passes a bound.
func checkShape(text []byte) (line int, err error) {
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
			keys, inValue = keys+1, true
		case '[', '{':
			opened = append(opened, opened[len(opened)-1]+dots+1)
		case ']', '}':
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
			err = fmt.Errorf("more keys than the limit of %d", maxTOMLKeys)
		case i-start > maxKeyBytes && (c == '=' || c == ']' && !inValue):
			err = fmt.Errorf("a key is longer than the limit of %d bytes", maxKeyBytes)
		case wordEnds:
			start = i + 1
		}
		if err != nil {
			return 1 + bytes.Count(structure[:i], []byte("\n")), err
		}
	}
	return 0, nil
}
