// Package saved holds the JSON forms of diagnoses, advice, investigations and
// discoveries. They are PerfChecker's, so each tool reads the other's files.
package saved

import (
	"fmt"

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

// Decode reads a file's text, which must have that schema, into v.
func Decode(text []byte, schema string, v any) error {
	if len(text) > MaxBytes {
		return fmt.Errorf("it has %d bytes, over the limit of %d MiB", len(text), MaxBytes>>20)
	}
	version, err := files.SchemaVersion(text)
	switch {
	case err != nil:
		return err
	case version != schema:
		return fmt.Errorf("its schema_version is %.80q, not %q", version, schema)
	}
	return files.DecodeJSON(text, v)
}

// Read is [Decode] for the file at path.
func Read(path, schema string, v any) error {
	text, err := files.ReadText(path, MaxBytes)
	if err != nil {
		return err
	}
	if err := Decode(text, schema, v); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
