package config_test

import (
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
)

type amounts = map[report.Metric]float64

func named(pattern string) report.Selector { return report.Selector{Workload: pattern} }

func TestWaysToWriteALimitAgree(t *testing.T) {
	want := []report.Rule{{Limits: amounts{"time": 0.007}}}
	for _, flag := range []string{"time=0.7%", "time = 0.7 %", "time=0.7\u00a0%", "time=0.007", "time=+.7%", "time=7e-3"} {
		same(t, want, load(t, "", "--limit", flag).Policy().Rules)
	}
	for _, file := range []string{
		`limit = "time=0.7%"`, `limit = ["time=0.007"]`, `limit = { time = "0.7 %" }`, `limit.time = 0.007`,
		"[limit]\ntime = 0.007", "[[rule]]\n[rule.limit]\ntime = '0.7%'", `rule = [{ limit = "time=0.7%" }]`,
	} {
		same(t, want, load(t, file).Policy().Rules)
	}
}

func TestEntries(t *testing.T) {
	same(t, []report.Rule{
		{Limits: amounts{"time": 1.5}},
		{Limits: amounts{"db.rows": 0}},
		{Selector: named("Base::f(n=1, m=2)"), Limits: amounts{"bytes": 0.1}},
		{Ceilings: amounts{"time": 2e6}},
		{Ceilings: amounts{"gc_time": 0}},
		{Ceilings: amounts{"load_time": 1500}},
		{Ceilings: amounts{"bytes": 1024}},
		{Selector: named("parse/*"), Ceilings: amounts{"allocations": 0}},
		{Selector: named("io"), ReportOnly: true},
	}, load(t, "",
		"--limit", "Base::f(n=1, m=2):bytes=10%", "--limit", "time=150%, db.rows=0", "--report-only", "io",
		"--ceiling", "time=2ms,gc_time=0,load_time=1.5 µs,bytes=1KiB", "--ceiling", "parse/*:allocations=0",
	).Policy().Rules)
}

func TestFlagsFollowTheFilesRules(t *testing.T) {
	same(t, []report.Rule{
		{Limits: amounts{"bytes": 0.01}},
		{Limits: amounts{"db.rows": 0.03}},
		{Limits: amounts{"time": 0.02}},
		{Selector: report.Selector{Tag: "hot"}, Limits: amounts{"time": 0.04}},
		{Limits: amounts{"time": 0.2}},
	}, load(t, "limit = { time = '2%', bytes = '1%', db.rows = '3%' }\n[[rule]]\ntag = 'hot'\nlimit.time = '4%'",
		"--limit", "time=20%").Policy().Rules)
}

func TestARuleCanGateWhatTheFileOnlyShows(t *testing.T) {
	const rule = "[[rule]]\nworkload = 'hot'\nreport-only = false"
	shown, gated := report.Rule{Selector: named("*"), ReportOnly: true}, report.Rule{Selector: named("hot"), Gated: true}
	same(t, []report.Rule{shown, gated}, load(t, "report-only = '*'\n"+rule).Policy().Rules)
	same(t, []report.Rule{gated, shown}, load(t, rule, "--report-only", "*").Policy().Rules)
}

func TestBadEntries(t *testing.T) {
	for _, c := range [][3]string{
		{"--limit", "time=5", `"5" is ambiguous: write 5% or 500%`},
		{"--limit", "time=1.05", "ambiguous"},
		{"--limit", "time=-5%", "not a percentage"},
		{"--limit", "time=NaN", "not a percentage"},
		{"--limit", "time=1e999%", "not a percentage"},
		{"--limit", "time=2ms", "not a percentage"},
		{"--limit", "time=0,5%", "has a comma in a number"},
		{"--ceiling", "a:allocations=1,000", "has a comma in a number"},
		{"--limit", "5%", "names no metric"},
		{"--limit", "tmie=5%", `the nearest is "time"`},
		{"--limit", "allocs=5%", `the nearest is "allocations"`},
		{"--limit", "time=5%,parse:bytes=1%", "joins several entries"},
		{"--limit", "parse:time=5%,bytes=1%", "joins several entries"},
		{"--ceiling", "time=2", "not a time"},
		{"--ceiling", "bytes=5%", "not a size"},
		{"--ceiling", "allocations=1KiB", "not a count"},
	} {
		_, err := fromFlags(c[0], c[1])
		wantError(t, err, c[2])
	}
}
