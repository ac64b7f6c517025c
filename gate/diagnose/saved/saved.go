// Package saved holds the JSON forms of diagnoses, advice, investigations and
// discoveries. They are PerfChecker's, so each tool reads the other's files.
package saved

import (
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// MaxBytes is the size of the largest file that is read.
const MaxBytes = 32 << 20

// Head begins every file.
type Head struct {
	SchemaVersion string `json:"schema_version"`
	// Producer is [Producer] in the files that perfgate writes.
	Producer string `json:"producer,omitempty"`
}

// Producer marks a file as perfgate's own, which it may replace.
const Producer = "written by perfgate"

// NewHead is that of a file written now.
func NewHead(schema string) Head { return Head{schema, Producer} }

// Place is a line of source; empty and 0 when it is not known.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Values is a JSON object whose members depend on the analyzer.
type Values map[string]any

// Number returns a member that is a number.
func (v Values) Number(name string) (float64, bool) {
	number, ok := v[name].(float64)
	return number, ok
}

// Object returns a member that is an object, or nil.
func (v Values) Object(name string) Values {
	object, _ := v[name].(map[string]any)
	return object
}

// Rows returns the objects in a member that is an array.
func (v Values) Rows(name string) []Values {
	var rows []Values
	list, _ := v[name].([]any)
	for _, element := range list {
		if row, ok := element.(map[string]any); ok {
			rows = append(rows, row)
		}
	}
	return rows
}

// Decode reads a file's bytes, which must have that schema, into v. It returns their text.
func Decode(data []byte, schema string, v any) (string, error) {
	text, err := files.Text(data)
	if err != nil || !utf8.Valid(text) {
		return "", errors.New("it is not UTF-8 text")
	}
	var head Head
	if err := json.Unmarshal(text, &head); err != nil {
		return "", fmt.Errorf("it is not a JSON object: %w", err)
	}
	if head.SchemaVersion != schema {
		return "", fmt.Errorf("its schema_version is %.80q, not %q", head.SchemaVersion, schema)
	}
	err = json.Unmarshal(text, v)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	return string(text), err
}

// Read is [Decode] for the file at path.
func Read(path, schema string, v any) error {
	data, err := files.Read(path, MaxBytes)
	if err != nil {
		return err
	}
	if _, err := Decode(data, schema, v); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
