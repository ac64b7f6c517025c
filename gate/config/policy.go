package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// Policy returns the file's rules followed by those of the flags or inputs,
// which therefore win wherever both set the same metric.
func (s *Settings) Policy() report.Policy {
	// Loading has refused the entries that do not parse.
	limits, _ := parseRules(s.Limit, setLimit)
	ceilings, _ := parseRules(s.Ceiling, setCeiling)
	var shown []report.Rule
	for _, pattern := range s.ReportOnly {
		shown = append(shown, report.Rule{Selector: report.Selector{Workload: pattern}, ReportOnly: true})
	}
	rules := slices.Concat(s.Rules, limits, ceilings, shown)
	if s.Source("report-only") == FileName {
		rules = slices.Concat(shown, s.Rules, limits, ceilings)
	}
	implied := func(name string) bool {
		return s.Profile == perfchecker.ProfileRelease && s.Source(name) == SourceDefault
	}
	return report.Policy{
		Strict: s.Strict || implied("strict"), Full: s.Full || implied("full"), RequireMeasured: s.RequireMeasured,
		Rules: rules, MinWorkers: s.MinWorkers, Accepted: slices.Clone(s.Accepted), Rough: s.Rough,
	}
}

// bound adds a limit or a ceiling to a rule.
type bound func(rule *report.Rule, metric report.Metric, value string) error

var bounds = map[string]bound{"limit": setLimit, "ceiling": setCeiling}

func setLimit(rule *report.Rule, metric report.Metric, value string) error {
	fraction, err := parseFraction(value)
	if rule.Limits == nil {
		rule.Limits = map[report.Metric]float64{}
	}
	rule.Limits[metric] = fraction
	return err
}

func setCeiling(rule *report.Rule, metric report.Metric, value string) error {
	ceiling, err := parseValue(metric, value)
	if rule.Ceilings == nil {
		rule.Ceilings = map[report.Metric]float64{}
	}
	rule.Ceilings[metric] = ceiling
	return err
}

// parseValue reads an amount of a metric, and returns it in the metric's unit.
func parseValue(metric report.Metric, value string) (float64, error) {
	switch {
	case !slices.Contains(report.Metrics, metric):
		return parseQuantity(value, noUnit, "a plain number, in the provider's own unit")
	case metric.Unit() == report.UnitBytes:
		return parseQuantity(value, sizeUnits, "a size such as 512B or 1KiB")
	case metric.Unit() == report.UnitCount:
		return parseQuantity(value, countUnits, "a count such as 0 or 12")
	default:
		return parseQuantity(value, timeUnits, "a time such as 500ns or 2ms")
	}
}

// joinedEntry matches a METRIC=VALUE that another entry follows.
var joinedEntry = regexp.MustCompile(`(^|:)\s*(\w*time|bytes|allocations)\s*=[^,:]*,`)

// commaInNumber matches a value such as 2,5% or 1,000.
var commaInNumber = regexp.MustCompile(`=\s*\d[\d,.]*,\d[^=]*$`)

// parseRules reads entries of the form [PATTERN:]METRIC=VALUE. Commas may join
// several that have no pattern, since a pattern can have commas of its own.
func parseRules(entries []string, set bound) ([]report.Rule, error) {
	var rules []report.Rule
	for _, entry := range entries {
		if commaInNumber.MatchString(entry) {
			return nil, fmt.Errorf("%q has a comma in a number; write 2.5 or 1000", entry)
		}
		several := []string{entry}
		if !strings.Contains(entry, ":") {
			several = pieces(entry, ",")
		} else if joinedEntry.MatchString(entry) {
			return nil, fmt.Errorf("%q joins several entries; give each one that has a pattern by itself", entry)
		}
		for _, one := range several {
			rule, err := parseRule(one, set)
			if err != nil {
				return nil, err
			}
			rules = append(rules, rule)
		}
	}
	// The last match wins, so entries for all workloads go before narrower ones.
	slices.SortStableFunc(rules, func(a, b report.Rule) int { return min(len(a.Workload), 1) - min(len(b.Workload), 1) })
	return rules, nil
}

func parseRule(entry string, set bound) (report.Rule, error) {
	var rule report.Rule
	equals := strings.LastIndex(entry, "=")
	if equals < 0 {
		return rule, fmt.Errorf("%q names no metric; write METRIC=VALUE, as in time=…", entry)
	}
	colon := strings.LastIndex(entry[:equals], ":")
	metric, err := parseMetric(strings.TrimSpace(entry[colon+1 : equals]))
	if err != nil {
		return rule, err
	}
	rule.Workload = strings.TrimSpace(entry[:max(colon, 0)])
	if err := set(&rule, metric, strings.TrimSpace(entry[equals+1:])); err != nil {
		return rule, fmt.Errorf("%s: %w", metric, err)
	}
	return rule, nil
}

// parseMetric accepts a built-in metric, or a provider's own, which has a dot.
func parseMetric(name string) (report.Metric, error) {
	if slices.Contains(report.Metrics, report.Metric(name)) || strings.Contains(name, ".") && !strings.ContainsAny(name, "=,") {
		return report.Metric(name), nil
	}
	var valid []string
	for _, metric := range report.Metrics {
		valid = append(valid, string(metric))
	}
	return "", files.Unknown("metric", name, valid)
}
