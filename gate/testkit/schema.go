package testkit

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

var schemas memo[*jsonschema.Resolved]

// ValidateReport fails the test unless data, the bytes of a report.json,
// follows docs/report.schema.json.
func ValidateReport(t testing.TB, data []byte) {
	t.Helper()
	Validate(t, "report.schema.json", data)
}

// Validate fails the test unless data follows the schema of that name in docs.
func Validate(t testing.TB, name string, data []byte) {
	t.Helper()
	if err := checkSchema(t, name, data); err != nil {
		t.Errorf("the file does not follow docs/%s: %v", name, err)
	}
}

// CheckReport says how data departs from docs/report.schema.json.
func CheckReport(t testing.TB, data []byte) error {
	t.Helper()
	return checkSchema(t, "report.schema.json", data)
}

func checkSchema(t testing.TB, name string, data []byte) error {
	t.Helper()
	path := filepath.Join(Root(t), "docs", name)
	schema := schemas.get(t, path, func() (*jsonschema.Resolved, error) {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var schema jsonschema.Schema
		if err := json.Unmarshal(text, &schema); err != nil {
			return nil, err
		}
		return schema.Resolve(nil)
	})
	var instance any
	if err := json.Unmarshal(data, &instance); err != nil {
		return err
	}
	return schema.Validate(instance)
}
