package report_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/history/kept"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

var updateSchema = flag.Bool("update-schema", false, "rewrite the schemas in docs")

type object = map[string]any

// schemaWriter derives the schema from the Go types, their comments and their constants.
type schemaWriter struct {
	comments  map[string]string   // by type, or type.field
	constants map[string][]string // by type
	defs      object
}

func newSchemaWriter(t *testing.T, patterns ...string) *schemaWriter {
	w := &schemaWriter{map[string]string{}, map[string][]string{}, object{}}
	var sources []string
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern)
		sources = append(sources, found...)
	}
	for _, source := range sources {
		file, err := parser.ParseFile(token.NewFileSet(), source, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok && !strings.HasSuffix(source, "_test.go") {
				w.note(decl)
			}
		}
	}
	return w
}

func (w *schemaWriter) note(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			w.comments[spec.Name.Name] = decl.Doc.Text()
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range fields.Fields.List {
					for _, name := range field.Names {
						w.comments[spec.Name.Name+"."+name.Name] = field.Doc.Text() + field.Comment.Text()
					}
				}
			}
		case *ast.ValueSpec:
			if kind, ok := spec.Type.(*ast.Ident); ok && decl.Tok == token.CONST {
				if literal, ok := spec.Values[0].(*ast.BasicLit); ok {
					value, _ := strconv.Unquote(literal.Value)
					w.constants[kind.Name] = append(w.constants[kind.Name], value)
				}
			}
		}
	}
}

func (w *schemaWriter) described(schema object, name string) object {
	if text := strings.Join(strings.Fields(w.comments[name]), " "); text != "" {
		schema["description"] = strings.NewReplacer("[", "", "]", "", " nil ", " null ").Replace(text)
	}
	return schema
}

func (w *schemaWriter) of(t reflect.Type) object {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case t.Kind() == reflect.Pointer:
		return object{"anyOf": []object{w.of(t.Elem()), {"type": "null"}}}
	case t.Kind() == reflect.Struct, w.constants[t.Name()] != nil:
		w.defs[t.Name()] = w.described(w.named(t), t.Name())
		return object{"$ref": "#/$defs/" + t.Name()}
	case t.Kind() == reflect.Slice:
		return object{"type": []string{"array", "null"}, "items": w.of(t.Elem())}
	case t.Kind() == reflect.Array:
		return object{"type": "array", "items": w.of(t.Elem()), "minItems": t.Len(), "maxItems": t.Len()}
	case t.Kind() == reflect.Map:
		return object{"type": []string{"object", "null"}, "additionalProperties": w.of(t.Elem())}
	case t.Kind() == reflect.String:
		return object{"type": "string"}
	case t.Kind() == reflect.Bool:
		return object{"type": "boolean"}
	case t.Kind() == reflect.Float64:
		return object{"type": "number"}
	default:
		return object{"type": "integer"}
	}
}

func (w *schemaWriter) named(t reflect.Type) object {
	switch values := w.constants[t.Name()]; {
	case t == reflect.TypeFor[report.Metric]():
		return object{"type": "string", "examples": values}
	case t == reflect.TypeFor[report.Outcome]():
		// A report that was never judged has none.
		return object{"enum": append(slices.Clone(values), "")}
	case values != nil:
		return object{"enum": values}
	}
	properties, required := object{}, []string{}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		owner := t
		if depth := len(field.Index); depth > 1 {
			owner = t.FieldByIndex(field.Index[:depth-1]).Type
		}
		properties[name] = w.described(w.of(field.Type), owner.Name()+"."+field.Name)
		if options == "" {
			required = append(required, name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required}
}

func TestSchemaFollowsTheTypes(t *testing.T) {
	w := newSchemaWriter(t, "*.go")
	schema := w.named(reflect.TypeFor[report.Report]())
	properties := schema["properties"].(object)
	for _, neverNull := range []string{"comparisons", "targets", "pairings", "workloads"} {
		properties[neverNull].(object)["type"] = "array"
	}
	w.check(t, schema, "report.schema.json", report.SchemaVersion, "One run of perfgate.")
}

func TestTheSchemasOfHistoryFollowTheTypes(t *testing.T) {
	w := newSchemaWriter(t, "metric.go", "comparison.go", "profile.go", "../history/history.go")
	w.check(t, w.named(reflect.TypeFor[history.History]()), "history.schema.json", history.SchemaVersion,
		"How each workload changed along a line of commits.")
	w = newSchemaWriter(t, "metric.go", "../history/history.go", "../history/kept/kept.go")
	schema := w.named(reflect.TypeFor[kept.Store]())
	w.defs["Link"].(object)["properties"].(object)["rows"].(object)["items"] =
		w.described(w.of(reflect.TypeFor[kept.Row]()), "Row")
	w.check(t, schema, "kept.schema.json", kept.SchemaVersion,
		"The results of pushes, as the history branch keeps them.")
}

// check completes a schema, and compares it with the file of that name in docs.
func (w *schemaWriter) check(t *testing.T, schema object, name, version, about string) {
	t.Helper()
	schema["properties"].(object)["schema_version"] = object{"const": version}
	schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	schema["title"] = version
	schema["description"] = about + " Later releases may add properties, which a reader should ignore."
	schema["$defs"] = w.defs
	derived, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}

	path := filepath.Join(testkit.Root(t), "docs", name)
	if *updateSchema {
		if err := os.WriteFile(path, append(derived, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	published, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose := cmpopts.IgnoreMapEntries(func(key string, value any) bool {
		_, isText := value.(string)
		return key == "description" && isText
	})
	if diff := cmp.Diff(decodeObject(t, published), decodeObject(t, derived), prose); diff != "" {
		t.Errorf("run `go test ./gate/report -update-schema`; -published +derived:\n%s", diff)
	}
}

func decodeObject(t *testing.T, data []byte) object {
	t.Helper()
	var value object
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestSchemaRefusesWhatIsNotAReport(t *testing.T) {
	var valid bytes.Buffer
	r := report.Report{Verdict: report.VerdictPass, Comparisons: []report.Comparison{
		{Workload: "a", Metric: report.MetricTime, Status: report.StatusUnchanged, Interval: &[2]float64{1, 2}},
	}}
	if err := r.Encode(&valid); err != nil {
		t.Fatal(err)
	}
	testkit.ValidateReport(t, valid.Bytes())
	for old, broken := range map[string]string{
		`"pass"`: `"fine"`, `"unchanged"`: `"same"`, `[1,2]`: `[1]`, `"ratio":null`: `"ratio":"1"`,
		`"workload":"a",`: ``, report.SchemaVersion: "perfgate-report/2", `"targets":[]`: `"targets":null`,
	} {
		if testkit.CheckReport(t, []byte(strings.Replace(valid.String(), old, broken, 1))) == nil {
			t.Errorf("the schema accepts %s in place of %s", broken, old)
		}
	}
}
