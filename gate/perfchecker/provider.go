package perfchecker

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/stats"
)

const (
	resultVersion = "perfchecker-provider-result/1"
	// MaxResultBytes bounds what a provider writes.
	MaxResultBytes = 32 << 20
	maxMetrics     = 1000
	// maxValue keeps sums and ratios finite, without which a report cannot be saved.
	maxValue = 1e100
)

// definition says what the observations that name it measure.
type definition struct{ ID, Metric, Unit, Preference string }

type observation struct {
	Case       string `json:"case_id"`
	Target     string `json:"target_id"`
	Metric     string
	Unit       string
	Definition string `json:"measurement_definition"`
	Value      *float64
}

type diagnostic struct {
	Case              string `json:"case_id"`
	Target            string `json:"target_id"`
	Rule              string `json:"rule_id"`
	Severity, Message string
}

// custom describes the metric. With no preference, a throughput is better when higher.
func (d definition) custom() (report.CustomMetric, error) {
	metric := report.CustomMetric{Unit: d.Unit}
	switch preference := strings.ToLower(d.Preference); {
	case preference == "":
		metric.HigherIsBetter = strings.Contains(d.Metric, "throughput") || strings.HasSuffix(d.Unit, "/s")
	case strings.HasPrefix(preference, "higher"):
		metric.HigherIsBetter = true
	case !strings.HasPrefix(preference, "lower"):
		return metric, fmt.Errorf("the preference of %.80q is %.80q, and must be lower or higher", d.ID, d.Preference)
	}
	return metric, nil
}

// definitions are keyed by ID.
type definitions map[string]definition

func indexDefinitions(list []definition) (definitions, error) {
	if len(list) > maxMetrics {
		return nil, fmt.Errorf("%d measurement definitions are over the limit of %d", len(list), maxMetrics)
	}
	index := definitions{}
	for _, d := range list {
		if _, taken := index[d.ID]; taken || d.ID == "" {
			return nil, fmt.Errorf("each measurement definition needs an id of its own, and one has %.80q", d.ID)
		}
		if !strings.Contains(d.Metric, ".") {
			return nil, fmt.Errorf("the metric %.80q needs a dot in its name, as in db.queries", d.Metric)
		}
		index[d.ID] = d
	}
	return index, nil
}

// of returns an observation's definition, if the two agree.
func (index definitions) of(o observation) (definition, error) {
	d, ok := index[o.Definition]
	switch {
	case !ok:
		return d, fmt.Errorf("an observation names the measurement definition %.80q, which is not there", o.Definition)
	case o.Metric != d.Metric || o.Unit != d.Unit:
		return d, fmt.Errorf("an observation of %.80q in %.80q does not match its definition, %.80q in %.80q", o.Metric, o.Unit, d.Metric, d.Unit)
	case o.Value == nil:
		return d, fmt.Errorf("an observation of %.80q has no value", o.Metric)
	case math.Abs(*o.Value) > maxValue:
		return d, fmt.Errorf("an observation of %.80q is %g, over the limit of %g", o.Metric, *o.Value, maxValue)
	}
	return d, nil
}

// Result is what one run of a provider measured.
type Result struct {
	Metrics map[report.Metric]report.CustomMetric
	// Values holds the median of each metric's observations.
	Values   map[report.Metric]float64
	Warnings []string
}

// ParseResult reads the file that a provider wrote when it was asked for that case.
func ParseResult(data []byte, caseID string) (Result, error) {
	var file struct {
		SchemaVersion string `json:"schema_version"`
		State         string
		Definitions   []definition `json:"measurement_definitions"`
		Observations  []observation
		Diagnostics   []diagnostic
		Warnings      []string
	}
	if err := files.DecodeJSON(data, &file); err != nil {
		return Result{}, err
	}
	index, err := indexDefinitions(file.Definitions)
	if err := cmp.Or(checkVersion(file.SchemaVersion, resultVersion), err); err != nil {
		return Result{}, err
	}
	if i := slices.IndexFunc(file.Diagnostics, func(d diagnostic) bool { return d.Severity == "error" }); i >= 0 {
		return Result{}, fmt.Errorf("it reports an error: %.400s", file.Diagnostics[i].Message)
	}
	if file.State != "" && file.State != "complete" {
		return Result{}, fmt.Errorf("its state is %.80q", file.State)
	}
	observations, err := ofCase(file.Observations, caseID)
	if err != nil {
		return Result{}, err
	}
	result := Result{Metrics: map[report.Metric]report.CustomMetric{}, Values: map[report.Metric]float64{}, Warnings: file.Warnings}
	values, defined := map[report.Metric][]float64{}, map[report.Metric]string{}
	for _, o := range observations {
		d, err := index.of(o)
		if err != nil {
			return Result{}, err
		}
		metric := report.Metric(d.Metric)
		if known, ok := defined[metric]; ok && known != d.ID {
			return Result{}, fmt.Errorf("it measures %.80q in two ways, %.80q and %.80q; give each its own metric", metric, known, d.ID)
		}
		if result.Metrics[metric], err = d.custom(); err != nil {
			return Result{}, err
		}
		defined[metric], values[metric] = d.ID, append(values[metric], *o.Value)
	}
	for metric, all := range values {
		result.Values[metric] = stats.Median(all)
	}
	return result, nil
}

// ofCase picks one case's observations, since a median over several would hide a change in one.
func ofCase(observations []observation, caseID string) ([]observation, error) {
	cases := map[string][]observation{}
	for _, o := range observations {
		cases[cmp.Or(o.Case, caseID)] = append(cases[cmp.Or(o.Case, caseID)], o)
	}
	switch {
	case len(cases) == 0:
		return nil, errors.New("it has no observations")
	case len(cases) == 1:
		return observations, nil
	case cases[caseID] != nil:
		return cases[caseID], nil
	}
	return nil, fmt.Errorf("it has several cases, %.200s; declare a provider with the name of each", strings.Join(slices.Sorted(maps.Keys(cases)), ", "))
}
