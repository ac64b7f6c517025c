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
	if err := CheckReport(t, data); err != nil {
		t.Errorf("the report does not follow docs/report.schema.json: %v", err)
	}
}

// CheckReport says how data departs from docs/report.schema.json.
func CheckReport(t testing.TB, data []byte) error {
	t.Helper()
	path := filepath.Join(Root(t), "docs", "report.schema.json")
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
