package files

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Bounds on a JSON file. Two bytes of it can decode to a struct of hundreds, so
// its size alone does not bound the memory that it takes.
const (
	maxJSONDepth   = 100
	maxJSONEntries = 1_000_000
	maxJSONObjects = 2_000_000
	maxJSONValues  = 20_000_000
	// maxJSONBlanks bounds the entries of arrays that are {}, which cost the most for their size.
	maxJSONBlanks = 10_000
)

// DecodeJSON decodes a file's [Text] into v. An error names the line, or the
// field that has the wrong type.
func DecodeJSON(text []byte, v any) error {
	// The decoder would quietly put other characters in a name.
	if !utf8.Valid(text) {
		return errors.New("it is not UTF-8 text")
	}
	if at, err := scanJSON(text, func([]byte) {}); err != nil {
		return fmt.Errorf("line %d: %w", lineAt(text, at), err)
	}
	err := json.Unmarshal(text, v)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: not JSON: %w", lineAt(text, int(syntax.Offset)-1), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %.80s", cmp.Or(strings.ToLower(wrong.Field), "it"), wrong.Value)
	}
	return err
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:max(offset, 0)], []byte("\n")) }

// scanJSON finds the first byte that passes a bound. On the way it gives
// outermost the text from each string of the outermost object on.
func scanJSON(text []byte, outermost func(rest []byte)) (at int, err error) {
	// commas are counted for each array or object that is open.
	var commas [maxJSONDepth + 1]int
	depth, objects, values, blanks := 0, 0, 0, 0
	// recent holds the last three bytes that are neither space nor inside a string.
	var recent [3]byte
	for i := 0; i < len(text); i++ {
		if text[i] <= ' ' {
			continue
		}
		recent = [3]byte{recent[1], recent[2], text[i]}
		if recent[0] != ':' && recent[1] == '{' && recent[2] == '}' {
			if blanks++; blanks > maxJSONBlanks {
				return i, fmt.Errorf("more empty objects than the limit of %d", maxJSONBlanks)
			}
		}
		switch text[i] {
		case '"':
			if depth == 1 {
				outermost(text[i:])
			}
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{':
			if objects++; objects > maxJSONObjects {
				return i, fmt.Errorf("more objects than the limit of %d", maxJSONObjects)
			}
			fallthrough
		case '[':
			if depth++; depth > maxJSONDepth {
				return i, fmt.Errorf("nested deeper than the limit of %d levels", maxJSONDepth)
			}
			commas[depth] = 0
		case '}', ']':
			depth = max(depth-1, 0)
		case ',':
			if commas[depth]++; commas[depth] >= maxJSONEntries {
				return i, fmt.Errorf("more entries in one array or object than the limit of %d", maxJSONEntries)
			}
			if values++; values >= maxJSONValues {
				return i, fmt.Errorf("more values than the limit of %d", maxJSONValues)
			}
		}
	}
	return 0, nil
}

var versionMember = regexp.MustCompile(`^"schema_version"\s*:\s*"([\w/-]+)"`)

// SchemaVersion is the schema_version of a JSON object. It decodes the text only
// to say why it has found none, so the rest may yet be unsound.
func SchemaVersion(text []byte) (version string, err error) {
	_, _ = scanJSON(text, func(rest []byte) {
		if found := versionMember.FindSubmatch(rest); found != nil {
			version = string(found[1])
		}
	})
	if version != "" {
		return version, nil
	}
	var head struct {
		SchemaVersion string `json:"schema_version"`
	}
	err = DecodeJSON(text, &head)
	return head.SchemaVersion, err
}

// CheckJSONKeys refuses a JSON object that has a key besides the valid ones.
func CheckJSONKeys(text []byte, valid []string) error {
	var members map[string]json.RawMessage
	if err := DecodeJSON(text, &members); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if slices.Contains(valid, key) {
			continue
		}
		err := Unknown("key", key, valid)
		// A key that is written with escapes is not found.
		if at := bytes.Index(text, []byte(`"`+key+`"`)); at >= 0 {
			err = fmt.Errorf("line %d: %w", lineAt(text, at), err)
		}
		return err
	}
	return nil
}
