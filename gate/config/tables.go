package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// maxTables bounds the tables of each kind.
const maxTables = 5000

// table is one of the file's arrays of tables.
type table struct {
	keys []string
	add  func(*Settings, *row)
}

func withSelector(keys ...string) []string {
	return append([]string{"workload", "tag", "package", "key"}, keys...)
}

var tables = map[string]table{
	"rule":       {withSelector("limit", "ceiling", "report-only"), (*Settings).addRule},
	"accept":     {withSelector("metric", "up-to", "reason"), (*Settings).addAcceptance},
	"comparison": {withSelector("name", "baselines", "candidate", "aggregate", "report-only"), (*Settings).addComparison},
	"target":     {[]string{"label", "revision", "source", "version", "julia"}, (*Settings).addTarget},
	"provider":   {[]string{"name", "command"}, (*Settings).addProvider},
}

func (s *Settings) applyTables(doc *document, name string) error {
	rows, ok := tableRows(doc.values[name])
	if !ok {
		return doc.at(toml.Key{name}, fmt.Errorf("write each %s as a table under [[%[1]s]]", name))
	}
	if len(rows) > maxTables {
		return fmt.Errorf("%s has %d [[%s]] tables, over the limit of %d", FileName, len(rows), name, maxTables)
	}
	for i, values := range rows {
		r := row{values: values}
		var summary []string
		for _, key := range sortedKeys(values) {
			if !slices.Contains(tables[name].keys, key) && r.err == nil {
				r.faulty, r.err = toml.Key{key}, strayKey(key, tables[name].keys)
			}
			summary = append(summary, key+" "+inline(values[key]))
		}
		tables[name].add(s, &r)
		if r.err != nil {
			return doc.through(name, i, len(rows)).at(append(toml.Key{name}, r.faulty...), fmt.Errorf("[[%s]]: %w", name, r.err))
		}
		s.describe(name, strings.Join(summary, "; "))
	}
	return nil
}

func strayKey(key string, valid []string) error {
	if _, ok := lookup(key); ok {
		return fmt.Errorf("%s is a setting of the whole run: move it above the first table", key)
	}
	return files.Unknown("key", key, valid)
}

func inline(value any) string {
	if entries, err := metricEntries(value); err == nil {
		return strings.Join(entries, ", ")
	}
	return fmt.Sprint(value)
}

func tableRows(value any) ([]map[string]any, bool) {
	items, isInline := value.([]any)
	rows, ok := value.([]map[string]any)
	for _, item := range items {
		values, ok := item.(map[string]any)
		if !ok {
			return nil, false
		}
		rows = append(rows, values)
	}
	return rows, ok || isInline || value == nil
}

// row reads one table, and keeps the first error.
type row struct {
	values map[string]any
	err    error
	// faulty is the key of the error, and empty when a key is missing.
	faulty toml.Key
}

func (r *row) fail(key string, err error) {
	if r.err == nil && err != nil {
		r.faulty, r.err = toml.Key{key}, fmt.Errorf("%s: %w", key, err)
	}
}

func (r *row) need(key string, present bool) {
	if r.err == nil && !present {
		r.err = fmt.Errorf("it needs %s", key)
	}
}

// read converts a key's value, and gives the zero value for an absent key.
func read[T any](r *row, key string, convert func(any) (T, error)) (value T) {
	if raw, ok := r.values[key]; ok {
		var err error
		value, err = convert(raw)
		r.fail(key, err)
	}
	return value
}

func boolean(value any) (bool, error) {
	truth, ok := value.(bool)
	return truth, require(ok, "expected true or false, found %s", kindOf(value))
}

func (r *row) selector() report.Selector {
	return report.Selector{
		Workload: read(r, "workload", text), Tag: read(r, "tag", text),
		Package: read(r, "package", text), Key: read(r, "key", text),
	}
}

func (s *Settings) addRule(r *row) {
	rule := report.Rule{Selector: r.selector(), ReportOnly: read(r, "report-only", boolean)}
	for _, key := range sortedKeys(bounds) {
		parsed, err := parseRules(read(r, key, metricEntries), func(_ *report.Rule, metric report.Metric, value string) error {
			return bounds[key](&rule, metric, value)
		})
		r.fail(key, err)
		if slices.ContainsFunc(parsed, func(entry report.Rule) bool { return entry.Workload != "" }) {
			r.fail(key, errors.New("give the pattern as the rule's workload"))
		}
	}
	_, reportOnly := r.values["report-only"]
	rule.Gated = reportOnly && !rule.ReportOnly
	r.need("limit, ceiling or report-only", rule.Limits != nil || rule.Ceilings != nil || reportOnly)
	s.Rules = append(s.Rules, rule)
}

func (s *Settings) addAcceptance(r *row) {
	accept := report.Acceptance{Selector: r.selector(), Reason: strings.TrimSpace(read(r, "reason", text))}
	// An empty one would select everything, and is more likely a template that was not filled in.
	for _, key := range withSelector("metric") {
		word, given := r.values[key].(string)
		r.fail(key, require(!given || strings.TrimSpace(word) != "", "it is empty; to accept all, leave the key out"))
	}
	var err error
	if name := read(r, "metric", text); name != "" {
		accept.Metric, err = parseMetric(name)
		r.fail("metric", err)
	}
	upTo := read(r, "up-to", scalar)
	r.need("up-to, the largest slowdown that it covers", upTo != "")
	r.need("a reason", accept.Reason != "")
	// An amount with a unit, rather than a percentage, covers a rise from zero.
	if _, unit, _ := splitQuantity(upTo); unit != "" && unit != "%" {
		r.need("a metric, since up-to is an amount", accept.Metric != "")
		accept.UpTo, accept.UpToValue = new(0.0), new(0.0)
		*accept.UpToValue, err = parseValue(accept.Metric, upTo)
	} else {
		accept.UpTo = new(0.0)
		*accept.UpTo, err = parseFraction(upTo)
	}
	r.fail("up-to", err)
	s.Accepted = append(s.Accepted, accept)
}

func (s *Settings) addComparison(r *row) {
	pairing := report.Pairing{
		Selector: r.selector(), Name: read(r, "name", text), Baselines: read(r, "baselines", textList),
		Candidate: read(r, "candidate", text), Gated: !read(r, "report-only", boolean),
	}
	r.need("baselines", len(pairing.Baselines) > 0 && !slices.Contains(pairing.Baselines, ""))
	if how := read(r, "aggregate", text); how != "" || len(pairing.Baselines) > 1 {
		pairing.Aggregation = cmp.Or(report.Aggregation(how), report.AggregateMedian)
		d, _ := lookup("aggregate")
		r.fail("aggregate", d.parse(&Settings{}, []string{string(pairing.Aggregation)}))
	}
	s.Comparisons = append(s.Comparisons, pairing)
}

func (s *Settings) addTarget(r *row) {
	target := Target{
		Label: read(r, "label", text), Revision: read(r, "revision", text), Source: read(r, "source", text),
		Version: read(r, "version", text), Julia: program(s.Repo, read(r, "julia", text)),
	}
	r.need("a revision", target.Revision != "")
	target.Label = cmp.Or(target.Label, target.Revision)
	if strings.HasPrefix(target.Source, ".") {
		target.Source = absolute(s.Repo, target.Source)
	}
	taken := slices.ContainsFunc(s.Targets, func(other Target) bool { return other.Label == target.Label })
	r.fail("label", require(!taken, "%q is used twice", target.Label))
	s.Targets = append(s.Targets, target)
}

func (s *Settings) addProvider(r *row) {
	provider := Provider{Name: read(r, "name", text), Command: read(r, "command", textList)}
	r.need("a name", provider.Name != "")
	_, isArray := r.values["command"].([]any)
	r.need(`a command, as an array such as ["python3", "perf/measure.py"]`, isArray && len(provider.Command) > 0 && provider.Command[0] != "")
	taken := slices.ContainsFunc(s.Providers, func(other Provider) bool { return other.Name == provider.Name })
	r.fail("name", require(!taken, "%q is used twice", provider.Name))
	s.Providers = append(s.Providers, provider)
}
