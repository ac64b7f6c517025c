package render_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/internal/sample"
)

func TestTerminalFindingsAreAtTheirLines(t *testing.T) {
	text := terminal(withFailure())
	var places []string
	for _, match := range regexp.MustCompile(`(?m)^(\S+:\d+): error: (\S+)`).FindAllStringSubmatch(text, -1) {
		places = append(places, match[1]+" "+match[2])
	}
	if want := []string{
		"src/ints.jl:7 write/ints", "src/floats.jl:46 parse/floats", "benchmark/benchmarks.jl:11 parse/dates",
	}; !slices.Equal(places, want) {
		t.Errorf("got %q, want %q", places, want)
	}
	inOrder(t, text, "BoundsError", "logs/pr-3.log", "12.4 µs → 31.0 µs", "scan_digits",
		"│ + digits = []", "concrete type",
		"Not settled", "Improved", "Unchanged, within the limit", "limit 5% (default)", "Unverified", "perfgate run")
}

func TestNoiseHidesNoLargeChange(t *testing.T) {
	r := sample.Pair()
	for i := range 30 {
		sample.Add(r, fmt.Sprint("noisy ", i), 0.9, sample.Cost{Time: 1000}, sample.Cost{Time: 1100})
	}
	timing(r, "loading", 1).Kind = report.KindLatency
	timing(r, "rewritten", 1.0/27)
	r.Policy.Rules = []report.Rule{{ReportOnly: true}}
	_, list, _ := strings.Cut(terminal(judged(r)), "Not gated\n")
	first, _, _ := strings.Cut(list, "\n")
	inOrder(t, first, "rewritten", "27.0× faster")
	lacks(t, list, "loading")
}

func TestColourChangesNoText(t *testing.T) {
	var b bytes.Buffer
	render.Terminal(&b, withFailure(), true)
	if plain := terminal(withFailure()); b.String() == plain || ansi.Strip(b.String()) != plain {
		t.Errorf("with colour:\n%s\nwithout:\n%s", &b, plain)
	}
}

func TestPlan(t *testing.T) {
	r := sample.Pair()
	timing(r, "解析", 1).Tags = []string{"core"}
	timing(r, "write", 1).Problems = map[string]report.Problem{"main": {Cause: report.CauseAbsent}}
	var b bytes.Buffer
	render.Plan(&b, &report.Plan{
		Package: r.Package, Targets: r.Targets, Workloads: r.Workloads,
		Pairings: append(r.Pairings, report.Pairing{
			Selector: report.Selector{Tag: "core"}, Name: "old", Baselines: []string{"v1", "v2"}, Aggregation: report.AggregateMinimum, Candidate: "pr",
		}),
		Policy: report.Policy{
			Rules:    []report.Rule{{Selector: report.Selector{Workload: "write"}, Ceilings: map[report.Metric]float64{"time": 2e6}, ReportOnly: true}},
			Accepted: []report.Acceptance{{UpTo: new(0.2), Reason: "safer"}},
		},
		Gates:    map[string]map[report.Metric]float64{"id:解析": {"bytes": 0.05, "time": 0.1}},
		Settings: []report.Setting{{Name: "budget", Value: "5m", Source: "perfgate.toml"}},
		Notes:    []string{"samples is ignored"},
	})
	const want = `Plan for Parsers: 2 workloads on 2 targets.

Targets
  main  1111111aaaaa  version 1.2.0  Julia 1.10.4
  pr    2222222bbbbb  version 1.2.0  Julia 1.10.4

Comparisons
  pr  against main                     all workloads  gated
  pr  against old (minimum of v1, v2)  tag core       shown only

Workloads
  解析   benchmark  time 10%, bytes 5%  benchmark/benchmarks.jl:10  tags core
  write  benchmark  not gated           benchmark/benchmarks.jl:11  absent on main

Rules, of which the last match wins
  write  time at most 2.00 ms, shown only

Accepted regressions
  all workloads  up to 20%  safer

Settings
  budget  5m  (perfgate.toml)

Notes
  - samples is ignored
`
	if b.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &b, want)
	}
}

func TestProgress(t *testing.T) {
	play := func(interactive bool) (text string) {
		synctest.Test(t, func(*testing.T) {
			var b bytes.Buffer
			p := render.NewProgress(&b, interactive)
			p.Update(report.Progress{Phase: "preparing"})
			time.Sleep(2100 * time.Millisecond)
			p.Update(report.Progress{Phase: "round 1", Settled: 5, Total: 20, Remaining: 30 * time.Second})
			p.Update(report.Progress{Phase: "round 1", Settled: 10, Total: 20, Remaining: 30 * time.Second})
			time.Sleep(1100 * time.Millisecond)
			p.Close()
			p.Close()
			p.Update(report.Progress{Phase: "too late"})
			text = b.String()
		})
		return text
	}
	if got, want := play(false), "[0s] preparing\n[2s] round 1, 5 of 20 settled, about 30s left\n"; got != want {
		t.Errorf("in a log: %q, want %q", got, want)
	}
	live := play(true)
	inOrder(t, live, "[1s] preparing", "████████░░░░░░░░ [3s] round 1, 10 of 20 settled, about 29s left")
	if strings.Contains(live, "\n") || !strings.HasSuffix(live, "\r"+ansi.EraseEntireLine) {
		t.Errorf("the terminal is not left clean: %q", live)
	}
}

func TestAPlannedCeilingIsAGate(t *testing.T) {
	var b bytes.Buffer
	render.Plan(&b, &report.Plan{Workloads: []report.Workload{{ID: "w", Name: "w"}}, Ceilings: map[string]map[report.Metric]float64{"w": {"time": 2e6}}})
	if got := b.String(); !strings.Contains(got, "time at most 2") || strings.Contains(got, "not gated") {
		t.Error(got)
	}
}

func TestBisectNamesTheCommitInWords(t *testing.T) {
	r := sample.Pair()
	timing(r, "parse", 2)
	commit := report.Target{Label: "2222222", Commit: sample.Head, Subject: "Simplify the parser\x1b[2J", Author: "Ada"}
	var b bytes.Buffer
	render.BisectStep(&b, commit, &judged(r).Comparisons[0], "", 3)
	render.BisectAnswer(&b, r.Comparisons[:1], []report.Target{commit}, nil)
	inOrder(t, b.String(), "(3 commits left)  Simplify the parser\n", sample.Head+" Simplify the parser (Ada)\n")
}
