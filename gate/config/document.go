package config

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/BurntSushi/toml"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// document is a parsed perfgate.toml.
type document struct {
	text   string
	values map[string]any
}

func parseDocument(data []byte) (*document, error) {
	doc := &document{}
	if _, err := files.DecodeTOML(FileName, data, &doc.values); err != nil {
		return nil, err
	}
	text, err := files.Text(data)
	doc.text = string(text)
	return doc, err
}

// through returns the document up to the end of one [[name]] table, of which
// there are count, so that the last line of a key is the one in that table.
func (doc *document) through(name string, index, count int) *document {
	headers := regexp.MustCompile(`(?m)^[ \t]*\[\[[ \t]*`+name+`[ \t]*\]\]`).FindAllStringIndex(doc.text, -1)
	if len(headers) != count || index+1 == count {
		return doc
	}
	return &document{text: doc.text[:headers[index+1][0]]}
}

// at puts the file's name and the key's line before an error.
func (doc *document) at(key toml.Key, err error) error {
	if line := files.TOMLLine(doc.text, key); line > 0 {
		return fmt.Errorf("%s:%d: %w", FileName, line, err)
	}
	return fmt.Errorf("%s: %w", FileName, err)
}

// scalar gives a string, number or boolean as a flag would spell it.
func scalar(value any) (string, error) {
	switch value := value.(type) {
	case string, int64, bool:
		return fmt.Sprint(value), nil
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), nil
	default:
		return "", fmt.Errorf("expected a single value, found %s", kindOf(value))
	}
}

// text insists on a string, since TOML reads an unquoted 1.10 as 1.1.
func text(value any) (string, error) {
	word, ok := value.(string)
	if !ok {
		return "", fmt.Errorf("expected text in quotes, found %s", kindOf(value))
	}
	return word, nil
}

// textList reads an array of strings, or one string.
func textList(value any) ([]string, error) {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	list := make([]string, len(items))
	for i, item := range items {
		var err error
		if list[i], err = text(item); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// metricEntries reads a table of metrics, or a list of METRIC=VALUE, as such a list.
func metricEntries(value any) ([]string, error) {
	table, ok := value.(map[string]any)
	if !ok {
		entries, err := textList(value)
		if err != nil {
			return nil, fmt.Errorf(`expected a table by metric, such as { time = "…" }, found %s`, kindOf(value))
		}
		return entries, nil
	}
	var entries []string
	for _, metric := range sortedKeys(table) {
		// A provider's metric, written without quotes, is a dotted key.
		if inner, ok := table[metric].(map[string]any); ok {
			rest, err := metricEntries(inner)
			if err != nil {
				return nil, err
			}
			for _, entry := range rest {
				entries = append(entries, metric+"."+entry)
			}
			continue
		}
		word, err := scalar(table[metric])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", metric, err)
		}
		entries = append(entries, metric+"="+word)
	}
	return entries, nil
}

func kindOf(value any) string {
	switch value.(type) {
	case string:
		return "text"
	case int64, float64:
		return "a number"
	case bool:
		return "a boolean"
	case []any, []map[string]any:
		return "an array"
	case map[string]any:
		return "a table"
	default:
		return "a date"
	}
}
