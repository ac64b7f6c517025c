package gate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// providerScript reports each "metric preference value" line of the file that is named after its case.
const providerScript = `test -z "$PROVIDER_TEST_TOKEN" && test -f "$JULIA_PROJECT/Manifest.toml" || exit 9
test -f "src/$PERFCHECKER_CASE_ID" || { echo "no figures" >&2; exit 3; }
while read -r metric preference value; do
  definitions="$definitions$comma{\"id\":\"$metric/v1\",\"metric\":\"$metric\",\"unit\":\"1\",\"preference\":\"$preference\"}"
  observations="$observations$comma{\"metric\":\"$metric\",\"unit\":\"1\",\"value\":$value,\"measurement_definition\":\"$metric/v1\"}"
  comma=,
done < "src/$PERFCHECKER_CASE_ID"
echo "{\"schema_version\":\"perfchecker-provider-result/1\",\"measurement_definitions\":[$definitions],\"observations\":[$observations]}" > "$PERFCHECKER_OUTPUT"
`

func withProviders(t *testing.T, repo *testkit.Repo, limits []string, names ...string) *config.Settings {
	t.Helper()
	testkit.Tool(t, "sh")
	s := settingsFor(t, repo)
	s.Limit = limits
	for _, name := range names {
		s.Providers = append(s.Providers, config.Provider{Name: name, Command: []string{"sh", "perf/provider.sh"}})
	}
	return s
}

func TestProviders(t *testing.T) {
	t.Setenv("PROVIDER_TEST_TOKEN", "not for providers")
	repo := history(t, map[string]string{
		"body": "", "src/db": "db.queries lower 10\ndb.score higher 100\ndb.rows lower 5\n",
		"src/dropped": "a.shown lower 1\ndb.queries lower 1\n", "src/garbled": "db.queries lower 1\n",
	}, map[string]string{
		"perf/provider.sh": providerScript, "src/db": "db.queries lower 5\ndb.score higher 50\ndb.rows lower 50\ndb.new lower 1\n",
		"src/dropped": "a.shown lower 1\n", "src/garbled": "db.queries lower NaN\n",
	})
	s := withProviders(t, repo, []string{"db.queries=5%", "db.score=5%"}, "db", "dropped", "garbled", "missing")
	s.Providers = append(s.Providers, config.Provider{Name: "silent", Command: []string{"sh", "-c", ":"}})
	r := judged(t, s, report.VerdictFailed)
	for _, want := range []report.Comparison{
		{Workload: "db", Metric: "db.score", Status: report.StatusRegressed, Gated: true},
		{Workload: "db", Metric: "db.queries", Status: report.StatusImproved, Gated: true},
		{Workload: "dropped", Metric: "a.shown", Status: report.StatusUnavailable, Gated: true, Reason: "does not report db.queries"},
		{Workload: "garbled", Metric: "db.queries", Status: report.StatusFailed, Gated: true, Reason: "result cannot be used"},
		{Workload: "missing", Metric: "db.queries", Status: report.StatusUnavailable, Gated: true,
			Reason: "exit status 3): no figures"},
		{Workload: "silent", Metric: "db.queries", Status: report.StatusUnavailable, Gated: true, Reason: "wrote no file"},
	} {
		if got := rowOf(t, r, want.Workload, want.Metric); got.Status != want.Status || got.Gated != want.Gated || !strings.Contains(got.Reason, want.Reason) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	}
	if rows := rowOf(t, r, "db", "db.rows"); rows.Gated || *rows.CandidateValue != 50 {
		t.Errorf("a metric with no limit is %+v", rows)
	}
	wantText(t, strings.Join(workloadNamed(t, r, "db").Notes, "\n"), "does not report db.new")

	plan, err := gate.Plan(t.Context(), s, nil)
	if err != nil || len(plan.Gates[`provider "db"`]) != 2 {
		t.Errorf("the plan is %+v: %v", plan, err)
	}

	r = judged(t, withProviders(t, repo, []string{"db.querys=5%"}, "db"), report.VerdictError)
	wantText(t, r.Reason, "db.querys has a limit, and no workload reports it")
}

func TestBisectSkipsWhatDoesNotBuild(t *testing.T) {
	t.Parallel()
	// Only the last commit has the suite.
	repo := history(t,
		map[string]string{"body": "", "src/db": "db.queries lower 10\n"},
		map[string]string{"body": "# harmless"},
		map[string]string{"body": "# harmless too"},
		map[string]string{"body": "not ( julia"},
		map[string]string{"body": "# mended"},
		map[string]string{"src/db": "db.queries lower 20\n", "perf/provider.sh": providerScript})
	s := withProviders(t, repo, []string{"db.queries=5%"}, "db")
	s.Baseline = []string{"HEAD~5"}
	var steps []string
	found, err := (&gate.Bisector{Settings: s, Stepped: func(step gate.Step) {
		outcome := "skipped"
		if step.Row != nil {
			outcome = string(step.Row.Status)
		}
		steps = append(steps, repo.Git("log", "-1", "--format=%s", step.Commit.Commit)+" "+outcome)
	}}).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(steps, "commit 3 skipped") || steps[len(steps)-1] != "commit 4 unchanged" {
		t.Errorf("the steps are %q", steps)
	}
	if len(found.Suspects) != 1 || found.Suspects[0].Commit != repo.Git("rev-parse", "HEAD") {
		t.Fatalf("the suspects are %+v", found.Suspects)
	}
	if targets := valid(t, found.Report).Targets; len(targets) != 2 ||
		targets[0].Commit != repo.Git("rev-parse", "HEAD~1") || found.Change.Status != report.StatusRegressed {
		t.Errorf("the report is of %+v, and has %+v", targets, found.Change)
	}

	s.Baseline, s.Candidate = []string{"HEAD"}, []string{"HEAD~1"}
	if _, err := (&gate.Bisector{Settings: s}).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "the baseline must be the older one") {
		t.Errorf("ends in the wrong order give %v", err)
	}
}
