package githubtest

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
)

var descriptions sync.Map

// describe loads GitHub's OpenAPI description once.
func describe(file string) (*openapi3.T, error) {
	load, _ := descriptions.LoadOrStore(file, sync.OnceValues(func() (*openapi3.T, error) { return extract(file) }))
	return load.(func() (*openapi3.T, error))()
}

var reference = regexp.MustCompile(`"#/components/([^/"]+)/([^/"]+)"`)

// extract keeps the paths that the server has and what they refer to. The
// whole description takes seconds to load.
func extract(file string) (*openapi3.T, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	type description struct {
		Version    string                                `json:"openapi"`
		Paths      map[string]json.RawMessage            `json:"paths"`
		Components map[string]map[string]json.RawMessage `json:"components"`
	}
	var whole description
	if err := json.Unmarshal(data, &whole); err != nil {
		return nil, err
	}
	part := description{whole.Version, map[string]json.RawMessage{}, map[string]map[string]json.RawMessage{}}
	var follow func(json.RawMessage)
	follow = func(text json.RawMessage) {
		for _, match := range reference.FindAllStringSubmatch(string(text), -1) {
			kind, name := match[1], match[2]
			if part.Components[kind] == nil {
				part.Components[kind] = map[string]json.RawMessage{}
			}
			if _, seen := part.Components[kind][name]; !seen {
				part.Components[kind][name] = whole.Components[kind][name]
				follow(whole.Components[kind][name])
			}
		}
	}
	for operation := range operations {
		_, path, _ := strings.Cut(operation, " ")
		if part.Paths[path] = whole.Paths[path]; part.Paths[path] == nil {
			return nil, fmt.Errorf("GitHub's description has no path %s", path)
		}
		follow(whole.Paths[path])
	}
	if data, err = json.Marshal(part); err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(data)
}

// object is a JSON object.
type object = map[string]any

// complete adds the members that a schema requires and value leaves out, so
// that a handler states only those that matter.
func complete(schema *openapi3.Schema, value any) any {
	if len(schema.AllOf) > 0 {
		// The other parts add only members that may be left out.
		schema = schema.AllOf[0].Value
	}
	switch given := value.(type) {
	case []object:
		items := make([]any, len(given))
		for i, item := range given {
			items[i] = complete(schema.Items.Value, item)
		}
		return items
	case object:
		whole := object{}
		for _, name := range schema.Required {
			// The description requires a few members that it does not describe.
			if whole[name] = ""; schema.Properties[name] != nil {
				whole[name] = filler(schema.Properties[name].Value)
			}
		}
		for name, member := range given {
			whole[name] = complete(schema.Properties[name].Value, member)
		}
		return whole
	default:
		return value
	}
}

func filler(schema *openapi3.Schema) any {
	switch {
	case schema.Nullable:
		return nil
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Type.Is("object"):
		return complete(schema, object{})
	case schema.Type.Is("array"):
		return []any{}
	case schema.Type.Is("boolean"):
		return false
	case schema.Format == "date-time":
		return someTime
	case schema.Type.Is("string"):
		return strings.Repeat("0", int(schema.MinLength))
	default:
		return 0
	}
}

const someTime = "2026-01-01T00:00:00Z"
