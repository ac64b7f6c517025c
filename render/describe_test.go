package render_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/internal/sample"
)

func TestValue(t *testing.T) {
	for _, c := range []struct {
		value      float64
		unit, want string
	}{
		{0, "ns", "0 ns"}, {0.25, "ns", "0.250 ns"}, {9.996, "ns", "10.0 ns"}, {999.4, "ns", "999 ns"}, {999.7, "ns", "1.00 µs"},
		{1.25e6, "ns", "1.25 ms"}, {4e12, "ns", "4,000 s"}, {1023, "B", "1023 B"}, {1024, "B", "1.00 KiB"}, {12.5, "B", "12.5 B"},
		{3 << 30, "B", "3.00 GiB"}, {1234567, "count", "1,234,567"}, {2.5, "count", "2.50"}, {-1500, "req/s", "-1,500 req/s"}, {1e300, "", "1e+300"},
	} {
		if got := render.Value(c.value, c.unit); got != c.want {
			t.Errorf("Value(%v, %q) = %q, want %q", c.value, c.unit, got, c.want)
		}
	}
}

func TestDescribe(t *testing.T) {
	row := func(metric report.Metric, before, after float64, edit func(*report.Comparison)) *report.Comparison {
		c := &report.Comparison{
			Workload: "w", Metric: metric, Unit: metric.Unit(), Baseline: "main", Status: report.StatusRegressed,
			Gated: true, Limit: 0.05, BaselineValue: &before, CandidateValue: &after,
		}
		if before > 0 {
			c.Ratio = new(after / before)
		}
		if edit != nil {
			edit(c)
		}
		return c
	}
	for want, c := range map[string]*report.Comparison{
		"w is 31% slower: 100 ns → 131 ns, against main, 95% interval +28% to +34%, limit 5% (default)": row("time", 100, 131, func(c *report.Comparison) {
			c.Interval, c.DefaultLimit = &[2]float64{1.28, 1.34}, true
		}),
		"w is 4.00× faster: 100 ns → 25.0 ns, against main, 95% interval 2.00× to 5.00×, limit 5%": row("time", 100, 25, func(c *report.Comparison) {
			c.Interval = &[2]float64{0.2, 0.5}
		}),
		"w is allocating 3.00× more memory: 16 B → 48 B, against main, limit 5%": row("bytes", 16, 48, nil),
		"w is making 25% fewer allocations: 4 → 3, against main, limit 5%":       row("allocations", 4, 3, nil),
		"w allocations went from zero to 1, against main, limit 5%":              row("allocations", 0, 1, nil),
		"w bytes went down to zero: 16 B → 0 B, against main, limit 5%":          row("bytes", 16, 0, nil),
		"w bytes did not change: 0 B → 0 B, against main, limit 5%":              row("bytes", 0, 0, nil),
		"w load time is 50% slower: 100 ms → 150 ms, against main, not gated":    row("load_time", 1e8, 1.5e8, func(c *report.Comparison) { c.Gated = false }),
		"w rate is 20% lower (worse): 500 req/s → 400 req/s, against main, limit 5%": row("rate", 500, 400, func(c *report.Comparison) {
			c.Unit, c.HigherIsBetter = "req/s", true
		}),
		"w is 10% slower: 10.0 ns → 11.0 ns, against 1111111aaaaa, limit 5%": row("time", 10, 11, func(c *report.Comparison) { c.Baseline = sample.Base }),
		"w was not compared; no GPU": {Workload: "w", Status: report.StatusUnavailable, Reason: "no GPU"},
	} {
		if got := render.Describe(c); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

// shellWords has a real shell split a command.
func shellWords(t *testing.T, command string) []string {
	t.Helper()
	shell := exec.Command(testkit.Tool(t, "sh"), "-c", `perfgate() { printf '%s\0' "$@"; }; `+command)
	shell.Dir = t.TempDir()
	out, err := shell.Output()
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

func TestReproduceSelectsItsWorkload(t *testing.T) {
	for _, name := range []string{"a/b", "a b", "it's", "x*y?", `back\slash`, "-n", "~", "α", "$(echo no)", sample.Hostile} {
		r := sample.Pair()
		timing(r, name, 2)
		command := render.Reproduce(r, judged(r).Comparisons[0])
		lacks(t, command, "\n", "\x1b", "##[")
		words := shellWords(t, command)
		if want := []string{"run", "--baseline", sample.Base, "--candidate", sample.Head}; !slices.Equal(words[:5], want) {
			t.Errorf("%q, want it to start %q", words, want)
		}
		pattern := strings.TrimPrefix(words[len(words)-1], "--only=")
		if !report.Match(pattern, name) || report.Match(pattern, "xzzyz") || strings.HasPrefix(name, "-") != (len(words) == 6) {
			t.Errorf("%q does not select exactly %q", words, name)
		}
	}
}

func TestReproduceNamesTargetsThatDoNotMove(t *testing.T) {
	r := sample.Pair()
	r.Run.Subdir, r.Run.Flags = "lib/My Package", []string{"--limit", "time=10%"}
	r.Targets = []report.Target{
		{Label: "latest-release", Kind: report.TargetRelease, Version: "1.4.0"},
		{Label: "acme/fork@fast", Kind: report.TargetCommit, Commit: sample.Base},
		{Label: "lts", Kind: report.TargetCommit, Commit: sample.Base, Configured: true},
		{Label: report.WorkingTree, Kind: report.TargetWorkingTree, Commit: sample.Head, Dirty: true},
	}
	r.Pairings = []report.Pairing{
		{Baselines: []string{"latest-release"}, Candidate: report.WorkingTree, Gated: true},
		{Baselines: []string{"acme/fork@fast"}, Candidate: report.WorkingTree, Gated: true},
		{Baselines: []string{"lts"}, Candidate: report.WorkingTree, Gated: true},
	}
	want := "perfgate run --repo 'lib/My Package' --limit time=10% --baseline 1.4.0 --baseline acme/fork@" + sample.Base + " --baseline lts --candidate working-tree"
	if got := render.Reproduce(r); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestReproduceKeepsGroupsAndReferences(t *testing.T) {
	r := sample.Release(2, 4)
	r.Pairings = []report.Pairing{
		{Baselines: []string{"v1.0.0", "v1.1.0"}, Aggregation: report.AggregateMinimum, Candidate: "HEAD", Gated: true},
		{Baselines: []string{"v1.2.0"}, Candidate: "HEAD"},
	}
	const group = "perfgate run --baseline v1.0.0 --baseline v1.1.0 --aggregate minimum "
	inOrder(t, terminal(judged(r)), group+"--candidate "+sample.Head+" --only 'group 0/case 1'\n")
	if got := render.Reproduce(r); got != group+"--reference v1.2.0 --candidate "+sample.Head {
		t.Error(got)
	}
}
