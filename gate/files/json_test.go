package files_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/perfgate-jl/perfgate/gate/files"
)

func TestDecodeJSONNamesTheCause(t *testing.T) {
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	for want, text := range map[string]string{
		"line 3: not JSON":                "{\r\n\"names\": [],\r\n}",
		"line 1: not JSON: unexpected":    "",
		"names cannot be a JSON string":   `{"names": "a"}`,
		"it cannot be a JSON array":       `[]`,
		"not UTF-8":                       "{\"names\": [\"gr\xf6\xdfe\"]}",
		"line 2: nested deeper":           "\n" + strings.Repeat("[", 101),
		"in one array or object than the": list("0", 1_000_001),
		"more objects than":               list(list(`{"a":{}}`, 1000), 2001),
		"more values than":                list(list("0", 10_000), 2001),
	} {
		var into struct{ Names []string }
		if err := files.DecodeJSON([]byte(text), &into); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSchemaVersionIsTheOutermost(t *testing.T) {
	const inner = `{"schema_version": "inner/1", "text": "\"}"}`
	for text, want := range map[string]string{
		`{"a": ` + inner + `, "schema_version" : "own/1", "z": ` + inner + `}`: "own/1",
		`{"schema_version": "own\/1"}`:                                         "own/1",
		`{"a": [` + inner + `]}`:                                               "",
	} {
		if got, err := files.SchemaVersion([]byte(text)); got != want || err != nil {
			t.Errorf("%s gave %q, %v", text, got, err)
		}
	}
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"schema_version": "a/1"}`, `{"a": {"schema_version": "b"}, "c": ["\\", "\"]"]}`, `{"\u0061": 1}`, "]", `"\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = files.SchemaVersion([]byte(text))
		_ = files.CheckJSONKeys([]byte(text), []string{"schema_version"})
		if !json.Valid([]byte(text)) || !utf8.ValidString(text) || strings.Count(text, "[")+strings.Count(text, "{") > 50 {
			return
		}
		for depth, fits := range map[int]bool{99: true, 100: false} {
			nested := "[" + text + "," + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "]"
			if err := files.DecodeJSON([]byte(nested), new(json.RawMessage)); (err == nil) != fits {
				t.Errorf("before %d levels: %v", depth, err)
			}
		}
	})
}
