package files

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"github.com/BurntSushi/toml"
)

// MaxTOMLDepth bounds the nesting of arrays, inline tables and dotted keys.
// The parser's time and memory grow with the square of the depth.
const MaxTOMLDepth = 32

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
	if line := firstTooDeep(text); line > 0 {
		return toml.MetaData{}, fmt.Errorf("%s:%d: nested deeper than the limit of %d levels", name, line, MaxTOMLDepth)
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

// firstTooDeep returns the first line that passes [MaxTOMLDepth], or 0.
func firstTooDeep(text []byte) int {
	structure := tomlText.ReplaceAllFunc(text, func(match []byte) []byte {
		return bytes.Repeat([]byte("\n"), bytes.Count(match, []byte("\n")))
	})
	line, depth, dots := 1, 0, 0
	for _, c := range structure {
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		case '.':
			dots++
		case ',', '=':
			dots = 0
		case '\n':
			line, dots = line+1, 0
		}
		if depth > MaxTOMLDepth || dots > MaxTOMLDepth {
			return line
		}
	}
	return 0
}
